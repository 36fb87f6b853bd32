#include "url/rules.h"

#include <libpsl.h>
#include <strings.h>

const struct option_spec url_options[] = {
    {"keep-www", OPTION_FLAG, .help = "Count www.example.org and example.org as two hosts",
     .stored = true},
    {"fold-index", OPTION_FLAG, .help = "Count /a/index.html and its like as the page /a/",
     .stored = true},
    {"drop-parameter", OPTION_LIST, "NAME",
     .help = "Leave this query parameter out of URLs; a final * matches any ending",
     .stored = true},
    {"drop-sessions", OPTION_FLAG, .help = "Leave the usual session parameters out of URLs",
     .stored = true},
    {"by-domain", OPTION_FLAG,
     .help = "Group hosts by registrable domain, with subdomains as its top directories",
     .stored = true},
    {"slash-as-file", OPTION_FLAG, .help = "Count /a/b/ as a file in /a/", .stored = true},
    {0},
};

static const char *const index_pages[] = {
    "index.html", "index.htm",    "index.shtml", "index.php",   "index.asp",    "index.aspx",
    "index.jsp",  "default.html", "default.htm", "default.asp", "default.aspx",
};

static const char *const session_parameters[] = {
    "jsessionid", "phpsessid", "aspsessionid*", "sessionid", "session_id", "sessid",
    "sid",        "cfid",      "cftoken",       "oscsid",    "zenid",
};

struct url_rules url_rules_from(const struct options *options) {
    struct url_rules rules = {0};
    if (!options) return rules;
    rules.keep_www = options_flag(options, "keep-www");
    rules.fold_index = options_flag(options, "fold-index");
    rules.drop_sessions = options_flag(options, "drop-sessions");
    rules.by_domain = options_flag(options, "by-domain");
    rules.dropped = options_list(options, "drop-parameter", &rules.dropped_count);
    return rules;
}

typedef int comparison(const char *a, const char *b, size_t size);

static bool matches_any(struct bytes name, const char *const *patterns, size_t count,
                        comparison *compare) {
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(patterns[i]);
        bool open = size && patterns[i][size - 1] == '*';
        size -= open;
        if ((open ? name.size >= size : name.size == size) &&
            compare(name.data, patterns[i], size) == 0)
            return true;
    }
    return false;
}

/* What comes before the first `end`, not counting one in first place. */
static struct bytes piece_until(struct bytes text, char end) {
    const char *found = text.size > 1 ? memchr(text.data + 1, end, text.size - 1) : NULL;
    return bytes_at(text.data, found ? (size_t)(found - text.data) : text.size);
}

/* `parameter` reads "?name=value", with any separator in first place. */
static bool is_dropped(const struct url_rules *rules, struct bytes parameter) {
    struct bytes name = bytes_after(piece_until(parameter, '='), 1);
    return matches_any(name, (const char *const *)rules->dropped, rules->dropped_count, strncmp) ||
           (rules->drop_sessions &&
            matches_any(name, session_parameters, COUNT_OF(session_parameters), strncasecmp));
}

/* Copies "?a=1&b=2" or ";a=1;b=2", less the dropped parameters. */
static void add_kept_parameters(const struct url_rules *rules, struct bytes list, char separator,
                                struct buffer *out) {
    const char *lead = list.data;
    while (list.size) {
        struct bytes parameter = piece_until(list, separator);
        list = bytes_after(list, parameter.size);
        if (is_dropped(rules, parameter)) continue;
        buffer_add_char(out, *lead);
        buffer_add(out, bytes_after(parameter, 1));
        lead = &separator;
    }
}

static void add_path(const struct url_rules *rules, struct bytes whole, struct buffer *out) {
    struct bytes path = piece_until(whole, '?');
    const char *slash = memrchr(path.data, '/', path.size);
    struct bytes last = bytes_after(path, (size_t)(slash - path.data));
    struct bytes file = bytes_after(piece_until(last, ';'), 1);
    buffer_add(out, bytes_at(path.data, path.size - last.size + 1));
    if (!rules->fold_index || !matches_any(file, index_pages, COUNT_OF(index_pages), strncasecmp))
        buffer_add(out, file);
    add_kept_parameters(rules, bytes_after(last, file.size + 1), ';', out);
    add_kept_parameters(rules, bytes_after(whole, path.size), '&', out);
}

/* The size of what stands before the registrable domain, dot included. */
static size_t subdomain_size(struct bytes name, struct buffer *scratch) {
    buffer_add(scratch, name);
    const char *text = buffer_text(scratch), *domain = psl_registrable_domain(psl_builtin(), text);
    scratch->size = 0;
    return domain ? (size_t)(domain - text) : 0;
}

void url_rules_apply(const struct url_rules *rules, const struct url_parts *parts,
                     struct buffer *out, struct url *url) {
    struct bytes name = parts->name, www = bytes_of("www.");
    if (name.size > 1 && name.data[name.size - 1] == '.') name.size--;
    if (name.size > www.size && bytes_start_with(name, www) && !rules->keep_www) {
        name = bytes_after(name, www.size);
        url->spelling |= SPELLING_WWW;
    }
    if (!rules->by_domain && !rules->fold_index && !rules->drop_sessions && !rules->dropped_count &&
        name.data + name.size == parts->port.data) {
        url->host = bytes_at(name.data, name.size + parts->port.size);
        url->path = parts->path;
        return;
    }
    out->size = 0;
    size_t subdomain = rules->by_domain && parts->is_domain ? subdomain_size(name, out) : 0;
    buffer_add(out, bytes_after(name, subdomain));
    buffer_add(out, parts->port);
    size_t host_size = out->size;
    /* The standard escapes '<' in a path, so no other path looks like this. */
    if (subdomain) buffer_printf(out, "/<%.*s>", (int)subdomain - 1, name.data);
    add_path(rules, parts->path, out);
    url->host = bytes_at(out->data, host_size);
    url->path = bytes_after(buffer_bytes(out), host_size);
}

void url_add_text(struct buffer *out, struct bytes host, struct bytes path) {
    if (bytes_start_with(path, bytes_of("/<"))) {
        struct bytes marked = piece_until(path, '>');
        buffer_add(out, bytes_after(marked, 2));
        buffer_add_char(out, '.');
        path = bytes_after(path, marked.size + 1);
    }
    buffer_add(out, host);
    buffer_add(out, path);
}
