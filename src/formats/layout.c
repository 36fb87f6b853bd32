#include "formats/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/ascii.h"
#include "events/fetch.h"
#include "formats/time_column.h"

enum { HEADER_LINES_MAX = 50, JUDGED_LINES_MAX = 200 };

/* As seconds, a day in 1973. No scale of ratings comes near it. */
#define TIME_LIKE_MIN 1e8

/* Where two fit equally well, the earlier wins: a comma may be a decimal one. */
static const char delimiters[] = {'\t', DELIMITER_COLONS, ';', ',', '|', DELIMITER_SPACES};

/* A pass over the sample's rows. */
struct survey {
    struct reading *reading;
    struct bytes sample;
    struct origin origin;
    struct stream stream;
    char delimiter;
    struct row row;
};

static void survey_restart(struct survey *survey, char delimiter) {
    stream_close(&survey->stream);
    stream_open_memory(&survey->stream, &survey->origin, survey->sample);
    survey->delimiter = delimiter;
    survey->row.searched_line = 0;
}

/* The next row that is not empty, up to a last line. */
static bool survey_next(struct survey *survey, uint64_t last_line) {
    do {
        arena_reset(&survey->reading->arena);
        if (!row_read(&survey->stream, survey->delimiter, &survey->reading->arena, &survey->row))
            return false;
    } while (!survey->row.count);
    return survey->row.line <= last_line;
}

struct bytes delimiter_name(char delimiter) {
    struct bytes names = bytes_of(DELIMITER_NAMES), name = names;
    for (size_t i = 0; i < COUNT_OF(delimiters) && (!i || delimiters[i - 1] != delimiter); i++)
        name = ascii_take_until(&names, '|');
    return name;
}

static bool delimiter_is_allowed(const struct options *options, char delimiter) {
    return options_is(options, "delimiter", "auto") ||
           ascii_is(delimiter_name(delimiter), options_text(options, "delimiter"));
}

static struct bytes cell_at(const struct row *row, size_t column) {
    return column < row->count ? row->cells[column] : bytes_of("");
}

static struct bytes cell_of(const struct row *row, const struct layout *layout, enum field field) {
    return cell_at(row, layout->column_of[field]);
}

static bool is_number(struct bytes text) {
    double number;
    return number_parse(text, true, &number);
}

static bool has_number(const struct row *row) {
    for (size_t i = 0; i < row->count; i++)
        if (is_number(row->cells[i])) return true;
    return false;
}

bool row_names_movie(const struct row *row) {
    if (row->count != 1) return false;
    struct bytes rest = row->cells[0];
    return ascii_ends_with(rest, ":") && is_number(ascii_take_until(&rest, ':')) && !rest.size;
}

bool type_is_hyperlink(struct bytes type) {
    return ascii_is_among(ascii_trim(type), "hyperlink href ahref");
}

/* Settles the kind of table by the columns that it has, and forgets those that it does not use. */
static bool settle_kind(struct layout *layout) {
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

static bool layout_of_names(const char *columns, struct layout *layout, struct error *error) {
    *layout = (struct layout){0};
    for (unsigned field = 0; field < FIELD_COUNT; field++) layout->column_of[field] = NO_COLUMN;
    for (struct bytes rest = bytes_of(columns); rest.size; layout->width++) {
        struct bytes name = ascii_trim(ascii_take_until(&rest, ','));
        if (!name.size || ascii_is_among(name, "- _ skip")) continue;
        enum field field = field_by_name(name);
        if (field == FIELD_NONE)
            return FAIL(error,
                        "'%.*s' is not one of user, item, rating, time, title, source, "
                        "target, type, deleted or -",
                        BYTES_ARG(name));
        if (layout->column_of[field] != NO_COLUMN)
            return FAIL(error, "it names '%.*s' twice", BYTES_ARG(name));
        layout->column_of[field] = layout->width;
    }
    return settle_kind(layout) ||
           FAIL(error, "it needs user, item and rating; or source and target; or item and title");
}

bool layout_check_columns(const char *columns, struct error *error) {
    struct layout layout;
    return layout_of_names(columns, &layout, error);
}

/* Data sets of graphs begin with lines such as "% 100000 943 1682". */
static bool is_comment(const struct row *row) {
    return row->raw.size > 1 && (row->raw.data[0] == '#' || row->raw.data[0] == '%') &&
           row->raw.data[1] == ' ';
}

/* A header is read as an object whose keys are its cells. */
static bool layout_of_header(struct survey *survey, struct layout *layout) {
    struct row *row = &survey->row;
    if (survey->delimiter == DELIMITER_SPACES && is_comment(row))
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
    if (!settle_kind(layout)) return false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (layout->column_of[field] == NO_COLUMN || field == FIELD_TYPE) continue;
        for (const struct json *twin = fields.of[field];
             layout->twin_count < ROW_CELLS_MAX && (twin = fields_twin(&fields, field, twin));)
            layout->twins[layout->twin_count++] = (struct twin){field, (size_t)(twin - members)};
    }
    return true;
}

