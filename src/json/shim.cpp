// simdjson's On Demand parser is the one that shows a number's own digits, which ids need.
#include "json/shim.h"

#include <simdjson.h>

namespace od = simdjson::ondemand;
using std::string_view;

static_assert(SHIM_PADDING_BYTES >= simdjson::SIMDJSON_PADDING, "simdjson reads past the text");

struct shim {
    od::parser parser;
};

namespace {

const char *const malformed = "its syntax is broken";

const char *add(json_parser *out, json_type type, string_view key, string_view text = "") {
    return json_parser_add(out, type, key.data(), key.size(), text.data(), text.size());
}

const char *walk(json_parser *out, string_view key, od::value value);

const char *walk_object(json_parser *out, string_view key, od::object object) {
    if (const char *problem = add(out, JSON_OBJECT, key)) return problem;
    for (auto member : object) {
        string_view name;
        od::value value;
        if (member.unescaped_key().get(name) || member.value().get(value)) return malformed;
        if (const char *problem = walk(out, name, value)) return problem;
    }
    json_parser_leave(out);
    return nullptr;
}

const char *walk_array(json_parser *out, string_view key, od::array array) {
    if (const char *problem = add(out, JSON_ARRAY, key)) return problem;
    for (auto element : array) {
        od::value value;
        if (element.get(value)) return malformed;
        if (const char *problem = walk(out, "", value)) return problem;
    }
    json_parser_leave(out);
    return nullptr;
}

const char *walk_scalar(json_parser *out, string_view key, od::value value) {
    string_view token = value.raw_json_token();
    while (!token.empty() && token.back() <= ' ') token.remove_suffix(1);
    if (token == "null") return add(out, JSON_NULL, key);
    if (token == "true" || token == "false") return add(out, JSON_BOOLEAN, key, token);
    return value.get_double().error() ? malformed : add(out, JSON_NUMBER, key, token);
}

const char *walk(json_parser *out, string_view key, od::value value) {
    od::json_type type;
    od::object object;
    od::array array;
    string_view text;
    if (value.type().get(type)) return malformed;
    switch (type) {
    case od::json_type::object:
        return value.get(object) ? malformed : walk_object(out, key, object);
    case od::json_type::array: return value.get(array) ? malformed : walk_array(out, key, array);
    case od::json_type::string: return add(out, JSON_STRING, key, value.get(text) ? "\xff" : text);
    default: return walk_scalar(out, key, value);
    }
}

} // namespace

shim *shim_open(void) {
    return new shim;
}

void shim_close(shim *shim) {
    delete shim;
}

const char *shim_walk(shim *shim, const char *text, size_t size, json_parser *parser) {
    od::document document;
    od::object object;
    auto error = shim->parser.iterate(text, size, size + SHIM_PADDING_BYTES).get(document);
    if (!error) error = document.get(object);
    if (error == simdjson::UTF8_ERROR) return "it is not UTF-8";
    if (error == simdjson::INCORRECT_TYPE) return "it does not begin with {";
    if (error) return malformed;
    if (const char *problem = walk_object(parser, "", object)) return problem;
    return document.current_location().error() ? nullptr : "text follows its end";
}
