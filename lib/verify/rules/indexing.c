/* Advanced indexing: a list of index tensors and masks, one for each leading axis. */
#include "verify/rules/indexing.h"

void fxp_require_index_dtype(fxp_call *c, const fxp_type *index, bool takes_i32) {
    if (index->dtype == FXP_I64 || (takes_i32 && index->dtype == FXP_I32)) return;
    c->help = "convert them with aten._to_copy.default and dtype torch.int64";
    fxp_fail(c, FXP_DTYPE_MISMATCH, "indices must be %s, and are %s", takes_i32 ? "i64 or i32" : "i64",
             FXP_SHOW_TYPE(c, index));
}

const fxp_expr *fxp_count_of_nonzero(fxp_call *c, const fxp_type *mask) {
    const fxp_expr *elements = fxp_numel(c->sym, mask);
    return elements == c->sym->zero ? elements : fxp_data_size(c, "nonzero", mask, c->sym->zero, elements);
}

static bool is_mask(const fxp_type *index) { return index->dtype == FXP_BOOL || index->dtype == FXP_U8; }

typedef struct selection {
    const fxp_type *indices[FXP_MAX_RANK]; /* by axis of `self`; NULL where the axis is taken whole */
    const fxp_type *shape;                 /* of all indices, broadcast */
    int first, count;                      /* of the indexed axes */
    bool adjacent, has_mask, contiguous;
} selection;

static void add_index(fxp_call *c, selection *found, const fxp_type *self, const fxp_type *index, int axis) {
    const int width = is_mask(index) ? index->rank : 1;
    if (is_mask(index)) {
        for (int i = 0; i < width; i++)
            fxp_require_equal(c, index->sizes[i], self->sizes[axis + i],
                              "the sizes of the mask and of what it indexes");
        index = FXP_SHAPED(c, FXP_I64, fxp_count_of_nonzero(c, index));
        found->has_mask = true;
    } else {
        fxp_require_index_dtype(c, index, true);
    }
    if (!found->count) found->first = axis;
    found->adjacent &= axis == found->first + found->count;
    found->contiguous &= index->contiguous;
    found->shape = found->count ? fxp_broadcast(c, found->shape, index) : index;
    found->count += width;
    for (int i = 0; i < width; i++) found->indices[axis + i] = index;
}

static void read_selection(fxp_call *c, selection *found, const fxp_type *self) {
    const fxp_tensors list = fxp_tensor_list(c, "indices");
    *found = (selection){.adjacent = true, .contiguous = self->contiguous};
    int axis = 0;
    for (int i = 0; i < list.count; i++) {
        const fxp_type *index = list.items[i];
        const int width = index && is_mask(index) ? index->rank : 1;
        if (width == 0) fxp_decline(c);
        if (axis + width > self->rank)
            fxp_fail(c, FXP_SHAPE_MISMATCH, "there are more indices than the %d axes of %s", self->rank,
                     FXP_SHOW_TYPE(c, self));
        if (index) add_index(c, found, self, index, axis);
        axis += width;
    }
    if (!found->count) fxp_fail(c, FXP_BAD_ARGUMENTS, "at least one index must be a tensor");
}

/* The indices' shape replaces the indexed axes if those are adjacent, and else goes in front. */
static fxp_type *selected_part(fxp_call *c, const selection *found, const fxp_type *self) {
    fxp_type *result = fxp_result(c, self->dtype, self->rank - found->count + found->shape->rank);
    int next = 0;
    for (int axis = 0; axis < self->rank; axis++) {
        if (axis == (found->adjacent ? found->first : 0))
            for (int i = 0; i < found->shape->rank; i++) result->sizes[next++] = found->shape->sizes[i];
        if (!found->indices[axis]) result->sizes[next++] = self->sizes[axis];
    }
    return result;
}

static void require_in_bounds(fxp_call *c, const selection *found, const fxp_type *self,
                              const fxp_type *part) {
    if (found->has_mask || fxp_has_word(c, "clamps")) return;
    for (int axis = 0; axis < self->rank; axis++) {
        const fxp_type *index = found->indices[axis];
        if (!index) continue;
        /* Values are checked as they are used, but an empty axis is refused up front. */
        const char *what = "the size of the indexed axis";
        if (index->least) fxp_require_indices(c, index, self->sizes[axis], true, fxp_is_empty(c, part), what);
        fxp_require_indices(c, fxp_result_like(c, FXP_I64, found->shape), self->sizes[axis], true, NULL,
                            what);
    }
}

static void require_mask_fits(fxp_call *c, const fxp_type *part) {
    const fxp_type *mask = fxp_optional_tensor(c, "mask");
    if (!mask) return;
    if (!is_mask(mask))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the mask must be b8, and is %s", FXP_SHOW_TYPE(c, mask));
    fxp_broadcast(c, part, mask);
}

static const fxp_type *index_tensor(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *mask = fxp_optional_tensor(c, "mask");
    selection found;
    read_selection(c, &found, self);
    fxp_type *part = selected_part(c, &found, self);
    require_in_bounds(c, &found, self, part);
    require_mask_fits(c, part);
    if (mask) return fxp_broadcast(c, part, mask);
    return found.contiguous && found.adjacent ? fxp_contiguous(part) : part;
}

static const fxp_type *index_put(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *values = fxp_tensor(c, "values");
    fxp_type *result = fxp_layout_in_format(c, fxp_fresh_like(c, self), self, NULL);
    selection found;
    read_selection(c, &found, self);
    fxp_type *part = selected_part(c, &found, self);
    require_in_bounds(c, &found, self, part);
    require_mask_fits(c, part);
    /* One value under a mask is a masked_fill, which takes any dtype and rank. */
    if (found.has_mask && !fxp_flag(c, "accumulate", true) && fxp_numel(c->sym, values) == c->sym->one)
        return result;
    fxp_require_same_dtype(c, self, values);
    fxp_require_expandable(c, values, part);
    return result;
}

static const fxp_type *masked_shape(fxp_call *c) {
    const fxp_type *mask = fxp_tensor(c, "mask");
    if (mask->dtype != FXP_BOOL)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the mask must be b8, and is %s", FXP_SHOW_TYPE(c, mask));
    return fxp_broadcast(c, fxp_tensor(c, "self"), mask);
}

static const fxp_type *masked_select(fxp_call *c) {
    const fxp_type *shape = masked_shape(c), *mask = fxp_tensor(c, "mask");
    const bool repeats = fxp_numel(c->sym, shape) != fxp_numel(c->sym, mask);
    return fxp_contiguous(FXP_SHAPED(c, shape->dtype, fxp_count_of_nonzero(c, repeats ? shape : mask)));
}

static const fxp_type *masked_scatter(fxp_call *c) {
    fxp_require_same_dtype(c, fxp_tensor(c, "self"), fxp_tensor(c, "source"));
    const fxp_type *shape = masked_shape(c);
    return fxp_contiguous(fxp_fresh_like(c, shape));
}

const fxp_rule fxp_indexing_rules[] = {
    {"index", index_tensor},
    {"index_put", index_put},
    {"masked_select", masked_select},
    {"masked_scatter", masked_scatter},
    {0},
};