/* MovieLens writes "Heat (1995)". */
static bool ends_with_year(struct bytes title) {
    return title.size > 6 && ascii_ends_with(title, ")") && title.data[title.size - 6] == '(' &&
           is_number(bytes_at(title.data + title.size - 5, 4));
}

static bool row_fits(const struct row *row, const struct layout *layout, bool by_option) {
    if (layout->kind == TABLE_LINKS)
        return fetch_url_is_http(cell_of(row, layout, FIELD_SOURCE)) &&
               (by_option ? cell_of(row, layout, FIELD_TARGET).size
                          : fetch_url_is_http(cell_of(row, layout, FIELD_TARGET)));
    if (layout->kind == TABLE_TITLES) {
        struct bytes title = cell_of(row, layout, FIELD_TITLE);
        return by_option ? title.size && !ascii_is(title, "title")
                         : is_number(cell_of(row, layout, FIELD_ITEM)) && ends_with_year(title);
    }
    bool has_item = layout->kind == TABLE_NETFLIX || cell_of(row, layout, FIELD_ITEM).size;
    return has_item && cell_of(row, layout, FIELD_USER).size &&
           is_number(cell_of(row, layout, FIELD_RATING));
}

static bool row_is_data(const struct row *row) {
    return (row->count > 2 && is_number(row->cells[2])) ||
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
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        if (!delimiter_is_allowed(survey->reading->options, delimiters[i])) continue;
        size_t data_width = 0;
        survey_restart(survey, delimiters[i]);
        while (survey_next(survey, HEADER_LINES_MAX)) {
            const struct row *row = &survey->row;
            if (!layout_of_header(survey, layout)) {
                if (row_is_data(row) && !is_comment(row)) data_width = row->count;
                continue;
            }
            if (row->count == data_width) break;
            if (delimiters[i] != DELIMITER_SPACES || !survey_next(survey, UINT64_MAX) ||
                row_fits(row, layout, true))
                return true;
            struct layout named = after_row_names(*layout);
            if (row->count == named.width && row_fits(row, &named, true)) return true;
        }
    }
    return false;
}

/* pandas heads unnamed columns with "0,1,2", after an empty cell if it writes its index. */
static bool numbers_the_columns(const struct row *row, bool indexed) {
    if (row->count < 2U + indexed || (indexed && row->cells[0].size)) return false;
    for (size_t i = indexed; i < row->count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i - indexed);
        if (!ascii_is(row->cells[i], number)) return false;
    }
    return true;
}

