/* How a table is laid out, worked out from its first rows. */
#pragma once

#include "formats/reading.h"
#include "formats/rows.h"

enum table_kind { TABLE_RATINGS, TABLE_LINKS, TABLE_TITLES, TABLE_NETFLIX };

#define NO_COLUMN SIZE_MAX

struct layout {
    enum table_kind kind;
    char delimiter;
    size_t column_of[FIELD_COUNT];
    /* Further columns with the name of a field's column. They must agree with it. */
    struct twin {
        enum field field;
        size_t column;
    } twins[ROW_CELLS_MAX];
    size_t twin_count;
    size_t width; /* a row with more cells has lost its quotes */
    size_t usual_width;
    uint64_t header_line; /* 0 if there is none */
    uint64_t first_line;  /* what lies above is no data */
    enum time_format time_format;
    bool ids_look_rounded;
};

enum layout_verdict {
    LAYOUT_FOUND,
    LAYOUT_UNKNOWN,   /* nothing in the sample looks like data */
    LAYOUT_AMBIGUOUS, /* it is data, but an option must say how to read it */
};

/* `sample` holds whole lines. Unless the layout is found, `error` says why. */
enum layout_verdict layout_detect(struct reading *reading, struct bytes sample,
                                  struct layout *layout, struct error *error);

/* Whether the row's columns of one name have one value. */
MUST_USE bool layout_check_twins(const struct layout *layout, const struct row *row,
                                 struct error *error);

/* Checks a value of --columns. */
MUST_USE bool layout_check_columns(const char *columns, struct error *error);

/* In the order of the choices of --delimiter, after "auto". */
#define DELIMITER_NAMES "tab|colons|semicolon|comma|bar|spaces"
struct bytes delimiter_name(char delimiter);

/* The Netflix Prize heads each movie's ratings with a line such as "8:". */
bool row_names_movie(const struct row *row);
/* Whether a link's type, as site auditors write it, is a hyperlink. */
bool type_is_hyperlink(struct bytes type);
