/* The prims operators that have no twin in aten. They state no layout. */
#include "verify/rules/reduction.h"
#include "verify/rules/window.h"
#include "verify/support/view_builder.h"

static const fxp_type *iota(fxp_call *c) {
    const fxp_expr *length = fxp_number(c, "length"), *step = fxp_number(c, "step");
    fxp_require_at_least(c, length, 0, "the length");
    fxp_require_argument(c, fxp_ne(c->sym, step, c->sym->zero), "the step cannot be 0");
    fxp_type *result = fxp_contiguous(FXP_SHAPED(c, fxp_dtype_argument(c, "dtype", FXP_I64), length));
    fxp_require_kernel_dtype(c, result, FXP_KERNEL_INTEGER | FXP_KERNEL_WIDE, "the result");
    return fxp_arange_bounds(c, result, fxp_number(c, "start"), step);
}

static const fxp_type *broadcast_in_dim(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "a");
    const fxp_type *result = fxp_sized_by(c, source->dtype, "shape");
    const fxp_sizes places = fxp_number_list(c, "broadcast_dimensions");
    if (places.count != source->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d places for %d axes", places.count, source->rank);
    for (int64_t i = 0, last = -1; i < places.count; i++) {
        const int64_t place = fxp_fix(c, places.items[i], "the axis");
        if (place <= last || place >= result->rank)
            fxp_fail(c, FXP_BAD_ARGUMENTS, "the places must be rising axes of the result");
        if (!fxp_broadcasts(c, source->sizes[i]))
            fxp_require_equal(c, source->sizes[i], result->sizes[place],
                              "the sizes of an axis and its place");
        last = place;
    }
    return result;
}

/* The source with `count` sizes in place of its axes from `first` up to `end`. */
static const fxp_type *with_axes_replaced(fxp_call *c, const fxp_type *source, int first, int end,
                                          const fxp_expr *const *sizes, int count) {
    fxp_type *result = fxp_result(c, source->dtype, source->rank - (end - first) + count);
    for (int i = 0; i < result->rank; i++)
        result->sizes[i] = i < first           ? source->sizes[i]
                           : i < first + count ? sizes[i - first]
                                               : source->sizes[i - first - count + end];
    return result;
}

static const fxp_type *split_dim(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "a");
    const int axis = fxp_existing_axis(c, source);
    const fxp_expr *outer = fxp_number(c, "outer_length");
    fxp_require_at_least(c, outer, 1, "the outer length");
    fxp_require_multiple(c, source->sizes[axis], outer, "the size of the axis");
    const fxp_expr *parts[] = {outer, fxp_floordiv(c->sym, source->sizes[axis], outer)};
    return with_axes_replaced(c, source, axis, axis + 1, parts, 2);
}

static const fxp_type *collapse(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "a");
    const int first = fxp_axis(c, "start", source->rank), last = fxp_axis(c, "end", source->rank);
    if (first > last) fxp_fail(c, FXP_BAD_ARGUMENTS, "`start` cannot come after `end`");
    const int end = source->rank ? last + 1 : 0;
    const fxp_expr *size = fxp_size_product(c, source, first, end);
    return with_axes_replaced(c, source, first, end, &size, 1);
}

/* Flips the axes `dims`, drops the axes `dimensions`, or takes them in the order `permutation`. */
static const fxp_type *rearrange(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "a|input|self");
    fxp_axis_mask(c, "dims|permutation", source->rank);
    const uint64_t dropped = fxp_axis_mask(c, "dimensions", source->rank);
    for (int i = 0; i < source->rank; i++)
        if (dropped >> i & 1) fxp_require_equal(c, source->sizes[i], c->sym->one, "a dropped size and 1");
    if (!fxp_argument(c, "permutation")) return fxp_reduce_axes(c, source->dtype, source, dropped, false);
    const fxp_sizes order = fxp_number_list(c, "permutation");
    if (order.count != source->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the permutation names %d axes of %d", order.count, source->rank);
    fxp_type *result = fxp_fresh_like(c, source);
    for (int i = 0; i < order.count; i++)
        result->sizes[i] =
            source->sizes[fxp_wrap_axis(c, fxp_fix(c, order.items[i], "the axis"), source->rank)];
    return result;
}

static const fxp_type *filled(fxp_call *c) {
    return fxp_sized_by(c, fxp_dtype_argument(c, "dtype", FXP_F32), "shape");
}

static const fxp_type *reshape(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "a"), *result = fxp_sized_by(c, source->dtype, "shape");
    fxp_require_equal(c, fxp_numel(c->sym, source), fxp_numel(c->sym, result), "the numbers of elements");
    return result;
}

