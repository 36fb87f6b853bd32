#include "base/limits.h"
#include "events/decoder.h"
#include "proto/runtime.pb-c.h"
#include "support/test.h"
#include "support/transcript.h"

#define WIRE(literal) bytes_at(literal, sizeof(literal) - 1)
#define RATING_WIRE "\n\1u\22\1i\31\0\0\0\0\0\0\22\100"
#define RATING "{'user':'u','item':'i','rating':4.5,'time':7}\n"

static void on_event(void *lines, const void *event, const struct record *record) {
    (void)record;
    transcript_add_event(lines, event);
}

/* The record's events as a transcript, or "! REASON". */
static const char *decode_record(const struct topic *input, const char *settings, struct bytes key,
                                 struct bytes value) {
    static struct buffer lines;
    lines.size = 0;
    struct options options = reading_options(settings);
    struct state state = {.options = &options};
    struct task task = {.input = input, .state = &state, .now_ms = 1000000};
    struct decoder *decoder = decoder_open(&task, on_event, &lines);
    decoder_run(decoder, &(struct record){key, value, .time_ms = 7000});
    decoder_close(decoder);
    VEC_EACH (record, &task.staged) {
        Kith__Rejected *rejected =
            message_unpack(&task.arena, &kith__rejected__descriptor, record->value);
        buffer_printf(&lines, "! %s", rejected->reason);
    }
    arena_free(&task.arena);
    VEC_FREE(&task.staged);
    VEC_FREE(&task.gauges);
    options_free(&options);
    return buffer_text(&lines);
}

static const char *decode(const struct topic *input, struct bytes value) {
    return decode_record(input, "scale=1:5", bytes_of(""), value);
}

static void expect_rejected(const char *result, const char *cause) {
    REQUIRE(*result == '!' && strstr(result, cause), "no rejection for '%s' in: %s", cause, result);
}

TEST(protobuf_and_json_with_or_without_framing) {
    const struct bytes records[] = {
        WIRE(RATING_WIRE),
        WIRE(RATING_WIRE "\172\3new"),
        WIRE("\0\0\0\0\52\0" RATING_WIRE),
        WIRE("\0\0\0\1\0\4\2\6" RATING_WIRE),
        WIRE("{\"user\":\"u\",\"item\":\"i\",\"rating\":4.5}"),
        WIRE("\n{\"user\":\"u\",\"item\":\"i\",\"rating\":4.5,\"timeMs\":\"7000\"}\n"),
        WIRE("\0\0\0\0\52{\"user\":\"u\",\"item\":\"i\",\"rating\":4.5}"),
    };
    for (size_t i = 0; i < COUNT_OF(records); i++)
        assert_string_equal(decode(&ratings_topic, records[i]), RATING);
    assert_string_equal(decode(&crawl_topic, with_double_quotes("{'url':'u','outlinks':{}}")),
                        "{'url':'u','links':[],'time':7}\n");
    assert_string_equal(
        decode_record(&ratings_topic, "field=user=after.who", bytes_of(""),
                      with_double_quotes("{'after':{'who':'u'},'sku':'i','stars':4.5}")),
        RATING);
}

TEST(protobuf_may_begin_like_json) {
    char wire[2 + 123] = "\n{";
    memset(wire + 2, 'a', sizeof wire - 2);
    const char *event = decode(&crawl_topic, bytes_at(wire, sizeof wire));
    assert_int_equal(strlen(event), strlen("{'url':'','time':7}\n") + 123);
    assert_int_equal(*event, '{');
}

