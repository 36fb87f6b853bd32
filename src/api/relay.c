#include "api/relay.h"

#include "kafka/sender.h"
#include "kafka/uplink.h"
#include "system/log.h"
#include "system/monitor.h"

enum { IDLE_MS = 1000 };

struct relay {
    struct postbox *box;
    pthread_t thread;
    struct uplink uplink;
    struct sender sender;
    struct arena arena;
};

static bool send_all(struct relay *relay, const struct posting *postings, struct error *error) {
    if (!relay->uplink.connected &&
        !(uplink_connect(&relay->uplink, error) &&
          sender_open(&relay->sender, &relay->uplink.deployment, error)))
        return false;
    for (const struct posting *posting = postings; posting; posting = posting->next) {
        VEC_EACH (event, &posting->events) {
            arena_reset(&relay->arena);
            if (!sender_send_event(
                    &relay->sender,
                    message_unpack(&relay->arena, event->input->message, event->value), error))
                return false;
        }
    }
    return producer_flush(&relay->sender.producer, error);
}

static void disconnect(struct relay *relay) {
    sender_close(&relay->sender);
    uplink_drop(&relay->uplink);
}

static void *run(void *argument) {
    struct relay *relay = argument;
    while (postbox_wait(relay->box, IDLE_MS)) {
        struct posting *postings = postbox_take(relay->box);
        if (!postings) {
            if (relay->sender.producer.handle) rd_kafka_poll(relay->sender.producer.handle, 0);
            continue;
        }
        struct error error;
        bool sent = send_all(relay, postings, &error);
        /* Dropped first, so that nothing of a refused write is delivered after its refusal. */
        if (!sent) {
            log_warning("posted events were refused: %s", error.text);
            disconnect(relay);
        }
        postbox_finish(relay->box, postings, sent ? NULL : &error);
    }
    disconnect(relay);
    return NULL;
}

struct relay *relay_start(struct postbox *box, const struct topology *topology,
                          const struct options *options) {
    struct relay *relay = NEW(struct relay);
    *relay = (struct relay){box, .uplink = {topology, .options = options}};
    relay->thread = thread_start(run, relay);
    return relay;
}

void relay_stop(struct relay *relay) {
    pthread_join(relay->thread, NULL);
    arena_free(&relay->arena);
    free(relay);
}
