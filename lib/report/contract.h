/* The widest contract on its dims that a graph supports and that torch.export.Dim can state. */
#ifndef FXP_REPORT_CONTRACT_H
#define FXP_REPORT_CONTRACT_H

#include "verify/verify.h"

typedef struct fxp_stated_dim {
    const fxp_expr *symbol;
    const char *variable; /* for the symbol or, where it has a step, for its quotient; NULL if it is fixed */
    fxp_allowed sizes;
    const fxp_expr *unevident; /* a guard that holds, and for which PyTorch would still refuse a named Dim */
} fxp_stated_dim;

typedef struct fxp_contract {
    FXP_VEC(fxp_stated_dim *) dims; /* in the order of the inputs */
    fxp_map by_symbol;
    fxp_exprs unstated;    /* conditions that must hold too */
    fxp_exprs narrowed_by; /* guards that allow more sizes than their Dim could be given */
} fxp_contract;

/* These need a program without errors. */

/* The size of an input, by way of another dim where a guard ties it to one. */
const fxp_expr *fxp_size_to_state(fxp_program *program, const fxp_expr *size);
fxp_contract fxp_find_contract(fxp_program *program);
/* Python that defines `dynamic_shapes`. */
void fxp_write_dynamic_shapes(fxp_program *program, const fxp_sink *sink);

#endif
