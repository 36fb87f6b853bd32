#include "formats/headed.h"

#include "base/ascii.h"
#include "events/fetch.h"
#include "formats/cells.h"

/* A header is read as an object whose keys are its cells. */
static bool layout_of_header(struct survey *survey, struct layout *layout) {
    struct row *row = &survey->row;
    if (survey->delimiter == DELIMITER_SPACES && row_is_comment(row))
        memmove(row->cells, row->cells + 1, --row->count * sizeof *row->cells);
    if (!row->count) return false;
    struct arena *arena = &survey->reading->arena;
    struct json *members = ARENA_ARRAY(arena, struct json, row->count);
    for (size_t i = 0; i < row->count; i++)
        members[i] = (struct json){.key = row->cells[i],
                                   .next = i + 1 < row->count ? &members[i + 1] : NULL};
    struct fields fields;
    field_map_pick(&survey->reading->map, &(struct json){.type = JSON_OBJECT, .first = members},
                   arena, &fields);
    *layout = (struct layout){.delimiter = survey->delimiter,
                              .width = row->count,
                              .usual_width = row->count,
                              .header_line = row->line,
                              .first_line = survey->stream.line.number + 1};
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        layout->column_of[field] =
            fields.of[field] ? (size_t)(fields.of[field] - members) : NO_COLUMN;
    if (!layout_settle_kind(layout)) return false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (layout->column_of[field] == NO_COLUMN || field == FIELD_TYPE) continue;
        for (const struct json *twin = fields.of[field];
             layout->twin_count < ROW_CELLS_MAX && (twin = fields_twin(&fields, field, twin));)
            layout->twins[layout->twin_count++] = (struct twin){field, (size_t)(twin - members)};
    }
    return true;
}

static bool row_is_data(const struct row *row) {
    return (row->count > 2 && cell_is_number(row->cells[2])) ||
           (row->count > 1 && fetch_url_is_http(row->cells[0]) && fetch_url_is_http(row->cells[1]));
}

/* R writes each row's name before it, and no heading for that column. */
static struct layout after_row_names(struct layout layout) {
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        if (layout.column_of[field] != NO_COLUMN) layout.column_of[field]++;
    for (size_t i = 0; i < layout.twin_count; i++) layout.twins[i].column++;
    layout.usual_width = ++layout.width;
    return layout;
}

/* A header counts if the data follows it and does not precede it. Spaces come last, as a title
 * such as "Rating by user and item" splits into a header by them. */
static bool find_header(struct survey *survey, struct layout *layout) {
    for (size_t i = 0; i < DELIMITERS; i++) {
        if (!survey_may_try(survey, delimiters[i])) continue;
        size_t data_width = 0;
        survey_restart(survey, delimiters[i]);
        while (survey_next(survey, HEADER_LINES_MAX)) {
            const struct row *row = &survey->row;
            if (!layout_of_header(survey, layout)) {
                if (row_is_data(row) && !row_is_comment(row)) data_width = row->count;
                continue;
            }
            if (row->count == data_width) break;
            if (delimiters[i] != DELIMITER_SPACES || !survey_next(survey, UINT64_MAX) ||
                layout_fits(layout, row, true))
                return true;
            struct layout named = after_row_names(*layout);
            if (row->count == named.width && layout_fits(&named, row, true)) return true;
        }
    }
    return false;
}

/* A cell more than the header has may be the row's name. It may also be a last column without a
 * heading, or half of a decimal number, so the rows must show which. */
static bool settle_row_names(struct survey *survey, struct layout *layout, struct error *error) {
    struct layout named = after_row_names(*layout);
    size_t rows = 0, wider = 0, shown = 0;
    const struct row *row = &survey->row;
    for (survey_restart(survey, layout->delimiter); survey_next(survey, JUDGED_LINES_MAX);) {
        if (row->line < layout->first_line) continue;
        rows++;
        if (row->count != named.width) continue;
        wider++;
        double name;
        bool quoted = *row->raw.data == '"';
        if (!number_parse(row->cells[0], false, &name) || (!quoted && name != (double)rows))
            continue;
        /* R quotes the name though it is a number, and no other number. */
        bool like_r = quoted && !ascii_ends_with(row->raw, "\"") && layout->delimiter != ',';
        shown += layout_fits(&named, row, true) &&
                 !cell_looks_like_time(layout_cell(&named, row, FIELD_RATING)) &&
                 (like_r || !layout_fits(layout, row, true));
    }
    if (!wider || wider * 10 < rows * 9) return true;
    if (shown * 10 < wider * 9)
        return FAIL(error,
                    "its rows have %zu columns and its header %zu, as with R's row names or a "
                    "delimiter in a value without quotes; name the columns in order, as in "
                    "--columns -,user,item,rating",
                    named.width, layout->width);
    *layout = named;
    return true;
}

enum layout_verdict headed_find(struct survey *survey, struct layout *layout, struct error *error) {
    if (!find_header(survey, layout)) return LAYOUT_UNKNOWN;
    return settle_row_names(survey, layout, error) ? LAYOUT_FOUND : LAYOUT_AMBIGUOUS;
}
