/* What the rules for numerical kernels share: products, solvers, convolutions, norms and their kin. */
#ifndef FXP_VERIFY_SUPPORT_KERNEL_H
#define FXP_VERIFY_SUPPORT_KERNEL_H

#include "verify/support/layout.h"

/* For what only CUDA can do, which is no fault where the input does not state its device. */
static inline bool fxp_may_be_on_cuda(fxp_call *c) { return !c->device || fxp_on_cuda(c); }

/* `what` names the tensor, such as "the weight". */
void fxp_require_kernel_dtype(fxp_call *c, const fxp_type *tensor, unsigned dtypes, const char *what);
/* The named argument, with a rank and a dtype that the kernel takes. */
const fxp_type *fxp_kernel_operand(fxp_call *c, const char *name, int least_rank, int most_rank,
                                   unsigned dtypes);
/* The named argument, with the dtype of `like`. */
const fxp_type *fxp_operand_like(fxp_call *c, const char *name, int least_rank, int most_rank,
                                 const fxp_type *like);
/* That `tensor` has the rank and sizes of `shape`. */
void fxp_require_sizes(fxp_call *c, const fxp_type *tensor, const fxp_type *shape, const char *what);
/* That the named argument, unless it is None, has the dtype, rank and sizes of `type`. */
void fxp_require_operand_type(fxp_call *c, const char *name, const fxp_type *type);
/* That no axis from `first` on is empty. */
void fxp_require_filled_axes(fxp_call *c, const fxp_type *tensor, int first);
void fxp_require_multiple(fxp_call *c, const fxp_expr *size, const fxp_expr *of, const char *what);

/* For an argument's value: never true is `bad-arguments`. */
void fxp_require_argument_from(fxp_call *c, const fxp_expr *value, int64_t least, const char *name);
/* The named string, which must be one of `choices`: "reduced complete r". */
const char *fxp_option(fxp_call *c, const char *name, const char *choices, const char *otherwise);
/* `count` numbers, each `least` or more. One number stands for all, and so does `least`
 * where the signature has no such parameter. */
const fxp_expr **fxp_per_axis(fxp_call *c, const char *name, int count, int64_t least);
/* Exactly `count` numbers, each `least` or more. */
const fxp_expr **fxp_exact_list(fxp_call *c, const char *name, int count, int64_t least);

/* The last size is 1 from the end. */
static inline const fxp_expr *fxp_from_end(const fxp_type *tensor, int place) {
    return tensor->sizes[tensor->rank - place];
}

/* The product of the sizes from axis `first` to before `end`. */
const fxp_expr *fxp_size_product(fxp_call *c, const fxp_type *tensor, int first, int end);
/* The sizes of `tensor` without the last `dropped`, followed by `count` others. */
fxp_type *fxp_replace_last(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor, int dropped,
                           const fxp_expr *const *sizes, int count);
/* FXP_ENDING_IN(c, dtype, matrices, 2, rows, columns) */
#define FXP_ENDING_IN(c, dtype, tensor, dropped, ...)                                                        \
    fxp_replace_last(c, dtype, tensor, dropped, (const fxp_expr *[]){__VA_ARGS__},                           \
                     (int)(sizeof((const fxp_expr *[]){__VA_ARGS__}) / sizeof(const fxp_expr *)))
/* The shape without its last `dropped` axes. */
fxp_type *fxp_batch_of(fxp_call *c, const fxp_type *tensor, int dropped);
/* A new tensor with the dtype and sizes of `tensor`. */
fxp_type *fxp_fresh_like(fxp_call *c, const fxp_type *tensor);
/* A new tensor that is contiguous where `source` is. */
static inline fxp_type *fxp_dense_as(fxp_type *result, const fxp_type *source) {
    result->contiguous = source->contiguous;
    return result;
}
/* For a result that export records with another type than the kernel gives it. */
static inline fxp_type *fxp_traced_as(fxp_type *result, const fxp_type *recorded) {
    result->traced_as = recorded;
    return result;
}
/* Whether the call means what it did before an FXP_KERNEL_ change, when its result was `then`. A program of
 * unknown origin does only if it is annotated so. */
bool fxp_has_old_meaning(fxp_call *c, int change, const fxp_type *then);
/* The [0] tensor that stands for a result which was not asked for. */
fxp_type *fxp_unused_result(fxp_call *c, fxp_dtype dtype);
/* `result`, or None where item `index` of the argument `output_mask` is false. */
const fxp_type *fxp_if_wanted(fxp_call *c, int index, const fxp_type *result);
/* As many of `items` as the signature has results; a single one is no tuple. */
const fxp_type *fxp_leading_results(fxp_call *c, const fxp_type *const *items, size_t count);
#define FXP_LEADING_RESULTS(c, ...)                                                                          \
    fxp_leading_results(c, (const fxp_type *[]){__VA_ARGS__},                                                \
                        sizeof((const fxp_type *[]){__VA_ARGS__}) / sizeof(const fxp_type *))
/* torch.result_type of the tensors that are not NULL. */
fxp_dtype fxp_result_dtype(fxp_call *c, const fxp_type *const *tensors, int count);
#define FXP_RESULT_DTYPE(c, ...)                                                                             \
    fxp_result_dtype(c, (const fxp_type *[]){__VA_ARGS__},                                                   \
                     (int)(sizeof((const fxp_type *[]){__VA_ARGS__}) / sizeof(const fxp_type *)))
/* The dtype in which sums of `dtype` are kept: f32 for the 16-bit floats. */
fxp_dtype fxp_accumulator_dtype(fxp_dtype dtype);

#endif
