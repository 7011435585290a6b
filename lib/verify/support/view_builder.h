/* Builds a view's sizes and strides together, axis by axis, and the views that several families share. */
#ifndef FXP_VERIFY_SUPPORT_VIEW_BUILDER_H
#define FXP_VERIFY_SUPPORT_VIEW_BUILDER_H

#include "verify/support/kernel.h"
#include "verify/support/value_bounds.h"

typedef struct fxp_view_builder {
    fxp_call *c;
    const fxp_type *source;
    const fxp_expr **source_strides; /* NULL if the layout is unknown, or the operator copies */
    const fxp_expr *offset;
    int rank;
    const fxp_expr *sizes[FXP_MAX_RANK], *strides[FXP_MAX_RANK];
} fxp_view_builder;

void fxp_begin_view(fxp_view_builder *view, fxp_call *c, const fxp_type *source);
/* Appends the source's axes from `first` up to, but not including, `end`. */
void fxp_keep_axes(fxp_view_builder *view, int first, int end);
/* Appends an axis that takes `step` steps at a time along the source's `axis`. */
void fxp_add_stepping_axis(fxp_view_builder *view, const fxp_expr *size, int axis, const fxp_expr *step);
/* Appends an axis of stride 0. */
void fxp_add_repeating_axis(fxp_view_builder *view, const fxp_expr *size);
/* Starts the view `count` steps further along the source's `axis`. */
void fxp_skip_along(fxp_view_builder *view, int axis, const fxp_expr *count);
fxp_type *fxp_end_view(fxp_view_builder *view);

/* Whether the operator is a view's `_copy` form, whose result is contiguous whatever the operand is. */
bool fxp_is_view_copy(const fxp_call *c);

fxp_type *fxp_alias_of(fxp_call *c, const fxp_type *source);
fxp_type *fxp_unsqueezed(fxp_call *c, const fxp_type *source, int axis);
/* torch.atleast_1d, atleast_2d or atleast_3d */
fxp_type *fxp_with_rank_at_least(fxp_call *c, const fxp_type *source, int rank);
/* `source` broadcast to the sizes of `shape`, which the caller has checked. */
fxp_type *fxp_expanded(fxp_call *c, const fxp_type *source, const fxp_type *shape);
/* `length` elements from `start`, which the caller has checked. */
fxp_type *fxp_narrowed(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *start,
                       const fxp_expr *length, const fxp_expr *step);
fxp_type *fxp_selected(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *index);
/* source[start:end:step] along an axis, as Python slices; either end may be NULL. */
fxp_type *fxp_sliced(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *start,
                     const fxp_expr *end, const fxp_expr *step);

/* The axis "dim" of an operator that refuses a 0-d tensor. */
int fxp_existing_axis(fxp_call *c, const fxp_type *tensor);
/* A tensor whose sizes are the list argument `name`, each required to be 0 or more. */
fxp_type *fxp_sized_by(fxp_call *c, fxp_dtype dtype, const char *name);
/* Requires a size of 0 or more, in a place where PyTorch gives -1 a meaning of its own. */
void fxp_require_stated_size(fxp_call *c, const fxp_expr *size);

#endif
