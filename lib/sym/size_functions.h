/* The functions that a size may call, under the names that fxport, sympy and Python give them. */
#ifndef FXP_SYM_SIZE_FUNCTIONS_H
#define FXP_SYM_SIZE_FUNCTIONS_H

#include "sym/expr.h"

typedef const fxp_expr *fxp_unary_size(fxp_sym *s, const fxp_expr *a);
typedef const fxp_expr *fxp_binary_size(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);

/* At most one of the pointers is set. With none, the function is PyTorch's and fxp_expr has no form for it.
 */
typedef struct fxp_size_function {
    const char *name;
    fxp_unary_size *unary;
    fxp_binary_size *binary;
    fxp_binary_size *fold; /* over one or more operands */
    const fxp_expr *(*ternary)(fxp_sym *s, const fxp_expr *a, const fxp_expr *b, const fxp_expr *c);
} fxp_size_function;

/* NULL if the name, which may start with "math." or "torch.", is not a function of sizes. */
const fxp_size_function *fxp_find_size_function(const char *name, const char *end);

fxp_binary_size fxp_size_bit_and, fxp_size_bit_or, fxp_size_bit_xor, fxp_size_and, fxp_size_or;
fxp_unary_size fxp_size_not;

#endif
