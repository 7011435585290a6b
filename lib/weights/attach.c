/* Replaces the weights of a program with those of a weights file. */
#include <stdlib.h>
#include <string.h>

#include "graph/note_keys.h"
#include "registry/effects.h"
#include "text/print/parts.h"
#include "weights/binding.h"
#include "weights/weights.h"

/* Each suggestion looks at every name, so only the first few faults get one. */
enum { MOST_SUGGESTIONS = 8 };

typedef struct attachment {
    fxp_context *ctx;
    const fxp_program *program;
    const fxp_input *file;
    fxp_weight_index index;
    fxp_map taken;    /* the names that inputs ask for */
    fxp_map replaced; /* a tie's key -> its new values */
    fxp_map takers;   /* the view key of new values -> the first input that took them */
    size_t unlisted;
    bool reads_memory; /* the graph sees the strides and offsets of tensors */
} attachment;

/* Equal for weights that are tied, in the program's own archive or by its statement. */
static const char *tie_key(fxp_context *ctx, const fxp_weight *old, const char *stated) {
    return old && !old->pickled && (old->storage || old->object) ? fxp_view_key(ctx, old) : stated;
}

/* A file may list tied weights under one name, as safetensors do, or under several with equal values. */
static void find_replacement(attachment *a, const char *key, const char *name, bool constant) {
    const fxp_weight *weight = fxp_find_weight(&a->index, name, constant),
                     *first = fxp_map_get(&a->replaced, key);
    if (!weight || weight == first) return;
    if (!first)
        fxp_map_set(a->ctx, &a->replaced, key, weight);
    else if (first->pickled || weight->pickled || !fxp_same_values(a->ctx, first, weight))
        fxp_error(a->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE,
                  "'%s' and '%s' are tied in the program, and %s has different values for them", first->name,
                  name, a->file->name)
            ->help = "use the weights of a tied model, or export the model again without the tie";
}

static bool has_extra_prefix(const char *name, const char *rest) {
    size_t length = strlen(name), tail = strlen(rest);
    return length > tail && name[length - tail - 1] == '.' && fxp_ends_with(name, rest);
}

static const char *likely_name(const attachment *a, const char *wanted) {
    fxp_suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; i < a->index.weights.count; i++) {
        const char *name = a->index.weights.items[i]->name;
        if (fxp_map_find(&a->taken, name)) continue;
        if (has_extra_prefix(name, wanted) || has_extra_prefix(wanted, name)) return name;
        fxp_consider(&suggestion, name);
    }
    return suggestion.best;
}

/* torch.export gives each name of a tie an input, and reads only one of them. That is a sign, and no proof.
 */
static const char *help_with_tie(const attachment *a, const fxp_node *node) {
    const fxp_graph *graph = a->program->graph;
    fxp_map read = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        fxp_mark_operands(a->ctx, &read, graph->nodes.items[i]->args, graph->nodes.items[i]->arg_count);
    bool is_read = fxp_map_find(&read, node);
    fxp_buffer names = {.ctx = a->ctx};
    const fxp_node *twin = NULL;
    for (size_t i = 0, count = 0; i < graph->placeholders.count && count < MOST_SUGGESTIONS; i++) {
        const fxp_node *other = graph->placeholders.items[i];
        if (other->input->kind != node->input->kind || (fxp_map_find(&read, other) != NULL) == is_read)
            continue;
        const fxp_weight *listed = fxp_find_weight(&a->index, other->input->target, false);
        if (!listed || listed->pickled || !fxp_weight_fits(listed, node->annotation)) continue;
        fxp_putf(&names, "%s'%s'", count++ ? " or " : "", other->input->target);
        if (!twin) twin = other;
    }
    if (!twin) return NULL;
    fxp_buffer help = {.ctx = a->ctx};
    fxp_putf(&help,
             "it looks tied to %s: the type is the same, and the graph reads only one of the two. "
             "If the model ties them, write in the spec\n  inputs:\n    ",
             names.bytes);
    fxp_put_yaml_key(&help, node->name);
    fxp_put(&help, "{tied_to: ");
    fxp_put_yaml_text(&help, fxp_tie_of(twin));
    fxp_put_char(&help, '}');
    return help.bytes;
}

