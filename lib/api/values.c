/* Read access to the values of weights. */
#include <errno.h>
#include <string.h>

#include "api/entry.h"
#include "weights/weights.h"

bool fxp_node_has_values(const fxp_node *node) {
    const fxp_weight *weight = node->kind == FXP_PLACEHOLDER && node->input ? node->input->weight : NULL;
    return weight && !weight->pickled && fxp_has_values(weight);
}

typedef struct values_request {
    fxp_context *ctx;
    const fxp_node *node;
    const fxp_sink *sink;
} values_request;

static void pass_on(void *state, const void *bytes, size_t size) {
    const values_request *wanted = state;
    if (!wanted->sink->write(wanted->sink->user, bytes, size))
        fxp_give_up(wanted->ctx, FXP_IO_ERROR, "cannot write the values: %s", strerror(errno));
}

static void read_values(fxp_program *program, void *request) {
    const fxp_node *node = ((const values_request *)request)->node;
    if (!fxp_node_has_values(node)) fxp_give_up(program->ctx, FXP_MISUSE, "'%s' has no values", node->name);
    fxp_stream_weight(program->ctx, node->input->weight, pass_on, request);
}

fxp_status fxp_program_read_values(fxp_program *program, const fxp_node *node, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_FAULTY, read_values, &(values_request){program->ctx, node, sink});
}
