#include "cli/help.h"

#include "cli/registry.h"

enum { PAGE_COLUMNS = 100, OPTION_COLUMNS = 30 };

const char help_tagline[] =
    "turns crawl and rating events into link-locality counters and recommendations";

void help_add_form(struct buffer *out, const struct option_spec *spec) {
    if (spec->letter) buffer_printf(out, "-%c, ", spec->letter);
    buffer_printf(out, "--%s%s%s", spec->name, spec->shape ? " " : "",
                  spec->shape ? spec->shape : "");
}

void help_add_meaning(struct buffer *out, const struct option_spec *spec) {
    buffer_printf(out, "%s.", spec->help);
    if (spec->fallback && *spec->fallback) buffer_printf(out, " Default: %s.", spec->fallback);
    if (spec->kind == OPTION_LIST) buffer_printf(out, " May be repeated.");
    if (spec->stored) buffer_printf(out, " Stored with the state.");
}

void help_add_usage(struct buffer *out, const struct command *command, const char *indent) {
    for (const char *form = command->usage; *form;) {
        int length = (int)strcspn(form, "\n");
        buffer_printf(out, "%skith %s %.*s\n", form == command->usage ? "" : indent, command->name,
                      length, form);
        form += length + (form[length] == '\n');
    }
}

void help_print_overview(FILE *out) {
    fprintf(out, "kith %s.\n\nUsage: kith COMMAND [OPTION...] [ARGUMENT...]\n\n", help_tagline);
    for (const struct command *const *command = all_commands; *command; command++)
        fprintf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`kith COMMAND --help` describes one, and `kith --version` prints the version.\n", out);
}

/* Continues the current line from the option column, breaking between words. */
static void print_wrapped(const char *text) {
    for (size_t column = OPTION_COLUMNS; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > OPTION_COLUMNS && column + 1 + length > PAGE_COLUMNS) {
            printf("\n%*s", OPTION_COLUMNS, "");
            column = OPTION_COLUMNS;
        }
        printf(" %.*s", (int)length, text);
        column += 1 + length;
        text += length;
    }
    putchar('\n');
}

static void print_option(const struct option_spec *spec) {
    struct buffer text = {0};
    help_add_form(&text, spec);
    if (printf("  %-*s", OPTION_COLUMNS - 2, buffer_text(&text)) > OPTION_COLUMNS)
        printf("\n%*s", OPTION_COLUMNS, "");
    text.size = 0;
    help_add_meaning(&text, spec);
    print_wrapped(buffer_text(&text));
    buffer_free(&text);
}

void help_print_command(const struct command *command, const struct options *options) {
    struct buffer usage = {0};
    help_add_usage(&usage, command, "       ");
    printf("%s.\n\nUsage: %s\n", command->summary, buffer_text(&usage));
    buffer_free(&usage);
    if (command->details) printf("%s\n\n", command->details);
    VEC_EACH (option, &options->all)
        if (option->spec->help) print_option(option->spec);
}
