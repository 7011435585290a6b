/* torch.vmap before decomposition. Between its two ends a tensor has the shape of one example of the batch.
 */
#include "verify/verifier.h"

static const fxp_type *enter(fxp_call *c) {
    const fxp_expr *size = fxp_number(c, "batch_size");
    fxp_require_at_least(c, size, 0, "the batch size");
    FXP_PUSH(c->ctx, c->verifier->vmap_sizes, size);
    return fxp_no_result(c);
}

static const fxp_type *leave(fxp_call *c) {
    if (!c->verifier->vmap_sizes.count) fxp_fail(c, FXP_BAD_ARGUMENTS, "no vmap is open here");
    c->verifier->vmap_sizes.count--;
    return fxp_no_result(c);
}

static const fxp_expr *require_batch_size(fxp_call *c, const fxp_expr *size) {
    const fxp_exprs *open = &c->verifier->vmap_sizes;
    const int64_t level = fxp_integer(c, "level", 0);
    if (level < 1 || (size_t)level > open->count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "no vmap of level %lld is open here", (long long)level);
    return fxp_require_equal(c, size, open->items[level - 1], "the batch sizes of one vmap");
}

static const fxp_type *hide_batch_axis(fxp_call *c) {
    const fxp_type *batch = fxp_tensor(c, "self");
    fxp_require_rank(c, batch, 1, FXP_MAX_RANK, "the batch");
    const int axis = fxp_axis(c, "batch_dim", batch->rank);
    require_batch_size(c, batch->sizes[axis]);
    fxp_type *example = fxp_result(c, batch->dtype, batch->rank - 1);
    for (int i = 0; i < example->rank; i++) example->sizes[i] = batch->sizes[i + (i >= axis)];
    return example;
}

static const fxp_type *show_batch_axis(fxp_call *c) {
    const fxp_type *example = fxp_tensor(c, "self");
    fxp_type *batch = fxp_result(c, example->dtype, example->rank + 1);
    const int axis = fxp_axis(c, "out_dim", batch->rank);
    batch->sizes[axis] = require_batch_size(c, fxp_number(c, "batch_size"));
    for (int i = 0; i < example->rank; i++) batch->sizes[i + (i >= axis)] = example->sizes[i];
    return batch;
}

const fxp_rule fxp_vmap_rules[] = {{"enter_vmap", enter},
                                   {"leave_vmap", leave},
                                   {"hide_batch_axis", hide_batch_axis},
                                   {"show_batch_axis", show_batch_axis},
                                   {0}};
