#include "recommender/worklist.h"

void worklist_add(struct worklist *list, uint64_t number) {
    union map_value *waiting = map_put(&list->waiting, number);
    if (waiting->number) return;
    waiting->number = 1;
    VEC_PUSH(&list->order, number);
}

uint64_t worklist_take(struct worklist *list) {
    uint64_t number = list->order.items[list->head++];
    map_remove(&list->waiting, number);
    if (2 * list->head >= list->order.count) {
        list->order.count -= list->head;
        memmove(list->order.items, list->order.items + list->head,
                list->order.count * sizeof *list->order.items);
        list->head = 0;
    }
    return number;
}

void worklist_free(struct worklist *list) {
    VEC_FREE(&list->order);
    map_free(&list->waiting);
}
