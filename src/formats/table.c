#include "formats/table.h"

#include <inttypes.h>

#include "base/ascii.h"
#include "formats/cells.h"

struct table {
    struct reading *reading;
    const struct layout *layout;
    struct row row;
    /* The fields point at the values once and for all; each row only changes their text. */
    struct fields fields;
    struct json values[FIELD_COUNT];
    enum field used[FIELD_COUNT];
    size_t used_count;
    double highest_rating;
    struct buffer header, movie;
};

static void describe(struct reading *reading, const struct layout *layout) {
    static const char *const kinds[] = {"ratings", "links", "item titles", "Netflix Prize ratings"};
    struct buffer columns = {0};
    for (size_t column = 0; column < layout->usual_width; column++) {
        enum field field = 0;
        while (field < FIELD_COUNT && layout->column_of[field] != column) field++;
        if (column) buffer_add_char(&columns, ',');
        buffer_add(&columns, field == FIELD_NONE ? bytes_of("-") : field_name(field));
    }
    if (layout->header_line)
        buffer_printf(&columns, "; header on line %" PRIu64, layout->header_line);
    else if (layout->first_line > 1)
        buffer_printf(&columns, "; data from line %" PRIu64, layout->first_line);
    else
        buffer_printf(&columns, "; no header");
    if (layout->time_format == TIME_DAY_FIRST || layout->time_format == TIME_MONTH_FIRST)
        buffer_printf(&columns, "; %s first in dates",
                      layout->time_format == TIME_DAY_FIRST ? "day" : "month");
    if (layout->time_format == TIME_PACKED_DATES) buffer_printf(&columns, "; dates as YYYYMMDD");
    reading_note(reading, "read as a table of %s: delimiter %.*s; columns %s", kinds[layout->kind],
                 BYTES_ARG(delimiter_name(layout->delimiter)), buffer_text(&columns));
    buffer_free(&columns);
    if (layout->ids_look_rounded)
        reading_note(reading, "some ids look like a spreadsheet's numbers; ids stay as written, so "
                              "12.0 is not 12");
}

static void skip_type(struct reading *reading, struct bytes type) {
    struct error what;
    error_set(&what, "links of type '%.*s'", EXCERPT_ARG(type));
    reading_skip(reading, what.text);
}

/* Where ids are numbers, a spreadsheet's row of sums would pass for a rating far off the scale. */
static bool is_sum(const struct table *table) {
    struct bytes label = table->row.cells[0];
    if (!label.size || !ascii_is_letter(*label.data) || table->highest_rating <= 0) return false;
    double rating;
    return (ascii_is(label, "total") || ascii_is(label, "totals") || ascii_is(label, "total:") ||
            ascii_is(label, "sum") || ascii_is(label, "grand total")) &&
           number_parse(table->values[FIELD_RATING].text, true, &rating) &&
           rating > table->highest_rating;
}

static void read_cells(struct table *table) {
    const struct row *row = &table->row;
    const struct layout *layout = table->layout;
    for (size_t i = 0; i < table->used_count; i++) {
        size_t column = layout->column_of[table->used[i]];
        table->values[table->used[i]].text =
            column < row->count ? row->cells[column] : bytes_of("");
    }
    if (table->fields.of[FIELD_TYPE] && !type_is_hyperlink(table->values[FIELD_TYPE].text)) {
        skip_type(table->reading, table->values[FIELD_TYPE].text);
        return;
    }
    struct error error;
    if (layout->twin_count && !layout_check_twins(layout, row, &error)) {
        reading_reject(table->reading, row->raw, row->line, "%s", error.text);
        return;
    }
    struct bytes source = table->values[FIELD_SOURCE].text;
    if (source.size && !memchr(source.data, ':', source.size)) {
        reading_reject(table->reading, row->raw, row->line,
                       "the source '%.*s' is not a URL: it lacks http:// or https://",
                       EXCERPT_ARG(source));
        return;
    }
    if (is_sum(table)) {
        reading_reject(table->reading, row->raw, row->line, "the row is a sum, not a rating");
        return;
    }
    reading_fields(table->reading, &table->fields,
                   layout->kind == TABLE_LINKS ? &kith__crawl_event__descriptor
                                               : &kith__rating_event__descriptor,
                   row->raw, row->line);
    const Kith__RatingEvent *event = &table->reading->composer.events[0].rating;
    if (table->fields.of[FIELD_RATING] && event->rating > table->highest_rating)
        table->highest_rating = event->rating;
}

static void read_row(struct table *table) {
    const struct row *row = &table->row;
    const struct layout *layout = table->layout;
    if (row->line == layout->header_line) buffer_add(&table->header, row->raw);
    if (row->line < layout->first_line || (!row->count && !row->fault)) return;
    if (row->fault) {
        reading_reject(table->reading, row->raw, row->line, "%s", row->fault);
    } else if (layout->kind == TABLE_NETFLIX && row_names_movie(row)) {
        table->movie.size = 0;
        buffer_add(&table->movie, bytes_at(row->cells[0].data, row->cells[0].size - 1));
        table->values[FIELD_ITEM].text = buffer_bytes(&table->movie);
    } else if (row->count > layout->width) {
        reading_reject(table->reading, row->raw, row->line,
                       "the row has %zu columns, not %zu; a value with a delimiter needs quotes",
                       row->count, layout->width);
    } else if (layout->delimiter == DELIMITER_SPACES && row->count < layout->usual_width) {
        reading_reject(table->reading, row->raw, row->line,
                       "the row has %zu columns, not %zu, and spaces do not show which is missing",
                       row->count, layout->usual_width);
    } else if (bytes_equal(row->raw, buffer_bytes(&table->header))) {
        reading_skip(table->reading, "repeats of the header");
    } else {
        read_cells(table);
    }
}

void table_read(struct reading *reading, struct stream *stream, const struct layout *layout) {
    describe(reading, layout);
    struct table *table = NEW(struct table);
    table->reading = reading;
    table->layout = layout;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        table->values[field] = (struct json){.type = JSON_STRING, .text = bytes_of("")};
        if (layout->column_of[field] == NO_COLUMN) continue;
        table->fields.of[field] = &table->values[field];
        table->used[table->used_count++] = field;
    }
    if (layout->kind == TABLE_NETFLIX) table->fields.of[FIELD_ITEM] = &table->values[FIELD_ITEM];
    reading->composer.time_format = layout->time_format;
    reading->composer.decimal_comma = layout->delimiter == ';';

    while (!reading->stopped && row_read(stream, layout->delimiter, &reading->arena, &table->row))
        read_row(table);

    reading->composer.time_format = reading->map.time_format;
    reading->composer.decimal_comma = false;
    buffer_free(&table->header);
    buffer_free(&table->movie);
    free(table);
}
