/* The walk over a program's graphs, and the publishing of what it found. */
#include <string.h>

#include "verify/verifier.h"

static void note_use(fxp_verifier *v, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE && arg->node) v->values[arg->node->id].used = true;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++) note_use(v, &arg->items[i]);
}

static void note_uses(fxp_verifier *v, const fxp_graph *graph, const char *getitem) {
    FXP_EACH_NODE (node, graph) {
        v->values[node->id].object = node->id;
        for (size_t j = 0; j < node->arg_count; j++) note_use(v, &node->args[j]);
        if (node->target != getitem || node->arg_count != 2) continue;
        const fxp_arg *tuple = &node->args[0], *index = &node->args[1];
        if (tuple->kind != FXP_ARG_NODE || !tuple->node || index->kind != FXP_ARG_INT) continue;
        if (index->integer >= FXP_MAX_RESULTS || index->integer < -FXP_MAX_RESULTS) continue;
        const uint32_t needed = (uint32_t)(index->integer < 0 ? -index->integer : index->integer + 1);
        uint32_t *used = &v->values[tuple->node->id].results_used;
        if (needed > *used) *used = needed;
    }
}

fxp_verifier *fxp_new_verifier(fxp_program *program) {
    fxp_verifier *v = FXP_NEW(program->ctx, fxp_verifier);
    v->program = program;
    v->ctx = program->ctx;
    v->sym = program->sym;
    v->facts = fxp_facts_new(program->sym);
    v->memories.ctx = v->message.ctx = v->ctx;
    v->path = program->sym->yes;
    v->values = FXP_NEW_ARRAY(v->ctx, fxp_value_state, program->node_count);
    note_uses(v, program->graph, fxp_name(v->ctx, FXP_GETITEM));
    return v;
}

static const fxp_type *subgraph_input_type(fxp_verifier *v, const fxp_node *node, const fxp_type *given) {
    const fxp_type *earlier = v->values[node->id].current;
    if (given && earlier && !node->annotation && !v->at_sizes &&
        strcmp(fxp_type_text(v->ctx, given), fxp_type_text(v->ctx, earlier)) != 0) {
        fxp_report_node(v->ctx, node, FXP_ERROR, FXP_SHAPE_MISMATCH,
                        "'%s' is %s in one call of its subgraph and %s in another", node->name,
                        fxp_type_text(v->ctx, earlier), fxp_type_text(v->ctx, given))
            ->help = "each value has one type, so give each call a subgraph of its own";
        return NULL;
    }
    if (given) return fxp_reconcile_annotation(v, node, given);
    if (node->annotation) return fxp_trust_annotation(v, node);
    if (!v->ctx->error_count)
        fxp_report_node(v->ctx, node, FXP_ERROR, FXP_UNCHECKED_OP,
                        "'%s' has no type, and no checked operator gives it one", node->name)
            ->help = "annotate the subgraph's placeholders";
    return NULL;
}

static const fxp_type *attribute_type(fxp_verifier *v, const fxp_node *node) {
    if (node->subgraph) return fxp_new_type(v->ctx, FXP_TYPE_GRAPH);
    fxp_report_node(v->ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME, "there is no subgraph '%s'", node->target)
        ->help = "print(ep.graph) leaves subgraphs out; give fxport the text of print(ep)";
    return NULL;
}

static bool holds_misrecorded(const fxp_type *type) {
    for (size_t i = 0; type && i < type->count; i++)
        if (type->items[i]->misrecorded) return true;
    return type && type->misrecorded;
}

