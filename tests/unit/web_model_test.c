/* What `kith generate web` is asked for, as the forests then measure it. */
#include "base/random.h"
#include "forest/report.h"
#include "support/crawl.h"
#include "support/test.h"

#define NO_BACKLINKS "b-intra=0 b-up=0 b-down=0 b-across=0 b-external=0 "

static struct driver *generated(const char *settings) {
    struct driver *driver = crawl_open("partitions=1 directory-levels=0");
    driver->bus->engine.catching_up = true;
    crawl_generate(driver, settings);
    return driver;
}

/* Each page but a host's first also gets one link from elsewhere on its host. */
static double drawn_links(const Kith__Locality *total) {
    return (double)(report_links_sum(total->links) - (total->pages - total->hosts));
}

TEST(each_weight_gives_its_own_type) {
    const char *settings[LINK_TYPES] = {
        [LINK_INTRA_DIRECTORY] = NO_BACKLINKS "links=20000 p-up=0 p-down=0 p-across=0 p-external=0",
        [LINK_UP] = NO_BACKLINKS "links=20000 p-intra=0 p-down=0 p-across=0 p-external=0",
        [LINK_DOWN] = NO_BACKLINKS "links=20000 p-intra=0 p-up=0 p-across=0 p-external=0",
        [LINK_ACROSS] = NO_BACKLINKS "links=20000 p-intra=0 p-up=0 p-down=0 p-external=0",
        [LINK_EXTERNAL] = NO_BACKLINKS "links=20000 p-intra=0 p-up=0 p-down=0 p-across=0"};
    for (enum link_type type = 0; type < LINK_TYPES; type++) {
        if (!settings[type]) continue;
        struct driver *driver = generated(settings[type]);
        const Kith__Locality *total = crawl_locality(driver, "total");
        assert_true(drawn_links(total) > 14000);
        assert_true((double)report_links_of(total->links, type) >= drawn_links(total));
        driver_close(driver);
    }
}

/* With one directory to a host, hardly a link lacks a target, and connecting links are all intra.
 */
TEST(shares_and_backlinks_are_as_asked) {
    struct driver *driver =
        generated("links=100000 delta=0 epsilon=0 first-hosts=4 p-up=0 p-down=0 "
                  "p-across=0 p-intra=3 p-external=1 b-intra=0.5 b-external=0.2");
    const Kith__Locality *total = crawl_locality(driver, "total");
    double external_backlinks = (double)total->bidirectional->external / 2;
    double intra_backlinks = (double)total->bidirectional->intra_directory / 2;
    double external = (double)total->links->external - external_backlinks;
    double intra = drawn_links(total) - (double)total->links->external - intra_backlinks;
    assert_near(external / (external + intra), 0.25, 0.01);
    assert_near(external_backlinks / external, 0.2, 0.015);
    assert_near(intra_backlinks / intra, 0.5, 0.015);
    assert_near(total->shape->query_share, 0.4, 0.02);
    driver_close(driver);
}

/* Where nearly every page starts a host, few connecting links add to the drawn outdegrees. */
TEST(outdegrees_follow_the_law_asked_for) {
    struct driver *driver =
        generated(NO_BACKLINKS "links=100000 epsilon=0.99 p-intra=0 p-up=0 p-down=0 "
                               "p-across=0 outdegree-exponent=2.3 outdegree-min=2");
    assert_near(crawl_locality(driver, "total")->spread->outdegree->power_law->exponent, 2.3, 0.05);
    driver_close(driver);
}

TEST(the_default_web_has_power_laws) {
    struct driver *driver = generated(NO_BACKLINKS "links=300000");
    const Kith__Locality *total = crawl_locality(driver, "total");
    assert_near((double)total->hosts / (double)total->pages, 0.02, 0.003);
    const Kith__Distribution *laws[] = {total->spread->indegree, total->shape->directories->urls,
                                        total->shape->directories->subdirectories,
                                        total->shape->pages_per_host};
    for (size_t i = 0; i < COUNT_OF(laws); i++) {
        assert_near(laws[i]->power_law->exponent, 2.2, 0.5);
        assert_true(laws[i]->power_law->distance < 0.05);
        assert_true(laws[i]->power_law->distance < laws[i]->lognormal->distance);
    }
    driver_close(driver);
}

static bool add_to_digest(void *digest, ProtobufCMessage *event) {
    struct buffer wire = {0};
    message_pack(&wire, event);
    *(uint64_t *)digest = hash_bytes(buffer_bytes(&wire), *(uint64_t *)digest);
    buffer_free(&wire);
    return true;
}

TEST(the_seed_chooses_the_stream) {
    const char *settings[] = {"links=2000 seed=5", "links=2000 seed=5", "links=2000 seed=6"};
    uint64_t digests[COUNT_OF(settings)] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        crawl_generate_into(add_to_digest, &digests[i], settings[i]);
    assert_true(digests[0] == digests[1] && digests[0] != digests[2]);
}

TEST(fits_recover_known_laws) {
    struct random random = {1};
    int64_t power[BINS] = {0}, lognormal[BINS] = {0};
    for (int i = 0; i < 100000; i++) {
        double unit = 1 - random_unit(&random);
        double normal = sqrt(-2 * log(unit)) * cos(2 * M_PI * random_unit(&random));
        power[in_bin(0, 0, (uint64_t)lround(5.5 * pow(unit, -1 / 1.3)))]++;
        power[in_bin(0, 0, random_below(&random, 6))]++;
        lognormal[in_bin(0, 0, (uint64_t)lround(exp(4 + 1.2 * normal)))]++;
    }
    struct arena arena = {0};
    const Kith__PowerLaw *tail = report_distribution(&arena, power)->power_law;
    assert_near(tail->exponent, 2.3, 0.03);
    assert_true(tail->minimum >= 6 && tail->distance < 0.01);
    const Kith__Lognormal *bell = report_distribution(&arena, lognormal)->lognormal;
    assert_near(bell->mu, 4, 0.02);
    assert_near(bell->sigma, 1.2, 0.02);
    assert_true(bell->distance < 0.01);
    arena_free(&arena);
}

RUN_TESTS(CASE(each_weight_gives_its_own_type), CASE(shares_and_backlinks_are_as_asked),
          CASE(outdegrees_follow_the_law_asked_for), CASE(the_default_web_has_power_laws),
          CASE(the_seed_chooses_the_stream), CASE(fits_recover_known_laws))
