/* Losses. A backward operator shares its rule with the loss, and is told by its `grad_output`. */
#include <math.h>

#include "verify/rules/distance.h"
#include "verify/rules/pointwise.h"
#include "verify/support/value_bounds.h"

enum { NO_REDUCTION, MEAN, SUM };

/* One loss for each element of `each`, or one in all. */
static const fxp_type *reduced(fxp_call *c, fxp_dtype dtype, const fxp_type *each) {
    fxp_require_between(c, "reduction", NO_REDUCTION, SUM);
    int64_t reduction = fxp_integer(c, "reduction", MEAN);
    if (reduction == NO_REDUCTION) return fxp_result_like(c, dtype, each);
    if (reduction == MEAN && fxp_is_exact(dtype))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a loss of %s has no mean", fxp_dtype_text(dtype));
    return fxp_result(c, fxp_is_exact(dtype) ? FXP_I64 : dtype, 0);
}

static const fxp_type *loss_or_gradient(fxp_call *c, const fxp_type *self, const fxp_type *each) {
    const fxp_type *loss = reduced(c, self->dtype, each);
    const fxp_type *gradient = fxp_optional_tensor(c, "grad_output");
    if (!gradient) return loss;
    fxp_require_same_dtype(c, gradient, self);
    if (loss->rank) fxp_require_expandable(c, gradient, loss);
    return fxp_fresh_like(c, self);
}

static const fxp_type *elementwise_loss(fxp_call *c) {
    fxp_require_above_zero(c, "delta");
    fxp_require_between(c, "beta", 0, INFINITY);
    const fxp_type *each = fxp_pointwise(c);
    return reduced(c, each->dtype, each);
}

static const fxp_type *divergence(fxp_call *c) {
    fxp_require_kernel(c, fxp_tensor(c, "self")->dtype);
    fxp_require_kernel(c, fxp_tensor(c, "target")->dtype);
    return elementwise_loss(c);
}

static const fxp_type *soft_margin(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    const fxp_type *target = fxp_tensor(c, "target");
    if (!fxp_can_cast(target->dtype, self->dtype)) fxp_require_elements(c, target, self->dtype, "the target");
    fxp_require_expandable(c, target, self);
    return loss_or_gradient(c, self, self);
}

static const fxp_type *hinge_embedding(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    return reduced(c, self->dtype, fxp_broadcast(c, self, fxp_tensor(c, "target")));
}

static const fxp_type *without_unit_axes(fxp_call *c, const fxp_type *tensor) {
    uint64_t units = 0;
    for (int i = 0; i < tensor->rank; i++) units |= (uint64_t)fxp_broadcasts(c, tensor->sizes[i]) << i;
    return fxp_reduce_axes(c, tensor->dtype, tensor, units, false);
}

static const fxp_type *binary_cross_entropy(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    fxp_require_kernel(c, self->dtype);
    fxp_require_elements(c, target, self->dtype, "the target");
    fxp_require_expandable(c, without_unit_axes(c, target), without_unit_axes(c, self));
    if (weight) fxp_require_expandable(c, weight, self);
    return loss_or_gradient(c, self, self);
}

static const fxp_type *binary_cross_entropy_of_logits(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    const fxp_type *positive_weight = fxp_optional_tensor(c, "pos_weight");
    fxp_require_kernel(c, self->dtype);
    if (fxp_is_exact(target->dtype)) fxp_require_elements(c, target, self->dtype, "the target");
    fxp_require_expandable(c, self, target);
    if (weight) fxp_require_expandable(c, weight, target);
    if (positive_weight) fxp_require_expandable(c, fxp_broadcast(c, positive_weight, target), self);
    return reduced(c, target->dtype, target);
}

static const fxp_type *cosine_embedding(fxp_call *c) {
    const fxp_type *first = fxp_tensor(c, "input1");
    const fxp_type *second = fxp_tensor(c, "input2");
    const fxp_type *target = fxp_tensor(c, "target");
    fxp_require_rank(c, target, 0, 1, "the target");
    fxp_require_rank(c, first, target->rank + 1, target->rank + 1, "input1");
    fxp_require_rank(c, second, target->rank + 1, target->rank + 1, "input2");
    const fxp_type *products = fxp_combine(c, first, second);
    fxp_dtype dtype = fxp_common_dtype(c, fxp_made_inexact(first->dtype), fxp_made_inexact(second->dtype));
    fxp_require_kernel(c, dtype);
    const fxp_type *cosines = fxp_reduce_axes(c, dtype, products, UINT64_C(1) << target->rank, false);
    return reduced(c, dtype, fxp_broadcast(c, cosines, target));
}

