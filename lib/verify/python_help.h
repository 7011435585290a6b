/* Causes and fixes for the author of a model, who wrote Python and no spec. */
#ifndef FXP_VERIFY_PYTHON_HELP_H
#define FXP_VERIFY_PYTHON_HELP_H

#include "verify/verifier.h"

typedef struct fxp_advice {
    const char *help;
    const fxp_node *shown_by; /* a node whose source line shows the cause; may be NULL */
} fxp_advice;

/* Whether the program came from PyTorch, and no spec has declared any of these dims since. */
bool fxp_wants_python_help(const fxp_program *program, const fxp_expr *about);

/* For a guard that tracing added. `allowed` is what it leaves its one dim, where a Dim can say that; or NULL.
 */
fxp_advice fxp_advise_on_guard(fxp_program *program, const fxp_expr *condition, const fxp_allowed *allowed);
/* For an axis that is a number in the graph. */
fxp_advice fxp_advise_on_fixed_axis(fxp_program *program, const fxp_node *node, int axis, int64_t size);
/* `x.shape[0] as Dim("batch", max=40)` */
const char *fxp_declaration_text(fxp_program *program, const fxp_expr *symbol, fxp_allowed allowed);

/* data_help.c: "add torch._check(n <= x.shape[0]) after model.py:12: n = lengths.max().item()" */
const char *fxp_advise_check(fxp_verifier *v, const fxp_expr *condition);

#endif
