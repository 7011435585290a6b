/* Look-ups of a table's rows. */
#include "verify/rules/indexing.h"
#include "verify/support/elements.h"
#include "verify/verifier.h"

static const char row_count[] = "the number of rows in the table";

static const fxp_type *row_indices(fxp_call *c, const fxp_type *table) {
    const fxp_type *indices = fxp_tensor(c, "indices");
    fxp_require_rank(c, table, 2, 2, "the table");
    fxp_require_index_dtype(c, indices, true);
    return indices;
}

/* `shape` with one more axis at the end. */
static fxp_type *rows_for(fxp_call *c, fxp_dtype dtype, const fxp_type *shape, const fxp_expr *width) {
    return fxp_contiguous(FXP_ENDING_IN(c, dtype, shape, 0, width));
}

static void require_floating(fxp_call *c, const fxp_type *table) {
    if (fxp_category_of(table->dtype) != FXP_CATEGORY_FLOAT)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the table must be floating-point, and is %s",
                 FXP_SHOW_TYPE(c, table));
}

static const fxp_type *embedding(fxp_call *c) {
    const fxp_type *table = fxp_tensor(c, "weight"), *indices = row_indices(c, table);
    fxp_require_indices(c, indices, table->sizes[0], false, NULL, row_count);
    return rows_for(c, table->dtype, indices, table->sizes[1]);
}

static const fxp_type *embedding_renorm(fxp_call *c) {
    const fxp_type *table = fxp_tensor(c, "self");
    const fxp_type *indices = row_indices(c, table);
    if (!fxp_is_plainly_empty(c, indices))
        fxp_require_kernel_dtype(c, table, FXP_KERNEL_INEXACT, "the table");
    fxp_require_indices(c, indices, table->sizes[0], true, NULL, row_count);
    return fxp_fresh_like(c, table);
}

static const fxp_type *embedding_backward(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *gradient = fxp_tensor(c, "grad_output|grad"), *indices = fxp_tensor(c, "indices");
    const fxp_expr *rows = fxp_number(c, "num_weights");
    if (fxp_flag(c, "sparse", false)) fxp_decline(c);
    fxp_require_rank(c, gradient, 1, FXP_MAX_RANK, "the gradient");
    fxp_require_index_dtype(c, indices, true);
    fxp_require_at_least(c, rows, 0, "num_weights");
    const fxp_expr *width = gradient->sizes[gradient->rank - 1];
    const fxp_expr *given = fxp_size_product(c, gradient, 0, gradient->rank - 1),
                   *wanted = fxp_numel(s, indices);
    if (!fxp_has_word(c, "bags"))
        FXP_REQUIRE(c, fxp_unless(c, fxp_eq(s, width, s->zero), fxp_eq(s, given, wanted)),
                    "the gradient (%s) must have a row for each of the %s indices",
                    FXP_SHOW_TYPE(c, gradient), FXP_SHOW(c, wanted));
    return fxp_contiguous(FXP_SHAPED(c, gradient->dtype, rows, width));
}

typedef enum bag_mode { BAG_SUM, BAG_MEAN, BAG_MAX } bag_mode;

static bag_mode read_bag_mode(fxp_call *c, const fxp_type *table) {
    const int64_t mode = fxp_integer(c, "mode", BAG_SUM);
    if (mode < BAG_SUM || mode > BAG_MAX)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "mode must be 0 (sum), 1 (mean) or 2 (max)");
    const fxp_type *weights = fxp_optional_tensor(c, "per_sample_weights");
    if (!weights) return (bag_mode)mode;
    if (mode != BAG_SUM) fxp_fail(c, FXP_BAD_ARGUMENTS, "per_sample_weights need mode 0 (sum)");
    fxp_require_same_dtype(c, table, weights);
    fxp_require_same_shape(c, weights, fxp_tensor(c, "indices"));
    return BAG_SUM;
}

/* Whether padding_idx names a row. The public operator counts a negative one from the end. */
static bool skips_a_row(fxp_call *c, const fxp_type *table) {
    fxp_sym *s = c->sym;
    const fxp_expr *row = fxp_optional_number(c, "padding_idx"), *rows = table->sizes[0];
    if (!row) return false;
    if (!fxp_has_word(c, "public")) return !fxp_holds(c, fxp_lt(s, row, s->zero));
    FXP_REQUIRE(c, fxp_and(s, fxp_ge(s, row, fxp_neg(s, rows)), fxp_lt(s, row, rows)),
                "padding_idx (%s) must be one of the table's %s rows", FXP_SHOW(c, row), FXP_SHOW(c, rows));
    return true;
}

/* Whether the last stride is 1. An input is taken to be row-major, and where PyTorch traced the call, its
 * annotation tells. */