static const fxp_type *triplet_margin(fxp_call *c) {
    const fxp_type *anchor = fxp_tensor(c, "anchor");
    const fxp_type *positive = fxp_tensor(c, "positive");
    const fxp_type *negative = fxp_tensor(c, "negative");
    fxp_require_rank(c, positive, anchor->rank, anchor->rank, "the positive");
    fxp_require_rank(c, negative, anchor->rank, anchor->rank, "the negative");
    const fxp_type *near = fxp_pairwise_distance(c, anchor, positive, false);
    const fxp_type *each = fxp_combine(c, near, fxp_pairwise_distance(c, anchor, negative, false));
    if (fxp_flag(c, "swap", false))
        each = fxp_combine(c, each, fxp_pairwise_distance(c, positive, negative, false));
    return reduced(c, each->dtype, each);
}

static void require_class_weights(fxp_call *c, const fxp_expr *classes) {
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    if (!weight) return;
    fxp_require_rank(c, weight, 0, 1, "the weight");
    fxp_require_equal(c, fxp_numel(c->sym, weight), classes, "the numbers of weights and of classes");
}

static void require_weight_dtype(fxp_call *c, const fxp_type *self) {
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    if (weight) fxp_require_elements(c, weight, self->dtype, "the weight");
}

/* Scores [C] or [N, C, ...] against class indices [] or [N, ...]. */
static const fxp_type *negative_log_likelihood(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, (int)fxp_word_number(c, "least_rank", 1),
                     (int)fxp_word_number(c, "most_rank", FXP_MAX_RANK), "the input");
    if (target->dtype != FXP_U8 || self->rank > 2) fxp_require_elements(c, target, FXP_I64, "the target");
    int class_axis = self->rank > 1;
    const fxp_type *each = fxp_reduce_axes(c, self->dtype, self, UINT64_C(1) << class_axis, false);
    if (self->rank == 1 && target->rank == 1)
        fxp_require_equal(c, target->sizes[0], c->sym->one, "the numbers of targets and of samples");
    else
        fxp_require_same_shape(c, each, target);
    /* Any target may be ignore_index, so the values are not held to their bounds. */
    fxp_require_indices(c, each, self->sizes[class_axis], false, NULL, "the number of classes");
    require_class_weights(c, self->sizes[class_axis]);
    require_weight_dtype(c, self);
    const fxp_type *result = loss_or_gradient(c, self, each);
    return c->op->signature->result_count == 2 ? FXP_RESULTS(c, result, fxp_result(c, self->dtype, 0))
                                               : result;
}

/* A target of the input's shape holds probabilities, and any other holds class indices. */
static const fxp_type *cross_entropy(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    fxp_require_argument(c, fxp_le(c->sym, fxp_number(c, "label_smoothing"), c->sym->one),
                         "label_smoothing must be at most 1");
    if (fxp_category_of(target->dtype) != FXP_CATEGORY_FLOAT || target->rank != self->rank) {
        if (self->rank == 1 && target->rank == 1)
            FXP_REQUIRE(c, fxp_ne(c->sym, self->sizes[0], target->sizes[0]),
                        "a target of the input's shape must hold probabilities");
        return negative_log_likelihood(c);
    }
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    fxp_require_same_shape(c, self, target);
    fxp_require_argument(c, fxp_lt(c->sym, fxp_number(c, "ignore_index"), c->sym->zero),
                         "ignore_index does not apply to probabilities");
    int class_axis = self->rank > 1;
    require_class_weights(c, self->sizes[class_axis]);
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    fxp_dtype dtype = fxp_common_dtype(c, fxp_common_dtype(c, self->dtype, target->dtype),
                                       weight ? weight->dtype : self->dtype);
    return reduced(c, dtype, fxp_reduce_axes(c, dtype, self, UINT64_C(1) << class_axis, false));
}

/* Checks scores [], [C] or [N, C] against integer targets, and returns the number of classes. */
static const fxp_expr *margin_classes(fxp_call *c, const fxp_type *self) {
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 0, 2, "the input");
    fxp_require_elements(c, fxp_tensor(c, "target"), FXP_I64, "the target");
    const fxp_expr *classes = fxp_length_along(c, self, self->rank - 1);
    fxp_require_at_least(c, classes, 1, "the number of classes");
    return classes;
}

static const fxp_type *multi_margin(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    require_class_weights(c, margin_classes(c, self));
    require_weight_dtype(c, self);
    fxp_require_between(c, "p", 1, 2);
    fxp_require_rank(c, target, 0, 1, "the target");
    fxp_require_equal(c, fxp_numel(c->sym, target), self->rank == 2 ? self->sizes[0] : c->sym->one,
                      "the numbers of targets and of samples");
    return loss_or_gradient(c, self, target);
}

static const fxp_type *multilabel_margin(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *target = fxp_tensor(c, "target");
    const fxp_expr *classes = margin_classes(c, self);
    if (self->rank == 2) {
        fxp_require_same_shape(c, self, target);
    } else {
        fxp_require_rank(c, target, 0, 1, "the target");
        fxp_require_equal(c, fxp_numel(c->sym, target), classes, "the numbers of labels and of classes");
    }
    const fxp_type *result =
        loss_or_gradient(c, self, fxp_result_of_sizes(c, self->dtype, self->sizes, self->rank == 2));
    return c->op->signature->result_count == 2
               ? FXP_RESULTS(c, result, fxp_result_like(c, self->dtype, target))
               : result;
}

