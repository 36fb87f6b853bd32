#include <stdio.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "support/test.h"
#include "support/transcript.h"

#define OK_HTML "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
#define DIGEST "WARC-Payload-Digest: sha1:ABC\r\n"

static struct buffer file;

static void add_block(const char *type, const char *url, const char *headers, struct bytes block) {
    buffer_printf(&file,
                  "WARC/1.1\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\n%s"
                  "WARC-Date: 1970-01-01T00:00:01Z\r\ncontent-length: %zu\r\n\r\n",
                  type, url, headers, block.size);
    buffer_add(&file, block);
    buffer_add(&file, bytes_of("\r\n\r\n"));
}

static void add_response(const char *url, const char *http) {
    add_block("response", url, "", bytes_of(http));
}

static const struct transcript *read_file(void) {
    const struct transcript *read = transcribe(buffer_bytes(&file), "");
    file.size = 0;
    return read;
}

TEST(each_fetch_means_what_its_status_and_type_say) {
    add_block("warcinfo", "", "", bytes_of("software: test"));
    add_block("request", "http://a/", "", bytes_of("GET / HTTP/1.1\r\n\r\n"));
    add_response("<http://a/>", OK_HTML "\r\n<base href=/b/><a href=x><img src=i><area href=y>");
    add_response("http://a/1", "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 302\nlocation:\n /\xe9\n\n");
    add_response("http://a/2", "HTTP/1.0 410 Gone\r\nContent-Type: text/html\r\n\r\n<a href=x>");
    add_response("http://a/3", "HTTP/1.1 500 Oops\r\nContent-Type: text/html\r\n\r\n<a href=x>");
    add_response("http://a/4", "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n<a href=x>");
    add_response("http://a/5", "HTTP/1.1 200 OK\r\n\r\n <!DOCTYPE html>");
    add_response("http://a/6", "HTTP/1.1 200 OK\r\n\r\nGIF89a<a href=x>");
    add_response("dns:a", "a. 1 IN A 127.0.0.1");
    add_response("http://a/7", "no status");
    add_block("resource", "http://a/8", "Content-Type: text/html\r\n", bytes_of("<a href=r>"));
    const struct transcript *read = read_file();
    assert_true(read->ok);
    assert_string_equal(read->lines.data,
                        "{'url':'http://a/','links':['x','y'],'base_url':'/b/','time':1}\n"
                        "{'url':'http://a/1','redirect':'/%E9','time':1}\n"
                        "{'url':'http://a/2','not_found':true,'time':1}\n"
                        "{'url':'http://a/5','links':[],'time':1}\n"
                        "! 11 the response has no HTTP status line\n"
                        "{'url':'http://a/8','links':['r'],'time':1}\n");
    assert_string_equal(read->notes.data,
                        "read as WARC\nskipped failed fetches: 1\n"
                        "skipped responses that are not HTML: 2\n"
                        "skipped records of other schemes than http and https: 1\n");
}

TEST(chunks_are_joined_and_stale_headers_do_no_harm) {
    const char *const responses[] = {
        OK_HTML "Transfer-Encoding: chunked\r\n\r\n5;x=y\r\n<a hr\r\n5\r\nef=x>\r\n0\r\n\r\n",
        OK_HTML "Transfer-Encoding: chunked\r\n\r\nFF\r\n<a href=x>",
        OK_HTML "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n<a href=x>",
        OK_HTML "Content-Encoding: br\r\n\r\n<a href=x>",
    };
    for (size_t i = 0; i < COUNT_OF(responses); i++) {
        add_response("http://a/", responses[i]);
        assert_string_equal(read_file()->lines.data,
                            "{'url':'http://a/','links':['x'],'time':1}\n");
    }
}

TEST(a_revisit_has_the_links_of_its_original) {
    add_block("revisit", "http://a/early", DIGEST, bytes_of(OK_HTML "\r\n"));
    add_block("response", "http://a/", DIGEST, bytes_of(OK_HTML "\r\n<a href=x>"));
    add_block("revisit", "http://b/", DIGEST, bytes_of(""));
    add_block("revisit", "http://a/unknown", "", bytes_of(""));
    add_block("revisit", "http://a/", "", bytes_of("HTTP/1.1 304 Not Modified\r\n\r\n"));
    add_block("revisit", "http://a/gone", DIGEST, bytes_of("HTTP/1.1 404 Not Found\r\n\r\n"));
    assert_string_equal(read_file()->lines.data,
                        "{'url':'http://a/early','time':1}\n"
                        "{'url':'http://a/','links':['x'],'time':1}\n"
                        "{'url':'http://b/','links':['x'],'time':1}\n"
                        "{'url':'http://a/gone','not_found':true,'time':1}\n");
}

