/* What the files of this folder share. */
#ifndef FXP_REPORT_COST_PARTS_H
#define FXP_REPORT_COST_PARTS_H

#include "registry/effects.h"
#include "report/cost/cost.h"

/* The types that a cost is worked out from, by node id. A node in a branch that is not taken may have none.
 */
typedef struct fxp_cost_types {
    fxp_program *program;
    const fxp_map *numbers;
    const fxp_type *const *exact;
    const fxp_type **bounded; /* with each data-dependent size at its greatest */
    fxp_facts *facts;         /* the sizes that a caller may pass, 1 included */
    fxp_map never_negative, row_major;
} fxp_cost_types;

/* sizes.c: also sets the cost's numbers, sample and data sizes. */
fxp_cost_types fxp_settle_sizes(fxp_cost *cost, const fxp_dim_size *sizes, size_t count);
/* The data-dependent size of that name, or NULL. */
const fxp_dim *fxp_data_dim_named(fxp_program *program, const char *name);

/* flops.c: 0 for a call that does no such work, and NULL for one that has no count. */
const fxp_expr *fxp_count_flops(const fxp_cost_types *types, const fxp_node *call);
/* The call's argument for that parameter; NULL if it has no such parameter. */
const fxp_arg *fxp_argument_named(fxp_context *ctx, const fxp_node *call, const char *name);

/* contraction.c: the multiply-adds of a valid einsum. `path` may be None. */
const fxp_expr *fxp_count_contraction(const fxp_cost_types *types, const char *equation,
                                      const fxp_arg *tensors, const fxp_arg *path);

/* sharing.c: the operand whose memory that result of the call has, or NULL if it gets its own. */
const fxp_node *fxp_viewed_operand(fxp_cost_types *types, const fxp_node *call, const fxp_effects *effects,
                                   size_t result);

/* peak.c: adds a level of memory, and drops those that are plainly never the greatest. */
void fxp_raise_peak(fxp_cost_types *types, fxp_exprs *peak, const fxp_expr *level);
/* Also drops those for which that takes a proof. */
void fxp_thin_peak(fxp_cost_types *types, const fxp_cost *cost, fxp_exprs *peak);

/* shares.c */
typedef FXP_VEC(fxp_share *) fxp_share_list;

typedef struct fxp_share_finder {
    fxp_cost *cost;
    fxp_map stacks, lists; /* a module stack, or a weight's module -> the shares of its modules */
    bool has_stacks;
} fxp_share_finder;

fxp_share_finder fxp_new_share_finder(fxp_cost *cost);
fxp_share *fxp_share_named(fxp_cost *cost, fxp_shares *shares, const char *name);
/* The modules that a call is in, the innermost last; NULL if it does not say. `weight` is one that it reads,
 * or NULL. */
const fxp_share_list *fxp_module_shares(fxp_share_finder *finder, const fxp_node *call,
                                        const fxp_node *weight);

/* control.c */
typedef struct fxp_subgraph_run {
    const fxp_graph *graph;
    const fxp_expr *times; /* that its operations count; its memory counts in any case */
} fxp_subgraph_run;

typedef struct fxp_subgraph_runs {
    FXP_VEC(fxp_subgraph_run) graphs;
    bool loops, hands_on;  /* the second: its results are those of its one subgraph */
    const fxp_expr *flops; /* in all; NULL if there are some, and only a run can tell how often */
} fxp_subgraph_runs;

bool fxp_calls_subgraph(const fxp_node *call);
/* `known` keeps the operations of each subgraph. */
fxp_subgraph_runs fxp_plan_runs(fxp_cost_types *types, fxp_map *known, const fxp_node *call);

/* cost.c: for an amount that has no expression from this node on. */
_Noreturn void fxp_refuse_amount(fxp_context *ctx, const fxp_node *node);

/* walk.c */
void fxp_walk_for_cost(fxp_cost *cost, fxp_cost_types *types);

#endif
