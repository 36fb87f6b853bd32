#include "formats/headless.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/ascii.h"
#include "events/fetch.h"
#include "formats/cells.h"

static bool has_number(const struct row *row) {
    for (size_t i = 0; i < row->count; i++)
        if (cell_is_number(row->cells[i])) return true;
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
        bool differs = cell_looks_like_time(layout_cell(layout, row, FIELD_TIME));
        for (size_t i = 0; i < row->count; i++)
            differs |= row->cells[i].size && !cell_is_number(row->cells[i]);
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
                              bool stated) {
    struct fit fit = {.layout = layout};
    fit.layout.delimiter = delimiter;
    const struct row *row = &survey->row;
    size_t header_width = 0;
    for (survey_restart(survey, delimiter); survey_next(survey, JUDGED_LINES_MAX);) {
        if (!fit.layout.first_line && row_is_comment(row)) continue;
        bool fits = layout_fits(&layout, row, stated);
        /* Above the data, a row without a number is a title or a header; others are bad data. */
        bool data =
            fits || (row->count > 2 && has_number(row)) ||
            (row->count > 1 && (cell_is_number(row->cells[0]) || fetch_url_is_http(row->cells[0])));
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
        fit.rated_with_times += cell_looks_like_time(layout_cell(&layout, row, FIELD_RATING));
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
        for (size_t i = 0; i < DELIMITERS; i++) {
            if (!survey_may_try(survey, delimiters[i])) continue;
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

bool headless_find_netflix(struct survey *survey, struct layout *layout) {
    survey_restart(survey, ',');
    if (!survey_next(survey, HEADER_LINES_MAX) || !row_names_movie(&survey->row)) return false;
    struct error unused;
    INVARIANT(layout_of_names("user,rating,time,item", layout, &unused));
    layout->column_of[FIELD_ITEM] = NO_COLUMN;
    layout->kind = TABLE_NETFLIX;
    layout->delimiter = ',';
    layout->width = layout->usual_width = 3;
    while (survey_next(survey, JUDGED_LINES_MAX))
        if (layout_fits(layout, &survey->row, false)) return true;
    return false;
}

enum layout_verdict headless_find(struct survey *survey, struct layout *layout,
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
