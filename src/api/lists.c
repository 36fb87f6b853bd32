#include "api/lists.h"

#include <pthread.h>

#include "recommender/model.h"

enum { SLOT_BYTES = 1024, LOCKS = 256 };

/* Renewing lists may take this share of one core, and run this far ahead of its share. A user whose
 * own ratings have changed may run twice as far, and so comes first. */
#define RENEWAL_SHARE 0.05
#define RENEWAL_BURST_S 1.0
/* A model that has not changed for this long has come to rest. */
#define REST_S 1.0

struct kept_list {
    uint64_t load, version;
    double exact_s; /* when it was last known to be exact */
    uint32_t user, size;
    struct own_ratings {
        int64_t sum;
        uint32_t count, facts;
    } own;
    size_t json_bytes, item_count;
    uint32_t items[]; /* and then the JSON */
};

struct lists {
    /* Each user and size has one slot, which others may share. */
    struct kept_list **slots;
    size_t slot_count, bytes_max;
    atomic_size_t bytes;
    pthread_mutex_t locks[LOCKS];
    /* When the renewals so far will have been paid for. An update lost in a race does no harm. */
    _Atomic double paid_at_s;
};

struct lists *lists_open(size_t bytes_max) {
    struct lists *lists = NEW(struct lists);
    lists->bytes_max = bytes_max;
    lists->slot_count = bytes_max / SLOT_BYTES + 1;
    lists->slots = NEW_ARRAY(struct kept_list *, lists->slot_count);
    for (size_t i = 0; i < LOCKS; i++) pthread_mutex_init(&lists->locks[i], NULL);
    return lists;
}

void lists_close(struct lists *lists) {
    for (size_t i = 0; i < lists->slot_count; i++) free(lists->slots[i]);
    free(lists->slots);
    free(lists);
}

size_t lists_memory_bytes(struct lists *lists) {
    return lists->bytes;
}

static size_t slot_of(const struct lists *lists, const struct list_query *query) {
    return (query->user + (hash_number(query->size) >> 1)) % lists->slot_count;
}

static size_t bytes_held_by(const struct kept_list *list) {
    return list ? sizeof *list + list->item_count * sizeof *list->items + list->json_bytes : 0;
}

static struct own_ratings own_ratings_of(const struct list_query *query) {
    const struct model *model = query->lease->model;
    const struct profile *profile = matrix_profile(&model->matrix, USERS, query->user);
    return (struct own_ratings){profile->sum, profile->count,
                                model->histories.items[query->user].count};
}

static bool items_are_still_open(const struct kept_list *list, const struct model *model) {
    const struct history *history = &model->histories.items[list->user];
    struct cells rated = matrix_cells(&model->matrix, USERS, list->user);
    for (const uint32_t *item = list->items; item < list->items + list->item_count; item++) {
        uint32_t hiding = index_of(history->subjects, history->count, *item | SUBJECT_HIDING);
        if (!matrix_profile(&model->matrix, ITEMS, *item)->count ||
            index_of(rated.others, rated.count, *item) < rated.count ||
            (hiding < history->count && fact_hides(history_fact(history, hiding))))
            return false;
    }
    return true;
}

static bool may_stand_in(struct lists *lists, const struct kept_list *list,
                         const struct list_query *query) {
    const struct model_lease *lease = query->lease;
    /* A list from a later model may name items that this reader's copy does not have. */
    if (list->version > lease->version || query->now_s - lease->changed_s > REST_S ||
        query->now_s - list->exact_s > LIST_STALE_S_MAX)
        return false;
    struct own_ratings own = own_ratings_of(query);
    double burst_s = RENEWAL_BURST_S * (memcmp(&own, &list->own, sizeof own) == 0 ? 1 : 2);
    return lists->paid_at_s > query->now_s + burst_s && own.count >= list->own.count &&
           items_are_still_open(list, lease->model);
}

static bool answers(const struct kept_list *list, const struct list_query *query) {
    return list && list->user == query->user && list->size == query->size &&
           list->load == query->lease->load;
}

bool lists_serve(struct lists *lists, const struct list_query *query, struct buffer *out) {
    size_t slot = slot_of(lists, query);
    pthread_mutex_lock(&lists->locks[slot % LOCKS]);
    struct kept_list *list = lists->slots[slot];
    bool served = answers(list, query);
    if (served && list->version == query->lease->version)
        list->exact_s = query->now_s;
    else
        served = served && may_stand_in(lists, list, query);
    if (served) buffer_add(out, bytes_at(list->items + list->item_count, list->json_bytes));
    pthread_mutex_unlock(&lists->locks[slot % LOCKS]);
    return served;
}

static struct kept_list *new_list(const struct list_query *query, const Kith__Prediction *list,
                                  struct bytes json) {
    struct kept_list head = {query->lease->load, query->lease->version, query->now_s,
                             query->user,        query->size,           own_ratings_of(query),
                             json.size,          list->n_items};
    struct kept_list *kept = memory_resize(NULL, 1, bytes_held_by(&head));
    *kept = head;
    for (size_t i = 0; i < list->n_items; i++)
        kept->items[i] =
            matrix_find(&query->lease->model->matrix, ITEMS, bytes_of(list->items[i]->item));
    memcpy(kept->items + kept->item_count, json.data, json.size);
    return kept;
}

/* Takes the list out of its slot. The caller frees it. */
static struct kept_list *replace(struct lists *lists, size_t slot, struct kept_list *list) {
    lists->bytes += bytes_held_by(list);
    pthread_mutex_lock(&lists->locks[slot % LOCKS]);
    struct kept_list *old = lists->slots[slot];
    lists->slots[slot] = list;
    pthread_mutex_unlock(&lists->locks[slot % LOCKS]);
    lists->bytes -= bytes_held_by(old);
    return old;
}

void lists_keep(struct lists *lists, const struct list_query *query, const Kith__Prediction *list,
                struct bytes json, double cost_s) {
    size_t slot = slot_of(lists, query);
    struct kept_list *old = replace(lists, slot, new_list(query, list, json));
    /* The debt is bounded, so that it ends soon after the load that ran it up. */
    if (answers(old, query))
        lists->paid_at_s = fmin(fmax(lists->paid_at_s, query->now_s) + cost_s / RENEWAL_SHARE,
                                query->now_s + 3 * RENEWAL_BURST_S);
    free(old);
    for (size_t step = 1; lists->bytes > lists->bytes_max; step++)
        free(replace(lists, (hash_number(slot) + step) % lists->slot_count, NULL));
}