static fxp_truth has_dense_rows(fxp_call *c, const char *name) {
    const fxp_type *tensor = fxp_optional_tensor(c, name);
    if (!tensor) return FXP_ALWAYS;
    const fxp_expr *stride =
        tensor->strides && !tensor->contiguous ? tensor->strides[tensor->rank - 1] : c->sym->one;
    const fxp_truth as_stated = stride == c->sym->one ? FXP_ALWAYS : FXP_NEVER;
    if (c->node->annotation || c->verifier->program->strides_unknown ||
        fxp_argument(c, name)->node->kind != FXP_CALL)
        return as_stated;
    /* An axis of one element may have any stride, even in a contiguous tensor. */
    if (!fxp_layout_is_known(tensor) || fxp_from_end(tensor, 1) == c->sym->one) return FXP_UNDECIDED;
    return fxp_prove(c->verifier->facts, fxp_eq(c->sym, stride, c->sym->one));
}

/* The sums, then what the backward pass needs: each index's bag, each bag's size, and each maximum's place.
 */
static const fxp_type *embedding_bag(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *table = fxp_tensor(c, "weight"), *indices = row_indices(c, table);
    const fxp_type *offsets = fxp_tensor(c, "offsets");
    require_floating(c, table);
    fxp_require_index_dtype(c, offsets, true);
    if (indices->rank == 2)
        indices = fxp_keep_bounds(FXP_SHAPED(c, indices->dtype, fxp_numel(s, indices)), indices);
    fxp_require_rank(c, indices, 1, 1, "the tensor of indices");
    fxp_require_rank(c, offsets, 1, 1, "the tensor of offsets");
    const bag_mode mode = read_bag_mode(c, table);
    const bool skips = skips_a_row(c, table), ends = fxp_flag(c, "include_last_offset", false);
    if (ends) fxp_require_at_least(c, offsets->sizes[0], 1, "the number of offsets");
    const fxp_expr *bags = fxp_add_int(s, offsets->sizes[0], -(int64_t)ends), *width = table->sizes[1];
    FXP_REQUIRE(c, fxp_unless(c, fxp_is_empty(c, indices), fxp_gt(s, offsets->sizes[0], s->zero)),
                "there must be an offset, unless there are no indices");
    fxp_require_indices(c, indices, table->sizes[0], false, fxp_eq(s, bags, s->zero), row_count);

    const fxp_dtype dtype = fxp_promote_types(indices->dtype, offsets->dtype);
    const bool cuda = fxp_on_cuda(c);
    const fxp_truth dense_table = has_dense_rows(c, "weight"),
                    dense_weights = has_dense_rows(c, "per_sample_weights");
    const bool fast = !cuda && mode == BAG_SUM && !skips && table->dtype != FXP_F64 &&
                      dense_table != FXP_NEVER && dense_weights != FXP_NEVER;
    const bool trains = fxp_has_word(c, "trains") || (fxp_has_word(c, "public") && table->requires_grad);
    const fxp_expr *sized = cuda || (mode == BAG_SUM && !trains) ? offsets->sizes[0] : bags;
    const fxp_type *maxima =
        mode == BAG_MAX ? FXP_SHAPED(c, dtype, bags, width) : FXP_SHAPED(c, dtype, cuda ? s->zero : sized);
    const fxp_expr *placed = fast ? s->zero : indices->sizes[0];
    if (fast && (dense_table == FXP_UNDECIDED || dense_weights == FXP_UNDECIDED))
        placed = fxp_data_size(c, NULL, NULL, s->zero, indices->sizes[0]);
    return FXP_RESULTS(c, fxp_contiguous(FXP_SHAPED(c, table->dtype, bags, width)),
                       FXP_SHAPED(c, dtype, placed), FXP_SHAPED(c, dtype, sized), maxima);
}

static const fxp_type *one_hot(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_expr *classes = fxp_number(c, "num_classes");
    fxp_require_index_dtype(c, self, false);
    const fxp_expr *any = fxp_ge(s, classes, s->one), *inferred = fxp_eq(s, classes, fxp_int(s, -1));
    if (fxp_holds(c, fxp_not(s, any))) {
        FXP_REQUIRE(c, inferred, "num_classes must be at least 1, or else -1, and is %s",
                    FXP_SHOW(c, classes));
        FXP_REQUIRE(c, fxp_not(s, fxp_is_empty(c, self)),
                    "%s must not be empty, for num_classes to be inferred", FXP_SHOW_TYPE(c, self));
        if (self->least) fxp_require_at_least(c, self->least, 0, "the least class");
        return rows_for(c, FXP_I64, self, fxp_data_size(c, "one_hot", self, s->one, NULL));
    }
    /* PyTorch may run where it is -1, so a counterexample is looked for elsewhere. */
    if (!fxp_holds(c, any))
        fxp_require_unless(
            c, any, fxp_and(s, fxp_not(s, any), fxp_not(s, inferred)),
            fxp_format(c->ctx, "num_classes must be at least 1, and is %s", FXP_SHOW(c, classes)));
    fxp_require_indices(c, self, classes, false, NULL, "num_classes");
    return rows_for(c, FXP_I64, self, classes);
}

const fxp_rule fxp_embedding_rules[] = {
    {"embedding", embedding},
    {"embedding_renorm", embedding_renorm},
    {"embedding_backward", embedding_backward},
    {"embedding_bag", embedding_bag},
    {"one_hot", one_hot},
    {0},
};
