#include "system/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "system/clock.h"
#include "json/writer.h"

static enum log_format chosen_format;
static enum log_level lowest_level;

void log_set_format(enum log_format format) {
    chosen_format = format;
}

void log_set_lowest_level(enum log_level level) {
    lowest_level = level;
}

static void add_time(struct buffer *out) {
    int64_t now_ms = clock_wall_ms();
    time_t seconds = now_ms / 1000;
    struct tm parts;
    out->size += strftime(buffer_reserve(out, 32), 32, "%FT%T", gmtime_r(&seconds, &parts));
    buffer_printf(out, ".%03dZ", (int)(now_ms % 1000));
}

void log_line(enum log_level level, const char *format, ...) {
    static const char *const levels[] = {"info", "warning", "error"};
    static const char *const openings[] = {"", "kith: warning: ", "kith: "};
    if (level < lowest_level) return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct buffer line = {0};
    if (chosen_format == LOG_JSON) {
        buffer_add(&line, bytes_of("{\"time\":\""));
        add_time(&line);
        buffer_printf(&line, "\",\"level\":\"%s\",\"message\":", levels[level]);
        json_add_string(&line, bytes_of(message));
        buffer_add_char(&line, '}');
    } else {
        if (chosen_format == LOG_TIMED) {
            add_time(&line);
            buffer_printf(&line, " %-7s ", levels[level]);
        } else {
            buffer_add(&line, bytes_of(openings[level]));
        }
        text_add_printable(&line, bytes_of(message));
    }
    buffer_add_char(&line, '\n');
    fwrite(line.data, 1, line.size, stderr);
    buffer_free(&line);
}
