#include "cli/topic_lines.h"

#include <stdio.h>

#include "events/event.h"
#include "events/foreign.h"
#include "json/parse_message.h"
#include "json/writer.h"

const struct topic *topic_named_by_user(const struct invocation *call, const char *name,
                                        struct error *error) {
    const char *prefix = options_text(call->options, "prefix"), *bare = name;
    if (bytes_start_with(bytes_of(name), bytes_of(prefix)) && name[strlen(prefix)] == '.')
        bare += strlen(prefix) + 1;
    struct buffer known = {0};
    const struct topic *found = NULL;
    VEC_EACH (topic, &call->topology->topics) {
        if ((*topic)->kind != TOPIC_INPUT && !topic_is_output(*topic)) continue;
        if (strcmp((*topic)->name, bare) == 0) found = *topic;
        buffer_printf(&known, "%s%s", known.size ? ", " : "", (*topic)->name);
    }
    if (!found) error_set(error, "'%s' is not one of the topics %s", name, buffer_text(&known));
    buffer_free(&known);
    return found;
}

void topic_print_line(const struct topic *topic, struct bytes key, struct bytes value) {
    struct arena arena = {0};
    struct buffer line = {0};
    const ProtobufCMessage *message = NULL;
    struct error ignored;
    if (value.data && topic->kind == TOPIC_INPUT)
        message = foreign_strip_framing(&value, &ignored)
                      ? foreign_unpack(&arena, topic->message, value, &ignored)
                      : NULL;
    else if (value.data)
        message = json_or_wire_to_message(&arena, topic->message, value);

    if (topic->kind == TOPIC_INPUT && json_add_minified(&line, value)) {
        /* as it was produced */
    } else if (topic->kind == TOPIC_INPUT && message) {
        event_add_json(&line, message);
    } else {
        buffer_printf(&line, "{\"key\":");
        json_add_string(&line, key);
        size_t joint = line.size;
        if (message) {
            json_add_message(&line, message);
        } else if (value.data) {
            buffer_printf(&line, "{\"unreadable\":");
            json_add_string(&line, value);
            buffer_add_char(&line, '}');
        } else {
            buffer_printf(&line, "{\"deleted\":true}");
        }
        line.data[joint] = ',';
    }
    buffer_add_char(&line, '\n');
    fwrite(line.data, 1, line.size, stdout);
    buffer_free(&line);
    arena_free(&arena);
}