TEST(what_protobuf_c_lets_through_is_rejected) {
    expect_rejected(decode(&ratings_topic, WIRE("\n\3u\0x\40\1")), "NUL");
    expect_rejected(decode(&ratings_topic, WIRE("\n\1u\22\1\0\40\1")), "NUL");
    expect_rejected(decode(&ratings_topic, WIRE("\n\1\377\40\1")), "UTF-8");
    expect_rejected(decode(&ratings_topic, WIRE("\n\1u\22\1i\31\0\0\0\0\0\0\370\177")), "finite");
    expect_rejected(decode(&ratings_topic, WIRE("\n\1u\22\1i\31\0\0\0\0\0\0\0\0")), "scale 1:5");
    expect_rejected(decode(&ratings_topic, WIRE(RATING_WIRE "\50\200\200\200\100")), "a day ahead");
    expect_rejected(decode(&crawl_topic, WIRE("\n\1u\62\1s\72\1t")), "both");
    expect_rejected(decode(&crawl_topic, WIRE("")), "no url");
    expect_rejected(decode(&crawl_topic, WIRE("garbage")), "nor a protobuf kith.CrawlEvent");
    expect_rejected(decode(&crawl_topic, WIRE("\0\0\0")), "cut short");
    assert_string_equal(decode(&crawl_topic, WIRE("\n\1u\22\12\n\1a\n\2b\0\n\1c")),
                        "{'url':'u','links':['a','http://','c'],'time':7}\n");
}

TEST(a_record_cannot_cost_more_than_its_size) {
    const char *const parts[] = {"\22\3\n\1a", "\n\1u"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buffer wire = {0};
        while (wire.size < 1 << 20) buffer_add(&wire, bytes_of(parts[i]));
        expect_rejected(decode(&crawl_topic, buffer_bytes(&wire)), i ? "limit" : "protobuf");
        buffer_free(&wire);
    }
    char *huge = NEW_ARRAY(char, RECORD_BYTES_MAX + 1);
    expect_rejected(decode(&crawl_topic, bytes_at(huge, RECORD_BYTES_MAX + 1)), "larger");
    free(huge);
}

TEST(an_unknown_member_stops_an_erasure) {
    expect_rejected(
        decode(&ratings_topic, with_double_quotes("{'user':'u','article':'i','deleted':true}")),
        "--field item=article");
    expect_rejected(
        decode(&ratings_topic, with_double_quotes("{'user':'u','items':['i'],'deleted':true}")),
        "'items'");
}

static const char *bury(const struct topic *input, const char *settings, const char *key) {
    return decode_record(input, settings, with_double_quotes(key), TOMBSTONE);
}

TEST(a_tombstone_deletes_what_its_key_plainly_names) {
    assert_string_equal(bury(&crawl_topic, "", "https://a.org/"),
                        "{'url':'https://a.org/','deleted':true,'time':7}\n");
    assert_string_equal(bury(&crawl_topic, "", "{'source':'s','target':'t'}"),
                        "{'source':'s','target':'t','deleted':true,'time':7}\n");
    assert_string_equal(bury(&ratings_topic, "", "{'user_id':1,'movie_id':2}"),
                        "{'user':'1','item':'2','deleted':true,'time':7}\n");
    assert_string_equal(bury(&ratings_topic, "tombstones=item", "42"),
                        "{'item':'42','deleted':true,'time':7}\n");
    assert_string_equal(bury(&seeds_topic, "", "a.org"),
                        "{'seed':'a.org','deleted':true,'time':7}\n");
    assert_string_equal(bury(&ratings_topic, "tombstones=ignore", "{'user':1}"), "");
    assert_string_equal(bury(&requests_topic, "", "r1"), "");
    expect_rejected(bury(&ratings_topic, "", "42"), "--tombstones");
    expect_rejected(bury(&ratings_topic, "", "{'user':1,'thing':2}"), "--field item=thing");
    expect_rejected(bury(&ratings_topic, "field=user=k.u", "{'k':{'u':1,'i':2}}"), "item=k.i");
    expect_rejected(bury(&ratings_topic, "", "{'user':1,'ts':2}"), "more than an id");
    expect_rejected(bury(&crawl_topic, "", ""), "without a key");
}

RUN_TESTS(CASE(protobuf_and_json_with_or_without_framing), CASE(protobuf_may_begin_like_json),
          CASE(what_protobuf_c_lets_through_is_rejected),
          CASE(a_record_cannot_cost_more_than_its_size), CASE(an_unknown_member_stops_an_erasure),
          CASE(a_tombstone_deletes_what_its_key_plainly_names))