static bool looks_like_time(struct bytes text) {
    double number;
    return number_parse(text, true, &number) && number >= TIME_LIKE_MIN;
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
        shown += row_fits(row, &named, true) &&
                 !looks_like_time(cell_of(row, &named, FIELD_RATING)) &&
                 (like_r || !row_fits(row, layout, true));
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

/* A first row of 0,1,2 is a header if a column below it holds text or times. Else it may as well
 * be a rating by user 0. */
static bool pass_numbered_row(struct survey *survey, struct layout *layout, struct error *error) {
    const struct options *options = survey->reading->options;
    const struct row *row = &survey->row;
    survey_restart(survey, layout->delimiter);
    while (survey_next(survey, JUDGED_LINES_MAX) && row->line < layout->first_line) {
    }
    if (!numbers_the_columns(row, false) || options_is(options, "numbered-row", "data"))
        return true;
    size_t rows = 0, unlike = 0;
    while (survey_next(survey, JUDGED_LINES_MAX)) {
        bool differs = looks_like_time(cell_of(row, layout, FIELD_TIME));
        for (size_t i = 0; i < row->count; i++)
            differs |= row->cells[i].size && !is_number(row->cells[i]);
        rows++;
        unlike += differs;
    }
    if (unlike * 2 <= rows && !options_is(options, "numbered-row", "header"))
        return FAIL(error,
                    "line %" PRIu64 " may be data, or a header that numbers the columns as pandas "
                    "does; give --numbered-row header or data",
                    layout->first_line);
    layout->first_line++;
    return true;
}

/* How well a layout without a header fits the sample. */
struct fit {
    struct layout layout;
    size_t rows, fitting, rated_with_times;
    size_t usual_width, width_lead; /* a majority vote */
    uint64_t unknown_header_line;
};

static struct fit measure_fit(struct survey *survey, struct layout layout, char delimiter,
                              bool by_option) {
    struct fit fit = {.layout = layout};
    fit.layout.delimiter = delimiter;
    const struct row *row = &survey->row;
    size_t header_width = 0;
    for (survey_restart(survey, delimiter); survey_next(survey, JUDGED_LINES_MAX);) {
        if (!fit.layout.first_line && is_comment(row)) continue;
        bool fits = row_fits(row, &layout, by_option);
        /* Above the data, a row without a number is a title or a header; others are bad data. */
        bool data =
            fits || (row->count > 2 && has_number(row)) ||
            (row->count > 1 && (is_number(row->cells[0]) || fetch_url_is_http(row->cells[0])));
        if (!fit.layout.first_line && (!data || numbers_the_columns(row, true))) {
            fit.unknown_header_line = row->line;
            header_width = row->count;
            continue;
        }
        if (!fit.layout.first_line) {
            fit.layout.first_line = row->line;
            if (header_width < row->count) fit.unknown_header_line = 0;
        }
        fit.rows++;
        fit.fitting += fits;
        if (!fits) continue;
        fit.rated_with_times += looks_like_time(cell_of(row, &layout, FIELD_RATING));
        if (!fit.width_lead) fit.usual_width = row->count;
        fit.width_lead += row->count == fit.usual_width ? 1 : SIZE_MAX;
    }
    return fit;
}

static struct fit best_fit(struct survey *survey, const char *columns) {
    const char *const usual[] = {"source,target", "user,item,rating,time", "item,title"};
    struct fit best = {0};
    struct layout layout;
    struct error unused;
    for (size_t kind = 0; kind < (columns ? 1 : COUNT_OF(usual)); kind++) {
        /* Links with a count fit as ratings too, and better if one of them is a mailto. */
        if (best.layout.kind == TABLE_LINKS && best.fitting * 2 >= best.rows) break;
        INVARIANT(layout_of_names(columns ? columns : usual[kind], &layout, &unused));
        for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
            if (!delimiter_is_allowed(survey->reading->options, delimiters[i])) continue;
            /* Spaces would close up an empty cell between tabs, and so seem to fit better. */
            if (delimiters[i] == DELIMITER_SPACES && best.fitting && best.fitting * 2 >= best.rows)
                continue;
            struct fit fit = measure_fit(survey, layout, delimiters[i], columns);
            /* Prose and logs have a number as their third word now and then. */
            bool chance = !columns && fit.fitting * 2 < fit.rows &&
                          (delimiters[i] == DELIMITER_SPACES || fit.fitting * 10 < fit.rows);
            if (fit.fitting > best.fitting && !chance) best = fit;
        }
    }
    return best;
}

static bool find_netflix(struct survey *survey, struct layout *layout) {
    survey_restart(survey, ',');
    if (!survey_next(survey, HEADER_LINES_MAX) || !row_names_movie(&survey->row)) return false;
    struct error unused;
    INVARIANT(layout_of_names("user,rating,time,item", layout, &unused));
    layout->column_of[FIELD_ITEM] = NO_COLUMN;
    layout->kind = TABLE_NETFLIX;
    layout->delimiter = ',';
    layout->width = layout->usual_width = 3;
    while (survey_next(survey, JUDGED_LINES_MAX))
        if (row_fits(&survey->row, layout, false)) return true;
    return false;
}

