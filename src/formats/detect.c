#include "formats/detect.h"

#include "base/ascii.h"
#include "formats/cells.h"
#include "formats/headed.h"
#include "formats/headless.h"
#include "formats/time_column.h"

static bool looks_rounded(struct bytes id) {
    return cell_is_number(id) && (ascii_ends_with(id, ".0") || memchr(id.data, '+', id.size));
}

/* Site auditors also write "HTML Canonical", "HTTP Redirect" and the like. */
static bool is_link_type(struct bytes type) {
    return type_is_hyperlink(type) || ascii_is_among(type, "image img css js javascript") ||
           ascii_starts_with(type, "html ") || ascii_starts_with(type, "http ");
}

/* Learns from the data what the header leaves open. Fails if that takes an option. */
static bool study_values(struct survey *survey, struct layout *layout, struct error *error) {
    bool typed = false;
    struct time_column times = {0};
    layout->time_format = survey->reading->map.time_format;
    for (survey_restart(survey, layout->delimiter); survey_next(survey, UINT64_MAX);) {
        const struct row *row = &survey->row;
        if (row->line < layout->first_line) continue;
        if (row->count <= layout->width && layout_fits(layout, row, true) &&
            !layout_check_twins(layout, row, error))
            return false;
        typed |= is_link_type(layout_cell(layout, row, FIELD_TYPE));
        layout->ids_look_rounded |= looks_rounded(layout_cell(layout, row, FIELD_USER)) ||
                                    looks_rounded(layout_cell(layout, row, FIELD_ITEM));
        if (layout->time_format == TIME_AUTO)
            time_column_add(&times, layout_cell(layout, row, FIELD_TIME), row->line);
    }
    /* A column called "type" may as well say "internal", and then it selects nothing. */
    if (!typed) layout->column_of[FIELD_TYPE] = NO_COLUMN;
    return layout->time_format != TIME_AUTO ||
           time_column_format(&times, &layout->time_format, error);
}

static enum layout_verdict find_columns(struct survey *survey, struct layout *layout,
                                        struct error *error) {
    if (!options_given(survey->reading->options, "columns")) {
        if (headless_find_netflix(survey, layout)) return LAYOUT_FOUND;
        enum layout_verdict verdict = headed_find(survey, layout, error);
        if (verdict != LAYOUT_UNKNOWN) return verdict;
    }
    return headless_find(survey, layout, error);
}

enum layout_verdict detect_layout(struct reading *reading, struct bytes sample,
                                  struct layout *layout, struct error *error) {
    struct survey *survey = survey_open(reading, sample);
    enum layout_verdict verdict = find_columns(survey, layout, error);
    if (verdict == LAYOUT_FOUND && !study_values(survey, layout, error)) verdict = LAYOUT_AMBIGUOUS;
    survey_close(survey);
    return verdict;
}
