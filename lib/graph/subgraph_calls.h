/* What a higher-order call hands to its subgraphs. */
#ifndef FXP_GRAPH_SUBGRAPH_CALLS_H
#define FXP_GRAPH_SUBGRAPH_CALLS_H

#include "graph/graph.h"

/* The subgraph that the call's argument names, or NULL. */
static inline const fxp_graph *fxp_subgraph_argument(const fxp_node *call, size_t index) {
    const fxp_arg *arg = &call->args[index];
    return arg->kind == FXP_ARG_NODE && arg->node && arg->node->kind == FXP_GET_ATTR ? arg->node->subgraph
                                                                                     : NULL;
}

/* For each placeholder of the subgraph, the operand that it is, or is one step of. NULL stands for a literal,
 * and for what the operator itself makes. */
const fxp_node **fxp_subgraph_operands(fxp_context *ctx, const fxp_node *call, const fxp_graph *subgraph);

#endif
