#include "base/limits.h"
#include "support/test.h"
#include "support/transcript.h"

TEST(every_kind_of_event_reads_back_from_its_own_json) {
    const char *events =
        "{'url':'https://a.org/x/','links':['../y.html','','é'],'base_url':'/','time':1700000000}\n"
        "{'url':'https://a.org/','links':[]}\n"
        "{'url':'https://a.org/','time':0.001}\n"
        "{'url':'https://a.org/','deleted':true,'time':-1.500}\n"
        "{'url':'https://a.org/','not_found':true}\n"
        "{'url':'https://a.org/','redirect':'/new'}\n"
        "{'source':'https://a.org/','target':'https://b.org/','deleted':true}\n"
        "{'user':'u\\u0009\\\\','item':'i','rating':0,'time':1700000000.123}\n"
        "{'user':'u','item':'i','rating':-0.30000000000000004}\n"
        "{'user':'u','item':'i','hidden':true}\n"
        "{'user':'u','item':'i','deleted':true}\n"
        "{'user':'u','deleted':true}\n"
        "{'item':'i','deleted':true}\n"
        "{'item':'i','title':'Heat'}\n"
        "{'id':'r','user':'u','items':['i','j']}\n"
        "{'user':'u','top':10,'exclude':['i']}\n"
        "{'seed':'a.org','deleted':true}\n";
    expect_events(events, "", events);
}

TEST(ids_stay_as_written) {
    expect_events("{'user':12345678901234567890123,'item':'007','rating':'4.5'}\n"
                  "{'user':42 ,'item':'42','rating':1e0}\n{'user':1.50,'items':[-7]}",
                  "",
                  "{'user':'12345678901234567890123','item':'007','rating':4.5}\n"
                  "{'user':'42','item':'42','rating':1}\n{'user':'1.50','items':['-7']}\n");
}

TEST(lines_arrays_and_indented_objects_are_alike) {
    const char *const saved[] = {
        "\xef\xbb\xbf{'seed':'a}'}\r\n\r\n{'seed':'b'}",
        "{'seed':'a}'},\n{'seed':'b'},\n",
        "[{'seed':'a}'},{'seed':'b','x':['\\'',{}]}]",
        "[\n{'seed':'a}'},\n{'seed':'b'},\n]\n",
        "[{'seed':'a}'}\n][\n{'seed':'b'}]",
        "{\n  'seed': 'a}'\n}\n{\n  'seed': 'b'\n}\n",
    };
    for (size_t i = 0; i < COUNT_OF(saved); i++)
        expect_events(saved[i], "", "{'seed':'a}'}\n{'seed':'b'}\n");
}

TEST(a_document_that_is_cut_short_keeps_its_whole_objects) {
    const struct transcript *read = transcribe(with_double_quotes("[{'seed':'a'},\n7,\n{'see"), "");
    assert_false(read->ok);
    expect_within(bytes_of(read->error.text), "cut short");
    expect_within(buffer_bytes(&read->lines), "{'seed':'a'}\n! 2 ");
    expect_refusal("[{'seed':'a'},", "", "cut short");
}

TEST(amazon_reviews) {
    expect_events(
        "{'overall':5.0,'reviewTime':'09 13, 2009','reviewerID':'A2','asin':'0000013714',"
        "'helpful':[2,3],'reviewText':'half a pair \\ud83d','unixReviewTime':1252800000}\n"
        "{'rating':4.0,'title':'Good','asin':'B01','parent_asin':'B00','user_id':'AG',"
        "'images':[{'url':'x'}],'timestamp':1588687728923}\n",
        "",
        "{'user':'A2','item':'0000013714','rating':5,'time':1252800000}\n"
        "{'user':'AG','item':'B00','rating':4,'time':1588687728.923}\n");
}

