#include "edges/gml.h"

#include <unistr.h>

#include "base/ascii.h"
#include "base/buffer.h"

enum token_kind { END, OPEN, CLOSE, WORD, STRING, UNCLOSED_STRING };

struct token {
    enum token_kind kind;
    struct bytes text;
};

struct scanner {
    struct bytes rest;
    size_t line;
};

/* A node or an edge. What it lacks is empty. */
struct item {
    struct bytes id, label, source, target, weight, value;
    size_t line;
};

struct document {
    struct scanner scanner;
    VEC(struct item) nodes, edges;
};

static void skip_blanks(struct scanner *scanner) {
    for (bool in_comment = false; scanner->rest.size;
         scanner->rest = bytes_after(scanner->rest, 1)) {
        char c = *scanner->rest.data;
        in_comment = c == '#' || (in_comment && c != '\n');
        if (!in_comment && !ascii_is_space(c)) return;
        scanner->line += c == '\n';
    }
}

static struct token next_token(struct scanner *scanner) {
    skip_blanks(scanner);
    struct bytes rest = scanner->rest;
    if (rest.size == 0) return (struct token){END, rest};
    size_t size = 1;
    struct token token = {*rest.data == '[' ? OPEN : *rest.data == ']' ? CLOSE : WORD, rest};
    if (*rest.data == '"') {
        for (; size < rest.size && rest.data[size] != '"'; size++)
            scanner->line += rest.data[size] == '\n';
        token = (struct token){STRING, bytes_at(rest.data + 1, size - 1)};
        if (size++ == rest.size) return (struct token){UNCLOSED_STRING, rest};
    } else {
        while (token.kind == WORD && size < rest.size && !ascii_is_space(rest.data[size]) &&
               rest.data[size] != '[' && rest.data[size] != ']')
            size++;
        token.text.size = size;
    }
    scanner->rest = bytes_after(rest, size);
    return token;
}

static bool is_word(struct token token, const char *word) {
    return token.kind == WORD && bytes_equal(token.text, bytes_of(word));
}

/* Moves past "graph [", which only a few lines such as `Creator "..."` may come before. */
static bool enter_graph(struct scanner *scanner) {
    enum { PAIRS_BEFORE_MAX = 16 };
    for (int pair = 0; pair < PAIRS_BEFORE_MAX; pair++) {
        struct token key = next_token(scanner), value = next_token(scanner);
        if (key.kind != WORD || (value.kind != WORD && value.kind != STRING))
            return is_word(key, "graph") && value.kind == OPEN;
    }
    return false;
}

bool gml_recognises(struct bytes text) {
    return enter_graph(&(struct scanner){text, 1});
}

/* Reads a key and the start of its value. At the end of a list, the key is CLOSE. */
static bool next_pair(struct scanner *scanner, struct token *key, struct token *value,
                      struct error *error) {
    *key = next_token(scanner);
    if (key->kind == CLOSE) return true;
    *value = next_token(scanner);
    if (key->kind == END || value->kind == END || value->kind == UNCLOSED_STRING)
        return FAIL(error, "the file ends in the middle of the graph");
    return (key->kind == WORD && value->kind != CLOSE) || FAIL(error, "expected a key and a value");
}

static bool skip_list(struct scanner *scanner, struct error *error) {
    for (size_t depth = 1; depth > 0;) {
        struct token key, value;
        if (!next_pair(scanner, &key, &value, error)) return false;
        if (key.kind == CLOSE)
            depth--;
        else
            depth += value.kind == OPEN;
    }
    return true;
}

static bool read_item(struct scanner *scanner, struct item *item, struct error *error) {
    *item = (struct item){.line = scanner->line};
    for (struct token key, value; next_pair(scanner, &key, &value, error);) {
        if (key.kind == CLOSE) return true;
        if (value.kind == OPEN) {
            if (!skip_list(scanner, error)) return false;
            continue;
        }
        if (is_word(key, "id")) item->id = value.text;
        if (is_word(key, "label")) item->label = value.text;
        if (is_word(key, "source")) item->source = value.text;
        if (is_word(key, "target")) item->target = value.text;
        if (is_word(key, "weight")) item->weight = value.text;
        if (is_word(key, "value")) item->value = value.text;
    }
    return false;
}

