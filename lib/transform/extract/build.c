/* Builds the selected nodes into a program. */
#include "graph/note_keys.h"
#include "transform/extract/parts.h"
#include "verify/verify.h"

/* A size that is this many operators away from any that the part has is passed in. */
enum { LONGEST_SIZE_CHAIN = 200 };

typedef struct builder {
    fxp_cut *cut;
    fxp_program *whole, *part;
    fxp_context *ctx;
    fxp_part_dims dims;
    fxp_size_maker sizes;
    fxp_arg *stands_for; /* None until it is built */
    bool *reshaped;      /* by memory: a call changes its shape in place */
    fxp_map subgraphs, origins;
    fxp_node_list copied; /* the calls and subgraph nodes of the whole, for their annotations */
} builder;

static fxp_node *built(const builder *b, const fxp_node *node) {
    return b->stands_for[node->id].kind == FXP_ARG_NODE ? b->stands_for[node->id].node : NULL;
}

static fxp_node *add_node(builder *b, fxp_graph *graph, fxp_node_kind kind, const fxp_node *node) {
    fxp_node *made = fxp_add_node(b->part, graph, kind, node->name, node->place);
    b->stands_for[node->id] = fxp_reference_to(made);
    return made;
}

static void offer_sizes(builder *b, const fxp_node *node) {
    if (node->type && !b->reshaped[b->cut->flow.memory[node->id]])
        fxp_offer_sizes(&b->sizes, built(b, node), node->type);
}

static void add_input(builder *b, const fxp_node *value) {
    fxp_node *input = add_node(b, b->part->graph, FXP_PLACEHOLDER, value);
    const bool is_constant = value->kind == FXP_PLACEHOLDER && !value->annotation;
    input->input->value = is_constant ? value->input->value : NULL;
    input->annotation = is_constant ? NULL : fxp_type_as_input(&b->dims, value);
    b->part->constants_unknown |= is_constant && b->whole->constants_unknown;
    const char *layout = fxp_find_note(&value->notes, FXP_NOTE_LAYOUT);
    if (layout) fxp_set_note(b->ctx, &input->notes, FXP_NOTE_LAYOUT, layout);
    if (!is_constant) offer_sizes(b, value);
}

/* A tie names the first of its weights, which the part may lack. */
static void add_weight(builder *b, const fxp_node *node, fxp_map *first_of_tie) {
    fxp_node *weight = add_node(b, b->part->graph, FXP_PLACEHOLDER, node);
    *weight->input = *node->input;
    weight->annotation = node->annotation;
    weight->notes.items = FXP_NEW_ARRAY(b->ctx, fxp_note, node->notes.count);
    for (size_t i = 0; i < node->notes.count; i++)
        if (strcmp(node->notes.items[i].key, FXP_NOTE_TIED_TO) != 0)
            weight->notes.items[weight->notes.count++] = node->notes.items[i];
    const char *tied_to = fxp_find_note(&node->notes, FXP_NOTE_TIED_TO);
    fxp_map_slot *first = fxp_map_insert(b->ctx, first_of_tie, tied_to ? tied_to : node->input->target);
    if (!first->constant) first->constant = node->input->target;
    if (first->constant != node->input->target)
        fxp_set_note(b->ctx, &weight->notes, FXP_NOTE_TIED_TO, first->constant);
}

static fxp_node *copy_node(builder *b, fxp_graph *graph, const fxp_node *node, int depth);

static bool can_recompute(builder *b, const fxp_expr *size) {
    if (!fxp_can_make_size(&b->sizes, size)) fxp_solve_sizes(&b->sizes);
    return fxp_can_make_size(&b->sizes, size);
}

/* Only a size can be missing when it is used. */
static fxp_arg operand_for(builder *b, const fxp_node *node, int depth) {
    if (b->stands_for[node->id].kind != FXP_ARG_NONE) return b->stands_for[node->id];
    const fxp_expr *size = node->type->value;
    const fxp_node *measured = fxp_is_size_query(node) ? b->cut->flow.operands[node->id].items[0] : NULL;
    if (can_recompute(b, size)) {
        b->stands_for[node->id] = fxp_make_size(&b->sizes, size);
    } else if (node->kind == FXP_CALL && fxp_is_size(node) && !measured && depth < LONGEST_SIZE_CHAIN) {
        copy_node(b, b->part->graph, node, depth + 1);
    } else if (measured && b->cut->from_inputs && measured->kind == FXP_PLACEHOLDER && !built(b, measured)) {
        add_input(b, measured);
        copy_node(b, b->part->graph, node, depth + 1);
    } else {
        add_input(b, node);
    }
    return b->stands_for[node->id];
}

