/* The newest record under each name, with numbers to sort by. Zeroed, a roster is empty.
 *
 * Nothing is kept in order, as records change far more often than anyone looks. A page of a table
 * costs one pass over one array of numbers instead. */
#pragma once

#include <math.h>

#include "base/message.h"
#include "base/names.h"
#include "proto/dashboard.pb-c.h"

/* A value for each name's number. A row without one is left out of pages. */
typedef VEC(double) measure;

#define MEASURE_ABSENT NAN
/* Such as a share of nothing. It sorts last in both directions. */
#define MEASURE_UNDEFINED INFINITY

void measure_set(measure *values, uint32_t number, double value);
double measure_get(const measure *values, uint32_t number);

enum { ROSTER_MEASURES_MAX = 8 };

struct roster {
    struct names names;
    VEC(struct bytes) records;
    /* The first bytes of each name, which settle most ties without a visit to it. */
    VEC(uint64_t) initials;
    measure measures[ROSTER_MEASURES_MAX];
};

/* Adds the name if it is new. */
uint32_t roster_number(struct roster *roster, struct bytes name);
/* Copies the record and `count` values, and returns the name's number. A tombstone takes the
 * record and the values away, and leaves the name its number. */
uint32_t roster_put(struct roster *roster, struct bytes name, struct bytes record,
                    const double *values, size_t count);
/* Takes the name away too. */
void roster_erase(struct roster *roster, struct bytes name);
/* A copy in the arena. NULL if the number, which may be NAME_NONE, has no record. */
void *roster_get(const struct roster *roster, uint32_t number,
                 const ProtobufCMessageDescriptor *type, struct arena *arena);
void roster_free(struct roster *roster);

struct page_query {
    /* Part of the name, in any letter case. Empty matches all. */
    const char *search;
    /* By the names, and not by the values. Equal values go by ascending names. */
    bool by_name;
    /* The caller sets the order, offset and limit, and gets `matches`. */
    Kith__Paging *paging;
};

struct page_rows {
    uint32_t *numbers; /* in the arena */
    size_t count;
};

/* An offset past the end becomes that of the last page. */
struct page_rows roster_page(const struct roster *roster, const measure *values,
                             struct page_query query, struct arena *arena);