static void report_unlisted(attachment *a, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    bool suggests = a->unlisted++ < MOST_SUGGESTIONS;
    const char *likely = suggests ? likely_name(a, input->target) : NULL;
    const char *tie = suggests ? help_with_tie(a, node) : NULL;
    const char *help = fxp_is_kept_as_constant(input)
                           ? "a state dict leaves out constants and non-persistent buffers: save "
                             "{**ep.state_dict, **ep.constants}"
                           : "a weight is found by its name in the model's state dict";
    fxp_report_node(a->ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS, "%s does not list the %s '%s'", a->file->name,
                    fxp_input_kind_name(input->kind), input->target)
        ->help = tie ? tie
                 : likely
                     ? fxp_format(a->ctx, "it lists '%s'; rename that, or change the input's target", likely)
                     : help;
}

static bool may_read_strides(const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph)
        if (node->kind == FXP_CALL && (!node->op || fxp_has_trait(node->op, FXP_READS_STRIDES))) return true;
    return false;
}

/* Whether the weight lies in its storage as the type says, or can be rearranged to. */
static bool can_lie_as_stated(fxp_context *ctx, const fxp_weight *weight, const fxp_type *type) {
    const fxp_expr *offset = type->storage_offset;
    bool same = offset ? fxp_is_int_value(offset, weight->offset) : !weight->offset;
    if (!type->strides || fxp_stated_dense_strides(ctx, type)) return same && !weight->offset;
    for (int i = 0; i < type->rank; i++)
        same = same && fxp_is_int_value(type->strides[i], weight->strides[i]);
    return same;
}

/* False, with an error, if `weight` must not take the place of `old`, which may be NULL. */
static bool may_replace(const attachment *a, const char *name, const fxp_weight *old,
                        const fxp_weight *weight) {
    if (weight->pickled && weight->storage)
        fxp_error(a->ctx, weight->embedded ? FXP_BAD_WEIGHTS : FXP_UNSAFE_CONTENT, FXP_NOWHERE,
                  "'%s' is a pickled object in %s, and not a plain tensor", name, a->file->name)
            ->help = "--weights takes plain tensors only";
    else if (old && old->storage && !fxp_has_values(weight))
        fxp_error(a->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "'%s' has values in the program, and none in %s",
                  name, a->file->name)
            ->help = "that file was saved from a model on the meta device, or without weights";
    else
        return true;
    return false;
}

/* safetensors.torch.save_model notes a transposed view under the name of its base, just as it notes a tie. */
static void refuse_false_tie(attachment *a, const fxp_node *node) {
    const fxp_weight *weight = node->input->weight;
    const fxp_node *first = fxp_map_get(&a->takers, fxp_view_key(a->ctx, weight));
    if (!first) {
        fxp_map_set(a->ctx, &a->takers, fxp_view_key(a->ctx, weight), node);
        return;
    }
    fxp_weight stated = *weight;
    stated.strides = fxp_stated_dense_strides(a->ctx, first->annotation);
    const int64_t *own = fxp_stated_dense_strides(a->ctx, node->annotation);
    if (stated.strides && own && !fxp_has_strides(&stated, own))
        fxp_report_node(a->ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS,
                        "%s has one tensor for '%s' and '%s', and the graph gives them different strides",
                        a->file->name, first->input->target, node->input->target)
            ->help = "save a contiguous copy under each name";
}

static void attach_to_input(attachment *a, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    const fxp_weight *old = input->weight;
    fxp_weight *weight = fxp_map_get(&a->replaced, tie_key(a->ctx, old, fxp_tie_of(node)));
    if (!weight) {
        if (!fxp_is_kept_as_constant(input) || !old || !fxp_has_values(old)) report_unlisted(a, node);
        return;
    }
    if (!may_replace(a, input->target, old, weight)) return;
    fxp_bind_weight(a->ctx, node, weight, a->file);
    if (input->weight != weight || !weight->storage) return;
    refuse_false_tie(a, node);
    const char *layout = fxp_find_note(&node->notes, FXP_NOTE_LAYOUT);
    if (layout)
        fxp_report_node(a->ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS, "'%s' is %s in the graph, but dense in %s",
                        input->target, layout, a->file->name);
    else if (a->reads_memory && !can_lie_as_stated(a->ctx, weight, node->annotation))
        fxp_report_node(
            a->ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS,
            "'%s' has other strides or another offset in %s, and the graph reads tensors by those",
            input->target, a->file->name)
            ->help = "clone the weight before the export, so that it has a storage of its own";
}

