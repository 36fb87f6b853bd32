#include "cli/help.h"
#include "cli/registry.h"

/* What stands before and after each part of the page. */
struct markup {
    const char *opening;
    const char *heading[2], *paragraph[2], *usage[2], *form[2], *meaning[2];
    const char *options_opening;
    void (*print_text)(const char *text);
};

static void print_markdown(const char *text) {
    fputs(text, stdout);
}

static void print_roff(const char *text) {
    for (const char *c = text; *c; c++) {
        if ((c == text || c[-1] == '\n') && (*c == '.' || *c == '\'')) fputs("\\&", stdout);
        if (*c == '-' || *c == '\\') putchar('\\');
        putchar(*c == '\\' ? 'e' : *c);
    }
}

static const struct markup markdown = {
    .opening = "# Commands and settings\n\nkith %s. `kith manual markdown` writes this page.\n",
    .heading = {"\n## ", "\n"},
    .paragraph = {"\n", "\n"},
    .usage = {"\n```\n", "```\n"},
    .options_opening = "\n",
    .form = {"- `", "`: "},
    .meaning = {"", "\n"},
    .print_text = print_markdown,
};

static const struct markup roff = {
    .opening =
        ".TH KITH 1 \"\" \"kith " KITH_VERSION "\"\n.SH NAME\nkith \\- %s\n.SH DESCRIPTION\n",
    .heading = {".SS ", "\n"},
    .paragraph = {".PP\n", "\n"},
    .usage = {".PP\n.nf\n", ".fi\n"},
    .options_opening = "",
    .form = {".TP\n\\fB", "\\fR\n"},
    .meaning = {"", "\n"},
    .print_text = print_roff,
};

/* Prints and empties the text. */
static void print_part(const struct markup *markup, const char *const around[2],
                       struct buffer *text) {
    fputs(around[0], stdout);
    markup->print_text(buffer_text(text));
    fputs(around[1], stdout);
    text->size = 0;
}

static void print_section(const struct markup *markup, const struct command *command,
                          const struct options *options, const struct options *left_out) {
    struct buffer text = {0};
    buffer_printf(&text, "%s", command->name);
    print_part(markup, markup->heading, &text);
    buffer_printf(&text, "%s.", command->summary);
    print_part(markup, markup->paragraph, &text);
    help_add_usage(&text, command, "");
    if (text.size) print_part(markup, markup->usage, &text);
    buffer_printf(&text, "%s", command->details ? command->details : "");
    if (text.size) print_part(markup, markup->paragraph, &text);
    const char *opening = markup->options_opening;
    VEC_EACH (option, &options->all) {
        if (!option->spec->help || options_find(left_out, bytes_of(option->spec->name))) continue;
        fputs(opening, stdout);
        opening = "";
        help_add_form(&text, option->spec);
        print_part(markup, markup->form, &text);
        help_add_meaning(&text, option->spec);
        print_part(markup, markup->meaning, &text);
    }
    buffer_free(&text);
}

static void print_page(const struct markup *markup, const struct topology *topology) {
    static const struct command every = {
        .name = "Every command",
        .usage = "",
        .summary =
            "Results go to standard output, and notes to standard error. The exit code is 0 for\n"
            "success, 1 for a failure and 2 for a mistake in the command",
        .details =
            "An option --some-name can also be given as KITH_SOME_NAME in the environment, or as\n"
            "some-name = VALUE in the config file.",
    };
    struct options common = command_options(&every, topology);
    printf(markup->opening, help_tagline);
    print_section(markup, &every, &common, &(struct options){0});
    for (const struct command *const *command = all_commands; *command; command++) {
        struct options options = command_options(*command, topology);
        print_section(markup, *command, &options, &common);
        options_free(&options);
    }
    options_free(&common);
}

static void print_completion(const struct topology *topology) {
    puts("_kith() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=''\n"
         "    case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in");
    for (const struct command *const *command = all_commands; *command; command++) {
        struct options options = command_options(*command, topology);
        printf("    *:%s:*:-*) choices='", (*command)->name);
        VEC_EACH (option, &options.all)
            if (option->spec->help) printf(" --%s", option->spec->name);
        puts("' ;;");
        VEC_EACH (option, &options.all)
            if (option->spec->kind == OPTION_CHOICE)
                printf("    *:%s:--%s:*) choices='%s' ;;\n", (*command)->name, option->spec->name,
                       option->spec->shape);
        options_free(&options);
    }
    printf("    1:*) choices='");
    for (const struct command *const *command = all_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"${choices//|/ }\" -- "
         "\"$word\")\n}\n"
         "complete -o default -F _kith kith");
}

static enum exit_code run(const struct invocation *call) {
    const char *form = call->arguments[0];
    if (strcmp(form, "bash") == 0)
        print_completion(call->topology);
    else if (strcmp(form, "man") == 0 || strcmp(form, "markdown") == 0)
        print_page(strcmp(form, "man") == 0 ? &roff : &markdown, call->topology);
    else
        return command_misused(call, "'%s' is not man, markdown or bash", form);
    return EXIT_OK;
}

const struct command manual_command = {
    .name = "manual",
    .usage = "man|markdown|bash",
    .summary = "Print every command and option as a manual page, or as shell completion",
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
