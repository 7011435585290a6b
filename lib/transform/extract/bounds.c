/* Where a part starts and ends, from the names of values or of a module. */
#include <stdlib.h>

#include "graph/modules.h"
#include "transform/extract/parts.h"

enum { LONGEST_LIST = 200 };

void fxp_refuse_cut(fxp_context *ctx, const fxp_node *node, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    fxp_report_node(ctx, node, FXP_ERROR, FXP_UNSERIALIZABLE, "%s", message)->help = help;
    fxp_unwind(ctx, FXP_INVALID);
}

static const char *suggested(fxp_context *ctx, const fxp_suggestion *suggestion, const char *otherwise) {
    return suggestion->best ? fxp_format(ctx, "did you mean '%s'?", suggestion->best) : otherwise;
}

static fxp_node_list with_nested_nodes(const fxp_program *program) {
    const fxp_graph *top = program->graph;
    fxp_node_list all = {0};
    for (size_t i = 0; i < top->nodes.count; i++) FXP_PUSH(program->ctx, all, top->nodes.items[i]);
    for (size_t i = 0; i < top->nodes.count; i++) {
        const fxp_graph *held =
            top->nodes.items[i]->kind == FXP_GET_ATTR ? top->nodes.items[i]->subgraph : NULL;
        FXP_EACH_NODE (node, held)
            if (node->kind != FXP_OUTPUT) FXP_PUSH(program->ctx, all, node);
    }
    return all;
}

static const fxp_node *value_named(fxp_program *program, const char *written) {
    fxp_context *ctx = program->ctx;
    const char *name = fxp_name(ctx, written + (*written == '%'));
    const fxp_node *node = fxp_map_get(&program->graph->nodes_by_name, name);
    if (node && node->type && (node->type->kind == FXP_TYPE_TENSOR || node->type->kind == FXP_TYPE_SYM))
        return node;
    if (node) {
        const char *item = NULL;
        FXP_EACH_NODE (user, program->graph)
            if (!item && fxp_is_getitem(user) && user->args[0].node == node) item = user->name;
        fxp_give_up(ctx, FXP_MISUSE, "'%s' is no single tensor or number%s", name,
                    item ? fxp_format(ctx, "; name one of its results, such as '%s'", item) : "");
    }
    fxp_suggestion suggestion = {.wanted = name};
    const fxp_node_list all = with_nested_nodes(program);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->name == name)
            fxp_give_up(ctx, FXP_MISUSE, "'%s' is inside a branch or a loop, which can be taken only whole",
                        name);
        if (i + 1 < program->graph->nodes.count) fxp_consider(&suggestion, all.items[i]->name);
    }
    fxp_give_up(ctx, FXP_MISUSE, "the program has no value '%s'; %s", name,
                suggested(ctx, &suggestion, "`fxport shapes` lists them"));
}

/* Whether what follows from the operand follows from more than the sizes of the inputs. */
static bool passes_on(const fxp_cut *cut, const fxp_node *node) {
    return !fxp_is_size(node) || fxp_mentions_data(cut->whole, node->type->value);
}

/* Adds what follows from the nodes that are marked, through operands or through writes. */
static void spread_forward(const fxp_cut *cut, bool *marked) {
    const fxp_graph *graph = cut->whole->graph;
    const fxp_flow *flow = &cut->flow;
    bool *written = FXP_NEW_ARRAY(cut->whole->ctx, bool, cut->whole->node_count);
    for (size_t i = 0; i + 1 < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        const fxp_node_list *operands = &flow->operands[node->id], *writes = &flow->writes[node->id];
        for (size_t k = 0; k < operands->count && !marked[node->id]; k++) {
            const uint32_t id = operands->items[k]->id;
            marked[node->id] = (marked[id] || written[flow->memory[id]]) &&
                               (!fxp_is_size_query(node) || passes_on(cut, node));
        }
        for (size_t k = 0; k < writes->count && marked[node->id]; k++)
            written[flow->memory[writes->items[k]->id]] = true;
    }
}

static fxp_output_spec spec_of(const fxp_program *program, size_t index) {
    return index < program->outputs.count ? program->outputs.items[index] : (fxp_output_spec){0};
}

static void add_output(fxp_cut *cut, const fxp_node *value, fxp_output_spec spec, bool as_made) {
    FXP_PUSH(cut->whole->ctx, cut->outputs, (fxp_part_output){value, spec, .as_made = as_made});
}

static bool is_mutation(fxp_output_kind kind) {
    return kind == FXP_OUTPUT_BUFFER_MUTATION || kind == FXP_OUTPUT_PARAMETER_MUTATION ||
           kind == FXP_OUTPUT_USER_INPUT_MUTATION;
}

