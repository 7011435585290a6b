/* Histograms and covariance. */
#include "verify/support/elements.h"

static const fxp_type *histogram_counts(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_above_zero(c, "bins");
    fxp_require_ordered(c, "min", "max");
    return FXP_SHAPED(c, self->dtype, fxp_number(c, "bins"));
}

static const fxp_expr *bins_between(fxp_call *c, const fxp_type *self, const fxp_type *edges) {
    fxp_require_rank(c, edges, 1, 1, "a tensor of bin edges");
    fxp_require_elements(c, edges, self->dtype, "the bin edges");
    return fxp_add_int(c->sym, edges->sizes[0], -1);
}

/* The bins along one axis, given as their number or as their edges. */
static const fxp_expr *bin_count(fxp_call *c, const fxp_type *self, const fxp_arg *bins) {
    const fxp_type *type = fxp_type_of(c, bins);
    if (type->kind == FXP_TYPE_TUPLE) fxp_decline(c);
    const fxp_expr *count = type->kind == FXP_TYPE_TENSOR ? bins_between(c, self, type) : type->value;
    fxp_require_at_least(c, count, 1, "the number of bins");
    return count;
}

static void require_range(fxp_call *c, int axes) {
    if (!fxp_argument(c, "range")) return;
    fxp_sizes range = fxp_number_list(c, "range");
    if (range.count != 2 * axes)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "range must hold %d numbers, but holds %d", 2 * axes, range.count);
    for (int i = 0; i < range.count; i += 2)
        fxp_require_argument(c, fxp_le(c->sym, range.items[i], range.items[i + 1]),
                             "a range cannot end before it starts");
}

static const fxp_type *histogram(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    fxp_require_kernel(c, self->dtype);
    require_range(c, 1);
    if (weight) {
        fxp_require_elements(c, weight, self->dtype, "the weight");
        fxp_require_equal(c, fxp_numel(c->sym, weight), fxp_numel(c->sym, self),
                          "the numbers of weights and of values");
    }
    const fxp_expr *bins = bin_count(c, self, fxp_argument(c, "bins"));
    return FXP_RESULTS(c, FXP_SHAPED(c, self->dtype, bins),
                       FXP_SHAPED(c, self->dtype, fxp_add_int(c->sym, bins, 1)));
}

/* The words `only_counts` and `only_edges` pick one of the two results. */
static const fxp_type *joint_histogram(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    const fxp_arg *bins = fxp_argument(c, "bins");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 2, FXP_MAX_RANK, "the input");
    const fxp_expr *coordinates = self->sizes[self->rank - 1];
    if (fxp_is_sequence(bins))
        fxp_require_equal(c, coordinates, fxp_int(c->sym, (int64_t)bins->count),
                          "the numbers of coordinates and of binned axes");
    int64_t axes =
        fxp_is_sequence(bins) ? (int64_t)bins->count : fxp_fix(c, coordinates, "the number of coordinates");
    if (axes > FXP_MAX_RANK)
        fxp_fail(c, FXP_LIMIT, "the histogram would have more than %d axes", FXP_MAX_RANK);
    require_range(c, (int)axes);
    if (weight && !fxp_has_word(c, "only_edges")) {
        fxp_require_elements(c, weight, self->dtype, "the weight");
        fxp_require_same_shape(c, weight->rank ? weight : FXP_SHAPED(c, self->dtype, c->sym->one),
                               fxp_result_of_sizes(c, self->dtype, self->sizes, self->rank - 1));
    }
    fxp_type *counts = fxp_result(c, self->dtype, (int)axes);
    const fxp_type *edges[FXP_MAX_RANK];
    for (int i = 0; i < axes; i++) {
        counts->sizes[i] = bin_count(c, self, fxp_is_sequence(bins) ? &bins->items[i] : bins);
        edges[i] = FXP_SHAPED(c, self->dtype, fxp_add_int(c->sym, counts->sizes[i], 1));
    }
    if (fxp_has_word(c, "only_counts")) return counts;
    const fxp_type *all_edges = fxp_results(c, edges, (size_t)axes);
    return fxp_has_word(c, "only_edges") ? all_edges : FXP_RESULTS(c, counts, all_edges);
}

static void require_observation_weights(fxp_call *c, const char *name, fxp_category category,
                                        const fxp_expr *count) {
    const fxp_type *weights = fxp_optional_tensor(c, name);
    if (!weights) return;
    if (fxp_category_of(weights->dtype) != category)
        fxp_require_elements(c, weights, category == FXP_CATEGORY_INT ? FXP_I64 : FXP_F32, name);
    fxp_require_rank(c, weights, 0, 1, name);
    fxp_require_equal(c, fxp_numel(c->sym, weights), count, "the numbers of weights and of observations");
}

static const fxp_type *covariance(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 0, 2, "the input");
    const fxp_expr *observations = self->rank ? self->sizes[self->rank - 1] : c->sym->one;
    require_observation_weights(c, "fweights", FXP_CATEGORY_INT, observations);
    require_observation_weights(c, "aweights", FXP_CATEGORY_FLOAT, observations);
    const fxp_type *importance = fxp_optional_tensor(c, "aweights");
    fxp_dtype dtype = importance ? fxp_common_dtype(c, fxp_made_inexact(self->dtype), importance->dtype)
                                 : fxp_made_inexact(self->dtype);
    if (self->rank < 2 ||
        fxp_decide(c, fxp_eq(c->sym, self->sizes[0], c->sym->one), "whether there is one variable"))
        return fxp_result(c, dtype, 0);
    return FXP_SHAPED(c, dtype, self->sizes[0], self->sizes[0]);
}

const fxp_rule fxp_statistics_rules[] = {
    {"histc", histogram_counts},
    {"histogram", histogram},
    {"histogramdd", joint_histogram},
    {"covariance", covariance},
    {0},
};
