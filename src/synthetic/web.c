#include "synthetic/web.h"

#include <math.h>

#include "base/limits.h"
#include "proto/events.pb-c.h"
#include "synthetic/web_forest.h"

/* The defaults follow the paper's crawl: hosts per page, Table 1, and the share of queries. */
const struct option_spec web_model_options[] = {
    {"links", OPTION_INT, "N", "100000", "How many links the web has in the end", .high = 2e9},
    {"events", OPTION_CHOICE, "growth|pages|links", "growth",
     .help = "Stream the web as it grows, or crawl the finished web as page or link events"},
    {"recrawls", OPTION_REAL, "SHARE", "0", "Share of fetches that repeat a page, one link changed",
     .high = 0.99},
    {"first-hosts", OPTION_INT, "N", "1", "Hosts to start from; more make their sizes more even",
     .low = 1, .high = 1e8},
    {"epsilon", OPTION_REAL, "P", "0.02", "Chance that a new page starts a host", .high = 0.99},
    {"delta", OPTION_REAL, "X", "0.03",
     "A directory's s-th URL stays in it with chance s^-delta, or else starts a subdirectory",
     .high = 10},
    {"outdegree-exponent", OPTION_REAL, "X", "2.7", "Of the power law for a new page's links",
     .low = 1.01, .high = 100},
    {"outdegree-min", OPTION_INT, "N", "5", "Its least value", .low = 1, .high = 1e4},
    {"outdegree-max", OPTION_INT, "N", "1000", "Its greatest value", .low = 1, .high = 1e4},
    {"p-intra", OPTION_REAL, "WEIGHT", "0.323", "Weight of intra-directory links", .high = 1e6},
    {"p-up", OPTION_REAL, "WEIGHT", "0.090", "Weight of up links", .high = 1e6},
    {"p-down", OPTION_REAL, "WEIGHT", "0.057", "Weight of down links", .high = 1e6},
    {"p-across", OPTION_REAL, "WEIGHT", "0.184", "Weight of across links", .high = 1e6},
    {"p-external", OPTION_REAL, "WEIGHT", "0.336", "Weight of external links", .high = 1e6},
    {"b-intra", OPTION_REAL, "P", "0.4", "Chance of a backlink to an intra-directory link",
     .high = 1},
    {"b-up", OPTION_REAL, "P", "0.1", "The same for an up link", .high = 1},
    {"b-down", OPTION_REAL, "P", "0.1", "The same for a down link", .high = 1},
    {"b-across", OPTION_REAL, "P", "0.085", "The same for an across link", .high = 1},
    {"b-external", OPTION_REAL, "P", "0.004", "The same for an external link", .high = 1},
    {"query-share", OPTION_REAL, "SHARE", "0.4", "Share of URLs with a query", .high = 1},
    {0},
};

enum { DRAWS_PER_LINK_MAX = 8, ACTIVE_HOSTS = 64, EVENT_STEP_MS = 1 };
#define START_MS INT64_C(1700000000000)

struct generator {
    struct web web;
    double epsilon, delta, recrawls, query_share;
    double outdegree_exponent, outdegree_min, outdegree_max;
    double type_limits[WEB_LINK_TYPES], backlink_chances[WEB_LINK_TYPES];
    uint64_t links_left;
    bool streaming, as_links, keeps_lists;

    VEC(id_list) lists; /* each page's outlinks, if they are needed again */
    id_list linked_by;  /* for each page, 1 + the last new page that linked to it */
    id_list targets, backlinks, crawled;

    stream_sink *sink;
    void *argument;
    bool stopped;
    int64_t time_ms;
    struct buffer texts;
    VEC(char *) hrefs;
};

/* Adds the page's URL and a NUL. From a page of the same host, it is as short as an author's. */
static void add_href(struct generator *self, uint32_t page, const struct web_directory *from) {
    const struct web_directory *directory = web_directory_of(&self->web, page);
    struct bytes text =
        bytes_at(self->web.texts.data + directory->text_start, directory->text_size);
    if (from && from->host == directory->host)
        text = bytes_after(text, from == directory ? text.size : directory->origin_size);
    buffer_add(&self->texts, text);
    bool has_query = random_unit(&(struct random){page}) < self->query_share;
    if (has_query) buffer_add(&self->texts, bytes_of("view?id="));
    web_add_name(&self->texts, 1, page);
    if (!has_query) buffer_add(&self->texts, bytes_of(".html"));
    buffer_add_char(&self->texts, '\0');
}

