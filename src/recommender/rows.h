/* The model to and from the rows of its tables. */
#pragma once

#include "dataflow/task.h"
#include "recommender/model.h"

/* Each writes the row as the model now has it, or deletes it. `scratch` is overwritten. */
void rows_put_chunk(struct task *task, const struct model *model, uint32_t user, uint32_t chunk,
                    struct buffer *scratch);
void rows_put_weights(struct task *task, const struct model *model, enum axis axis, uint32_t node,
                      struct buffer *scratch);
void rows_put_title(struct task *task, const struct model *model, uint32_t item);
void rows_put_blend(struct task *task, const struct model *model);

/* Takes in a row of any of those tables. A damaged one fails the state. */
void rows_apply(struct model *model, struct state *state, const struct outgoing *row,
                struct arena *arena);