static fxp_arg *copy_args(builder *b, const fxp_arg *args, size_t count, int depth) {
    fxp_arg *copies = fxp_copy(b->ctx, args, count, sizeof *args);
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) copies[i].items = copy_args(b, args[i].items, args[i].count, depth);
        if (args[i].kind != FXP_ARG_NODE) continue;
        copies[i] = operand_for(b, args[i].node, depth);
        copies[i].keyword = args[i].keyword;
    }
    return copies;
}

static fxp_graph *copy_subgraph(builder *b, fxp_graph *parent, const fxp_graph *graph, fxp_place place) {
    fxp_graph *copy = fxp_map_get(&b->subgraphs, graph);
    if (copy) return copy;
    const char *name = graph->name;
    while (fxp_map_get(&parent->subgraphs_by_name, name))
        name = fxp_name(b->ctx, fxp_format(b->ctx, "%s_", name));
    copy = fxp_add_subgraph(b->part, parent, name, place);
    copy->return_style = graph->return_style;
    copy->notes = graph->notes;
    fxp_map_set(b->ctx, &b->subgraphs, graph, copy);
    for (size_t i = 0; i < graph->nodes.count; i++) copy_node(b, copy, graph->nodes.items[i], 0);
    return copy;
}

static fxp_node *copy_node(builder *b, fxp_graph *graph, const fxp_node *node, int depth) {
    fxp_arg *args = copy_args(b, node->args, node->arg_count, depth);
    fxp_node *copy = add_node(b, graph, node->kind, node);
    copy->target = node->target;
    copy->args = args;
    copy->arg_count = node->arg_count;
    copy->notes = node->notes;
    if (node->kind == FXP_GET_ATTR && node->subgraph) {
        copy->subgraph = copy_subgraph(b, graph, node->subgraph, node->place);
        copy->target = copy->subgraph->name;
    }
    b->cut->role[node->id] = FXP_KEPT;
    FXP_PUSH(b->ctx, b->copied, node);
    if (!graph->parent) offer_sizes(b, node);
    if (!fxp_is_size(node)) fxp_map_set(b->ctx, &b->origins, copy, node);
    return copy;
}

static bool has_all_operands(const builder *b, const fxp_node *node) {
    const fxp_node_list *operands = &b->cut->flow.operands[node->id];
    for (size_t i = 0; i < operands->count; i++)
        if (!built(b, operands->items[i])) return false;
    return node->kind == FXP_CALL;
}

static void add_inputs(builder *b) {
    const fxp_graph *graph = b->whole->graph;
    fxp_map first_of_tie = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (b->cut->role[node->id] != FXP_KEPT) continue;
        fxp_adopt_dims(&b->dims, node->annotation);
        add_weight(b, node, &first_of_tie);
    }
    for (size_t i = 0; i < b->cut->inputs.count; i++) fxp_adopt_dims(&b->dims, b->cut->inputs.items[i]->type);
    for (size_t i = 0; i < b->cut->inputs.count; i++) add_input(b, b->cut->inputs.items[i]);
}

static void add_calls(builder *b) {
    const fxp_graph *graph = b->whole->graph;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        const fxp_role role = b->cut->role[node->id];
        if (node->kind == FXP_PLACEHOLDER ||
            (role != FXP_KEPT && (role != FXP_WANTED || !has_all_operands(b, node))))
            continue;
        copy_node(b, b->part->graph, node, 0);
        /* At once, before a write can reach it. */
        for (size_t k = 0; k < b->cut->outputs.count; k++) {
            fxp_part_output *output = &b->cut->outputs.items[k];
            if (output->value == node && output->copied)
                output->copy = fxp_add_new_call(&b->sizes, node->name, "aten.clone.default",
                                                &b->stands_for[node->id], 1);
        }
    }
}

/* A mutation stays one while the part has what it changes. */
static bool has_target(const builder *b, const fxp_output_spec *spec) {
    const fxp_graph *graph = b->part->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *input = graph->placeholders.items[i];
        if (spec->target ==
            (spec->kind == FXP_OUTPUT_USER_INPUT_MUTATION ? input->name : input->input->target))
            return true;
    }
    return false;
}