/* The archive's weights that no input takes are passed on too, and must not keep stale values. */
static void replace_spare(attachment *a, fxp_weight **spare) {
    const fxp_weight *old = *spare, *weight = fxp_map_get(&a->replaced, tie_key(a->ctx, old, old->name));
    if (!weight || fxp_map_find(&a->taken, old->name) || !may_replace(a, old->name, old, weight)) return;
    if (!weight->pickled && !weight->dtype)
        fxp_fatal(a->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "'%s' is of an unknown dtype in %s", old->name,
                  a->file->name);
    *spare = fxp_copy(a->ctx, weight, 1, sizeof *weight);
    (*spare)->name = old->name;
    (*spare)->is_parameter = old->is_parameter;
    (*spare)->is_constant = old->is_constant;
}

static uint64_t first_byte(const fxp_weight *weight) {
    return (uint64_t)weight->offset * fxp_dtype_info_of(weight->dtype)->bytes;
}

static int by_place(const void *left, const void *right) {
    const fxp_weight *a = *(fxp_weight *const *)left, *b = *(fxp_weight *const *)right;
    int order = strcmp(a->storage->entry->name, b->storage->entry->name);
    if (!order) order = (first_byte(a) > first_byte(b)) - (first_byte(a) < first_byte(b));
    return order ? order : strcmp(a->name, b->name);
}

static bool still_overlap(const attachment *a, const fxp_weight *const old[2]) {
    const fxp_weight *now[2];
    for (int i = 0; i < 2; i++) {
        now[i] = fxp_map_get(&a->replaced, fxp_view_key(a->ctx, old[i]));
        if (!now[i]) now[i] = old[i];
    }
    if (now[0] == now[1]) return true;
    for (int i = 0; i < 2; i++)
        if (now[i]->pickled || now[i]->offset != old[i]->offset || now[i]->rank != old[i]->rank ||
            !fxp_has_strides(old[i], now[i]->strides))
            return false;
    return now[0]->storage == now[1]->storage;
}

/* A write to one weight shows in another that overlaps it, and a file of separate tensors would end that. */
static void refuse_parted_views(const attachment *a, fxp_weights own) {
    fxp_weights views = {0};
    for (size_t i = 0; i < own.count; i++)
        if (own.items[i]->storage && own.items[i]->storage->entry && !own.items[i]->pickled &&
            fxp_weight_bytes(own.items[i]))
            FXP_PUSH(a->ctx, views, own.items[i]);
    if (views.count) qsort(views.items, views.count, sizeof(fxp_weight *), by_place);
    for (size_t i = 1, widest = 0; i < views.count; i++) {
        const fxp_weight *const pair[] = {views.items[widest], views.items[i]};
        bool shared = pair[0]->storage == pair[1]->storage;
        if (shared && first_byte(pair[1]) < fxp_weight_reach(pair[0]) && !still_overlap(a, pair))
            fxp_fatal(a->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE,
                      "'%s' and '%s' share memory in the program, which writes in place, and do not in %s",
                      pair[0]->name, pair[1]->name, a->file->name);
        if (!shared || fxp_weight_reach(pair[1]) > fxp_weight_reach(pair[0])) widest = i;
    }
}

void fxp_replace_weights(fxp_program *program, fxp_weights weights, const fxp_input *file) {
    fxp_context *ctx = program->ctx;
    const fxp_graph *graph = program->graph;
    attachment a = {.ctx = ctx,
                    .program = program,
                    .file = file,
                    .index = fxp_index_weights(ctx, weights, FXP_BAD_WEIGHTS),
                    .reads_memory = may_read_strides(graph)};
    for (size_t i = 0; i < a.index.weights.count; i++) a.index.weights.items[i]->attached = true;
    fxp_weights own = program->archive ? program->archive->weights : (fxp_weights){0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (!fxp_takes_weight(node->input)) continue;
        (void)fxp_map_insert(ctx, &a.taken, node->input->target);
        find_replacement(&a, tie_key(ctx, node->input->weight, fxp_tie_of(node)), node->input->target,
                         fxp_is_kept_as_constant(node->input));
    }
    for (size_t i = 0; i < own.count; i++) {
        const fxp_weight *old = own.items[i];
        if (!fxp_map_find(&a.taken, old->name))
            find_replacement(&a, tie_key(ctx, old, old->name), old->name, old->is_constant);
    }
    if (fxp_may_change_weights(program)) refuse_parted_views(&a, own);
    for (size_t i = 0; i < graph->placeholders.count; i++)
        if (fxp_takes_weight(graph->placeholders.items[i]->input))
            attach_to_input(&a, graph->placeholders.items[i]);
    for (size_t i = 0; i < own.count; i++) replace_spare(&a, &own.items[i]);
}
