/* Keeps the biases and similarity rows in step with the ratings, a slice at a time.
 *
 * A live rater's row comes first. But one rating moves the mean, and with it every weight a little,
 * so a sweep then visits all nodes. Changes that arrive during a sweep share the next one. The
 * tasks of an instance share one sweep, which computes only the rows that they own. */
#pragma once

#include "dataflow/task.h"
#include "recommender/companies.h"

/* What a task's operators have to do about the changes to the model. */
struct duties {
    struct task *task;          /* NULL if the partition is another instance's */
    struct worklist changed[2]; /* rows to store */
    struct worklist raters;     /* lists to renew first */
    struct worklist reweighed;  /* then those that came before their rater's new row */
    struct worklist affected;   /* and then their neighbours' */
};

struct refresh {
    struct model *model;
    struct state *state;
    struct duties *duties;      /* by partition */
    VEC(struct task *) tasks;   /* in the order that they joined */
    VEC(struct taste *) tastes; /* by worker */

    bool wants_lists; /* an operator publishes them */
    struct worklist urgent[2];
    bool wanted, sweeping, has_swept;
    int phase;
    uint32_t cursor;
    /* Counts the changes after which any user's list may be different. */
    uint64_t era;
    /* By user, counts the changes of the user's own row. */
    VEC(uint32_t) row_versions;
    struct companies companies;
    VEC(struct row_job) jobs;
};

void refresh_init(struct refresh *refresh, struct model *model, struct state *state);
void refresh_free(struct refresh *refresh);

void refresh_join(struct refresh *refresh, struct task *task);
void refresh_leave(struct refresh *refresh, struct task *task);

uint32_t refresh_partition(const struct refresh *refresh, enum axis axis, uint32_t node);

/* Asks for a sweep. */
static inline void refresh_all(struct refresh *refresh) {
    refresh->wanted = true;
}

/* Puts the rows that a change of this user's rating moves most, and the user's list, ahead of the
 * sweep. While catching up, it does so only for as many as a burst of live traffic brings. */
void refresh_soon(struct refresh *refresh, uint32_t user, uint32_t item, bool catching_up);

static inline uint32_t refresh_row_version(const struct refresh *refresh, uint32_t user) {
    return user < refresh->row_versions.count ? refresh->row_versions.items[user] : 0;
}

static inline struct company_age refresh_company_age(const struct refresh *refresh, uint32_t user) {
    return (struct company_age){refresh->era, refresh_row_version(refresh, user)};
}

/* The company that a live rater was last scored with, unless that is outdated. */
const struct company *refresh_kept_company(const struct refresh *refresh, uint32_t user);

/* In nodes. It all counts as the first task's. */
size_t refresh_backlog(const struct refresh *refresh, const struct task *task);
/* The same amount of work on any machine. */
void refresh_work(struct refresh *refresh, struct workers *workers);
