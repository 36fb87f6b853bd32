/* How a table is laid out: its delimiter, and which column holds which field. */
#pragma once

#include "events/fields.h"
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

/* From columns as --columns names them. The delimiter and the lines are left zero. */
MUST_USE bool layout_of_names(const char *columns, struct layout *layout, struct error *error);
/* Checks a value of --columns. */
MUST_USE bool layout_check_columns(const char *columns, struct error *error);
/* Settles the kind of table by the columns that it has, and forgets those that it does not use. */
bool layout_settle_kind(struct layout *layout);

/* Empty if the layout or the row has no such column. */
struct bytes layout_cell(const struct layout *layout, const struct row *row, enum field field);
/* Whether the row looks like data. Less will do if a header or an option has `stated` the layout.
 */
bool layout_fits(const struct layout *layout, const struct row *row, bool stated);
/* Whether the row's columns of one name have one value. */
MUST_USE bool layout_check_twins(const struct layout *layout, const struct row *row,
                                 struct error *error);
