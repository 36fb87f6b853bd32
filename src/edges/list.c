#include "edges/list.h"

#include "base/ascii.h"
#include "base/buffer.h"
#include "edges/network.h"
#include "events/values.h"

enum { FIELDS_MAX = 64, TITLE_LINES_MAX = 4 };
enum column { FROM, TO, WEIGHT, COLUMNS };

#define ABSENT SIZE_MAX

struct list {
    struct bytes rest;
    size_t line;
    bool has_decimal_comma, has_thousands_point;
    char separator; /* 0 until the first line with an edge */
    size_t columns[COLUMNS];
    size_t width; /* the most fields that a line may have */
    struct bytes fields[FIELDS_MAX];
    size_t count;
    struct buffer unquoted;
};

static struct bytes trim(struct bytes text) {
    while (text.size && text.data[0] == ' ') text = bytes_after(text, 1);
    while (text.size && text.data[text.size - 1] == ' ') text.size--;
    return text;
}

static size_t span_until(struct bytes text, char end) {
    const char *found = memchr(text.data, end, text.size);
    return found ? (size_t)(found - text.data) : text.size;
}

/* A comma or semicolon within quotes does not count. */
static char choose_separator(struct bytes line) {
    if (span_until(line, '\t') < line.size) return '\t';
    char separator = ' ';
    bool quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        quoted ^= line.data[i] == '"';
        if (!quoted && line.data[i] == ';') return ';';
        if (!quoted && line.data[i] == ',') separator = ',';
    }
    return separator;
}

/* Takes a field that is quoted as a whole. Anything else is left to be read as plain text. */
static bool take_quoted(struct list *list, struct bytes *line, struct bytes *field) {
    char *start = list->unquoted.data + list->unquoted.size, *end = start;
    for (size_t at = 1; at < line->size; at++) {
        if (line->data[at] == '"' && (++at == line->size || line->data[at] != '"')) {
            struct bytes rest = bytes_after(*line, at);
            if (list->separator != ' ') rest = trim(rest);
            if (rest.size && *rest.data != list->separator) return false;
            *field = trim(bytes_at(start, (size_t)(end - start)));
            list->unquoted.size += (size_t)(end - start);
            *line = rest;
            return true;
        }
        *end++ = line->data[at];
    }
    return false;
}

/* Empty fields at the end are dropped, since spreadsheets add them. */
static void split(struct list *list, struct bytes line) {
    list->unquoted.size = list->count = 0;
    buffer_reserve(&list->unquoted, line.size);
    for (size_t at = 0; (line = trim(line)).size > 0; at++) {
        struct bytes field;
        if (*line.data != '"' || !take_quoted(list, &line, &field)) {
            field = bytes_at(line.data, span_until(line, list->separator));
            line = bytes_after(line, field.size);
            field = trim(field);
        }
        if (line.size) line = bytes_after(line, 1);
        if (at < FIELDS_MAX) list->fields[at] = field;
        if (field.size) list->count = at + 1;
    }
}

static size_t find_column(const struct list *list, const char *names) {
    for (size_t at = 0; at < list->count; at++)
        if (list->fields[at].size && ascii_is_among(list->fields[at], names)) return at;
    return ABSENT;
}

/* Names such as "a" and "b" could be nodes, so they make a header only beside a weight's name. */
static bool take_header(struct list *list) {
    if (list->count > FIELDS_MAX) return false;
    for (size_t at = 0; at < list->count; at++)
        if (number_parse(list->fields[at], true, &(double){0})) return false;
    size_t from = find_column(list, "source from src node1 node_1");
    size_t to = find_column(list, "target to dst destination node2 node_2");
    size_t weight = find_column(list, "weight");
    if (weight == ABSENT) weight = find_column(list, "w value count strength");
    bool has_ends = from != ABSENT && to != ABSENT;
    if (!has_ends && weight != 2) return false;
    list->columns[FROM] = has_ends ? from : 0;
    list->columns[TO] = has_ends ? to : 1;
    list->columns[WEIGHT] = weight == ABSENT && list->count == 3 && from + to == 1 ? 2 : weight;
    list->width = list->count;
    return true;
}

