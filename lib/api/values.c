/* Read access to the values of weights. */
#include <errno.h>
#include <string.h>

#include "api/entry.h"
#include "weights/weights.h"

bool fxp_node_has_values(const fxp_node *node) {
    const fxp_weight *weight = node->kind == FXP_PLACEHOLDER && node->input ? node->input->weight : NULL;
    return weight && !weight->pickled && fxp_has_values(weight);
}

typedef struct destination {
    fxp_context *ctx;
    const fxp_sink *sink;
} destination;

static void pass_on(void *state, const void *bytes, size_t size) {
    const destination *to = state;
    if (!to->sink->write(to->sink->user, bytes, size))
        fxp_give_up(to->ctx, FXP_IO_ERROR, "cannot write the values: %s", strerror(errno));
}

static void read_values(fxp_context *ctx, const fxp_node *node, const fxp_sink *sink) {
    if (!fxp_node_has_values(node)) fxp_give_up(ctx, FXP_MISUSE, "'%s' has no values", node->name);
    fxp_stream_weight(ctx, node->input->weight, pass_on, &(destination){ctx, sink});
}

fxp_status fxp_program_read_values(fxp_program *program, const fxp_node *node, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, read_values(program->ctx, node, sink));
}
