/* The program's edges: what its inputs let the verifier assume, and whether its outputs fit its signature. */
#include <string.h>

#include "verify/limits.h"

static void assume_ranges(fxp_verifier *v) {
    for (size_t i = 0; i < v->program->dims.count; i++) {
        const fxp_dim *dim = v->program->dims.items[i];
        if (dim->kind == FXP_DIM_DATA || fxp_map_get(&v->bindings, dim->symbol)) continue;
        /* The reader has reported an empty range; assuming it would prove everything. */
        const fxp_range range = v->untraced ? fxp_opened_range(dim) : dim->range;
        fxp_assume_range(v->facts, dim->symbol, range.min <= range.max ? range : (fxp_range){2, FXP_NO_MAX});
        if (dim->has_example) fxp_set_example(v->facts, dim->symbol, dim->example);
    }
}

static void assume_input(fxp_verifier *v, const fxp_node *node) {
    fxp_exprs symbols = {0};
    fxp_collect_type_symbols(v->ctx, node->annotation, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        if (!fxp_map_get(&v->bindings, symbols.items[i]))
            fxp_map_set(v->ctx, &v->bindings, symbols.items[i], symbols.items[i]);
    FXP_DISCARD_VEC(v->ctx, symbols);
    for (int axis = 0; axis < node->annotation->rank; axis++) {
        const fxp_expr *written = node->annotation->sizes[axis];
        if (fxp_is_int(written) && written->value >= 0) continue;
        if (!v->at_sizes && written->kind == FXP_EXPR_SYMBOL && fxp_bounds(v->facts, written).min >= 0)
            continue;
        const fxp_expr *size = fxp_substitute(v->sym, written, &v->bindings),
                       *possible = fxp_ge(v->sym, size, v->sym->zero);
        if (!fxp_is_invalid(size) && fxp_prove(v->facts, possible) != FXP_NEVER) {
            fxp_assume(v->facts, possible);
            continue;
        }
        const fxp_code code = fxp_is_invalid(size) ? FXP_LIMIT
                              : v->at_sizes        ? FXP_CONSTRAINT_VIOLATION
                                                   : FXP_BAD_SPEC;
        fxp_error(v->ctx, code, node->input->place, "axis %d of '%s' has the size %s, which %s", axis,
                  node->name, fxp_expr_text(v->ctx, written),
                  fxp_is_invalid(size) ? "has no 64-bit value" : "is negative")
            ->node = node->name;
    }
}

static void assume_guards(fxp_verifier *v, fxp_guard_kind kind) {
    for (size_t i = 0; i < v->program->guards.count; i++) {
        const fxp_guard *guard = &v->program->guards.items[i];
        if (guard->kind != kind) continue;
        if (!guard->condition) {
            fxp_warning(v->ctx, FXP_CONSTRAINT_VIOLATION, guard->place,
                        "PyTorch recorded a guard that fxport cannot read: %s", guard->code)
                ->help = "it is kept, but neither assumed nor checked";
            continue;
        }
        const fxp_expr *condition =
            fxp_to_bool(v->sym, fxp_substitute(v->sym, guard->condition, &v->bindings));
        const fxp_truth truth = fxp_prove(v->facts, condition);
        if (truth == FXP_NEVER)
            fxp_error(v->ctx, FXP_BAD_SPEC, guard->place,
                      "no sizes meet the guard %s, given the ranges and the guards before it",
                      fxp_expr_text(v->ctx, guard->condition));
        else if (truth == FXP_UNDECIDED && kind == FXP_GUARD_TRACED)
            fxp_add_guard(v, (fxp_guard){kind, condition, .reason = FXP_TRACED_REASON, .place = guard->place},
                          NULL);
        else
            fxp_assume(v->facts, condition);
    }
}

void fxp_assume_inputs(fxp_verifier *v) {
    const fxp_graph *graph = v->program->graph;
    assume_ranges(v);
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (node->annotation && !node->broken) assume_input(v, node);
    }
    assume_guards(v, FXP_GUARD_PROMISED);
    if (!v->at_sizes) {
        v->program->declared_facts = v->facts;
        v->facts = fxp_facts_extend(v->facts);
    }
    if (!v->untraced) assume_guards(v, FXP_GUARD_TRACED);
}

static bool has_bad_size(const fxp_type *tensor) {
    for (int axis = 0; axis < tensor->rank; axis++)
        if (fxp_is_invalid(tensor->sizes[axis]) ||
            (fxp_is_int(tensor->sizes[axis]) && tensor->sizes[axis]->value < 0))
            return true;
    return false;
}

