/* The floor: consumes PREFIX.crawl, decodes each event and parses each URL, with the libraries that
 * kith uses, and does nothing else. It remembers no URL. Prints what it read, as JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "events/topics.h"
#include "tool.h"
#include "url/url.h"

struct reading {
    struct url_parser *parser;
    struct arena arena;
    uint64_t links, valid_urls, garbage;
};

static void parse_link(struct reading *reading, const char *href) {
    struct url url;
    reading->links++;
    reading->valid_urls += url_resolve(reading->parser, bytes_of(href), &url) == URL_OK;
}

static void parse_event(struct reading *reading, const Kith__CrawlEvent *event) {
    struct url url;
    const char *page = *event->url ? event->url : event->source;
    if (url_enter_page(reading->parser, bytes_of(page), &url) != URL_OK) return;
    reading->valid_urls++;
    if (*event->target) parse_link(reading, event->target);
    const Kith__Outlinks *outlinks = event->outlinks;
    if (!outlinks) return;
    if (*outlinks->base_url) url_rebase(reading->parser, bytes_of(outlinks->base_url));
    for (size_t i = 0; i < outlinks->n_links; i++) parse_link(reading, outlinks->links[i]);
}

static bool take_record(void *argument, const struct delivery *record) {
    struct reading *reading = argument;
    const Kith__CrawlEvent *event =
        message_unpack(&reading->arena, crawl_topic.message, record->value);
    if (event) parse_event(reading, event);
    reading->garbage += !event;
    arena_reset(&reading->arena);
    return true;
}

static bool run(struct tool *tool) {
    struct places places = {0};
    struct reading reading = {.parser = url_parser_open(NULL)};
    bool ok = tool_find_places(tool, &crawl_topic, &places) &&
              kafka_read_to_end(&tool->kafka, places.all.items, places.all.count, take_record,
                                &reading, &tool->error) &&
              (!reading.garbage || FAIL(&tool->error, "some records are not CrawlEvents"));
    if (ok)
        printf("{\"links\": %" PRIu64 ", \"valid_urls\": %" PRIu64 "}\n", reading.links,
               reading.valid_urls);
    url_parser_close(reading.parser);
    arena_free(&reading.arena);
    VEC_FREE(&places.all);
    return ok;
}

int main(int argc, char **argv) {
    return tool_main(argc, argv, (const struct option_spec[]){{0}}, run);
}
