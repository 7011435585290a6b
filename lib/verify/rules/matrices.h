/* A batch of matrices, as the decompositions and solvers take it. */
#ifndef FXP_VERIFY_RULES_MATRICES_H
#define FXP_VERIFY_RULES_MATRICES_H

#include "verify/support/kernel.h"

typedef struct fxp_matrices {
    const fxp_type *type;
    fxp_dtype dtype;
    const fxp_expr *rows, *columns, *shorter;
} fxp_matrices;

fxp_matrices fxp_read_matrices(fxp_call *c, const char *name, unsigned dtypes);
fxp_matrices fxp_read_square_matrices(fxp_call *c, const char *name, unsigned dtypes);

/* Results with the batch axes of `a`: a number, a vector or a matrix for each of its matrices. */
static inline fxp_type *fxp_number_each(fxp_call *c, fxp_dtype dtype, fxp_matrices a) {
    return fxp_replace_last(c, dtype, a.type, 2, NULL, 0);
}

static inline fxp_type *fxp_vector_each(fxp_call *c, fxp_dtype dtype, fxp_matrices a,
                                        const fxp_expr *length) {
    return FXP_ENDING_IN(c, dtype, a.type, 2, length);
}

static inline fxp_type *fxp_matrix_each(fxp_call *c, fxp_matrices a, const fxp_expr *rows,
                                        const fxp_expr *columns) {
    return FXP_ENDING_IN(c, a.dtype, a.type, 2, rows, columns);
}

#endif
