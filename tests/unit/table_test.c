#include "base/limits.h"
#include "support/test.h"
#include "support/transcript.h"

#define CLEAN                                                                                      \
    "{'user':'u1','item':'007','rating':4.5,'time':1714521600}\n"                                  \
    "{'user':'2','item':'7','rating':3,'time':1715558400}\n"

TEST(every_way_of_saving_a_table_gives_the_same_ratings) {
    const char *const saved[] = {
        "u1\t007\t4.5\t1714521600\n2\t7\t3\t1715558400\n",
        "u1::007::4.5::1714521600\n2::7::3::1715558400",
        "u1|007|4.5|1714521600000\r2|7|3|1715558400000\r",
        "  u1   007 4.5\t1714521600\n  2    7   3.0\t1715558400\n",
        "u1;007;4,5;01.05.2024\r\n2;7;3;13.05.2024\r\n",
        "u1, 007, 45e-1, 2024-05-01\n\n   \n,,,\n2, 7, +3, 2024-05-13T02:00:00+02:00,,\n",
        "\xef\xbb\xbfuserId,movieId,rating,timestamp\nu1,007,4.5,1714521600\n2,7,3,1715558400\n",
        "'USER ID','Item-ID','Rating','Date'\n'u1','007','4,5','5/1/2024'\n2,7,3,5/13/2024\n",
        "Rating by user and item\n\nuser;item;stars;date\nu1;007;4,5;1/5/2024\n2;7;3;13/5/2024\n",
        "sep=;\nTime;Note;Score;Product;Customer\n1 May 2024;;4.5;007;u1\nMay 13, 2024;x;3;7;2\n",
        "user item rating time\nu1 007 4.5 1714521600\n2 7 3 1715558400\n",
        "% ratings\n% 2 2 2\nu1 007 4.5 1714521600\n2 7 3 1715558400\n",
        "# item user rating created_at\n007 u1 4.5 1714521600\n7 2 3 1715558400\n",
        "Exported on Monday\nu1,007,4.5,1714521600\n2,7,3,1715558400\n",
        "user,item,rating,time\nu1,007,4.5,1714521600\nuser,item,rating,time\n2,7,3,1715558400\n",
        "user,review,item,rating,time\nu1,'a, ''b''\r\n\nc',007,4.5,1714521600\n2,,7,3,1715558400",
        "user,item,rating,date\nu1,007,4.5,20240501\n2,7,3,20240513\n",
        "0,1,2,3\nu1,007,4.5,1714521600\n2,7,3,1715558400\n",
        "'user' 'item' 'rating' 'time'\n'1' 'u1' '007' 4.5 1714521600\n'9' '2' '7' 3 1715558400\n",
        "user,item,rating,date\nu1,007,4.5,5/1/24\n2,7,3,5/13/24\n",
        "user,item,rating,item,time\nu1,007,4.5,007,1714521600\n2,7,3,7,1715558400\n",
        "007:\nu1,4.5,2024-05-01\n7:\n2,3,2024-05-13\n",
    };
    for (size_t i = 0; i < COUNT_OF(saved); i++) expect_events(saved[i], "", CLEAN);
}