/* Those of the whole that come from inside: its mutations, or else its other outputs. */
static void take_outputs(fxp_cut *cut, bool mutations) {
    const fxp_node *output = cut->whole->graph->output;
    for (size_t i = 0; i < output->arg_count; i++) {
        const fxp_output_spec spec = spec_of(cut->whole, i);
        const fxp_arg *arg = &output->args[i];
        if (arg->kind == FXP_ARG_NODE && cut->inside[arg->node->id] && is_mutation(spec.kind) == mutations &&
            spec.kind != FXP_OUTPUT_TOKEN)
            add_output(cut, arg->node, mutations ? spec : (fxp_output_spec){0}, false);
    }
}

static void bound_by_values(fxp_cut *cut, const fxp_part *wanted) {
    fxp_program *whole = cut->whole;
    bool *named = FXP_NEW_ARRAY(whole->ctx, bool, whole->node_count);
    cut->from_inputs = !wanted->from_count;
    for (size_t id = 0; id < whole->node_count; id++) cut->inside[id] = cut->from_inputs;
    for (size_t i = 0; i < wanted->from_count; i++) {
        const fxp_node *value = value_named(whole, wanted->from[i]);
        if (!named[value->id]) FXP_PUSH(whole->ctx, cut->inputs, value);
        named[value->id] = cut->inside[value->id] = true;
    }
    const char *start = cut->from_inputs ? "the inputs" : fxp_format(whole->ctx, "'%s'", wanted->from[0]);
    spread_forward(cut, cut->inside);
    for (size_t i = 0; i < wanted->to_count; i++) {
        const fxp_node *value = value_named(whole, wanted->to[i]);
        if (named[value->id])
            fxp_give_up(whole->ctx, FXP_MISUSE, "the part would both start and end at '%s'", value->name);
        if (!cut->inside[value->id] && !fxp_is_size(value))
            fxp_give_up(whole->ctx, FXP_MISUSE, "'%s' is not computed from %s%s", value->name, start,
                        cut->inputs.count > 1 ? " or the other values that the part starts at" : "");
        add_output(cut, value, (fxp_output_spec){0}, true);
    }
    if (!wanted->to_count) take_outputs(cut, false);
    if (!cut->outputs.count)
        fxp_give_up(whole->ctx, FXP_MISUSE,
                    "no output is computed from %s; say where the part ends with --to", start);
    if (!wanted->to_count) take_outputs(cut, true);
}

static _Noreturn void refuse_module(fxp_program *program, const char *path) {
    fxp_context *ctx = program->ctx;
    fxp_suggestion suggestion = {.wanted = path};
    fxp_buffer outermost = {.ctx = ctx};
    fxp_map stacks = {0}, seen = {0};
    const fxp_node_list all = with_nested_nodes(program);
    for (size_t at = 0; at < all.count; at++) {
        const fxp_module_stack *stack = fxp_module_stack_of(ctx, &stacks, all.items[at]);
        for (size_t i = 0; stack && i < stack->count; i++) {
            const char *known = stack->items[i].path;
            if (fxp_map_insert(ctx, &seen, known)->index++) continue;
            if (fxp_is_within_module(known, path))
                fxp_give_up(ctx, FXP_MISUSE,
                            "'%s' runs only inside a branch or a loop, which can be taken only whole", path);
            if (!fxp_is_within_module(path, known)) fxp_consider(&suggestion, known);
            if (outermost.length < LONGEST_LIST)
                fxp_putf(&outermost, "%s%s", outermost.length ? ", " : "it has ", known);
        }
    }
    if (!seen.count)
        fxp_give_up(
            ctx, FXP_MISUSE,
            "the input notes no modules, as printed text never does; use the .pt2, or --from and --to");
    if (outermost.length >= LONGEST_LIST) fxp_put(&outermost, " and more");
    fxp_give_up(ctx, FXP_MISUSE, "no call is made in a module '%s'; %s", path,
                suggested(ctx, &suggestion, outermost.bytes));
}

/* The outermost frame within the module, or NULL. */
static const fxp_module_frame *frame_within(const fxp_module_stack *stack, const char *path) {
    for (size_t i = 0; stack && i < stack->count; i++)
        if (fxp_is_within_module(stack->items[i].path, path)) return &stack->items[i];
    return NULL;
}

/* Marks the calls of one run of the module, and gives the number of runs. A container has one, which is all.
 */
static size_t mark_members(fxp_cut *cut, const char *path, size_t run) {
    fxp_context *ctx = cut->whole->ctx;
    const fxp_graph *graph = cut->whole->graph;
    fxp_map stacks = {0}, runs = {0};
    bool found = false;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind != FXP_CALL || fxp_is_size(node)) continue;
        const fxp_module_frame *frame = frame_within(fxp_module_stack_of(ctx, &stacks, node), path);
        if (fxp_is_getitem(node)) {
            cut->inside[node->id] = cut->inside[node->args[0].node->id];
        } else if (frame && frame->path == path) {
            fxp_map_slot *slot = fxp_map_insert(ctx, &runs, frame->key);
            if (!slot->index) slot->index = runs.count;
            cut->inside[node->id] = slot->index == run + 1;
        } else if (frame) {
            found = true;
        }
    }
    for (size_t i = 0; i < graph->nodes.count && found && !runs.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind != FXP_CALL || fxp_is_size(node)) continue;
        cut->inside[node->id] = fxp_is_getitem(node)
                                    ? cut->inside[node->args[0].node->id]
                                    : frame_within(fxp_module_stack_of(ctx, &stacks, node), path) != NULL;
    }
    return runs.count ? runs.count : found;
}

