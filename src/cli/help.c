#include "cli/help.h"

enum { PAGE_COLUMNS = 100, OPTION_COLUMNS = 30 };

void help_print_overview(FILE *out, const struct command *const *commands) {
    fputs("kith turns crawl and rating events into link-locality counters and recommendations.\n\n"
          "Usage: kith COMMAND [OPTION...] [ARGUMENT...]\n\n",
          out);
    for (; *commands; commands++)
        fprintf(out, "  %-11s %s\n", (*commands)->name, (*commands)->summary);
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
    if (spec->letter) buffer_printf(&text, "-%c, ", spec->letter);
    buffer_printf(&text, "--%s%s%s", spec->name, spec->shape ? " " : "",
                  spec->shape ? spec->shape : "");
    if (printf("  %-*s", OPTION_COLUMNS - 2, buffer_text(&text)) > OPTION_COLUMNS)
        printf("\n%*s", OPTION_COLUMNS, "");

    text.size = 0;
    buffer_printf(&text, "%s.", spec->help);
    if (spec->fallback) buffer_printf(&text, " Default: %s.", spec->fallback);
    if (spec->kind == OPTION_LIST) buffer_printf(&text, " May be repeated.");
    if (spec->stored) buffer_printf(&text, " Stored with the state.");
    print_wrapped(buffer_text(&text));
    buffer_free(&text);
}

void help_print_command(const struct command *command, const struct options *options) {
    printf("%s.\n\n", command->summary);
    const char *lead = "Usage:";
    for (const char *form = command->usage; *form; lead = "") {
        int length = (int)strcspn(form, "\n");
        printf("%-6s kith %s %.*s\n", lead, command->name, length, form);
        form += length + (form[length] == '\n');
    }
    if (command->details) printf("\n%s\n", command->details);
    putchar('\n');
    VEC_EACH (option, &options->all)
        if (option->spec->help) print_option(option->spec);
}
