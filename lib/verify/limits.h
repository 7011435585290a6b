/* Telling the model's own limits on its dims from those that tracing added. */
#ifndef FXP_VERIFY_LIMITS_H
#define FXP_VERIFY_LIMITS_H

#include "verify/verifier.h"

/* From the least to the most worth telling. */
typedef enum fxp_limit_kind {
    FXP_LIMIT_FROM_BELOW, /* it excludes only small sizes */
    FXP_LIMIT_OF_MODEL,
    FXP_LIMIT_OF_TRACING /* the eager model takes sizes that it excludes */
} fxp_limit_kind;

typedef struct fxp_limit {
    fxp_limit_kind kind;
    const fxp_guard *cause; /* the operator's need, where one explains it */
    fxp_point fails_at;     /* such sizes, for a limit of tracing */
} fxp_limit;

/* What weighing one finding learns for the next. */
typedef struct fxp_limits {
    fxp_program *program;
    fxp_facts *before_tracing;
    fxp_map allowed;
} fxp_limits;

fxp_limits fxp_new_limits(fxp_program *program);
fxp_limit fxp_weigh_finding(fxp_limits *limits, const fxp_finding *finding);
/* Under every guard. */
fxp_allowed fxp_allowed_at_last(fxp_limits *limits, const fxp_dim *dim);
/* Whether the condition, which is over `symbols`, excludes a maximum, or a minimum above 2, of the user's. */
bool fxp_cuts_stated_bound(fxp_program *program, const fxp_expr *condition, const fxp_exprs *symbols);

/* Whether an operator would fail without it, in the eager model too. */
bool fxp_is_requirement(const fxp_guard *guard);
/* Whether the condition follows from the cause and the operators' needs, at sizes that are not small. */
bool fxp_explains(fxp_program *program, const fxp_expr *cause, const fxp_expr *condition);
/* The traced guard by which PyTorch moved that end of the dim's range, or NULL. */
const fxp_guard *fxp_guard_at_end(fxp_program *program, const fxp_dim *dim, bool upper);
fxp_range fxp_range_before_tracing(fxp_program *program, const fxp_dim *dim);
/* Without any bound that tracing could have set. */
fxp_range fxp_opened_range(const fxp_dim *dim);
/* The node's type had tracing assumed nothing; NULL if it then has none. */
const fxp_type *fxp_untraced_type(fxp_program *program, const fxp_node *node);

#endif
