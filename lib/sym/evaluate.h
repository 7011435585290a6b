/* The value of an expression at given sizes, computed without allocating. */
#ifndef FXP_SYM_EVALUATE_H
#define FXP_SYM_EVALUATE_H

#include "sym/expr.h"

/* Not `valid` after an overflow, a division by zero, or a symbol without a size. */
typedef struct fxp_value {
    bool valid;
    int64_t integer; /* a bool too */
    double real;
} fxp_value;

typedef struct fxp_assignment {
    const fxp_expr *const *symbols;
    int64_t *sizes;
    size_t count;
    const fxp_value *named; /* of each named size that is not among the symbols, by its index; may be NULL */
} fxp_assignment;

fxp_value fxp_evaluate(const fxp_expr *e, const fxp_assignment *at);
/* An atom of this kind and sort over constants; `b` may be NULL. The invalid expression if it has no value.
 */
const fxp_expr *fxp_fold(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a, const fxp_expr *b);

#endif