const fxp_type *fxp_input_type(fxp_verifier *v, const fxp_node *placeholder) {
    const fxp_input_spec *input = placeholder->input;
    if (!placeholder->annotation) {
        fxp_call literal = {.ctx = v->ctx, .sym = v->sym, .verifier = v, .node = placeholder};
        return input->value ? fxp_type_of(&literal, input->value) : fxp_new_type(v->ctx, FXP_TYPE_OPAQUE);
    }
    const fxp_type *declared = placeholder->annotation;
    if (v->at_sizes) declared = fxp_substitute_type(v->sym, declared, &v->bindings);
    if (has_bad_size(declared)) return NULL;
    if (fxp_has_too_many_elements(declared)) {
        fxp_error(v->ctx, FXP_LIMIT, input->place,
                  "'%s' is %s, whose number of elements does not fit in 64 bits", placeholder->name,
                  fxp_type_text(v->ctx, declared))
            ->node = placeholder->name;
        return NULL;
    }
    fxp_type *type = fxp_copy(v->ctx, declared, 1, sizeof *declared);
    type->contiguous |= !type->strides && input->kind == FXP_INPUT_USER && !v->program->strides_unknown;
    return type;
}

/* What a mutation or gradient output must name; FXP_INPUT_KIND_COUNT for an output that names nothing. */
static fxp_input_kind kind_of_target(fxp_output_kind kind) {
    switch (kind) {
    case FXP_OUTPUT_BUFFER_MUTATION: return FXP_INPUT_BUFFER;
    case FXP_OUTPUT_PARAMETER_MUTATION:
    case FXP_OUTPUT_GRADIENT_TO_PARAMETER: return FXP_INPUT_PARAMETER;
    case FXP_OUTPUT_USER_INPUT_MUTATION:
    case FXP_OUTPUT_GRADIENT_TO_USER_INPUT: return FXP_INPUT_USER;
    default: return FXP_INPUT_KIND_COUNT;
    }
}

/* The program copies a mutation's output into its target. */
static const fxp_type *check_write_back(fxp_call *c) {
    const fxp_type *target = fxp_type_of(c, c->bound[0]), *written = fxp_type_of(c, c->bound[1]);
    if (target->kind != FXP_TYPE_TENSOR || written->kind != FXP_TYPE_TENSOR)
        fxp_fail(c, FXP_BAD_SPEC, "a mutation or gradient of '%s' must be a tensor", c->bound[0]->node->name);
    fxp_require_expandable(c, written, target);
    return target;
}

static void check_output(fxp_verifier *v, const fxp_map *weights, const fxp_output_spec *spec,
                         const fxp_arg *returned) {
    const fxp_graph *graph = v->program->graph;
    const fxp_input_kind kind = kind_of_target(spec->kind);
    if (kind == FXP_INPUT_KIND_COUNT) return;
    fxp_node *target =
        spec->target ? fxp_map_get(kind == FXP_INPUT_USER ? &graph->nodes_by_name : weights, spec->target)
                     : NULL;
    if (!target || target->kind != FXP_PLACEHOLDER || target->input->kind != kind) {
        fxp_error(v->ctx, FXP_BAD_SPEC, spec->place.line ? spec->place : graph->output->place,
                  "the target '%s' of a %s is no %s", spec->target ? spec->target : "",
                  fxp_output_kind_name(spec->kind), fxp_input_kind_name(kind));
        return;
    }
    const fxp_arg *operands[] = {&(fxp_arg){.kind = FXP_ARG_NODE, .node = target}, returned};
    fxp_attempt(
        &(fxp_call){.ctx = v->ctx, .sym = v->sym, .verifier = v, .node = graph->output, .bound = operands},
        check_write_back, NULL);
}

static bool are_alike(fxp_context *ctx, const fxp_node *a, const fxp_node *b) {
    if (!a->annotation || !b->annotation) return true;
    return a->input->kind == b->input->kind &&
           strcmp(fxp_type_text(ctx, a->annotation), fxp_type_text(ctx, b->annotation)) == 0;
}

static fxp_map weights_by_target(fxp_verifier *v) {
    const fxp_graph *graph = v->program->graph;
    fxp_map weights = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (!node->input->target || node->input->kind == FXP_INPUT_USER) continue;
        const fxp_node *earlier = fxp_map_get(&weights, node->input->target);
        /* PyTorch 2.6 gives tied weights one target, so that alone is no fault. */
        if (earlier && earlier->name != node->name && !are_alike(v->ctx, earlier, node))
            fxp_error(v->ctx, FXP_DUPLICATE_NAME, node->input->place,
                      "'%s' and '%s' differ, but both have the target '%s'", earlier->name, node->name,
                      node->input->target);
        fxp_map_set(v->ctx, &weights, node->input->target, node);
    }
    return weights;
}

void fxp_check_outputs(fxp_verifier *v) {
    const fxp_program *program = v->program;
    const fxp_node *output = program->graph->output;
    const fxp_map weights = weights_by_target(v);
    if (!output && !v->ctx->error_count)
        fxp_error(v->ctx, FXP_SYNTAX, FXP_NOWHERE, "the graph does not end in a return");
    if (!output || output->broken || !program->outputs.count) return;
    if (program->outputs.count != output->arg_count) {
        fxp_report_node(v->ctx, output, FXP_ERROR, FXP_BAD_SPEC,
                        "the graph returns %u value%s, but `outputs` lists %zu", output->arg_count,
                        output->arg_count == 1 ? "" : "s", program->outputs.count);
        return;
    }
    for (size_t i = 0; i < output->arg_count; i++)
        check_output(v, &weights, &program->outputs.items[i], &output->args[i]);
}
