#include "api/peers.h"

#include <microhttpd.h>

#include "http/forward.h"
#include "kafka/progress.h"
#include "kafka/uplink.h"
#include "system/clock.h"
#include "system/monitor.h"

struct owner {
    struct place place;
    char *address; /* empty if it serves no API */
};

/* Reading the status topic can take long, so it has a lock of its own, and requests that go to a
 * known owner do not wait for it. */
struct peers {
    struct monitor reading;
    struct uplink uplink;
    struct progress progress;
    double read_began_s, read_failed_s;
    struct error failure;

    struct monitor knowing;
    VEC(struct owner) owners;
};

struct peers *peers_open(const struct topology *topology, const struct options *options) {
    struct peers *peers = NEW(struct peers);
    peers->uplink = (struct uplink){topology, .options = options};
    peers->progress.deployment = &peers->uplink.deployment;
    monitor_init(&peers->reading);
    monitor_init(&peers->knowing);
    return peers;
}

static void forget_owners(struct peers *peers) {
    VEC_EACH (owner, &peers->owners) free(owner->address);
    VEC_FREE(&peers->owners);
}

static void disconnect(struct peers *peers) {
    progress_close(&peers->progress);
    uplink_drop(&peers->uplink);
}

void peers_close(struct peers *peers) {
    disconnect(peers);
    forget_owners(peers);
    free(peers);
}

static void note_owners(struct peers *peers) {
    monitor_enter(&peers->knowing);
    forget_owners(peers);
    VEC_EACH (remote, &peers->uplink.deployment.topics.all) {
        for (struct place place = {.topic = remote->topic};
             remote->topic->kind == TOPIC_ROUTED && place.partition < remote->partitions;
             place.partition++) {
            const Kith__Status *status = progress_status(&peers->progress, place);
            if (status)
                VEC_PUSH(&peers->owners,
                         (struct owner){place, memory_text(bytes_of(status->address))});
        }
    }
    monitor_leave(&peers->knowing);
}

/* Requests that queue up behind one reading share the next, or its failure. */
static bool read_owners(struct peers *peers, struct error *error) {
    double asked_s = clock_steady_s();
    monitor_enter(&peers->reading);
    if (peers->read_began_s < asked_s && peers->read_failed_s < asked_s) {
        peers->read_began_s = clock_steady_s();
        if (uplink_connect(&peers->uplink, &peers->failure) &&
            progress_read(&peers->progress, &peers->failure)) {
            note_owners(peers);
        } else {
            disconnect(peers);
            peers->read_failed_s = clock_steady_s();
        }
    }
    bool read = peers->uplink.connected;
    *error = peers->failure;
    monitor_leave(&peers->reading);
    return read;
}

/* NULL if no owner is known. */
static const char *known_address(struct peers *peers, struct place place, struct arena *arena) {
    const char *address = NULL;
    monitor_enter(&peers->knowing);
    VEC_EACH (owner, &peers->owners)
        if (owner->place.topic == place.topic && owner->place.partition == place.partition)
            address = arena_text(arena, bytes_of(owner->address));
    monitor_leave(&peers->knowing);
    return address;
}

void peers_ask(struct peers *peers, struct http_request *request, const struct topic *table,
               uint32_t partition, const char *token) {
    if (http_was_handed_on(request)) {
        http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                         "partition %u of %s is moving, or being restored", partition, table->name);
        return;
    }
    struct place place = {topology_owner(peers->uplink.topology, table), .partition = partition};
    const char *tried = known_address(peers, place, &request->arena);
    if (tried && *tried && http_hand_on(request, tried, token)) return;

    struct error error;
    if (!read_owners(peers, &error)) {
        http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot find the owner: %s",
                         error.text);
        return;
    }
    const char *address = known_address(peers, place, &request->arena);
    if (!address || !*address)
        http_reply_error(
            request, MHD_HTTP_SERVICE_UNAVAILABLE, "partition %u of %s %s", partition, table->name,
            address ? "is with an instance that runs without --listen" : "has no owner yet");
    else if (!tried || strcmp(address, tried) != 0)
        http_hand_on(request, address, token);
}