TEST(wat_gives_hyperlinks_at_the_time_of_the_fetch) {
    add_block(
        "metadata", "http://a/", "Content-Type: application/json\r\n",
        with_double_quotes(
            "{'Envelope':{'WARC-Header-Metadata':{'WARC-Date':'1970-01-01T00:00:09Z'},"
            "'Payload-Metadata':{'HTTP-Response-Metadata':{'Response-Message':{'Status':'200'},"
            "'Headers':{'content-type':'text/html'},'HTML-Metadata':{'Head':{'Base':'/b/'},"
            "'Links':[{'path':'IMG@/src','url':'i'},{'path':'A@/href','url':'x?a&amp;b'},"
            "{'path':'FORM@/action','url':'f'},{'path':'AREA@/href','url':'y'}]}}}}}"));
    assert_string_equal(read_file()->lines.data,
                        "{'url':'http://a/','links':['x?a&b','y'],'base_url':'/b/','time':9}\n");
}

TEST(a_file_cut_anywhere_keeps_its_whole_records_and_fails) {
    add_response("http://a/", OK_HTML "\r\n<a href=x>");
    size_t first = file.size;
    add_response("http://b/", OK_HTML "\r\n<a href=x><a href=y>");
    for (size_t size = first + 1; size < file.size - strlen("\r\n\r\n"); size++) {
        const struct transcript *read = transcribe(bytes_at(file.data, size), "");
        assert_string_equal(read->lines.data, "{'url':'http://a/','links':['x'],'time':1}\n");
        assert_false(read->ok);
        expect_within(bytes_of(read->error.text), "cut short");
    }
    file.size = 0;
}

TEST(reading_goes_on_after_a_damaged_or_oversized_record) {
    buffer_add(&file,
               bytes_of("WARC/0.17\r\nWARC-Type: response\r\n\r\nbody\r\n\r\n"
                        "WARC/0.17\r\nContent-Length: 2\r\n\r\nlonger\r\nthan that\r\n\r\n"));
    struct buffer huge = {0};
    buffer_add(&huge, bytes_of(OK_HTML "\r\n"));
    memset(buffer_extend(&huge, 2 * RECORD_BYTES_MAX), ' ', 2 * RECORD_BYTES_MAX);
    add_block("response", "http://a/huge", "", buffer_bytes(&huge));
    buffer_free(&huge);
    add_response("http://a/", OK_HTML "\r\n");
    assert_string_equal(read_file()->lines.data,
                        "! 1 the record has no valid Content-Length\n"
                        "! 2 no record begins where this one's Content-Length says that it ends\n"
                        "! 3 the page is larger than the limit of 16777216 bytes\n"
                        "{'url':'http://a/','links':[],'time':1}\n");
}

static void write_page(const char *folder, const char *name, const char *content) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!content) {
        assert_int_equal(mkdir(path, 0700), 0);
        return;
    }
    FILE *page = fopen(path, "w");
    REQUIRE(page && fputs(content, page) >= 0 && fclose(page) == 0, "cannot write %s", path);
}

TEST(a_folder_of_html_is_a_site) {
    char *folder = scratch_create();
    write_page(folder, "index.html",
               "<a href=index.html#top><a href=b/index.html><a href=//www.a.org/d/index.html>"
               "<a href=http://b.org/index.html><a href=myindex.html>");
    write_page(folder, "b", NULL);
    write_page(folder, "b/index.html", "");
    write_page(folder, "b/50% #1?.HTM", "<a href=../>");
    write_page(folder, "data.csv", "1,2,3\n");
    write_page(folder, ".draft.html", "");
    assert_string_equal(transcribe_path(folder, "base-url=https://a.org/d")->lines.data,
                        "{'url':'https://a.org/d/b/50%25%20%231%3F.HTM','links':['../']}\n"
                        "{'url':'https://a.org/d/b/','links':[]}\n"
                        "{'url':'https://a.org/d/','links':['./#top','b/','//www.a.org/d/',"
                        "'http://b.org/index.html','myindex.html']}\n");
    const struct transcript *read = transcribe_path(folder, "");
    assert_false(read->ok);
    assert_int_equal(read->events, 0);
    expect_within(bytes_of(read->error.text), "--base-url");
    scratch_remove(folder);
}

RUN_TESTS(CASE(each_fetch_means_what_its_status_and_type_say),
          CASE(chunks_are_joined_and_stale_headers_do_no_harm),
          CASE(a_revisit_has_the_links_of_its_original),
          CASE(wat_gives_hyperlinks_at_the_time_of_the_fetch),
          CASE(a_file_cut_anywhere_keeps_its_whole_records_and_fails),
          CASE(reading_goes_on_after_a_damaged_or_oversized_record),
          CASE(a_folder_of_html_is_a_site))