/* With tabs, "#tag" is a name like any other, unless the line could not be an edge. */
static bool is_comment(const struct list *list, struct bytes line) {
    if (*line.data != '#' && *line.data != '%') return false;
    if (line.size == 1 || line.data[1] == ' ' || line.data[1] == '\t') return true;
    char separator = list->separator;
    if (!separator) separator = choose_separator(line);
    return separator == ' ' || span_until(line, separator) == line.size;
}

static struct bytes field_of(const struct list *list, enum column column) {
    size_t at = list->columns[column];
    return at < list->count ? list->fields[at] : bytes_of("");
}

static const char *separator_name(char separator) {
    return separator == '\t'  ? "tabs"
           : separator == ',' ? "commas"
           : separator == ';' ? "semicolons"
                              : "spaces";
}

/* Whether the text could be a whole number with points between its thousands. */
static bool has_thousands_point(struct bytes text) {
    return text.size >= 5 && text.size <= 7 && text.data[text.size - 4] == '.' && *text.data != '0';
}

static bool take_weight(struct list *list, struct bytes text, double *weight, struct error *error) {
    list->has_decimal_comma |= span_until(text, ',') < text.size;
    list->has_thousands_point |= has_thousands_point(text);
    if (!weight_parse(text, list->separator == ';', weight, error)) return false;
    return !(list->has_decimal_comma && list->has_thousands_point) ||
           FAIL(error, "weights have both commas and points, so one such as 1.200 is ambiguous; "
                       "leave out the marks between thousands");
}

static bool take_edge(struct list *list, struct bytes line, struct listed_edge *edge,
                      struct error *error) {
    *edge = (struct listed_edge){field_of(list, FROM), field_of(list, TO), 1};
    if (edge->a.size == 0 || edge->b.size == 0 || list->count > list->width)
        return FAIL(error,
                    "expected two names and perhaps a weight, with %s between them, in \"%.*s\"",
                    separator_name(list->separator), EXCERPT_ARG(line));
    struct bytes weight = field_of(list, WEIGHT);
    return weight.size == 0 || take_weight(list, weight, &edge->weight, error);
}

/* Splits the next line that has a field. False at the end of the text. */
static bool next_line(struct list *list, struct bytes *line) {
    while (list->rest.size > 0) {
        *line = trim(ascii_take_until(&list->rest, '\n'));
        list->line++;
        if (line->size == 0 || is_comment(list, *line)) continue;
        char known = list->separator;
        if (!known) list->separator = choose_separator(*line);
        split(list, *line);
        if (list->count > 0) return true;
        list->separator = known;
    }
    return false;
}

/* Moves past a header, which may follow a title if that is no edge. Returns its line, or 0. */
static size_t skip_header(struct list *list) {
    struct bytes text = list->rest, line;
    for (int lines = 0; lines <= TITLE_LINES_MAX && next_line(list, &line); lines++) {
        if (take_header(list)) return list->line;
        if (take_edge(list, line, &(struct listed_edge){0}, &(struct error){0})) break;
        list->separator = 0;
    }
    list->rest = text;
    list->line = 0;
    list->separator = 0;
    list->has_decimal_comma = list->has_thousands_point = false;
    return 0;
}

bool edge_list_read(struct bytes text, edge_handler *handle, void *argument, size_t *header_line,
                    struct error *error) {
    struct list list = {.rest = text, .columns = {0, 1, 2}, .width = 3};
    *header_line = skip_header(&list);
    bool good = true;
    struct listed_edge edge;
    for (struct bytes line; good && next_line(&list, &line);)
        good = take_edge(&list, line, &edge, error) && handle(argument, &edge, error);
    buffer_free(&list.unquoted);
    return good || FAIL_WITHIN(error, "line %zu", list.line);
}
