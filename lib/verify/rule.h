/* What a shape rule is given, and how it states requirements.
 *
 * A rule returns the call's type. Any helper here may report an error and leave the rule, so a rule reads
 * as the path on which all is well. It runs on symbolic sizes, and again on numbers for `shapes --dim`.
 *
 * Around the rule, the verifier
 *  - checks each argument against its parameter's type, and skips calls whose operands are in error;
 *  - gives results without a device that of the `device` argument or else of the operands;
 *  - for an in-place variant, requires the result to fit `self`; for `out=`, to cast to that argument;
 *  - simplifies the result's sizes, compares the annotation, and forgets the value bounds of mutated tensors.
 */
#ifndef FXP_VERIFY_RULE_H
#define FXP_VERIFY_RULE_H

#include "base/limits.h"
#include "registry/registry.h"

typedef struct fxp_verifier fxp_verifier;

typedef struct fxp_call {
    fxp_context *ctx;
    fxp_sym *sym;
    fxp_verifier *verifier;
    const fxp_node *node;
    const fxp_op *op;
    const fxp_arg **bound;       /* one for each parameter, defaults filled in */
    const char *help;            /* a rule may set this, for the next error that it raises */
    fxp_dtype autocast;          /* the enclosing autocast block's dtype, or FXP_NO_DTYPE */
    const char *autocast_device; /* that block's device type, interned: "cpu" or "cuda" */

    /* The verifier's own. */
    const char *device; /* of the operands */
    bool as_if_cuda, asked_for_device;
    bool decides; /* it has fixed something that varies with the sizes */
    jmp_buf *leave;
} fxp_call;

typedef struct fxp_rule {
    const char *name; /* as rows in schema/rules name it */
    const fxp_type *(*infer)(fxp_call *c);
} fxp_rule;

/* Each file in rules/ ends in a table `const fxp_rule fxp_FILE_rules[]`, closed by {0}. The build finds it.
 */

/* Whether the row's `with` has this word; and the N of its word "key=N", or `otherwise`. */
bool fxp_has_word(const fxp_call *c, const char *word);
int64_t fxp_word_number(const fxp_call *c, const char *key, int64_t otherwise);

/* Arguments, by the signature's names. "a|b" means the first of those that the signature has. */

typedef struct fxp_sizes {
    const fxp_expr **items;
    int count;
} fxp_sizes;

typedef struct fxp_tensors {
    const fxp_type **items; /* NULL for a None in Tensor?[] */
    int count;
} fxp_tensors;

/* NULL if the signature has no such parameter or the argument is None. */
const fxp_arg *fxp_argument(const fxp_call *c, const char *name);
/* The type of any argument. A literal number is FXP_TYPE_SYM; a complex one, or a string, is FXP_TYPE_OPAQUE.
 */
const fxp_type *fxp_type_of(fxp_call *c, const fxp_arg *arg);
/* The dtype that a Python number takes alone: b8, i64, f32 or c64. FXP_NO_DTYPE if `arg` is no number. */
fxp_dtype fxp_number_dtype(fxp_call *c, const fxp_arg *arg);

/* As in PyTorch, a number may be passed for a Tensor. These two take it as a 0-d tensor of fxp_number_dtype.
 */
const fxp_type *fxp_tensor(fxp_call *c, const char *name);
const fxp_type *fxp_optional_tensor(fxp_call *c, const char *name); /* NULL if absent or None */
fxp_tensors fxp_tensor_list(fxp_call *c, const char *name);         /* empty if absent or None */

/* An int, float or bool, symbolic or not. */
const fxp_expr *fxp_number(fxp_call *c, const char *name);
const fxp_expr *fxp_optional_number(fxp_call *c, const char *name); /* NULL if absent or None */
/* Empty if absent or None. For int[N], one number that is not in a list stands for N of them. */
fxp_sizes fxp_number_list(fxp_call *c, const char *name);

/* These give `otherwise` if the argument is absent or None. A symbolic value goes through fxp_fix. */
int64_t fxp_integer(fxp_call *c, const char *name, int64_t otherwise);
bool fxp_flag(fxp_call *c, const char *name, bool otherwise);
fxp_dtype fxp_dtype_argument(fxp_call *c, const char *name, fxp_dtype otherwise);
/* A string, device, layout or memory format. */
const char *fxp_string(fxp_call *c, const char *name, const char *otherwise);

/* An axis from -rank to rank - 1, made non-negative. Rank 0 counts as rank 1, as in PyTorch. */
int fxp_wrap_axis(fxp_call *c, int64_t axis, int rank);
int fxp_axis(fxp_call *c, const char *name, int rank);
/* One axis or a list, as a mask of 1 << axis; 0 if absent, None or empty. A repeated axis is an error. */
uint64_t fxp_axis_mask(fxp_call *c, const char *name, int rank);

/* Whether the operands are on CUDA. Where the input does not say, the verifier runs the rule both ways. */
bool fxp_on_cuda(fxp_call *c);

/* Requirements. Messages need no operator name, and are formatted only when they are needed. */

_Noreturn void fxp_fail(fxp_call *c, fxp_code code, const char *format, ...) FXP_PRINTF(3, 4);

/* Never true is `shape-mismatch`; unproved becomes a guard, which later nodes may assume. */
#define FXP_REQUIRE(c, condition, ...)                                                                       \
    do {                                                                                                     \
        const fxp_expr *fxp_required = (condition);                                                          \
        if (!fxp_holds(c, fxp_required)) fxp_require_unproved(c, fxp_required, __VA_ARGS__);                 \
    } while (0)

