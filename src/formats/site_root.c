#include "formats/site_root.h"

#include <sys/stat.h>

#include "base/ascii.h"
#include "formats/codecs.h"
#include "formats/site.h"

/* Without the "./" or "/" at its start. */
static const char *plain(const char *name) {
    while (*name == '/' || (*name == '.' && (name[1] == '/' || !name[1]))) name++;
    return name;
}

/* What follows the folder in the name, or NULL. */
static const char *within(struct bytes folder, const char *name) {
    name = plain(name);
    while (ascii_ends_with(folder, "/")) folder.size--;
    if (!folder.size) return name;
    bool inside = bytes_start_with(bytes_of(name), folder) && name[folder.size] == '/';
    return inside ? name + folder.size + 1 : NULL;
}

const char *site_root_strip(const char *root, const char *name) {
    name = within(bytes_of(root), name);
    return name && *name != '.' && !strstr(name, "/.") ? name : NULL;
}

struct spread {
    bool beyond_first, beyond_top, page_beyond_top;
};

/* Damage ends it quietly, since the reading itself will meet and report that. */
static struct spread measure_spread(const struct reading *reading, struct bytes first,
                                    struct bytes top) {
    struct origin origin = {.expansion_max = reading->origin.expansion_max};
    struct stream file, member;
    stream_open_file(&file, &origin, reading->path);
    stream_decompress(&file);
    struct bundle *bundle = bundle_open(&file);
    struct spread spread = {0};
    for (const char *name;
         bundle && !spread.page_beyond_top && (name = bundle_next(bundle, &member));) {
        stream_close(&member);
        spread.beyond_first |= !within(first, name);
        if (within(top, name)) continue;
        spread.beyond_top = true;
        spread.page_beyond_top = site_has_page_named(name);
    }
    if (bundle) bundle_close(bundle);
    stream_close(&file);
    return spread;
}

char *site_root_find(struct reading *reading, const struct bundle *bundle, const char *page) {
    const char *given = options_text(reading->options, "site-root");
    if (given) return memory_text(bytes_of(plain(given)));
    /* An archiver begins with the folder that it was given, which may be "." or "build/site". */
    const char *first = bundle_first_folder(bundle);
    page = plain(page);
    struct bytes top = bytes_at(page, strcspn(page, "/"));
    if ((first && !*plain(first)) || !page[top.size]) return memory_text(bytes_of(""));
    struct stat status;
    const char *cause = "a pipe does not show beforehand whether all its files lie in";
    if (strcmp(reading->path, "-") != 0 && stat(reading->path, &status) == 0 &&
        S_ISREG(status.st_mode)) {
        struct bytes packed = first ? bytes_of(plain(first)) : top;
        struct spread spread = measure_spread(reading, packed, top);
        if (spread.page_beyond_top) return memory_text(bytes_of(""));
        if (!spread.beyond_top) return memory_text(spread.beyond_first ? top : packed);
        cause = "some of its files, but none of its pages, lie outside";
    }
    reading_refuse(reading,
                   "%s '%.*s'; give --site-root %.*s if --base-url serves that folder, or "
                   "--site-root . if it serves the whole archive",
                   cause, BYTES_ARG(top), BYTES_ARG(top));
    return NULL;
}
