#include "formats/layout.h"

#include <inttypes.h>

#include "base/ascii.h"
#include "events/fetch.h"
#include "formats/cells.h"

static struct bytes cell_at(const struct row *row, size_t column) {
    return column < row->count ? row->cells[column] : bytes_of("");
}

struct bytes layout_cell(const struct layout *layout, const struct row *row, enum field field) {
    return cell_at(row, layout->column_of[field]);
}

bool layout_settle_kind(struct layout *layout) {
    enum { SHARED = 1 << FIELD_TIME | 1 << FIELD_TIME_MS | 1 << FIELD_DELETED };
    static const struct {
        enum table_kind kind;
        unsigned needed, optional, barred;
    } kinds[] = {
        {TABLE_RATINGS, 1 << FIELD_USER | 1 << FIELD_ITEM | 1 << FIELD_RATING,
         SHARED | 1 << FIELD_HIDDEN, 0},
        {TABLE_LINKS, 1 << FIELD_SOURCE | 1 << FIELD_TARGET, SHARED | 1 << FIELD_TYPE, 0},
        {TABLE_TITLES, 1 << FIELD_ITEM | 1 << FIELD_TITLE, 0, 1 << FIELD_USER | 1 << FIELD_RATING},
    };
    unsigned present = 0;
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        if (layout->column_of[field] != NO_COLUMN) present |= 1U << field;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if ((present & (kinds[i].needed | kinds[i].barred)) != kinds[i].needed) continue;
        layout->kind = kinds[i].kind;
        for (unsigned field = 0; field < FIELD_COUNT; field++)
            if (!((kinds[i].needed | kinds[i].optional) >> field & 1))
                layout->column_of[field] = NO_COLUMN;
        return true;
    }
    return false;
}

bool layout_of_names(const char *columns, struct layout *layout, struct error *error) {
    *layout = (struct layout){0};
    for (unsigned field = 0; field < FIELD_COUNT; field++) layout->column_of[field] = NO_COLUMN;
    for (struct bytes rest = bytes_of(columns); rest.size; layout->width++) {
        struct bytes name = ascii_trim(ascii_take_until(&rest, ','));
        if (!name.size || ascii_is_among(name, "- _ skip")) continue;
        enum field field = field_by_name(name);
        if (field == FIELD_NONE)
            return FAIL(error,
                        "'%.*s' is not one of user, item, rating, time, title, source, "
                        "target, type, deleted, hidden or -",
                        BYTES_ARG(name));
        if (layout->column_of[field] != NO_COLUMN)
            return FAIL(error, "it names '%.*s' twice", BYTES_ARG(name));
        layout->column_of[field] = layout->width;
    }
    return layout_settle_kind(layout) ||
           FAIL(error, "it needs user, item and rating; or source and target; or item and title");
}

bool layout_check_columns(const char *columns, struct error *error) {
    struct layout layout;
    return layout_of_names(columns, &layout, error);
}

/* MovieLens writes "Heat (1995)". */
static bool ends_with_year(struct bytes title) {
    return title.size > 6 && ascii_ends_with(title, ")") && title.data[title.size - 6] == '(' &&
           cell_is_number(bytes_at(title.data + title.size - 5, 4));
}

bool layout_fits(const struct layout *layout, const struct row *row, bool stated) {
    if (layout->kind == TABLE_LINKS)
        return fetch_url_is_http(layout_cell(layout, row, FIELD_SOURCE)) &&
               (stated ? layout_cell(layout, row, FIELD_TARGET).size
                       : fetch_url_is_http(layout_cell(layout, row, FIELD_TARGET)));
    if (layout->kind == TABLE_TITLES) {
        struct bytes title = layout_cell(layout, row, FIELD_TITLE);
        return stated
                   ? title.size && !ascii_is(title, "title")
                   : cell_is_number(layout_cell(layout, row, FIELD_ITEM)) && ends_with_year(title);
    }
    bool has_item = layout->kind == TABLE_NETFLIX || layout_cell(layout, row, FIELD_ITEM).size;
    return has_item && layout_cell(layout, row, FIELD_USER).size &&
           cell_is_number(layout_cell(layout, row, FIELD_RATING));
}

bool layout_check_twins(const struct layout *layout, const struct row *row, struct error *error) {
    for (const struct twin *twin = layout->twins; twin < layout->twins + layout->twin_count; twin++)
        if (!bytes_equal(cell_at(row, twin->column), layout_cell(layout, row, twin->field)))
            return FAIL(error,
                        "columns %zu and %zu both name the %.*s, and differ on line %" PRIu64
                        "; name the columns in order, with - for the one to skip, as in --columns "
                        "user,item,rating,-",
                        layout->column_of[twin->field] + 1, twin->column + 1,
                        BYTES_ARG(field_name(twin->field)), row->line);
    return true;
}
