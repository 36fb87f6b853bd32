#include "cli/configure.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "kafka/connection.h"

const struct option_spec configure_options[] = {
    {"config", OPTION_TEXT, "FILE", .help = "Read options from this file, as lines NAME = VALUE"},
    {0},
};

static const char property_option[] = "kafka-property";

/* The whole file, without its last line end. */
static bool add_secret_file(struct buffer *out, const char *path, struct error *error) {
    FILE *file = fopen(path, "re");
    if (!file) return FAIL(error, "%s: %s", path, strerror(errno));
    enum { SECRET_BYTES_MAX = 64 << 10 };
    out->size += fread(buffer_reserve(out, SECRET_BYTES_MAX), 1, SECRET_BYTES_MAX, file);
    fclose(file);
    while (out->data[out->size - 1] == '\n' || out->data[out->size - 1] == '\r') out->size--;
    return true;
}

/* "sasl.password.file" names the file that holds "sasl.password". */
static bool set_property(struct options *options, const char *name, const char *value,
                         struct error *error) {
    if (!options_find(options, bytes_of(property_option))) return true;
    const char *ending = strrchr(name, '.');
    bool from_file = ending && strcmp(ending, ".file") == 0 && kafka_property_is_secret(name);
    struct buffer property = {0};
    buffer_printf(&property, "%.*s=%s", from_file ? (int)(ending - name) : (int)strlen(name), name,
                  from_file ? "" : value);
    bool ok = (!from_file || add_secret_file(&property, value, error)) &&
              options_set(options, property_option, buffer_text(&property), error);
    buffer_free(&property);
    return ok;
}

struct config_file {
    struct invocation *call;
    bool (*known_to_any_command)(const struct invocation *call, const char *name);
    struct error *error;
};

static int on_setting(void *argument, const char *section, const char *name, const char *value) {
    const struct config_file *file = argument;
    struct options *options = file->call->options;
    if (strcmp(section, "kafka") == 0) return set_property(options, name, value, file->error);
    if (*section) return FAIL(file->error, "the only section is [kafka]");
    if (options_find(options, bytes_of(name)))
        return options_set(options, name, value, file->error);
    return file->known_to_any_command(file->call, name) ||
           FAIL(file->error, "there is no option %s", name);
}

static bool read_config_file(struct config_file file, const char *path) {
    ini_use_stack = ini_allow_multiline = ini_allow_inline_comments = false;
    ini_allow_realloc = ini_stop_on_first_error = true;
    ini_max_line = 1 << 20;
    error_set(file.error, "a line must be NAME = VALUE, [kafka] or a comment");
    int bad_line = ini_parse(path, on_setting, &file);
    if (bad_line < 0) return FAIL(file.error, "%s: %s", path, strerror(errno));
    return bad_line == 0 || FAIL_WITHIN(file.error, "%s:%d", path, bad_line);
}

/* KITH_COMMIT_MS is --commit-ms, and KITH_KAFKA_SASL_PASSWORD is librdkafka's sasl.password. */
static bool read_variable(struct options *options, const char *variable, struct error *error) {
    static const char ours[] = "KITH_", kafkas[] = "KITH_KAFKA_";
    const char *value = strchr(variable, '=');
    if (!value || !value[1] || !bytes_start_with(bytes_of(variable), bytes_of(ours))) return true;
    bool is_property = bytes_start_with(bytes_of(variable), bytes_of(kafkas));
    const char *start = variable + strlen(is_property ? kafkas : ours);
    char *name = memory_text(bytes_at(start, (size_t)(value - start)));
    for (char *c = name; *c; c++) *c = (char)(*c != '_' ? tolower(*c) : is_property ? '.' : '-');
    bool ok = is_property ? set_property(options, name, value + 1, error)
                          : !options_find(options, bytes_of(name)) ||
                                options_set(options, name, value + 1, error);
    free(name);
    return ok || FAIL_WITHIN(error, "%.*s", (int)(value - variable), variable);
}

static bool take_flags(struct options *options, const struct options *flags, struct error *error) {
    VEC_EACH (flag, &flags->all) {
        VEC_EACH (value, &flag->given) {
            if (strcmp(flag->spec->name, property_option) == 0 && kafka_property_is_secret(*value))
                return FAIL(error,
                            "%.*s is a secret, and anyone on this machine can read a command line; "
                            "give it in --config or the environment",
                            (int)strcspn(*value, "="), *value);
            if (!options_set(options, flag->spec->name, *value, error)) return false;
        }
    }
    return true;
}

bool configure(struct invocation *call, char **words, size_t count,
               bool (*known_to_any_command)(const struct invocation *call, const char *name),
               struct error *error) {
    struct options flags = options_copy(call->options);
    bool ok = arguments_parse(&flags, words, count, &call->count, error);
    call->arguments = words;
    const char *path = options_text(&flags, "config");
    if (!path) path = getenv("KITH_CONFIG");
    if (ok && path && *path)
        ok = read_config_file((struct config_file){call, known_to_any_command, error}, path);
    for (char **variable = environ; ok && *variable; variable++)
        ok = read_variable(call->options, *variable, error);
    ok = ok && take_flags(call->options, &flags, error);
    options_free(&flags);
    return ok;
}
