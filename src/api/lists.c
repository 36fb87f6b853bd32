#include "api/lists.h"

#include <pthread.h>

#include "recommender/model.h"
#include "json/writer.h"

enum { SLOT_BYTES = 1024, LOCKS = 256 };

/* Renewing lists may take this share of one core, and run this far ahead of its share. A user whose
 * own ratings have changed may run twice as far, and so comes first. The burst is short, as all
 * other requests wait for the cores that it takes. */
#define RENEWAL_SHARE 0.05
#define RENEWAL_BURST_S 0.05
/* So that a debt ends soon after the load that ran it up. */
#define RENEWAL_DEBT_S_MAX 3.0
/* A model that has not changed for this long has come to rest. */
#define REST_S 1.0

struct kept_list {
    uint64_t load, version;
    double exact_s; /* when it was last known to be exact */
    double cost_s;
    uint32_t user, size;
    struct own_ratings {
        int64_t sum;
        uint32_t count, facts;
    } own;
    size_t item_count, json_bytes, wire_bytes;
    /* The items that are shown, then their JSON, then the packed list with its spares. */
    uint32_t items[];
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
    if (!list) return 0;
    return sizeof *list + list->item_count * sizeof *list->items + list->json_bytes +
           list->wire_bytes;
}

static struct bytes json_of(const struct kept_list *list) {
    return bytes_at(list->items + list->item_count, list->json_bytes);
}

static struct own_ratings own_ratings_of(const struct list_query *query) {
    const struct model *model = query->lease->model;
    const struct profile *profile = matrix_profile(&model->matrix, USERS, query->user);
    return (struct own_ratings){profile->sum, profile->count,
                                model->histories.items[query->user].count};
}

static bool is_open(const struct model *model, uint32_t user, uint32_t item) {
    const struct history *history = &model->histories.items[user];
    struct cells rated = matrix_cells(&model->matrix, USERS, user);
    uint32_t hiding = index_of(history->subjects, history->count, item | SUBJECT_HIDING);
    return matrix_profile(&model->matrix, ITEMS, item)->count &&
           index_of(rated.others, rated.count, item) == rated.count &&
           !(hiding < history->count && fact_hides(history_fact(history, hiding)));
}

static uint32_t number_of(const struct model *model, const Kith__ScoredItem *item) {
    return matrix_find(&model->matrix, ITEMS, bytes_of(item->item));
}

/* `head` has all but the items and the sizes. */
static struct kept_list *new_list(const struct kept_list *head, const struct model *model,
                                  const Kith__Prediction *list) {
    Kith__Prediction shown = *list;
    if (shown.n_items > head->size) shown.n_items = head->size;
    struct buffer rest = {0};
    json_add_message(&rest, &shown.base);
    buffer_add_char(&rest, '\n');
    struct kept_list sized = *head;
    sized.item_count = shown.n_items;
    sized.json_bytes = rest.size;
    message_pack(&rest, &list->base);
    sized.wire_bytes = rest.size - sized.json_bytes;
    struct kept_list *kept = memory_resize(NULL, 1, bytes_held_by(&sized));
    *kept = sized;
    for (size_t i = 0; i < shown.n_items; i++) kept->items[i] = number_of(model, shown.items[i]);
    memcpy(kept->items + kept->item_count, rest.data, rest.size);
    buffer_free(&rest);
    return kept;
}

/* The list without the items that are no longer open. NULL if it has too few spares. */
static struct kept_list *mended(const struct kept_list *old, const struct model *model) {
    struct arena arena = {0};
    Kith__Prediction *list =
        message_unpack(&arena, &kith__prediction__descriptor,
                       bytes_at(json_of(old).data + old->json_bytes, old->wire_bytes));
    size_t open = 0;
    for (size_t i = 0; i < list->n_items; i++)
        if (is_open(model, old->user, number_of(model, list->items[i])))
            list->items[open++] = list->items[i];
    list->n_items = open;
    struct kept_list *kept = open < old->item_count ? NULL : new_list(old, model, list);
    arena_free(&arena);
    return kept;
}

/* Inside the slot's lock. */
static bool make_open(struct lists *lists, size_t slot, const struct model *model) {
    struct kept_list *old = lists->slots[slot];
    size_t open = 0;
    while (open < old->item_count && is_open(model, old->user, old->items[open])) open++;
    if (open == old->item_count) return true;
    struct kept_list *list = mended(old, model);
    if (!list) return false;
    lists->bytes += bytes_held_by(list) - bytes_held_by(old);
    lists->slots[slot] = list;
    free(old);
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
    return lists->paid_at_s > query->now_s + burst_s && own.count >= list->own.count;
}

static bool answers(const struct kept_list *list, const struct list_query *query) {
    return list && list->user == query->user && list->size == query->size &&
           list->load == query->lease->load;
}

/* In advance, or every request that came during one renewal would start another. */
static void pay_for_renewal(struct lists *lists, const struct kept_list *list, double now_s) {
    lists->paid_at_s = fmin(fmax(lists->paid_at_s, now_s) + list->cost_s / RENEWAL_SHARE,
                            now_s + RENEWAL_DEBT_S_MAX);
}

bool lists_serve(struct lists *lists, const struct list_query *query, struct buffer *out) {
    size_t slot = slot_of(lists, query);
    pthread_mutex_lock(&lists->locks[slot % LOCKS]);
    struct kept_list *list = lists->slots[slot];
    bool served = answers(list, query);
    if (served && list->version == query->lease->version) {
        list->exact_s = query->now_s;
    } else if (served) {
        served = may_stand_in(lists, list, query) && make_open(lists, slot, query->lease->model);
        if (!served) pay_for_renewal(lists, list, query->now_s);
    }
    if (served) buffer_add(out, json_of(lists->slots[slot]));
    pthread_mutex_unlock(&lists->locks[slot % LOCKS]);
    return served;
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
                double cost_s) {
    struct kept_list head = {
        query->lease->load, query->lease->version,       query->now_s, cost_s, query->user,
        query->size,        .own = own_ratings_of(query)};
    size_t slot = slot_of(lists, query);
    free(replace(lists, slot, new_list(&head, query->lease->model, list)));
    for (size_t step = 1; lists->bytes > lists->bytes_max; step++)
        free(replace(lists, (hash_number(slot) + step) % lists->slot_count, NULL));
}
