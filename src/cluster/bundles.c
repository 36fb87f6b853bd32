#include "cluster/bundles.h"

enum { BUNDLE_BYTES = 256 << 10 };

/* Routed records bound for one partition. */
struct bundle {
    const struct topic *topic;
    uint32_t partition;
    VEC(ProtobufCBinaryData) records;
    size_t bytes;
};

/* A topic's partitions stand together, in order. */
typedef VEC(struct bundle) bundle_list;

static void seal(struct bundle *bundle, struct arena *arena, outgoing_list *out) {
    if (bundle->records.count == 0) return;
    Kith__Bundle message = KITH__BUNDLE__INIT;
    message.records = bundle->records.items;
    message.n_records = bundle->records.count;
    VEC_PUSH(out, (struct outgoing){bundle->topic, bundle->partition,
                                    .value = message_pack_in(arena, &message.base)});
    bundle->records.count = bundle->bytes = 0;
}

static struct bundle *bundle_for(bundle_list *bundles, const struct outgoing *record,
                                 uint32_t partitions) {
    size_t first = 0;
    while (first < bundles->count && bundles->items[first].topic != record->topic)
        first += partitions;
    for (uint32_t partition = 0; bundles->count < first + partitions; partition++)
        VEC_PUSH(bundles, (struct bundle){record->topic, .partition = partition});
    return &bundles->items[first + record->partition];
}

void bundles_pack(struct engine *engine, struct arena *arena, outgoing_list *out) {
    bundle_list bundles = {0};
    VEC_EACH (running, &engine->tasks) {
        VEC_EACH (record, &(*running)->task.routed) {
            struct bundle *bundle = bundle_for(&bundles, record, engine->tables->state.partitions);
            if (bundle->bytes + record->value.size > BUNDLE_BYTES) seal(bundle, arena, out);
            VEC_PUSH(&bundle->records, bytes_to_field(record->value));
            bundle->bytes += record->value.size + 2;
        }
        (*running)->task.routed.count = 0;
    }
    VEC_EACH (bundle, &bundles) {
        seal(bundle, arena, out);
        VEC_FREE(&bundle->records);
    }
    VEC_FREE(&bundles);
}