/* Requires one length for each sequence, and returns the longest; NULL if the lengths are in a tensor. */
static const fxp_expr *longest_length(fxp_call *c, const char *name, const fxp_expr *batch) {
    if (!fxp_is_sequence(fxp_argument(c, name))) {
        const fxp_type *lengths = fxp_tensor(c, name);
        if (fxp_category_of(lengths->dtype) != FXP_CATEGORY_INT)
            fxp_require_elements(c, lengths, FXP_I64, name);
        fxp_require_equal(c, fxp_numel(c->sym, lengths), batch, "the numbers of lengths and of sequences");
        return NULL;
    }
    fxp_sizes lengths = fxp_number_list(c, name);
    fxp_require_equal(c, fxp_int(c->sym, lengths.count), batch, "the numbers of lengths and of sequences");
    const fxp_expr *longest = c->sym->zero;
    for (int i = 0; i < lengths.count; i++) {
        fxp_require_at_least(c, lengths.items[i], 0, "each length");
        longest = fxp_max(c->sym, longest, lengths.items[i]);
    }
    return longest;
}

static void require_sequences_fit(fxp_call *c, const fxp_expr *longest, const fxp_expr *room,
                                  const char *what) {
    if (longest)
        FXP_REQUIRE(c, fxp_le(c->sym, longest, room), "a sequence of %s %s does not fit in %s",
                    FXP_SHOW(c, longest), what, FXP_SHOW(c, room));
}

static const fxp_type *connectionist_temporal(fxp_call *c) {
    const fxp_type *scores = fxp_tensor(c, "log_probs");
    const fxp_type *targets = fxp_tensor(c, "targets");
    bool with_table = c->op->signature->result_count == 2;
    fxp_require_kernel(c, scores->dtype);
    fxp_require_rank(c, scores, with_table ? 3 : 2, 3, "log_probs");
    fxp_require_rank(c, targets, 1, 2, "the tensor of targets");
    if (with_table && targets->dtype != FXP_I32) fxp_require_elements(c, targets, FXP_I64, "the targets");
    fxp_require_at_least(c, fxp_numel(c->sym, scores), 1, "the number of scores");
    const fxp_expr *batch = scores->rank == 3 ? scores->sizes[1] : c->sym->one;
    const fxp_expr *blank = fxp_number(c, "blank");
    fxp_require_between(c, "blank", 0, INFINITY);
    FXP_REQUIRE(c, fxp_lt(c->sym, blank, scores->sizes[scores->rank - 1]), "the blank %s must be a class",
                FXP_SHOW(c, blank));
    if (targets->rank == 2) fxp_require_equal(c, targets->sizes[0], batch, "the batch sizes");
    require_sequences_fit(c, longest_length(c, "input_lengths", batch), scores->sizes[0], "steps");
    const fxp_expr *labels = longest_length(c, "target_lengths", batch);
    require_sequences_fit(c, labels, targets->sizes[targets->rank - 1], "labels");
    if (labels && targets->rank == 1) {
        fxp_sizes lengths = fxp_number_list(c, "target_lengths");
        const fxp_expr *total = c->sym->zero;
        for (int i = 0; i < lengths.count; i++) total = fxp_add(c->sym, total, lengths.items[i]);
        fxp_require_equal(c, targets->sizes[0], total,
                          "the number of joined targets and the sum of their lengths");
    }
    const fxp_type *each = fxp_result_of_sizes(c, scores->dtype, &batch, scores->rank - 2);
    if (!with_table) return reduced(c, scores->dtype, each);
    if (!labels)
        labels = fxp_data_size(c, "longest", fxp_tensor(c, "target_lengths"), c->sym->zero,
                               targets->sizes[targets->rank - 1]);
    return FXP_RESULTS(c, each,
                       FXP_SHAPED(c, scores->dtype, batch, scores->sizes[0],
                                  fxp_add_int(c->sym, fxp_mul_int(c->sym, labels, 2), 1)));
}

const fxp_rule fxp_loss_rules[] = {
    {"elementwise_loss", elementwise_loss},
    {"kl_div", divergence},
    {"soft_margin_loss", soft_margin},
    {"hinge_embedding_loss", hinge_embedding},
    {"binary_cross_entropy", binary_cross_entropy},
    {"binary_cross_entropy_with_logits", binary_cross_entropy_of_logits},
    {"cosine_embedding_loss", cosine_embedding},
    {"triplet_margin_loss", triplet_margin},
    {"nll_loss", negative_log_likelihood},
    {"cross_entropy", cross_entropy},
    {"multi_margin_loss", multi_margin},
    {"multilabel_margin_loss", multilabel_margin},
    {"ctc_loss", connectionist_temporal},
    {0},
};