/* What lies on a way from one member to another must come along. */
static void close_gaps(fxp_cut *cut) {
    fxp_program *whole = cut->whole;
    bool *after = fxp_copy(whole->ctx, cut->inside, whole->node_count, sizeof(bool));
    spread_forward(cut, after);
    for (size_t i = whole->graph->nodes.count; i-- > 0;) {
        const fxp_node *node = whole->graph->nodes.items[i];
        const fxp_node_list *operands = &cut->flow.operands[node->id];
        for (size_t k = 0; k < operands->count && cut->inside[node->id]; k++)
            cut->inside[operands->items[k]->id] |= after[operands->items[k]->id];
    }
    for (size_t i = 0; i < whole->graph->nodes.count; i++) {
        const fxp_node *node = whole->graph->nodes.items[i];
        if (fxp_is_getitem(node)) cut->inside[node->id] |= cut->inside[node->args[0].node->id];
    }
}

/* The module's results are its values that the rest goes on with or, failing those, that nothing uses. */
static void find_module_outputs(fxp_cut *cut) {
    fxp_program *whole = cut->whole;
    const fxp_graph *graph = whole->graph;
    bool *leaves = FXP_NEW_ARRAY(whole->ctx, bool, whole->node_count),
         *used = FXP_NEW_ARRAY(whole->ctx, bool, whole->node_count);
    for (size_t i = 0; i + 1 < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        const fxp_node_list *operands = &cut->flow.operands[node->id];
        for (size_t k = 0; k < operands->count && !fxp_is_size(node) && !fxp_only_asserts(&cut->flow, node);
             k++)
            (cut->inside[node->id] ? used : leaves)[operands->items[k]->id] = true;
    }
    for (size_t i = 0; i < graph->output->arg_count; i++)
        if (graph->output->args[i].kind == FXP_ARG_NODE)
            (is_mutation(spec_of(whole, i).kind) ? used : leaves)[graph->output->args[i].node->id] = true;
    for (int unused = 0; unused < 2 && !cut->outputs.count; unused++) {
        for (size_t i = 0; i < graph->nodes.count; i++) {
            const fxp_node *node = graph->nodes.items[i];
            if (cut->inside[node->id] && (unused ? !used[node->id] : leaves[node->id]) &&
                !fxp_is_size(node) &&
                (node->type->kind == FXP_TYPE_TENSOR || node->type->kind == FXP_TYPE_SYM))
                add_output(cut, node, (fxp_output_spec){0}, false);
        }
    }
}

/* module = path ("@" run)?, where the first run is 0 */
static void bound_by_module(fxp_cut *cut, const char *module) {
    fxp_context *ctx = cut->whole->ctx;
    const char *mark = strrchr(module, '@');
    const bool numbered = mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
    const char *path = fxp_intern(ctx, module, numbered ? (size_t)(mark - module) : strlen(module));
    const size_t run = numbered ? strtoul(mark + 1, NULL, 10) : 0, runs = mark_members(cut, path, run);
    if (!runs) refuse_module(cut->whole, path);
    if (run >= runs || (runs > 1 && !numbered))
        fxp_give_up(ctx, FXP_MISUSE, "'%s' is called %zu time%s; name one call, from '%s@0' to '%s@%zu'",
                    path, runs, fxp_plural(runs), path, path, runs - 1);
    cut->is_module = true;
    close_gaps(cut);
    find_module_outputs(cut);
    if (!cut->outputs.count) fxp_give_up(ctx, FXP_MISUSE, "'%s' computes no value", module);
    take_outputs(cut, true);
}

fxp_cut fxp_mark_bounds(fxp_program *whole, const fxp_part *wanted) {
    if (!wanted->module == !(wanted->from_count || wanted->to_count))
        fxp_give_up(whole->ctx, FXP_MISUSE, "a part is either a module, or what lies between some values");
    fxp_cut cut = {whole, fxp_follow_flow(whole),
                   .inside = FXP_NEW_ARRAY(whole->ctx, bool, whole->node_count),
                   .role = FXP_NEW_ARRAY(whole->ctx, fxp_role, whole->node_count)};
    if (wanted->module)
        bound_by_module(&cut, wanted->module);
    else
        bound_by_values(&cut, wanted);
    return cut;
}
