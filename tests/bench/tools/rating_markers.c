#include "markers.h"
#include "proto/recommendations.pb-c.h"

/* On the scale of `kith generate ratings`. */
enum { RATING = 4 };

static struct subject *make(struct markers *markers, union event *event) {
    for (size_t left = markers->subjects.count; left > 0; left--) {
        size_t number = markers->turn++ % markers->subjects.count;
        struct subject *user = &markers->subjects.items[number];
        if (!user->best_item || user->rated_item) continue;
        user->rated_item = memory_text(bytes_of(user->best_item));
        event->rating = (Kith__RatingEvent)KITH__RATING_EVENT__INIT;
        event->rating.user = names_text(&markers->names, (uint32_t)number);
        event->rating.item = user->rated_item;
        event->rating.value_case = KITH__RATING_EVENT__VALUE_RATING;
        event->rating.rating = RATING;
        return user;
    }
    return NULL;
}

static struct subject *read_list(struct markers *markers, const struct delivery *record,
                                 size_t *answered) {
    const Kith__Recommendations *list =
        message_unpack(&markers->arena, &kith__recommendations__descriptor, record->value);
    INVARIANT(list);
    struct subject *user = markers_subject(markers, record->key);
    free(user->best_item);
    user->best_item = list->n_items ? memory_text(bytes_of(list->items[0]->item)) : NULL;
    if (!user->rated_item) return NULL;
    for (size_t i = 0; i < list->n_items; i++)
        if (strcmp(list->items[i]->item, user->rated_item) == 0) return NULL;
    free(user->rated_item);
    user->rated_item = NULL;
    *answered = user->due_s.count;
    return user;
}

const struct marker_kind rating_markers = {&ratings_topic, make, read_list};