TEST(scrapy_records) {
    const char *const cases[][2] = {
        {"'status_code':200,'links':[{'url':'followed'}],'body':'<a href=x><a href=y>'",
         "{'url':'http://a.org/','links':['x','y']}\n"},
        {"'response_url':'http://a.org/b/','links':[],'body':'PGEgaHJlZj14Pg=='",
         "{'url':'http://a.org/','redirect':'http://a.org/b/'}\n"
         "{'url':'http://a.org/b/','links':['x']}\n"},
        {"'body':'PGEgaHJlZj3BPg==','response_headers':{'Content-Type':['text/html; "
         "charset=koi8-r']}",
         "{'url':'http://a.org/','links':['а']}\n"},
        {"'body':'<meta charset=koi8-r><a href=é>'", "{'url':'http://a.org/','links':['é']}\n"},
        {"'status_code':200,'links':[],'body':null", "{'url':'http://a.org/'}\n"},
        {"'status':200,'links':[{'url':'x','text':'X'}]",
         "{'url':'http://a.org/','links':['x']}\n"},
        {"'body':'Warning: old <a href=x>'", "{'url':'http://a.org/','links':['x']}\n"},
        {"'body':'Just the words.','links':['x']", "{'url':'http://a.org/','links':['x']}\n"},
        {"'status_code':404,'body':'<a href=x>','timestamp':'1970-01-01T00:00:01.500000'",
         "{'url':'http://a.org/','not_found':true,'time':1.500}\n"},
        {"'status_code':301,'response_headers':{'Location':['/n']}",
         "{'url':'http://a.org/','redirect':'/n'}\n"},
        {"'status_code':503,'body':'<a href=x>'", ""},
        {"'status_code':200,'body':'JVBERi0xLjQ='", ""},
        {"'status_code':200,'body':'<a href=x>','headers':{'content-type':'text/plain'}", ""},
        {"'links':[],'date':'last spring'", "{'url':'http://a.org/','links':[]}\n"},
        {"'status':'done','source':'sitemap','user':'bot','seed':'s','links':[]",
         "{'url':'http://a.org/','links':[]}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer record = {0}, expected = {0};
        buffer_printf(&record, "{'url':'http://a.org/',%s}\n{'seed':'end'}", cases[i][0]);
        buffer_printf(&expected, "%s{'seed':'end'}\n", cases[i][1]);
        expect_events(buffer_text(&record), "", buffer_text(&expected));
        buffer_free(&record);
        buffer_free(&expected);
    }
}

TEST(fields_can_be_mapped) {
    expect_events("{'user':{'id':7},'a.b':'i','payload':{'stars':3},'score':99,'at':5}",
                  "field=user=user.id field=item=a.b field=rating=payload.stars field=time_ms=at",
                  "{'user':'7','item':'i','rating':3,'time':0.005}\n");
    expect_events("{'source':'http://a.org/','out':[{'to':'x'},{},{'to':'y'}]}",
                  "field=url=source field=links=out.to",
                  "{'url':'http://a.org/','links':['x','y']}\n");
    expect_refusal("{'who':1,'what':2}", "", "--field");
}

TEST(bad_records_are_rejected_with_their_cause) {
    const char *const cases[][2] = {
        {"{'seed':'a'", "syntax"},
        {"{", "syntax"},
        {"{'seed':'a'} {'seed':'b'}", "text follows"},
        {"{'seed':'a','x':tru}", "syntax"},
        {"{'seed':01}", "syntax"},
        {"[1,2]", "begin with {"},
        {"{'seed':'\xe9'}", "--encoding"},
        {"{'seed':'a\\u0000b'}", "NUL"},
        {"{'seed':'\\ud83d'}", "UTF-8"},
        {"{'user':{},'item':'i','rating':1}", "the value of user is not a string"},
        {"{'user':'u','item':'i'}", "no rating"},
        {"{'user':'u','item':'i','rating':true}", "not a plain number"},
        {"{'user':'u','item':'i','rating':1,'hidden':true}", "both"},
        {"{'user':'u','item':null,'deleted':true}", "leave the other out"},
        {"{'user':'u','thing':'i','rating':1,'deleted':true}", "no item"},
        {"{'url':'u','deleted':'maybe'}", "true or false"},
        {"{'url':'u','links':'x'}", "not a list"},
        {"{'url':'u','deleted':true,'redirect':'v'}", "both"},
        {"{'source':'u'}", "no target"},
        {"{'user':'u','top':1.5}", "not a count"},
        {"{'user':'u','top':1e12}", "limit of 10000"},
        {"{'user':'u','items':[]}", "no items or top"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer file = {0};
        buffer_printf(&file, "%s\n{'seed':'end'}\n", cases[i][0]);
        const struct transcript *read = transcribe(with_double_quotes(buffer_text(&file)), "");
        REQUIRE(read->ok && read->events == 1 && read->rejections == 1, "%s gave %s%s", cases[i][0],
                read->lines.data, read->error.text);
        expect_within(buffer_bytes(&read->lines), cases[i][1]);
        buffer_free(&file);
    }
}

/* Reads `before`, `count` times `part`, and `after`. */
static const struct transcript *read_repeated(const char *before, const char *part, int count,
                                              const char *after) {
    struct buffer file = {0};
    buffer_add(&file, bytes_of(before));
    while (count--) buffer_add(&file, bytes_of(part));
    buffer_add(&file, bytes_of(after));
    const struct transcript *read = transcribe(with_double_quotes(buffer_text(&file)), "");
    buffer_free(&file);
    return read;
}

TEST(each_limit_is_exact) {
    const struct {
        const char *before, *part, *after;
        int most;
    } limits[] = {
        {"{'item':'i','rating':1,'user':'", "u", "'}", ID_BYTES_MAX},
        {"{'url':'", "u", "'}", URL_BYTES_MAX},
        {"{'url':'u','links':[", "'',", "'']}", PAGE_LINKS_MAX - 1},
        {"{'user':'u','items':[", "1,", "1]}", REQUEST_ITEMS_MAX - 1},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        for (int over = 0; over < 2; over++) {
            const struct transcript *read = read_repeated(limits[i].before, limits[i].part,
                                                          limits[i].most + over, limits[i].after);
            assert_int_equal(read->rejections, over);
            assert_int_equal(read->events, !over);
            if (over) expect_within(buffer_bytes(&read->lines), "limit of");
        }
    }
    expect_within(buffer_bytes(&read_repeated("{'seed':", "[", 100000, "}")->lines),
                  "limit of 64 levels");
}

TEST(a_bad_link_costs_only_itself) {
    const char *kept = read_repeated("{'url':'u','links':['a',null,'\\u0000b\\u0000c','\\ud83d','",
                                     "y", 3 * URL_BYTES_MAX, "','c']}")
                           ->lines.data;
    struct bytes start = bytes_of("{'url':'u','links':['a','http://','b%00c','http://','");
    assert_true(bytes_start_with(bytes_of(kept), start));
    assert_int_equal(strspn(kept + start.size, "x"), URL_BYTES_MAX + 1);
    assert_string_equal(kept + start.size + URL_BYTES_MAX + 1, "','c']}\n");
}

TEST(an_erasure_has_no_member_that_could_be_the_other_id) {
    expect_refusal("{'user':'u','article':'i','deleted':true}", "", "--field item=article");
    expect_refusal("{'item':'i','author':'u','deleted':true}", "", "--field user=author");
    expect_refusal("{'user':'u','id':'i','deleted':true}", "", "--field item=id");
    expect_refusal("{'user':'u','title':'Heat','deleted':true}", "", "--field item=title");
    expect_refusal("{'user':'u','item':'i','deleted':true}", "field=item=article", "has 'item'");
    const char *nested = "{'a':{'who':'u','what':'i'},'deleted':true}";
    expect_refusal(nested, "field=user=a.who", "--field item=a.what");
    expect_events(nested, "field=user=a.who field=item=a.what",
                  "{'user':'u','item':'i','deleted':true}\n");
    expect_events("{'a':{'who':'u'},'deleted':true}", "field=user=a.who field=item=a.what",
                  "{'user':'u','deleted':true}\n");
    expect_events("{'userId':'u','deleted':true,'Reason':'asked','comment':'','ts':5}", "",
                  "{'user':'u','deleted':true,'time':5}\n");
    expect_events("{'user':'u','item':'i','deleted':true,'by':'admin'}", "",
                  "{'user':'u','item':'i','deleted':true}\n");
}

TEST(two_members_of_one_name_must_agree) {
    const char *rating = "{'user':'u','item':'i','rating':4}\n";
    const char *twice = "{'user':'u','item':'i','rating':4,'Rating':1}";
    expect_refusal(twice, "", "two values for the rating");
    expect_events(twice, "field=rating=rating", rating);
    expect_events("{'user':'u','item':'i','rating':4,'rating':4,'id':1,'ID':2}", "", rating);
    expect_events("{'user':'u','item':'i','score':4,'_score':0.3}", "", rating);
}

TEST(eight_digits_are_a_date_if_they_can_be) {
    const char *dated = "{'seed':'a','time':20240513}",
               *seconds = "{'seed':'a','time':20240513.000}\n";
    expect_events(dated, "", "{'seed':'a','time':1715558400}\n");
    expect_events(dated, "time-format=seconds", seconds);
    expect_events(seconds, "", seconds);
    expect_events("{'seed':'a','time':5}", "", "{'seed':'a','time':5}\n");
}

RUN_TESTS(CASE(an_erasure_has_no_member_that_could_be_the_other_id),
          CASE(two_members_of_one_name_must_agree), CASE(eight_digits_are_a_date_if_they_can_be),
          CASE(every_kind_of_event_reads_back_from_its_own_json), CASE(ids_stay_as_written),
          CASE(lines_arrays_and_indented_objects_are_alike),
          CASE(a_document_that_is_cut_short_keeps_its_whole_objects), CASE(amazon_reviews),
          CASE(scrapy_records), CASE(fields_can_be_mapped),
          CASE(bad_records_are_rejected_with_their_cause), CASE(each_limit_is_exact),
          CASE(a_bad_link_costs_only_itself))
