#include "formats/survey.h"

#include "base/ascii.h"

struct survey *survey_open(struct reading *reading, struct bytes sample) {
    struct survey *survey = NEW(struct survey);
    survey->reading = reading;
    survey->sample = sample;
    return survey;
}

void survey_close(struct survey *survey) {
    stream_close(&survey->stream);
    free(survey);
}

bool survey_may_try(const struct survey *survey, char delimiter) {
    const struct options *options = survey->reading->options;
    return options_is(options, "delimiter", "auto") ||
           ascii_is(delimiter_name(delimiter), options_text(options, "delimiter"));
}

void survey_restart(struct survey *survey, char delimiter) {
    stream_close(&survey->stream);
    stream_open_memory(&survey->stream, &survey->origin, survey->sample);
    survey->delimiter = delimiter;
    survey->row.searched_line = 0;
}

bool survey_next(struct survey *survey, uint64_t last_line) {
    do {
        arena_reset(&survey->reading->arena);
        if (!row_read(&survey->stream, survey->delimiter, &survey->reading->arena, &survey->row))
            return false;
    } while (!survey->row.count);
    return survey->row.line <= last_line;
}
