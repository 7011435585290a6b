/* What differs between two programs. */
#ifndef FXP_DIFF_CHANGES_H
#define FXP_DIFF_CHANGES_H

#include "diff/outline.h"

typedef struct fxp_change {
    const char *subject;             /* "node", "input", "weight", "output", "dim", "guard" or "call" */
    const fxp_graph *graph;          /* NULL for the last three */
    const char *old_name, *new_name; /* one is NULL for what was added or removed */
    const char *op;                  /* of a node that keeps its operator; else NULL */
    const char *aspect;              /* what changed: a parameter's name, "type", "range"; else NULL */
    const char *old_text, *new_text; /* may be NULL */
} fxp_change;

typedef FXP_VEC(fxp_change) fxp_changes;

/* None if the digests are equal, and otherwise only if they differ by a call structure that one side lacks.
 * What merely follows from another change is left out. */
fxp_changes fxp_find_changes(fxp_context *ctx, const fxp_outline *before, const fxp_outline *after);

#endif
