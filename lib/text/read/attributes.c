/* What a graph reads from its module: subgraphs, weights, and objects that a call only names. */
#include "registry/registry.h"
#include "text/read/graph_reader.h"

/* How the calls of one graph use the attributes that are no subgraphs. */
typedef struct uses {
    fxp_program *program;
    fxp_map operands, objects, subgraphs;
    fxp_map first_reads; /* by target */
    fxp_map repeats;     /* from each later read to the first */
} uses;

/* NULL unless the argument is such an attribute. */
static fxp_node *loose_attribute(const fxp_arg *arg) {
    fxp_node *node = arg->kind == FXP_ARG_NODE ? arg->node : NULL;
    return node && node->kind == FXP_GET_ATTR && !node->subgraph ? node : NULL;
}

/* The object is not in the text, so its name stands for it. */
static void name_object(uses *u, fxp_arg *arg) {
    const fxp_node *object = loose_attribute(arg);
    if (!object) return;
    fxp_map_insert(u->program->ctx, &u->objects, object);
    arg->kind = FXP_ARG_STRING;
    arg->text = object->target;
}

/* Within a score_mod, t[i, j] is traced as flat_apply(function, spec, "...ModIndex", t, i, j), whose forward
 * is aten.index. */
static void restore_index(uses *u, fxp_node *call) {
    enum { FUNCTION, SPEC, CLASS, TENSOR, INDICES };
    fxp_arg *args = call->args;
    if (call->arg_count <= INDICES || args[CLASS].kind != FXP_ARG_STRING ||
        !fxp_ends_with(args[CLASS].text, "_trace_wrapped_higher_order_op.ModIndex") ||
        args[call->arg_count - 1].keyword)
        return;
    name_object(u, &args[FUNCTION]);
    name_object(u, &args[SPEC]);
    args[0] = args[TENSOR];
    args[1] = (fxp_arg){.kind = FXP_ARG_LIST, .items = args + INDICES, .count = call->arg_count - INDICES};
    call->arg_count = 2;
    call->target = fxp_name(u->program->ctx, "aten.index.Tensor");
}

/* A subgraph is an argument by itself, or the end of flex_attention's block mask. */
static void note_subgraphs(uses *u, const fxp_node *call) {
    const fxp_op *op = fxp_find_op(u->program, call->target);
    const size_t named = op ? op->signature->param_count : call->arg_count;
    for (size_t i = 0; i < call->arg_count && i <= named; i++) {
        const fxp_arg *arg = &call->args[i];
        const bool is_mask = i == named && arg->kind == FXP_ARG_TUPLE && arg->count;
        const fxp_node *node = is_mask ? loose_attribute(&arg->items[arg->count - 1])
                               : i < named && (!op || op->signature->params[i].kind == FXP_PARAM_ANY)
                                   ? loose_attribute(arg)
                                   : NULL;
        if (node && !node->annotation) fxp_map_insert(u->program->ctx, &u->subgraphs, node);
    }
}

/* Older releases show no type on a constant, and one on the copy that is made of it. */
static void take_type_of_copy(fxp_context *ctx, const fxp_node *call) {
    fxp_node *constant = loose_attribute(&call->args[0]);
    if (!constant || constant->annotation || !call->annotation || call->annotation->kind != FXP_TYPE_TENSOR ||
        !fxp_has_aten_stem(call->target, "lift_fresh_copy lift_fresh", false))
        return;
    fxp_type *type = fxp_copy(ctx, call->annotation, 1, sizeof *type);
    type->strides = NULL;
    constant->annotation = type;
}

/* make_fx reads an attribute anew for each use. As two inputs, one would miss what is written to the other.
 */
static void note_read(uses *u, fxp_node *read) {
    fxp_context *ctx = u->program->ctx;
    fxp_node *first = fxp_map_get(&u->first_reads, read->target);
    if (!first)
        fxp_map_set(ctx, &u->first_reads, read->target, read);
    else if (!read->annotation || read->annotation == first->annotation)
        fxp_map_set(ctx, &u->repeats, read, first);
}

static void use_first_reads(const uses *u, fxp_arg *args, size_t count) {
    for (fxp_arg *arg = args; arg < args + count; arg++) {
        fxp_node *first = loose_attribute(arg) ? fxp_map_get(&u->repeats, arg->node) : NULL;
        if (first) arg->node = first;
        if (fxp_is_sequence(arg) && arg->count) use_first_reads(u, arg->items, arg->count);
    }
}

static void find_uses(uses *u, const fxp_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        fxp_node *node = graph->nodes.items[i];
        if (node->kind == FXP_GET_ATTR && !node->subgraph && !node->broken) note_read(u, node);
        if (u->repeats.count && node->arg_count) use_first_reads(u, node->args, node->arg_count);
        if (node->kind == FXP_CALL && node->arg_count) {
            if (strcmp(node->target, FXP_CALL_DELEGATE) == 0) name_object(u, node->args);
            if (strcmp(node->target, "higher_order.flat_apply") == 0) restore_index(u, node);
            if (fxp_starts_with(node->target, "higher_order.")) note_subgraphs(u, node);
            take_type_of_copy(u->program->ctx, node);
        }
        fxp_mark_operands(u->program->ctx, &u->operands, node->args, node->arg_count);
    }
}