static enum layout_verdict find_unheaded(struct survey *survey, struct layout *layout,
                                         struct error *error) {
    const char *columns = options_text(survey->reading->options, "columns");
    struct fit fit = best_fit(survey, columns);
    *layout = fit.layout;
    if (!fit.fitting) {
        if (columns)
            error_set(error, "no row fits --columns %s", columns);
        else
            error_set(error, "it is no WARC, JSON or table that kith knows; for a table, name the "
                             "columns in order, as in --columns user,item,rating,time");
        return LAYOUT_UNKNOWN;
    }
    if (!fit.unknown_header_line && !pass_numbered_row(survey, layout, error))
        return LAYOUT_AMBIGUOUS;
    fit.fitting -= layout->first_line - fit.layout.first_line;
    bool ratings = layout->kind == TABLE_RATINGS && !columns;
    if (ratings && fit.unknown_header_line) {
        error_set(error,
                  "the header on line %" PRIu64 " does not name a user, an item and a "
                  "rating; name the columns in order, as in --columns user,item,rating,time",
                  fit.unknown_header_line);
        return LAYOUT_AMBIGUOUS;
    }
    if (ratings && fit.usual_width > layout->width) {
        error_set(error,
                  "it has %zu columns and no header; name them in order, as in --columns "
                  "user,item,-,rating,time",
                  fit.usual_width);
        return LAYOUT_AMBIGUOUS;
    }
    if (ratings && fit.fitting && fit.rated_with_times == fit.fitting) {
        error_set(error, "its third column looks like times, not ratings; name the columns in "
                         "order, as in --columns user,item,time,rating");
        return LAYOUT_AMBIGUOUS;
    }
    layout->usual_width = fit.usual_width;
    if (fit.usual_width > layout->width) layout->width = fit.usual_width;
    return LAYOUT_FOUND;
}

static bool looks_rounded(struct bytes id) {
    return is_number(id) && (ascii_ends_with(id, ".0") || memchr(id.data, '+', id.size));
}

/* Site auditors also write "HTML Canonical", "HTTP Redirect" and the like. */
static bool is_link_type(struct bytes type) {
    return type_is_hyperlink(type) || ascii_is_among(type, "image img css js javascript") ||
           ascii_starts_with(type, "html ") || ascii_starts_with(type, "http ");
}

bool layout_check_twins(const struct layout *layout, const struct row *row, struct error *error) {
    for (const struct twin *twin = layout->twins; twin < layout->twins + layout->twin_count; twin++)
        if (!bytes_equal(cell_at(row, twin->column), cell_of(row, layout, twin->field)))
            return FAIL(error,
                        "columns %zu and %zu both name the %.*s, and differ on line %" PRIu64
                        "; name the columns in order, with - for the one to skip, as in --columns "
                        "user,item,rating,-",
                        layout->column_of[twin->field] + 1, twin->column + 1,
                        BYTES_ARG(field_name(twin->field)), row->line);
    return true;
}

/* Learns from the data what the header leaves open. Fails if that takes an option. */
static bool study_values(struct survey *survey, struct layout *layout, struct error *error) {
    bool typed = false;
    struct time_column times = {0};
    layout->time_format = survey->reading->map.time_format;
    for (survey_restart(survey, layout->delimiter); survey_next(survey, UINT64_MAX);) {
        const struct row *row = &survey->row;
        if (row->line < layout->first_line) continue;
        if (row->count <= layout->width && row_fits(row, layout, true) &&
            !layout_check_twins(layout, row, error))
            return false;
        typed |= is_link_type(cell_of(row, layout, FIELD_TYPE));
        layout->ids_look_rounded |= looks_rounded(cell_of(row, layout, FIELD_USER)) ||
                                    looks_rounded(cell_of(row, layout, FIELD_ITEM));
        if (layout->time_format == TIME_AUTO)
            time_column_add(&times, cell_of(row, layout, FIELD_TIME), row->line);
    }
    /* A column called "type" may as well say "internal", and then it selects nothing. */
    if (!typed) layout->column_of[FIELD_TYPE] = NO_COLUMN;
    return layout->time_format != TIME_AUTO ||
           time_column_format(&times, &layout->time_format, error);
}

enum layout_verdict layout_detect(struct reading *reading, struct bytes sample,
                                  struct layout *layout, struct error *error) {
    struct survey *survey = NEW(struct survey);
    survey->reading = reading;
    survey->sample = sample;
    bool found = !options_given(reading->options, "columns") &&
                 (find_netflix(survey, layout) || find_header(survey, layout));
    enum layout_verdict verdict = found ? LAYOUT_FOUND : find_unheaded(survey, layout, error);
    if (found && layout->header_line && !settle_row_names(survey, layout, error))
        verdict = LAYOUT_AMBIGUOUS;
    if (verdict == LAYOUT_FOUND && !study_values(survey, layout, error)) verdict = LAYOUT_AMBIGUOUS;
    stream_close(&survey->stream);
    free(survey);
    return verdict;
}