/* PyTorch wants the mutations first. */
static void add_output(builder *b) {
    FXP_VEC(fxp_arg) returned = {0};
    for (int users = 0; users < 2; users++) {
        for (size_t i = 0; i < b->cut->outputs.count; i++) {
            const fxp_part_output *output = &b->cut->outputs.items[i];
            if ((output->spec.kind == FXP_OUTPUT_USER) != users || (!users && !has_target(b, &output->spec)))
                continue;
            const fxp_arg value =
                output->copy ? fxp_reference_to(output->copy) : operand_for(b, output->value, 0);
            FXP_PUSH(b->ctx, returned, value);
            FXP_PUSH(b->ctx, b->part->outputs, output->spec);
        }
    }
    const fxp_node *original = b->whole->graph->output;
    fxp_node *output = fxp_add_node(b->part, b->part->graph, FXP_OUTPUT, original->name, original->place);
    output->args = returned.items;
    output->arg_count = (uint32_t)returned.count;
}

/* Inputs were added as the need for them showed. */
static void put_inputs_first(fxp_program *part) {
    fxp_graph *graph = part->graph;
    size_t at = graph->nodes.count;
    for (size_t i = graph->nodes.count; i-- > 0;)
        if (graph->nodes.items[i]->kind != FXP_PLACEHOLDER) graph->nodes.items[--at] = graph->nodes.items[i];
    for (size_t i = 0; i < graph->placeholders.count; i++)
        graph->nodes.items[i] = graph->placeholders.items[i];
}

static fxp_program *new_part(const fxp_program *whole) {
    static const char *const kept_notes[] = {FXP_NOTE_VERIFIERS, FXP_NOTE_OPSET_VERSION,
                                             FXP_NOTE_TORCH_VERSION};
    fxp_program *part = fxp_new_program_beside(whole);
    part->form = whole->form;
    part->strides_unknown = whole->strides_unknown;
    part->guards_left_out_by = whole->guards_left_out_by;
    for (size_t i = 0; i < FXP_COUNT(kept_notes); i++) {
        const char *value = fxp_find_note(&whole->notes, kept_notes[i]);
        if (value) fxp_set_note(whole->ctx, &part->notes, kept_notes[i], value);
    }
    return part;
}

/* Its warnings would be those of the whole again. */
static void verify(fxp_program *part) {
    fxp_aside found;
    FXP_ASIDE(part->ctx, &found, fxp_verify_program(part));
    if (!fxp_adopt(part->ctx, &found, FXP_ERROR)) fxp_unwind(part->ctx, FXP_INVALID);
}

fxp_program *fxp_extract_part(fxp_program *program, const fxp_part *wanted) {
    fxp_context *ctx = program->ctx;
    const fxp_node **block_of = FXP_NEW_ARRAY(ctx, const fxp_node *, program->node_count);
    fxp_program *whole = fxp_open_blocks(program, block_of);
    fxp_cut cut = fxp_mark_bounds(whole, wanted);
    fxp_select_nodes(&cut);
    fxp_program *part = new_part(whole);
    builder b = {&cut,
                 whole,
                 part,
                 ctx,
                 fxp_new_part_dims(&cut, part),
                 {.whole = whole, .part = part},
                 FXP_NEW_ARRAY(ctx, fxp_arg, whole->node_count),
                 .reshaped = FXP_NEW_ARRAY(ctx, bool, whole->node_count)};
    FXP_EACH_NODE (node, whole->graph)
        if (cut.role[node->id] == FXP_KEPT && fxp_has_trait(node->op, FXP_CHANGES_SHAPE))
            b.reshaped[cut.flow.memory[node->id]] = true;
    add_inputs(&b);
    add_calls(&b);
    add_output(&b);
    for (size_t i = 0; i < b.copied.count; i++)
        built(&b, b.copied.items[i])->annotation = fxp_annotation_in_part(&b.dims, b.copied.items[i]);
    fxp_carry_guards(&b.dims);
    put_inputs_first(part);
    fxp_close_blocks(part, block_of, &b.origins);
    uint32_t id = 0;
    FXP_EACH_NODE (node, part->graph) node->id = id++;
    verify(part);
    return part;
}