/* The text does not say what kind of weight an attribute is. PyTorch's tracers name those that they add. */
static fxp_input_kind likely_kind(const fxp_node *node) {
    const char *dot = strrchr(node->target, '.'), *name = dot ? dot + 1 : node->target;
    if (fxp_starts_with(name, "_tensor_constant") || fxp_starts_with(name, "lifted_tensor_") ||
        fxp_starts_with(name, "_frozen_param"))
        return FXP_INPUT_CONSTANT;
    const bool is_learnt =
        fxp_starts_with(name, "_param_constant") || strstr(name, "weight") || strstr(name, "bias");
    return is_learnt && (!node->annotation || fxp_category_of(node->annotation->dtype) >= FXP_CATEGORY_FLOAT)
               ? FXP_INPUT_PARAMETER
               : FXP_INPUT_BUFFER;
}

static void lift(fxp_context *ctx, fxp_node *node) {
    const fxp_input_spec input = {likely_kind(node), .persistent = true, .target = node->target,
                                  .place = node->place};
    node->kind = FXP_PLACEHOLDER;
    node->input = fxp_copy(ctx, &input, 1, sizeof input);
    node->target = NULL;
}

static void report_missing(fxp_program *program, const fxp_node *node) {
    if (node->annotation && node->annotation->kind == FXP_TYPE_TENSOR) {
        fxp_report_node(program->ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME,
                        "'%s' is a tensor that the subgraph holds itself, which no archive can store",
                        node->target)
            ->help = "make the tensor outside the branch or loop, and pass it as an operand";
        return;
    }
    fxp_report_node(program->ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME, "the text has no subgraph '%s'",
                    node->target)
        ->help = program->form == FXP_FORM_NODE
                     ? "print(ep.graph) leaves subgraphs out, so give print(ep); or add the subgraph after "
                       "this one, under a line `graph NAME():`"
                     : "give print(ep) or print_readable(), which show subgraphs";
}

/* False if the node is needed no more. */
static bool settle(fxp_graph_reader *r, const uses *u, const fxp_graph *graph, fxp_node *node) {
    if (fxp_map_find(&u->repeats, node)) return false;
    const bool is_object =
        fxp_map_find(&u->objects, node) ||
        (!node->annotation && (r->shows_types || fxp_starts_with(node->target, FXP_DELEGATE_PREFIX)));
    if (is_object && !fxp_map_find(&u->operands, node)) return false;
    if (graph->parent || fxp_map_find(&u->subgraphs, node) ||
        (node->annotation && node->annotation->kind != FXP_TYPE_TENSOR)) {
        node->broken = true;
        if (!r->is_partial) report_missing(u->program, node);
    } else {
        lift(u->program->ctx, node);
        r->is_unlifted = true;
    }
    return true;
}

static bool is_weight(const fxp_node *node) { return node->kind == FXP_PLACEHOLDER && node->input->target; }

/* Weights come before the user's inputs, as torch.export has them. */
static void put_inputs_first(fxp_context *ctx, fxp_graph *graph) {
    const size_t count = graph->nodes.count;
    fxp_node *const *const nodes = fxp_copy(ctx, graph->nodes.items, count, sizeof(fxp_node *));
    graph->nodes.count = graph->placeholders.count = 0;
    for (int rank = 0; rank < 3; rank++) {
        for (size_t i = 0; i < count; i++) {
            if ((is_weight(nodes[i]) ? 0 : nodes[i]->kind == FXP_PLACEHOLDER ? 1 : 2) != rank) continue;
            FXP_PUSH(ctx, graph->nodes, nodes[i]);
            if (rank < 2) FXP_PUSH(ctx, graph->placeholders, nodes[i]);
        }
    }
}

static void settle_graph(fxp_graph_reader *r, fxp_graph *graph) {
    uses u = {.program = r->sc.program};
    find_uses(&u, graph);
    size_t kept = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        fxp_node *node = graph->nodes.items[i];
        if (node->kind != FXP_GET_ATTR || node->subgraph || node->broken || settle(r, &u, graph, node))
            graph->nodes.items[kept++] = node;
        else
            fxp_map_set(r->sc.ctx, &graph->nodes_by_name, node->name, NULL);
    }
    graph->nodes.count = kept;
    if (!graph->parent && r->is_unlifted) put_inputs_first(r->sc.ctx, graph);
}

void fxp_link_attributes(fxp_graph_reader *r) {
    fxp_program *program = r->sc.program;
    FXP_VEC(fxp_graph *) unsettled = {0};
    for (size_t i = 0; i < r->attributes.count; i++) {
        fxp_node *node = r->attributes.items[i].node;
        fxp_graph *graph = r->attributes.items[i].graph;
        node->subgraph = fxp_map_get(&graph->subgraphs_by_name, node->target);
        if (!node->subgraph && (!unsettled.count || unsettled.items[unsettled.count - 1] != graph))
            FXP_PUSH(program->ctx, unsettled, graph);
    }
    if (!unsettled.count) return;
    for (size_t i = 0; i < unsettled.count; i++) settle_graph(r, unsettled.items[i]);
    program->node_count = 0;
    FXP_EACH_NODE (node, program->graph) node->id = program->node_count++;
}
