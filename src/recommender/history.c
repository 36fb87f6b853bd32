#include "recommender/history.h"

enum { SEARCHED_MAX = 4096 };

uint32_t history_find(struct history *history, uint32_t subject) {
    if (history->count <= SEARCHED_MAX) return index_of(history->subjects, history->count, subject);
    if (!history->places) {
        history->places = NEW(struct map);
        for (uint32_t place = 0; place < history->count; place++)
            map_put(history->places, history->subjects[place])->number = place;
    }
    const union map_value *place = map_find(history->places, subject);
    return place ? (uint32_t)place->number : history->count;
}

static void add_place(struct history *history) {
    if (history->count == history->capacity) {
        history->capacity = grown_capacity(history->capacity);
        history->subjects =
            memory_resize(history->subjects, history->capacity, sizeof *history->subjects);
        history->entries =
            memory_resize(history->entries, history->capacity, sizeof *history->entries);
    }
    history->subjects[history->count] = SUBJECT_NONE;
    history->entries[history->count++] = (struct history_entry){NAN, 0};
}

void history_put(struct history *history, uint32_t place, struct fact fact) {
    while (history->count <= place) add_place(history);
    if (history->places) {
        map_remove(history->places, history->subjects[place]);
        map_put(history->places, fact.subject)->number = place;
    }
    history->subjects[place] = fact.subject;
    history->entries[place] = (struct history_entry){fact.rating, fact.time_ms};
    while (history->count && history->subjects[history->count - 1] == SUBJECT_NONE)
        history->count--;
}

void history_drop_index(struct history *history) {
    if (!history->places) return;
    map_free(history->places);
    free(history->places);
    history->places = NULL;
}

void history_free(struct history *history) {
    history_drop_index(history);
    free(history->subjects);
    free(history->entries);
}
