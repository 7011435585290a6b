#include "graph/subgraph_calls.h"

typedef struct matching {
    const fxp_node **operands;
    size_t left;
} matching;

static void take_from_end(matching *m, const fxp_arg *args, size_t count) {
    for (size_t i = count; i-- > 0 && m->left;) {
        if (fxp_is_sequence(&args[i]))
            take_from_end(m, args[i].items, args[i].count);
        else if (!args[i].keyword)
            m->operands[--m->left] = args[i].kind == FXP_ARG_NODE ? args[i].node : NULL;
    }
}

/* Each operator passes on the values that follow its subgraphs, in order and with their lists opened. */
const fxp_node **fxp_subgraph_operands(fxp_context *ctx, const fxp_node *call, const fxp_graph *subgraph) {
    matching m = {FXP_NEW_ARRAY(ctx, const fxp_node *, subgraph->placeholders.count),
                  subgraph->placeholders.count};
    /* This one calls its subgraphs on single scores. */
    if (call->target && strcmp(call->target, "higher_order.flex_attention") == 0) return m.operands;
    size_t first = call->arg_count;
    while (first && !fxp_subgraph_argument(call, first - 1)) first--;
    take_from_end(&m, call->args + first, call->arg_count - first);
    /* The body of an associative scan takes two steps of each tensor. */
    const bool pairs = call->target && strcmp(call->target, "higher_order.associative_scan") == 0;
    for (size_t i = 0; pairs && i < m.left && m.left + i < subgraph->placeholders.count; i++)
        m.operands[i] = m.operands[m.left + i];
    return m.operands;
}