static bool read_document(struct document *document, struct error *error) {
    struct scanner *scanner = &document->scanner;
    if (!enter_graph(scanner)) return FAIL(error, "expected \"graph [\"");
    for (struct token key, value; next_pair(scanner, &key, &value, error);) {
        if (key.kind == CLOSE)
            return !enter_graph(scanner) || FAIL(error, "a file may hold only one graph");
        if (value.kind != OPEN) continue;
        struct item item;
        if (!read_item(scanner, &item, error)) return false;
        if (is_word(key, "node")) VEC_PUSH(&document->nodes, item);
        if (is_word(key, "edge")) VEC_PUSH(&document->edges, item);
    }
    return false;
}

/* The character that an entity such as "&amp;" or "&#337;" at the start of `text` stands for. */
static bool take_entity(struct bytes text, uint32_t *character, size_t *size) {
    char entity[12] = {0}, *end = entity;
    memcpy(entity, text.data, text.size < sizeof entity ? text.size : sizeof entity - 1);
    static const char *const named[] = {"&&amp;", "\"&quot;", "<&lt;", ">&gt;", "'&apos;"};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        *character = (uint32_t)named[i][0];
        *size = strlen(named[i] + 1);
        if (strncmp(entity, named[i] + 1, *size) == 0) return true;
    }
    if (entity[1] != '#') return false;
    bool hex = entity[2] == 'x';
    *character = (uint32_t)strtoul(entity + 2 + hex, &end, hex ? 16 : 10);
    *size = (size_t)(end + 1 - entity);
    return *end == ';' && *character > 0;
}

static struct bytes unescape(struct bytes text, struct buffer *out) {
    enum { UTF8_BYTES_MAX = 4 };
    out->size = 0;
    for (size_t size; text.size > 0; text = bytes_after(text, size)) {
        uint8_t *room = (uint8_t *)buffer_reserve(out, UTF8_BYTES_MAX);
        uint32_t character;
        int written = *text.data == '&' && take_entity(text, &character, &size)
                          ? u8_uctomb(room, character, UTF8_BYTES_MAX)
                          : 0;
        if (written <= 0) *room = (uint8_t)*text.data, size = 1;
        out->size += written > 0 ? (size_t)written : 1;
    }
    return buffer_bytes(out);
}

static bool labels_differ(const struct document *document, struct buffer *scratch) {
    struct names labels = {0};
    VEC_EACH (node, &document->nodes)
        if (node->label.size) names_add(&labels, unescape(node->label, scratch));
    bool differ = names_count(&labels) == document->nodes.count;
    names_free(&labels);
    return differ;
}

/* Nodes get the same numbers in `ids` as in the network. */
static bool add_nodes(struct document *document, struct names *ids, struct network *network,
                      struct error *error) {
    struct buffer scratch = {0};
    bool by_label = labels_differ(document, &scratch), good = true;
    for (size_t i = 0; good && i < document->nodes.count; i++) {
        const struct item *item = &document->nodes.items[i];
        document->scanner.line = item->line;
        uint32_t node;
        if (item->id.size == 0)
            good = FAIL(error, "a node has no id");
        else if (names_add(ids, item->id) != i)
            good = FAIL(error, "a second node has the id %.*s", BYTES_ARG(item->id));
        else
            good = network_node(network, by_label ? unescape(item->label, &scratch) : item->id,
                                &node, error);
    }
    buffer_free(&scratch);
    return good;
}

static bool add_edge(const struct item *edge, const struct names *ids, struct network *network,
                     struct error *error) {
    if (!edge->source.size || !edge->target.size)
        return FAIL(error, "an edge needs a source and a target");
    uint32_t a = names_find(ids, edge->source), b = names_find(ids, edge->target);
    struct bytes unknown = a == NAME_NONE ? edge->source : edge->target;
    if (a == NAME_NONE || b == NAME_NONE)
        return FAIL(error, "no node has the id %.*s", BYTES_ARG(unknown));
    struct bytes text = edge->weight.size ? edge->weight : edge->value;
    double weight = 1;
    if (text.size && !weight_parse(text, false, &weight, error)) return false;
    network_add_edge(network, a, b, weight);
    return true;
}

bool gml_read(struct bytes text, struct network *network, struct error *error) {
    struct document document = {.scanner = {text, 1}};
    struct names ids = {0};
    bool good = read_document(&document, error) && add_nodes(&document, &ids, network, error);
    for (size_t i = 0; good && i < document.edges.count; i++) {
        document.scanner.line = document.edges.items[i].line;
        good = add_edge(&document.edges.items[i], &ids, network, error);
    }
    names_free(&ids);
    VEC_FREE(&document.nodes);
    VEC_FREE(&document.edges);
    return good || FAIL_WITHIN(error, "line %zu", document.scanner.line);
}