void fxp_require_unproved(fxp_call *c, const fxp_expr *condition, const char *format, ...) FXP_PRINTF(3, 4);
/* `what` is a plural, such as "the inner sizes". Returns the simpler of the two. */
const fxp_expr *fxp_require_equal(fxp_call *c, const fxp_expr *a, const fxp_expr *b, const char *what);
void fxp_require_at_least(fxp_call *c, const fxp_expr *size, int64_t least, const char *what);
/* `what` names the tensor, such as "the weight". */
void fxp_require_rank(fxp_call *c, const fxp_type *tensor, int least, int most, const char *what);
void fxp_require_same_shape(fxp_call *c, const fxp_type *a, const fxp_type *b);
/* That `tensor` broadcasts to the shape of `shape` without changing it. */
void fxp_require_expandable(fxp_call *c, const fxp_type *tensor, const fxp_type *shape);
/* Where both devices are stated and neither tensor is 0-d. fxp_broadcast and the next function include it. */
void fxp_require_same_device(fxp_call *c, const fxp_type *a, const fxp_type *b);
void fxp_require_same_dtype(fxp_call *c, const fxp_type *a, const fxp_type *b);
/* A run-time assertion of the graph's own: a requirement on dims, a fact about data-dependent sizes. */
void fxp_take_assertion(fxp_call *c, const fxp_expr *condition);

/* Whether the condition is proved. False may mean undecided, so use it only to choose a simpler form. */
bool fxp_holds(fxp_call *c, const fxp_expr *condition);
/* For a choice that no expression can stand for, such as a rank. Takes the side that holds for dims of 2 or
 * more (warning `edge-size`), else guards the side that the examples take. On data it is `data-dependent`.
 * `what` says what is decided: "whether axis 1 is squeezed". Prefer Min, Max or fxp_choice: they need no
 * guard. */
bool fxp_decide(fxp_call *c, const fxp_expr *condition, const char *what);
/* The one value of an integer, guarded to be that of the examples if it has more. */
int64_t fxp_fix(fxp_call *c, const fxp_expr *value, const char *what);
/* Like fxp_fix for the number of results; without examples, it goes by the highest index that is used. */
size_t fxp_fix_result_count(fxp_call *c, const fxp_expr *count);
/* The same without the guard, for a rule that has a plainer way to state it. */
size_t fxp_likely_result_count(fxp_call *c, const fxp_expr *count);
/* Whether a size is proved to be 1; it adds no guard and no warning. */
bool fxp_broadcasts(fxp_call *c, const fxp_expr *size);
const fxp_expr *fxp_simplified(fxp_call *c, const fxp_expr *e);
bool fxp_depends_on_data(fxp_call *c, const fxp_expr *e);

/* A value known only at run time, from `least` to `greatest` (either may be NULL). The same `key`, such as
 * "nonzero", on the same unmutated `source` gives the same symbol; a NULL key always gives a new one. */
const fxp_expr *fxp_data_size(fxp_call *c, const char *key, const fxp_type *source, const fxp_expr *least,
                              const fxp_expr *greatest);
const fxp_expr *fxp_data_float(fxp_call *c);

/* Results. These are new tensors of unknown layout without value bounds; a rule may then fill those in. */

/* The caller fills in the sizes. */
fxp_type *fxp_result(fxp_call *c, fxp_dtype dtype, int rank);
fxp_type *fxp_result_like(fxp_call *c, fxp_dtype dtype, const fxp_type *shape);
/* FXP_SHAPED(c, dtype, rows, columns) */
fxp_type *fxp_result_of_sizes(fxp_call *c, fxp_dtype dtype, const fxp_expr *const *sizes, int rank);
#define FXP_SHAPED(c, dtype, ...)                                                                            \
    fxp_result_of_sizes(c, dtype, (const fxp_expr *[]){__VA_ARGS__},                                         \
                        (int)(sizeof((const fxp_expr *[]){__VA_ARGS__}) / sizeof(const fxp_expr *)))
/* FXP_RESULTS(c, values, indices) */
const fxp_type *fxp_results(fxp_call *c, const fxp_type *const *items, size_t count);
#define FXP_RESULTS(c, ...)                                                                                  \
    fxp_results(c, (const fxp_type *[]){__VA_ARGS__},                                                        \
                sizeof((const fxp_type *[]){__VA_ARGS__}) / sizeof(const fxp_type *))
const fxp_type *fxp_no_result(fxp_call *c);
/* For arguments that the rule cannot judge: leaves it, and takes the annotation with `unchecked-op`. */
_Noreturn void fxp_decline(fxp_call *c);

const fxp_expr *fxp_broadcast_size(fxp_call *c, const fxp_expr *a, const fxp_expr *b);
/* The broadcast shape, with the dtype of `a`. */
fxp_type *fxp_broadcast(fxp_call *c, const fxp_type *a, const fxp_type *b);

/* torch.result_type over tensors, 0-d tensors and numbers. Start from {0}. */
typedef struct fxp_promotion {
    fxp_dtype tensors, zero_dim_tensors, numbers;
} fxp_promotion;

/* Ignores a NULL argument; takes each item of a list. */
void fxp_promote_argument(fxp_call *c, fxp_promotion *promotion, const fxp_arg *arg);
void fxp_promote_tensor(fxp_call *c, fxp_promotion *promotion, const fxp_type *tensor);
fxp_dtype fxp_promoted(fxp_call *c, const fxp_promotion *promotion);

/* For messages. */
#define FXP_SHOW(c, e) fxp_expr_text((c)->ctx, e)
#define FXP_SHOW_TYPE(c, type) fxp_type_text((c)->ctx, type)

#endif