void fxp_walk_graph(fxp_verifier *v, const fxp_graph *graph, const fxp_type *const *inputs) {
    /* A subgraph is walked once for each call of it, which nesting could make exponential. */
    v->visits += graph->nodes.count;
    if (v->visits > (size_t)v->program->node_count * 16 + 100000)
        fxp_fatal(v->ctx, FXP_LIMIT, graph->nodes.items[0]->place,
                  "the subgraphs are called too many times over");
    fxp_map_set(v->ctx, &v->visited_graphs, graph, graph);
    size_t next_input = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        fxp_node *node = graph->nodes.items[i];
        fxp_value_state *value = &v->values[node->id];
        const fxp_type *given = node->kind == FXP_PLACEHOLDER && inputs ? inputs[next_input++] : NULL;
        value->type = value->reshaped = v->newest = NULL;
        fxp_trim_memos(v->facts);
        if (node->kind == FXP_CALL)
            fxp_verify_call(v, node);
        else if (node->kind == FXP_PLACEHOLDER && !node->broken)
            value->type = graph->parent ? subgraph_input_type(v, node, given) : fxp_input_type(v, node);
        else if (node->kind == FXP_GET_ATTR && !node->broken)
            value->type = attribute_type(v, node);
        value->misrecorded = holds_misrecorded(value->type);
        fxp_note_made(v, node);
    }
    for (size_t i = 0; i < graph->subgraphs.count; i++)
        if (!fxp_map_get(&v->visited_graphs, graph->subgraphs.items[i]))
            fxp_walk_graph(v, graph->subgraphs.items[i], NULL);
}

static void publish_types(fxp_verifier *v, const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph) {
        node->type = fxp_substitute_type(v->sym, v->values[node->id].type, &v->renames);
        node->casts_result = v->values[node->id].casts_result;
        if (node->type && node->type->misrecorded) node->annotation = NULL;
    }
}

static void publish(fxp_verifier *v) {
    fxp_program *program = v->program;
    publish_types(v, program->graph);
    for (size_t i = 0; i < v->findings.count; i++) {
        fxp_guard *guard = &v->findings.items[i].guard;
        guard->condition = fxp_substitute(v->sym, guard->condition, &v->renames);
        if (guard->kind != FXP_GUARD_TRACED) FXP_PUSH(v->ctx, program->derived_guards, *guard);
    }
    fxp_settle_data_dims(v, 0);
    for (size_t i = 0; i < v->data_dims.count; i++)
        if (!fxp_map_get(&v->renames, v->data_dims.items[i]->symbol))
            FXP_PUSH(v->ctx, program->data_dims, v->data_dims.items[i]);
    for (size_t i = 0; i < v->certainties.count && v->data_dims.count; i++)
        FXP_PUSH(v->ctx, program->certainties, fxp_substitute(v->sym, v->certainties.items[i], &v->renames));
    program->facts = v->facts;
    program->inferred = v->inferred;
    program->trusted = v->trusted;
}

void fxp_verify_program(fxp_program *program) {
    if (program->verified) return;
    fxp_verifier *v = fxp_new_verifier(program);
    fxp_assume_inputs(v);
    if (program->unfinished) {
        fxp_verify_unfinished(v);
    } else {
        fxp_walk_graph(v, program->graph, NULL);
        fxp_drop_follow_ons(v);
        fxp_check_outputs(v);
    }
    if (fxp_is_contradictory(v->facts) && !v->ctx->error_count)
        fxp_error(v->ctx, FXP_SHAPE_MISMATCH, FXP_NOWHERE,
                  "no sizes meet all the ranges and guards together");
    fxp_freeze_written_parameters(v);
    publish(v);
    fxp_report_guards(v);
    fxp_discard(v->ctx, v->values, program->node_count * sizeof *v->values);
    fxp_map_discard(v->ctx, &v->bindings);
    FXP_DISCARD_VEC(v->ctx, v->findings);
    for (size_t i = 0; i < v->ctx->diagnostics.count; i++) {
        const fxp_diagnostic *found = v->ctx->diagnostics.items[i];
        program->ill_formed |= found->severity == FXP_ERROR &&
                               (found->code <= FXP_ANNOTATION_MISMATCH || found->code == FXP_LIMIT);
    }
    program->verified = true;
}
