#include "events/decoder.h"

#include "events/event.h"

const struct option_spec decoder_options[] = {{0}};

struct decoder {
    struct task *task;
    event_handler *handle;
    void *argument;
    struct arena arena;
};

struct decoder *decoder_open(struct task *task, event_handler *handle, void *argument) {
    struct decoder *decoder = NEW(struct decoder);
    *decoder = (struct decoder){.task = task, .handle = handle, .argument = argument};
    return decoder;
}

void decoder_run(struct decoder *decoder, const struct record *record) {
    const ProtobufCMessageDescriptor *type = decoder->task->input->message;
    ProtobufCMessage *event = message_unpack(&decoder->arena, type, record->value);
    if (event) {
        event_default_time(event, record->time_ms);
        decoder->handle(decoder->argument, event, record);
    } else {
        task_reject(decoder->task, record, "not a protobuf %s", type->name);
    }
    arena_reset(&decoder->arena);
}

void decoder_close(struct decoder *decoder) {
    arena_free(&decoder->arena);
    free(decoder);
}
