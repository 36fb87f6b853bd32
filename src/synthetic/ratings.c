#include "synthetic/ratings.h"

#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "proto/events.pb-c.h"

const struct option_spec rating_model_options[] = {
    {"ratings", OPTION_INT, "N", "100000", "How many ratings to make", .low = 1, .high = 2e9},
    {"users", OPTION_INT, "N", NULL, "How many users; by default one for every 100 ratings",
     .low = 1, .high = 1e8},
    {"items", OPTION_INT, "N", NULL, "How many items; by default 6 times the root of the ratings",
     .low = 1, .high = 1e7},
    {0},
};

enum { TRAITS = 8, GENRES = 24, FAVOURITE_GENRES = 3, USERS_PER_ACTIVE = 10 };

#define START_MS INT64_C(1500000000000)
#define SPAN_MS 1e11

struct traits {
    float bias, values[TRAITS];
};

struct rater {
    uint32_t user;
    struct traits traits;
    VEC(uint32_t) items; /* still to rate */
};

struct world {
    struct random random;
    uint32_t user_count, item_count, users_started;
    int64_t unassigned; /* ratings that no user has been given yet */
    struct traits genres[GENRES], *items;
    uint32_t *last_chooser; /* by item, plus one */
};

static double normal(struct random *random) {
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* Half of each trait's variance comes from `kin`. */
static struct traits draw_traits(struct random *random, const struct traits *kin) {
    struct traits traits = {.bias = (float)(0.42 * normal(random))};
    for (int k = 0; k < TRAITS; k++)
        traits.values[k] = (float)(M_SQRT1_2 * (normal(random) + (kin ? kin->values[k] : 0)));
    return traits;
}

/* Low numbers are popular, by Zipf's law with a flattened head. */
static uint32_t draw_item(struct world *world, const uint32_t genres[FAVOURITE_GENRES]) {
    double head = world->item_count / 500.0;
    uint32_t item = (uint32_t)(head * (pow(501, random_unit(&world->random)) - 1));
    if (random_unit(&world->random) < 0.6)
        item += genres[random_below(&world->random, FAVOURITE_GENRES)] - item % GENRES;
    return item % world->item_count;
}

/* Log-normal, within what leaves the later users able to make up the total. */
static int64_t draw_activity(struct world *world) {
    double later = world->user_count - world->users_started - 1, left = (double)world->unassigned;
    double drawn = left / (later + 1) * (0.15 + 0.85 * exp(1.25 * normal(&world->random) - 0.78));
    double least = fmax(1, left - later * world->item_count);
    return (int64_t)fmax(least, fmin(round(drawn), fmin(world->item_count, left - later)));
}

static void start_rater(struct world *world, struct rater *rater) {
    int64_t count = draw_activity(world);
    world->unassigned -= count;
    rater->user = ++world->users_started;
    uint32_t genres[FAVOURITE_GENRES];
    for (int k = 0; k < FAVOURITE_GENRES; k++) genres[k] = random_below(&world->random, GENRES);
    rater->traits = draw_traits(&world->random, &world->genres[genres[0]]);
    while (count--) {
        uint32_t item = draw_item(world, genres);
        for (int tries = 0; world->last_chooser[item] == rater->user; tries++)
            item = tries < 8 ? draw_item(world, genres)
                             : random_below(&world->random, world->item_count);
        world->last_chooser[item] = rater->user;
        VEC_PUSH(&rater->items, item);
    }
}

static double draw_rating(struct world *world, const struct rater *rater, uint32_t item) {
    const struct traits *of_item = &world->items[item];
    double rating = 3.5 + rater->traits.bias + of_item->bias + 0.65 * normal(&world->random);
    for (int k = 0; k < TRAITS; k++) rating += 0.25 * rater->traits.values[k] * of_item->values[k];
    return fmin(5, fmax(1, round(rating)));
}

/* A tenth of the users are active at a time, and one who has finished makes way for the next. */
static void stream(struct world *world, stream_sink *sink, void *argument) {
    uint32_t slots = world->user_count / USERS_PER_ACTIVE + 1, active = slots;
    struct rater *raters = NEW_ARRAY(struct rater, slots);
    double step_ms = fmin(SPAN_MS / (double)world->unassigned, 60e3);
    char user[16], item[16];
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    for (int64_t made = 0; active;) {
        struct rater *rater = &raters[random_below(&world->random, active)];
        if (!rater->items.count && world->users_started == world->user_count) {
            struct rater finished = *rater;
            *rater = raters[--active];
            raters[active] = finished;
            continue;
        }
        if (!rater->items.count) start_rater(world, rater);
        uint32_t chosen = rater->items.items[--rater->items.count];
        snprintf(event.user = user, sizeof user, "u%u", rater->user);
        snprintf(event.item = item, sizeof item, "i%u", chosen + 1);
        event.value_case = KITH__RATING_EVENT__VALUE_RATING;
        event.rating = draw_rating(world, rater, chosen);
        event.time_case = KITH__RATING_EVENT__TIME_TIME_MS;
        event.time_ms = START_MS + (int64_t)((double)made++ * step_ms / 1000) * 1000;
        if (!sink(argument, &event.base)) break;
    }
    for (uint32_t slot = 0; slot < slots; slot++) VEC_FREE(&raters[slot].items);
    free(raters);
}

bool ratings_generate(const struct options *options, stream_sink *sink, void *argument,
                      struct error *error) {
    int64_t ratings = options_int(options, "ratings");
    int64_t users =
        options_given(options, "users") ? options_int(options, "users") : (ratings + 99) / 100;
    int64_t items =
        options_given(options, "items")
            ? options_int(options, "items")
            : (int64_t)fmax(6 * sqrt((double)ratings), 2.0 * (double)ratings / (double)users);
    if (users > ratings) return FAIL(error, "there are more --users than --ratings");
    if (users * items < ratings)
        return FAIL(error, "there are more --ratings than pairs of --users and --items");

    struct world world = {.random = {(uint64_t)options_int(options, "seed")},
                          .user_count = (uint32_t)users,
                          .item_count = (uint32_t)items,
                          .unassigned = ratings,
                          .items = NEW_ARRAY(struct traits, (size_t)items),
                          .last_chooser = NEW_ARRAY(uint32_t, (size_t)items)};
    for (int genre = 0; genre < GENRES; genre++)
        world.genres[genre] = draw_traits(&world.random, NULL);
    for (uint32_t item = 0; item < world.item_count; item++)
        world.items[item] = draw_traits(&world.random, &world.genres[item % GENRES]);
    stream(&world, sink, argument);
    free(world.items);
    free(world.last_chooser);
    return true;
}