TEST(options_settle_what_is_ambiguous) {
    const char *const cases[][3] = {
        {"who,what,how,when\nu1,007,4.5,1714521600\n2,7,3,1715558400\n", "--columns",
         "columns=user,item,rating,time"},
        {"who,what,rating,time\nu1,007,4.5,1714521600\n2,7,3,1715558400\n", "--columns",
         "field=user=who field=item=what"},
        {"007,u1,9,4.5,1714521600\n7,2,9,3,1715558400\n", "5 columns and no header",
         "columns=item,user,-,rating,time"},
        {"u1,007,1714521600,4.5\n2,7,1715558400,3\n", "looks like times",
         "columns=user,item,time,rating"},
        {",0,1,2,3\n0,u1,007,4.5,1714521600\n1,2,7,3,1715558400\n", "the header on line 1",
         "columns=-,user,item,rating,time"},
        {"user,item,rating,Rating,time\nu1,007,4.5,1,1714521600\n2,7,3,1,1715558400\n",
         "columns 3 and 4 both name the rating", "columns=user,item,rating,-,time"},
        {"user,item,rating,time\n1,u1,007,4.5,1714521600\n2,2,7,3,1715558400\n", "R's row names",
         "columns=-,user,item,rating,time"},
        {"u1,007,4.5,01/05/24\n2,7,3,13/05/24\n", "--time-format day-first",
         "time-format=day-first"},
        {"u1,007,4.5,45413\n2,7,3,45425\n", "--time-format spreadsheet", "time-format=spreadsheet"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(cases[i][0], "", cases[i][1]);
        expect_events(cases[i][0], cases[i][2], CLEAN);
    }
    expect_refusal("u,i,3,01/05/2024\n", "", "line 1: the date '01/05/2024' is ambiguous");
    expect_events("u,i,3,01/05/2024\n", "time-format=day-first",
                  "{'user':'u','item':'i','rating':3,'time':1714521600}\n");
    expect_events("a;b;1,i,3\n", "delimiter=comma", "{'user':'a;b;1','item':'i','rating':3}\n");
}

TEST(a_column_of_seconds_is_not_dates_because_some_could_be) {
    expect_events("u,i,3,20240501\nu,j,3,20240599\n", "",
                  "{'user':'u','item':'i','rating':3,'time':20240501.000}\n"
                  "{'user':'u','item':'j','rating':3,'time':20240599.000}\n");
}

TEST(a_row_that_numbers_the_columns_is_never_a_rating_by_chance) {
    expect_events("0,1,2,3\n5,6,4,1714521600\n", "",
                  "{'user':'5','item':'6','rating':4,'time':1714521600}\n");
    expect_events("0,1\nhttp://a/,http://b/\n", "",
                  "{'source':'http://a/','target':'http://b/'}\n");
    expect_refusal("0,1,2,3\nu,i,1714521600,4\n", "", "looks like times");
    expect_refusal("0,1,2\n5,6,4\n", "", "--numbered-row");
    expect_events("0,1,2\n0,1,2\n", "numbered-row=header", "{'user':'0','item':'1','rating':2}\n");
    expect_events("0,1,2\n5,6,4\n", "numbered-row=data",
                  "{'user':'0','item':'1','rating':2}\n{'user':'5','item':'6','rating':4}\n");
}

TEST(only_row_names_shift_the_columns) {
    const char *rating = "{'user':'u','item':'i','rating':4}\n";
    expect_events("user item rating\n1 u i 4\n", "", rating);
    expect_events("'user','item','rating'\n'7','u','i',4\n", "", rating);
    expect_refusal("user,item,rating\n1,10,4,5\n2,11,3,5\n", "", "--columns");
    expect_refusal("user,item,rating\nSmith, Jo,i,4\n", "", "--columns");
    expect_refusal("user;item;rating\n'1';'10';4;1714521600\n", "", "--columns");
}

TEST(dates_in_mixed_order) {
    expect_events("u,i,3,13/5/2024\nu,j,3,5/13/2024\n", "",
                  "{'user':'u','item':'i','rating':3,'time':1715558400}\n"
                  "{'user':'u','item':'j','rating':3,'time':1715558400}\n");
    const char *mixed = "u,i,3,13/5/2024\nu,j,3,5/13/2024\nu,k,3,1/5/2024\n";
    expect_refusal(mixed, "", "mixed order: line 1 has the day first, line 2 the month");
    expect_events(mixed, "time-format=day-first",
                  "{'user':'u','item':'i','rating':3,'time':1715558400}\n"
                  "! 2 the date '5/13/2024' has its month first, but the dates here are read with "
                  "the day first; --time-format sets the order\n"
                  "{'user':'u','item':'k','rating':3,'time':1714521600}\n");
}

TEST(a_source_without_a_scheme_is_no_link) {
    expect_refusal("source,target\na.org,b.org\n", "", "the source 'a.org' is not a URL");
}

TEST(links_with_a_count_are_not_ratings) {
    expect_events("http://a/,http://b/,3\nhttp://a/,mailto:x@b,1\n", "",
                  "{'source':'http://a/','target':'http://b/'}\n"
                  "{'source':'http://a/','target':'mailto:x@b'}\n");
}

TEST(an_export_of_canonicals_and_redirects_has_no_links) {
    expect_refusal("Type,Source,Destination\nHTML Canonical,http://a/1,http://a/\n"
                   "HTTP Redirect,http://a/2,http://a/\n",
                   "", "nothing usable");
}

TEST(it_says_how_it_read_a_table) {
    expect_within(buffer_bytes(&transcribe(bytes_of("1::2::3\n"), "")->notes),
                  "ratings: delimiter colons; columns user,item,rating; no header");
    expect_within(
        buffer_bytes(&transcribe(bytes_of("x\nitem,a,user,rating\n1.0,2,3,4"), "")->notes),
        "columns item,-,user,rating; header on line 2\nsome ids look like");
}

TEST(a_bad_row_costs_only_itself) {
    expect_events("1,1,n/a\n1,2,3\n'open,1,3\n1,3,4,5,6\n,4,3\n1,5,9\n1,6,3,soon\n'x,7,2\n1,8,2\n"
                  "1,9,2,4102444800\n1,a,1\n1,b,1\n1,c,1\n",
                  "scale=1:5",
                  "! 1 the rating 'n/a' is not a plain number\n"
                  "{'user':'1','item':'2','rating':3}\n"
                  "! 3 a quote is not closed\n"
                  "! 4 the row has 5 columns, not 4; a value with a delimiter needs quotes\n"
                  "! 5 the rating has no user\n"
                  "! 6 the rating 9 is outside the scale 1:5\n"
                  "! 7 the time 'soon' is neither a plain number of seconds or milliseconds, nor a "
                  "date such as 2024-05-01T12:00:00Z\n"
                  "! 8 a quote is not closed\n"
                  "{'user':'1','item':'8','rating':2}\n"
                  "! 10 the time (4102444800000 ms since 1970) is over a day ahead\n"
                  "{'user':'1','item':'a','rating':1}\n"
                  "{'user':'1','item':'b','rating':1}\n"
                  "{'user':'1','item':'c','rating':1}\n");
}

TEST(a_missing_cell_never_shifts_a_time_into_the_rating) {
    expect_events("\t2\t3\t900\n1\t2\t3\t900\n", "",
                  "! 1 the rating has no user\n{'user':'1','item':'2','rating':3,'time':900}\n");
    expect_events("1\t2\t3\t900\n\t2\t3\t900\n", "",
                  "{'user':'1','item':'2','rating':3,'time':900}\n! 2 the rating has no user\n");
    expect_events("1 2 3 900\n1 3 3 900\n2 3 900\n", "",
                  "{'user':'1','item':'2','rating':3,'time':900}\n"
                  "{'user':'1','item':'3','rating':3,'time':900}\n"
                  "! 3 the row has 3 columns, not 4, and spaces do not show which is missing\n");
}

TEST(a_row_of_sums_is_no_rating) {
    expect_events("1,2,3\ntotal,2,3\nTotal,4,6\n", "",
                  "{'user':'1','item':'2','rating':3}\n{'user':'total','item':'2','rating':3}\n"
                  "! 3 the row is a sum, not a rating\n");
}

TEST(rows_above_a_late_header_are_kept) {
    expect_events("1,2,3\nuser,item,rating\n4,5,1\n", "",
                  "{'user':'1','item':'2','rating':3}\n"
                  "! 2 the rating 'rating' is not a plain number\n"
                  "{'user':'4','item':'5','rating':1}\n");
}

TEST(text_needs_its_encoding) {
    expect_events("a,b,1\nRen\xe9,b,1\n", "",
                  "{'user':'a','item':'b','rating':1}\n! 2 the user is not UTF-8 text, or holds a "
                  "NUL; name the file's encoding with --encoding\n");
    const char *rene = "{'user':'René','item':'b','rating':1}\n";
    expect_events("Ren\xe9,b,1\n", "encoding=windows-1252", rene);
    const char wide[] = "\xff\xfeR\0e\0n\0\xe9\0\t\0b\0\t\0001\0\r\0\n\0";
    assert_string_equal(transcribe(bytes_at(wide, sizeof wide - 1), "")->lines.data, rene);
    const char with_nul[] = "a,b,1\na\0z,b,1\n";
    assert_int_equal(transcribe(bytes_at(with_nul, sizeof with_nul - 1), "")->rejections, 1);
}

TEST(links_and_titles) {
    const char *link = "{'source':'https://a.org/','target':'https://b.org/x,y'}\n";
    expect_events("https://a.org/\thttps://b.org/x,y\n", "", link);
    expect_events("type,from,to\ninternal,https://a.org/,'https://b.org/x,y'\n", "", link);
    expect_events("'All Outlinks'\n'Type','Source','Destination','Status Code'\n"
                  "'Image','https://a.org/','https://a.org/i.png','200'\n"
                  "'Hyperlink','https://a.org/','https://b.org/x,y','404'\n"
                  "'HTML Canonical','https://a.org/','https://a.org/','200'\n",
                  "", link);
    const char *title = "{'item':'6','title':'Heat, The (1995)'}\n";
    expect_events("movieId,title,genres\n6,'Heat, The (1995)',Action|Crime\n", "", title);
    expect_events("6::Heat, The (1995)::Action|Crime\n", "", title);
    expect_events("6|Heat, The (1995)|01-Jan-1995||http://a.org/|0|1\n", "", title);
    expect_events("user,item,rating,deleted\nu,i,3,TRUE\n", "",
                  "{'user':'u','item':'i','deleted':true}\n");
}

TEST(nothing_usable_is_an_error) {
    expect_refusal("", "", "empty");
    expect_refusal("user,item,rating\n", "", "nothing usable");
    expect_refusal("user,item,rating\nu,i,good\n", "", "line 2: the rating 'good'");
    expect_refusal("Dear all,\nwe have 3 things\nto tell you about\nin this letter\n", "",
                   "--columns");
    expect_refusal("movieId,imdbId,tmdbId\n1,0114709,862\n", "", "the header on line 1");
    assert_non_null(strstr(transcribe_path("/no/such/file", "")->error.text, "No such file"));
}

TEST(an_endless_line_is_rejected_and_the_next_is_read) {
    struct buffer file = {0};
    buffer_add(&file, bytes_of("1,2,3\n"));
    memset(buffer_extend(&file, 2 * RECORD_BYTES_MAX + 5), 'x', 2 * RECORD_BYTES_MAX + 5);
    buffer_add(&file, bytes_of("\r\n1,x\n1,3,4\n"));
    assert_string_equal(transcribe(buffer_bytes(&file), "")->lines.data,
                        "{'user':'1','item':'2','rating':3}\n"
                        "! 2 the line is longer than the limit of 16 MiB\n"
                        "! 3 the event has no rating\n{'user':'1','item':'3','rating':4}\n");
    buffer_free(&file);
}

/* Rows of 17 bytes put every byte of one, each CR included, at the end of some read. */
TEST(rows_are_whole_across_reads) {
    enum { ROWS = 140000 };
    struct buffer file = {0};
    buffer_add(&file, bytes_of("user,item,rating,note\n"));
    for (int i = 0; i < ROWS; i++) buffer_add(&file, bytes_of("u,i,3,\"ab\r\ncde\"\r\n"));
    buffer_add(&file, bytes_of("last"));
    const struct transcript *read = transcribe(buffer_bytes(&file), "");
    assert_int_equal(read->events, ROWS);
    assert_int_equal(read->rejections, 1);
    expect_within(buffer_bytes(&read->lines), "! 280002 ");
    buffer_free(&file);
}

TEST(real_tables_load_whole) {
    const struct {
        const char *name;
        size_t events;
    } files[] = {{"ml-latest-small/ratings.csv", 100836},
                 {"ml-latest-small/movies.csv", 9742},
                 {"movietweetings/ratings.dat", 100000},
                 {"ml-latest-small", 100836 + 9742}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct transcript *read = transcribe_path(real_data_path(files[i].name), "");
        assert_true(read->ok);
        assert_int_equal(read->events, files[i].events);
        assert_int_equal(read->rejections, 0);
    }
}

RUN_TESTS(CASE(every_way_of_saving_a_table_gives_the_same_ratings),
          CASE(options_settle_what_is_ambiguous),
          CASE(a_column_of_seconds_is_not_dates_because_some_could_be),
          CASE(a_row_that_numbers_the_columns_is_never_a_rating_by_chance),
          CASE(only_row_names_shift_the_columns), CASE(dates_in_mixed_order),
          CASE(a_source_without_a_scheme_is_no_link), CASE(links_with_a_count_are_not_ratings),
          CASE(an_export_of_canonicals_and_redirects_has_no_links),
          CASE(it_says_how_it_read_a_table), CASE(a_bad_row_costs_only_itself),
          CASE(a_missing_cell_never_shifts_a_time_into_the_rating),
          CASE(a_row_of_sums_is_no_rating), CASE(rows_above_a_late_header_are_kept),
          CASE(text_needs_its_encoding), CASE(links_and_titles), CASE(nothing_usable_is_an_error),
          CASE(an_endless_line_is_rejected_and_the_next_is_read), CASE(rows_are_whole_across_reads),
          CASE(real_tables_load_whole))