static void emit(struct generator *self, Kith__CrawlEvent *event) {
    event->time_case = KITH__CRAWL_EVENT__TIME_TIME_MS;
    event->time_ms = self->time_ms += EVENT_STEP_MS;
    self->stopped = self->stopped || !self->sink(self->argument, &event->base);
    self->texts.size = 0;
}

static void emit_link(struct generator *self, uint32_t source, uint32_t target, bool deleted) {
    add_href(self, source, NULL);
    size_t target_start = self->texts.size;
    add_href(self, target, NULL);
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.source = self->texts.data;
    event.target = self->texts.data + target_start;
    event.deleted = deleted;
    emit(self, &event);
}

/* Links beyond what a page event may hold follow it one by one. */
static void emit_page(struct generator *self, uint32_t page, const id_list *targets) {
    size_t listed = self->as_links                    ? 0
                    : targets->count < PAGE_LINKS_MAX ? targets->count
                                                      : PAGE_LINKS_MAX;
    if (!self->as_links) {
        add_href(self, page, NULL);
        for (size_t i = 0; i < listed; i++)
            add_href(self, targets->items[i], web_directory_of(&self->web, page));
        VEC_RESERVE(&self->hrefs, listed);
        char *text = self->texts.data;
        for (size_t i = 0; i < listed; i++) self->hrefs.items[i] = text += strlen(text) + 1;
        Kith__Outlinks outlinks = KITH__OUTLINKS__INIT;
        outlinks.links = self->hrefs.items;
        outlinks.n_links = listed;
        Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
        event.url = self->texts.data;
        event.outlinks = &outlinks;
        emit(self, &event);
    }
    for (size_t i = listed; i < targets->count; i++)
        emit_link(self, page, targets->items[i], false);
}

static enum web_link draw_type(struct generator *self) {
    double drawn = random_unit(&self->web.random) * self->type_limits[WEB_LINK_TYPES - 1];
    enum web_link type = 0;
    while (type < WEB_LINK_TYPES - 1 && drawn >= self->type_limits[type]) type++;
    return type;
}

/* Pages are fetched again, each with one link replaced, until the share of re-crawls is met. */
static void recrawl_some(struct generator *self, uint32_t just_crawled) {
    if (self->recrawls == 0) return;
    VEC_PUSH(&self->crawled, just_crawled);
    while (random_unit(&self->web.random) < self->recrawls) {
        uint32_t page = web_draw(&self->web, &self->crawled);
        uint32_t target = web_choose_target(&self->web, page, draw_type(self));
        id_list *list = &self->lists.items[page];
        bool usable = list->count && target != WEB_NONE && target != page;
        VEC_EACH (linked, list) usable &= *linked != target;
        if (usable) {
            uint32_t *replaced =
                &list->items[random_below(&self->web.random, (uint32_t)list->count)];
            if (self->as_links) emit_link(self, page, *replaced, true);
            *replaced = target;
        }
        emit_page(self, page, list);
    }
}

static void add_link(struct generator *self, uint32_t source, uint32_t target) {
    self->links_left--;
    web_add_weight(&self->web, target);
    if (self->keeps_lists) VEC_PUSH(&self->lists.items[source], target);
}

/* A continuous power law, cut off and rounded. */
static uint32_t draw_outdegree(struct generator *self) {
    double power = 1 - self->outdegree_exponent, low = self->outdegree_min - 0.5;
    double beyond = pow((self->outdegree_max + 0.5) / low, power);
    return (uint32_t)lround(low *
                            pow(1 - random_unit(&self->web.random) * (1 - beyond), 1 / power));
}

/* WEB_NONE if there is no eligible page, or the draws keep finding ones that are linked already. */
static uint32_t draw_new_target(struct generator *self, uint32_t page, enum web_link type) {
    for (int draws = 0; draws < DRAWS_PER_LINK_MAX; draws++) {
        uint32_t target = web_choose_target(&self->web, page, type);
        if (target == WEB_NONE) break;
        if (self->linked_by.items[target] == page + 1) continue;
        self->linked_by.items[target] = page + 1;
        return target;
    }
    return WEB_NONE;
}

static void draw_outlinks(struct generator *self, uint32_t page, uint32_t referrer) {
    self->targets.count = self->backlinks.count = 0;
    for (uint32_t left = draw_outdegree(self); left > 0 && self->links_left; left--) {
        enum web_link type = draw_type(self);
        uint32_t target = draw_new_target(self, page, type);
        if (target == WEB_NONE) continue;
        add_link(self, page, target);
        VEC_PUSH(&self->targets, target);
        if (random_unit(&self->web.random) >= self->backlink_chances[type] || target == referrer ||
            !self->links_left)
            continue;
        add_link(self, target, page);
        VEC_PUSH(&self->backlinks, target);
    }
}

