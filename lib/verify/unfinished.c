/* The graph of an export that stopped, because Python asked about a value that only a run can know. */
#include "verify/python_help.h"

static bool is_truth_of_tensor(const fxp_node *source) {
    const fxp_type *type = source->annotation;
    return type && type->value && type->value->sort == FXP_SORT_BOOL;
}

#define KEEP_BOTH                                                                                            \
    "torch.cond(condition, if_true, if_false, operands), or compute both and choose with torch.where"

/* After a line that both finds the value and asks about it, a check would come too late. */
static const char *advise_check(fxp_verifier *v, const fxp_expr *condition) {
    const char *advice = fxp_advise_check(v, condition), *asked_at = v->program->unfinished->asked_at;
    const char *late = asked_at ? fxp_format(v->ctx, ", after %s", asked_at) : NULL;
    if (!late || !fxp_ends_with(advice, late)) return advice;
    return fxp_format(v->ctx, "%.*s, before it is used", (int)(strlen(advice) - strlen(late)), advice);
}

static const char *advise_on_number(fxp_verifier *v, const fxp_expr *asked) {
    return fxp_format(
        v->ctx,
        "if it varies, keep it out of Python's range(), int(), len() and list indices: read a size with "
        ".shape, pass it to tensor "
        "operations such as torch.arange and narrow, loop with torch.while_loop, or pad to a fixed bound\n"
        "if it is always some N, %s",
        advise_check(v, fxp_eq(v->sym, asked, fxp_symbol(v->sym, "N"))));
}

/* PyTorch's own reasoning is weaker in places, so it may ask what the graph already settles. */
static const char *advise_on_condition(fxp_verifier *v, const fxp_expr *asked) {
    const fxp_expr *opposite = fxp_not(v->sym, asked);
    const fxp_truth truth = fxp_prove(v->facts, asked);
    if (truth != FXP_UNDECIDED)
        return fxp_format(v->ctx, "it %s holds, so %s", truth == FXP_ALWAYS ? "always" : "never",
                          advise_check(v, truth == FXP_ALWAYS ? asked : opposite));
    return fxp_format(v->ctx,
                      "if it always holds, %s\nif it never does, %s\nif both happen, branch with " KEEP_BOTH,
                      advise_check(v, asked), advise_check(v, opposite));
}

/* Where the walk did not get so far: the first node whose annotation has a symbol of the question. */
static const fxp_node *stated_source(fxp_verifier *v, const fxp_expr **symbol) {
    fxp_exprs asked = {0}, stated = {0};
    fxp_collect_symbols(v->ctx, v->program->unfinished->asked, &asked);
    FXP_EACH_NODE (node, v->program->graph) {
        stated.count = 0;
        fxp_collect_type_symbols(v->ctx, node->annotation, &stated);
        for (size_t i = 0; i < stated.count; i++) {
            *symbol = stated.items[i];
            for (size_t k = 0; k < asked.count && fxp_is_data_name((*symbol)->name); k++)
                if (asked.items[k] == *symbol) return node;
        }
    }
    return NULL;
}

static void report_question(fxp_verifier *v) {
    const fxp_question *question = v->program->unfinished;
    const fxp_expr *asked = fxp_substitute(v->sym, question->asked, &v->bindings);
    const fxp_dim *data = fxp_data_dim_in(v, asked);
    if (!data) {
        asked = question->asked;
        data = fxp_data_dim_in(v, asked);
    }
    const fxp_expr *symbol = data ? data->symbol : NULL;
    const fxp_node *source = data ? data->source : stated_source(v, &symbol);
    const bool is_condition = question->asked->sort == FXP_SORT_BOOL;
    fxp_diagnostic *error = fxp_report_node(
        v->ctx, source ? source : v->program->graph->output, FXP_ERROR, FXP_DATA_DEPENDENT,
        "export stopped where the model asks %s %s, and %s%s%s",
        is_condition ? "whether" : "for the value of", fxp_expr_text(v->ctx, asked),
        source ? fxp_format(v->ctx, "'%s' (%s) finds %s only at run time", source->name,
                            source->target ? source->target : "an input", symbol->name)
               : "only a run can tell",
        question->asked_at ? "; it asks at " : "", question->asked_at ? question->asked_at : "");
    if (source && is_truth_of_tensor(source))
        error->help = "Python cannot branch on a tensor's values: branch with " KEEP_BOTH
                      "\nif it is only a check, write torch._check(condition.item()) in its place";
    else
        error->help = (is_condition ? advise_on_condition : advise_on_number)(v, asked);
}

/* Export has not yet made blocks of no_grad and autocast, and prints no subgraph, so the walk finds faults
 * that are none of the model's. */
void fxp_verify_unfinished(fxp_verifier *v) {
    fxp_aside found;
    FXP_ASIDE(v->ctx, &found, fxp_walk_graph(v, v->program->graph, NULL); fxp_drop_follow_ons(v));
    if (found.cut_short) fxp_adopt(v->ctx, &found, FXP_ERROR);
    report_question(v);
}
