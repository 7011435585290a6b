/* torch.vmap and torch.func.jvp before decomposition. Between the two ends of a vmap a tensor has the shape
 * of one example of the batch. Both count toward one level, and a jvp's has no size. */
#include "verify/support/kernel.h"
#include "verify/verifier.h"

static const fxp_type *enter(fxp_call *c) {
    const fxp_expr *size = fxp_number(c, "batch_size");
    fxp_require_at_least(c, size, 0, "the batch size");
    FXP_PUSH(c->ctx, c->verifier->vmap_sizes, size);
    return fxp_no_result(c);
}

static const fxp_type *enter_jvp(fxp_call *c) {
    FXP_PUSH(c->ctx, c->verifier->vmap_sizes, NULL);
    return fxp_no_result(c);
}

static const fxp_type *leave_level(fxp_call *c, bool of_vmap) {
    fxp_exprs *open = &c->verifier->vmap_sizes;
    if (!open->count || (open->items[open->count - 1] != NULL) != of_vmap)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "no %s is open here", of_vmap ? "vmap" : "jvp");
    open->count--;
    return fxp_no_result(c);
}

static const fxp_type *leave(fxp_call *c) { return leave_level(c, true); }

static const fxp_type *leave_jvp(fxp_call *c) { return leave_level(c, false); }

static const fxp_expr *require_batch_size(fxp_call *c, const fxp_expr *size) {
    const fxp_exprs *open = &c->verifier->vmap_sizes;
    const int64_t level = fxp_integer(c, "level", 0);
    if (level < 1 || (size_t)level > open->count || !open->items[level - 1])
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

/* A tensor with a tangent, or without it again, has the type of the tensor. */
static const fxp_type *dual(fxp_call *c) {
    const fxp_type *primal = fxp_tensor(c, "tensor|primal|self"),
                   *tangent = fxp_optional_tensor(c, "tangent");
    if (tangent) {
        fxp_require_kernel_dtype(c, primal, FXP_KERNEL_INEXACT, "the primal");
        fxp_require_kernel_dtype(c, tangent, FXP_KERNEL_INEXACT, "the tangent");
        fxp_require_same_shape(c, primal, tangent);
    }
    return fxp_fresh_like(c, primal);
}

/* Only the record says whether the tensor has a tangent at all. */
static const fxp_type *unpack_dual(fxp_call *c) {
    const fxp_type *both = fxp_tensor(c, "tensor|dual"), *claim = c->node->annotation;
    const bool lacks_tangent = claim && claim->count == 2 && claim->items[1]->kind == FXP_TYPE_NONE;
    return FXP_RESULTS(c, fxp_fresh_like(c, both),
                       lacks_tangent ? fxp_no_result(c) : fxp_fresh_like(c, both));
}

const fxp_rule fxp_vmap_rules[] = {{"enter_jvp", enter_jvp},
                                   {"leave_jvp", leave_jvp},
                                   {"dual", dual},
                                   {"unpack_dual", unpack_dual},
                                   {"enter_vmap", enter},
                                   {"leave_vmap", leave},
                                   {"hide_batch_axis", hide_batch_axis},
                                   {"show_batch_axis", show_batch_axis},
                                   {0}};