/* One step of the model. */
static void grow(struct generator *self, bool must_start_host) {
    struct web *web = &self->web;
    bool starts_host = must_start_host || random_unit(&web->random) < self->epsilon;
    uint32_t page = starts_host ? web_add_host(web) : web_add_page(web, self->delta);
    VEC_PUSH(&self->linked_by, page + 1);
    if (self->keeps_lists) VEC_PUSH(&self->lists, (id_list){0});
    uint32_t referrer = WEB_NONE;
    if (!starts_host) {
        id_list older = web->hosts.items[web_directory_of(web, page)->host].pages;
        older.count--;
        referrer = web_draw(web, &older);
        add_link(self, referrer, page);
    }
    draw_outlinks(self, page, referrer);
    if (!self->streaming) return;
    if (referrer != WEB_NONE) emit_link(self, referrer, page, false);
    emit_page(self, page, &self->targets);
    VEC_EACH (source, &self->backlinks) emit_link(self, *source, page, false);
    recrawl_some(self, page);
}

/* As the paper's crawler did: a set of hosts in turn, each replaced when it is done. */
static void crawl(struct generator *self) {
    struct {
        const id_list *pages;
        size_t done;
    } active[ACTIVE_HOSTS];
    size_t count = 0, next_host = 0;
    for (size_t turn = 0; !self->stopped; turn++) {
        for (; count < ACTIVE_HOSTS && next_host < self->web.hosts.count; count++) {
            active[count].pages = &self->web.hosts.items[next_host++].pages;
            active[count].done = 0;
        }
        if (count == 0) return;
        turn %= count;
        uint32_t page = active[turn].pages->items[active[turn].done++];
        if (active[turn].done == active[turn].pages->count) active[turn] = active[--count];
        emit_page(self, page, &self->lists.items[page]);
        recrawl_some(self, page);
    }
}

static bool configure(struct generator *self, const struct options *options, struct error *error) {
    static const char *const names[WEB_LINK_TYPES][2] = {{"p-intra", "b-intra"},
                                                         {"p-up", "b-up"},
                                                         {"p-down", "b-down"},
                                                         {"p-across", "b-across"},
                                                         {"p-external", "b-external"}};
    double weight = 0;
    for (size_t type = 0; type < WEB_LINK_TYPES; type++) {
        self->type_limits[type] = weight += options_real(options, names[type][0]);
        self->backlink_chances[type] = options_real(options, names[type][1]);
    }
    self->web.random.state = (uint64_t)options_int(options, "seed");
    self->epsilon = options_real(options, "epsilon");
    self->delta = options_real(options, "delta");
    self->recrawls = options_real(options, "recrawls");
    self->query_share = options_real(options, "query-share");
    self->outdegree_exponent = options_real(options, "outdegree-exponent");
    self->outdegree_min = (double)options_int(options, "outdegree-min");
    self->outdegree_max = (double)options_int(options, "outdegree-max");
    self->links_left = (uint64_t)options_int(options, "links");
    self->streaming = options_is(options, "events", "growth");
    self->as_links = options_is(options, "events", "links");
    self->keeps_lists = !self->streaming || self->recrawls > 0;
    if (weight == 0) return FAIL(error, "at least one of the --p- weights must be above 0");
    if (self->outdegree_min > self->outdegree_max)
        return FAIL(error, "--outdegree-min is above --outdegree-max");
    return true;
}

bool web_generate(const struct options *options, stream_sink *sink, void *argument,
                  struct error *error) {
    struct generator self = {.sink = sink, .argument = argument, .time_ms = START_MS};
    if (!configure(&self, options, error)) return false;
    size_t first_hosts = (size_t)options_int(options, "first-hosts");
    while (self.links_left && !self.stopped) grow(&self, self.web.hosts.count < first_hosts);
    if (!self.streaming) crawl(&self);

    web_free(&self.web);
    VEC_EACH (list, &self.lists) VEC_FREE(list);
    VEC_FREE(&self.lists);
    VEC_FREE(&self.linked_by);
    VEC_FREE(&self.targets);
    VEC_FREE(&self.backlinks);
    VEC_FREE(&self.crawled);
    VEC_FREE(&self.hrefs);
    buffer_free(&self.texts);
    return true;
}