/* Unlike aten's, these keep an integer's dtype, and reduce nothing for an empty list. */
static const fxp_type *reduce(fxp_call *c) {
    const fxp_type *source = fxp_tensor(c, "inp");
    const uint64_t axes = fxp_argument(c, "dims") ? fxp_axis_mask(c, "dims", source->rank) : UINT64_MAX;
    /* The trace keeps the dtype, and the kernel gives i64. */
    if (fxp_has_word(c, "widens") && fxp_category_of(source->dtype) < FXP_CATEGORY_FLOAT &&
        source->dtype != FXP_I64)
        fxp_decline(c);
    const fxp_dtype usual = fxp_has_word(c, "to_real") ? fxp_real_dtype(source->dtype) : source->dtype;
    return fxp_reduce_axes(c, fxp_dtype_argument(c, "output_dtype", usual), source, axes, false);
}

static const fxp_type *seeds(fxp_call *c) {
    const fxp_expr *count = fxp_optional_number(c, "count"), *index = fxp_optional_number(c, "index");
    if (count) fxp_require_argument_from(c, count, 0, "count");
    if (index) {
        const fxp_type *all = fxp_kernel_operand(c, "seeds", 1, 1, FXP_KERNEL_LONG);
        FXP_REQUIRE(c, fxp_lt(c->sym, index, all->sizes[0]), "there is no seed %s among %s",
                    FXP_SHOW(c, index), FXP_SHOW(c, all->sizes[0]));
    }
    return count ? FXP_SHAPED(c, FXP_I64, count) : fxp_result(c, FXP_I64, 0);
}

static const fxp_type *seeded_random(fxp_call *c) {
    return fxp_sized_by(c, fxp_argument(c, "high") ? FXP_I64 : FXP_F32, "size");
}

/* The greatest element along an axis, and the sum of the exponentials. */
static const fxp_type *softmax_statistics(fxp_call *c) {
    const fxp_type *source = fxp_kernel_operand(c, "a", 0, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    const fxp_type *each =
        fxp_reduce_axes(c, source->dtype, source, UINT64_C(1) << fxp_axis(c, "dim", source->rank), true);
    return FXP_RESULTS(c, each, fxp_fresh_like(c, each));
}

/* A max pool that gives each maximum's place within its window. */
static const fxp_type *pool_with_offsets(fxp_call *c) {
    const int axes = fxp_number_list(c, "kernel_size").count;
    if (axes < 2 || axes > 3) fxp_fail(c, FXP_BAD_ARGUMENTS, "the kernel must have 2 or 3 axes");
    const fxp_type *input = fxp_tensor(c, "self");
    fxp_require_rank(c, input, axes + 1, axes + 2, "the input");
    fxp_window window = {.axes = axes, .ceil_mode = fxp_flag(c, "ceil_mode", false)};
    window.kernel = fxp_per_axis(c, "kernel_size", axes, 1);
    window.stride = fxp_number_list(c, "stride").count ? fxp_per_axis(c, "stride", axes, 1) : window.kernel;
    window.padding = fxp_per_axis(c, "padding", axes, 0);
    window.dilation = fxp_per_axis(c, "dilation", axes, 1);
    const fxp_expr *sizes[3];
    for (int i = 0; i < axes; i++)
        sizes[i] = fxp_window_positions(c, &window, i, fxp_from_end(input, axes - i));
    const fxp_type *pooled = fxp_replace_last(c, input->dtype, input, axes, sizes, axes);
    return FXP_RESULTS(c, pooled, fxp_result_like(c, FXP_I8, pooled));
}

/* The arguments after the offsets differ from release to release, and have no bearing on the type. */
static const fxp_type *offsets_to_indices(fxp_call *c) {
    return fxp_result_like(c, FXP_I64, fxp_kernel_operand(c, "self", 3, 5, 1U << FXP_I8));
}

const fxp_rule fxp_prims_rules[] = {{"iota", iota},
                                    {"broadcast_in_dim", broadcast_in_dim},
                                    {"split_dim", split_dim},
                                    {"collapse", collapse},
                                    {"primitive_rearrange", rearrange},
                                    {"primitive_filled", filled},
                                    {"primitive_reshape", reshape},
                                    {"primitive_reduce", reduce},
                                    {"seeds", seeds},
                                    {"seeded_random", seeded_random},
                                    {"softmax_statistics", softmax_statistics},
                                    {"pool_with_offsets", pool_with_offsets},
                                    {"offsets_to_indices", offsets_to_indices},
                                    {0}};
