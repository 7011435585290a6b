/* Casts, copies and fills, and the operators that move elements about within one shape. */
#include <string.h>

#include "verify/support/elements.h"
#include "verify/support/layout.h"
#include "verify/support/value_bounds.h"

static const fxp_type *cast(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self|a");
    const fxp_type *model = fxp_optional_tensor(c, "other");
    fxp_dtype dtype = fxp_requested_dtype(c, model ? model->dtype : self->dtype);
    if (fxp_has_word(c, "to_c32")) dtype = FXP_C32;
    fxp_type *result = fxp_result_like(c, dtype, self);
    if (model) result->device = model->device;
    fxp_keep_values(result, self);
    const char *format = fxp_string(c, "memory_format", "preserve_format");
    bool copies = dtype != self->dtype || fxp_has_word(c, "always_copies") || fxp_flag(c, "copy", false);
    if (copies) return fxp_layout_in_format(c, result, self, format);
    /* `to` hands back its operand where it sees nothing to do, which for a memory format is a guess from the
     * strides. */
    if (strcmp(format, "preserve_format") != 0) {
        fxp_layout_in_format(c, result, self, format);
        return self->contiguous ? result : fxp_keep_values(fxp_result_like(c, dtype, self), self);
    }
    const char *device = model ? model->device : fxp_string(c, "device", self->device);
    bool stays = device == self->device && (self->device || !model);
    return stays ? fxp_same_layout(result, self) : fxp_layout_in_format(c, result, self, format);
}

static const fxp_type *contiguous(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_type *result = fxp_keep_values(fxp_fresh_like(c, self), self);
    const char *format = fxp_string(c, "memory_format", "contiguous_format");
    if (strcmp(format, "preserve_format") == 0 && self->strides && !self->contiguous)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "preserve_format cannot make a tensor contiguous");
    return fxp_layout_in_format(c, result, self, format);
}

static const fxp_type *unchanged(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    return fxp_keep_values(fxp_same_layout(fxp_fresh_like(c, self), self), self);
}

static const fxp_type *copy_from(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_expandable(c, fxp_tensor(c, "src"), self);
    fxp_type *result = fxp_fresh_like(c, self);
    result->device = self->device;
    return fxp_layout_in_format(c, result, self, NULL);
}

static const fxp_type *fill(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_arg *value = fxp_argument(c, "value");
    if (value && !fxp_number_dtype(c, value)) fxp_require_rank(c, fxp_tensor(c, "value"), 0, 0, "the value");
    fxp_require_fill_value(c, "value", self);
    fxp_type *result = fxp_fresh_like(c, self);
    result->device = self->device;
    return fxp_layout_in_format(c, result, self, NULL);
}

static const fxp_type *fill_diagonal(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 2, FXP_MAX_RANK, "the input");
    for (int i = 1; self->rank > 2 && i < self->rank; i++)
        fxp_require_equal(c, self->sizes[0], self->sizes[i], "the sizes of a tensor with more than 2 axes");
    fxp_require_representable(c, "fill_value", self->dtype);
    return fxp_fresh_like(c, self);
}

/* The word least_rank=N gives the axes that the operator needs; `permutes` says that it keeps every element.
 */
static const fxp_type *rearrange(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, (int)fxp_word_number(c, "least_rank", 0), FXP_MAX_RANK, "the input");
    fxp_axis_mask(c, "dims", self->rank);
    if (!fxp_is_plainly_empty(c, self)) fxp_require_kernel(c, self->dtype);
    fxp_type *result = fxp_fresh_like(c, self);
    result->contiguous = self->contiguous;
    return fxp_has_word(c, "permutes") ? fxp_keep_bounds(result, self) : result;
}

static const fxp_type *roll(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_sizes shifts = fxp_number_list(c, "shifts");
    fxp_sizes axes = fxp_number_list(c, "dims");
    if (shifts.count != (axes.count ? axes.count : 1))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d shifts for %d axes", shifts.count, axes.count);
    if (axes.count) fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    for (int i = 0; i < axes.count && !fxp_is_plainly_empty(c, self); i++)
        fxp_wrap_axis(c, fxp_fix(c, axes.items[i], "the axis"), self->rank);
    fxp_type *result = fxp_fresh_like(c, self);
    result->contiguous = self->contiguous;
    return fxp_keep_bounds(result, self);
}

static const fxp_type *rotate(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 2, FXP_MAX_RANK, "the input");
    uint64_t plane = fxp_axis_mask(c, "dims", self->rank);
    if (__builtin_popcountll(plane) != 2) fxp_fail(c, FXP_BAD_ARGUMENTS, "dims must name 2 axes");
    fxp_type *result = fxp_fresh_like(c, self);
    if (fxp_integer(c, "k", 1) % 2 == 0) return result;
    int first = __builtin_ctzll(plane);
    int second = __builtin_ctzll(plane & (plane - 1));
    result->sizes[first] = self->sizes[second];
    result->sizes[second] = self->sizes[first];
    return result;
}

const fxp_rule fxp_copy_rules[] = {
    {"cast", cast},           {"contiguous", contiguous},
    {"unchanged", unchanged}, {"copy_from", copy_from},
    {"fill", fill},           {"fill_diagonal", fill_diagonal},
    {"rearrange", rearrange}, {"roll", roll},
    {"rot90", rotate},        {0},
};
