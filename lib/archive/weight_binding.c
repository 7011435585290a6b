/* Gives the inputs of a program their weights: those of its own archive, or those of a weights file. */
#include <string.h>

#include "archive/parts.h"
#include "archive/safetensors.h"

/* Each suggestion looks at every name, so only the first few faults get one. */
enum { MOST_SUGGESTIONS = 8, FIRST_BYTES = 64 };

typedef struct weight_index {
    fxp_weights weights;
    fxp_map state, constants; /* by name */
} weight_index;

static weight_index index_weights(fxp_context *ctx, fxp_weights weights, fxp_code code) {
    weight_index index = {.weights = weights};
    for (size_t i = 0; i < weights.count; i++) {
        fxp_weight *weight = weights.items[i];
        fxp_map_slot *slot =
            fxp_map_insert(ctx, weight->is_constant ? &index.constants : &index.state, weight->name);
        if (slot->value) fxp_fatal(ctx, code, FXP_NOWHERE, "the weight '%s' is listed twice", weight->name);
        slot->value = weight;
    }
    return index;
}

static fxp_weight *find_weight(const weight_index *index, const char *name, bool constant) {
    fxp_weight *weight = fxp_map_get(constant ? &index->constants : &index->state, name);
    return weight ? weight : fxp_map_get(constant ? &index->state : &index->constants, name);
}

static bool fits(const fxp_weight *weight, const fxp_type *type) {
    if (weight->pickled) return true;
    if (!type || type->kind != FXP_TYPE_TENSOR || type->dtype != weight->dtype || type->rank != weight->rank)
        return false;
    for (int i = 0; i < type->rank; i++) {
        /* A weight without values only stands in for one, and may do so for a dynamic size. */
        if (!fxp_is_int(type->sizes[i]) && !weight->storage) continue;
        if (!fxp_is_int_value(type->sizes[i], weight->sizes[i])) return false;
    }
    return true;
}

static void bind_weight(fxp_context *ctx, const fxp_node *node, fxp_weight *weight, const fxp_input *file) {
    if (fits(weight, node->annotation)) {
        node->input->weight = weight;
        return;
    }
    bool same_dtype = node->annotation && node->annotation->dtype == weight->dtype;
    fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS, "'%s' is %s in the graph, but %s in %s",
                    node->input->target,
                    node->annotation ? fxp_type_text(ctx, node->annotation) : "without a type",
                    weight->dtype ? fxp_weight_type_text(ctx, weight) : "of an unknown dtype", file->name)
        ->help =
        same_dtype ? "use the weights of the model that this graph was exported from"
                   : "fxport converts no values: export the model in the dtype of its weights, or cast them";
}

void fxp_bind_archive_weights(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const fxp_archive *archive = program->archive;
    weight_index index = index_weights(ctx, archive->weights, FXP_BAD_ARCHIVE);
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        if (!fxp_takes_weight(node->input) || !node->input->target) continue;
        fxp_weight *weight = find_weight(&index, node->input->target, fxp_is_kept_as_constant(node->input));
        if (weight)
            bind_weight(ctx, node, weight, archive->zip->input);
        else
            fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_ARCHIVE,
                            "the archive does not list the weight '%s'", node->input->target);
    }
}

static void list_archive_weights(void *state) {
    fxp_archive *archive = state;
    fxp_list_weights(archive->zip->ctx, archive);
}

/* Only plain tensors are taken from another archive, so nothing unsafe in it can reach the output. */
static fxp_weights weights_of_archive(fxp_context *ctx, const fxp_input *input) {
    fxp_archive *archive = fxp_open_archive(ctx, input, FXP_BAD_WEIGHTS);
    fxp_read_warily(archive, list_archive_weights, archive);
    return archive->weights;
}

static bool starts_as_json_object(fxp_context *ctx, const fxp_input *input) {
    char head[FIRST_BYTES + 1] = "";
    fxp_read_input(ctx, input, 0, head, input->size < FIRST_BYTES ? (size_t)input->size : FIRST_BYTES);
    return head[strspn(head, " \t\r\n")] == '{';
}

static fxp_weights read_weights_file(fxp_context *ctx, const fxp_input *input) {
    fxp_file_kind kind = fxp_kind_of_file(ctx, input);
    if (kind == FXP_FILE_ZIP) return weights_of_archive(ctx, input);
    if (kind == FXP_FILE_SAFETENSORS) return fxp_read_safetensors(ctx, input);
    if (kind == FXP_FILE_TEXT && starts_as_json_object(ctx, input))
        return fxp_read_safetensors_index(ctx, input);
    fxp_refuse_file(ctx, input, kind, FXP_BAD_WEIGHTS);
}

typedef struct attachment {
    fxp_context *ctx;
    const fxp_input *file;
    weight_index index;
    fxp_map taken;    /* the names that inputs ask for */
    fxp_map replaced; /* the new values of each view that the program's own archive had */
    size_t unlisted;
} attachment;

/* Equal for weights that are tied. */
static const char *view_key(fxp_context *ctx, const fxp_weight *weight) {
    fxp_buffer key = {.ctx = ctx};
    const int64_t head[] = {(int64_t)(intptr_t)weight->storage, weight->dtype, weight->offset};
    fxp_put_bytes(&key, head, sizeof head);
    fxp_put_bytes(&key, weight->sizes, (size_t)weight->rank * sizeof(int64_t));
    fxp_put_bytes(&key, weight->strides, (size_t)weight->rank * sizeof(int64_t));
    return fxp_intern(ctx, key.bytes, key.length);
}

static bool can_be_tied(const fxp_weight *weight) { return weight && weight->storage && !weight->pickled; }

/* Safetensors list tied weights under one name only, so the other names follow that one. */
static fxp_weight *replacement(attachment *a, const char *name, bool constant, const fxp_weight *old) {
    fxp_weight *weight = find_weight(&a->index, name, constant);
    return weight || !can_be_tied(old) ? weight : fxp_map_get(&a->replaced, view_key(a->ctx, old));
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

static void report_unlisted(attachment *a, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    const char *likely = a->unlisted++ < MOST_SUGGESTIONS ? likely_name(a, input->target) : NULL;
    const char *help = fxp_is_kept_as_constant(input)
                           ? "a state dict leaves out constants and non-persistent buffers: save "
                             "{**ep.state_dict, **ep.constants}"
                           : "a weight is found by its name in the model's state dict";
    fxp_report_node(a->ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS, "%s does not list the %s '%s'", a->file->name,
                    fxp_input_kind_name(input->kind), input->target)
        ->help = likely
                     ? fxp_format(a->ctx, "it lists '%s'; rename that, or change the input's target", likely)
                     : help;
}

static void attach_to_input(attachment *a, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    bool constant = fxp_is_kept_as_constant(input);
    fxp_weight *weight = replacement(a, input->target, constant, input->weight);
    if (!weight) {
        if (!constant || !input->weight || !fxp_has_values(input->weight)) report_unlisted(a, node);
    } else if (weight->pickled && weight->storage) {
        fxp_report_node(a->ctx, node, FXP_ERROR, FXP_UNSAFE_CONTENT,
                        "'%s' is a pickled object in %s, and PyTorch's loader would run it", input->target,
                        a->file->name)
            ->help = "--weights takes plain tensors only";
    } else {
        bind_weight(a->ctx, node, weight, a->file);
    }
}

/* The archive's weights that no input takes are passed on too, and must not keep stale values. */
static void replace_spare(attachment *a, fxp_weight **spare) {
    const fxp_weight *old = *spare, *weight = replacement(a, old->name, old->is_constant, old);
    if (!weight || weight->pickled || !weight->dtype || fxp_map_find(&a->taken, old->name)) return;
    *spare = fxp_copy(a->ctx, weight, 1, sizeof *weight);
    (*spare)->name = old->name;
    (*spare)->is_parameter = old->is_parameter;
    (*spare)->is_constant = old->is_constant;
}

void fxp_attach_weights(fxp_program *program, const fxp_input *input) {
    fxp_context *ctx = program->ctx;
    const fxp_graph *graph = program->graph;
    attachment a = {.ctx = ctx,
                    .file = input,
                    .index = index_weights(ctx, read_weights_file(ctx, input), FXP_BAD_WEIGHTS)};
    fxp_weights own = program->archive ? program->archive->weights : (fxp_weights){0};
    for (size_t i = 0; i < own.count; i++) {
        const fxp_weight *old = own.items[i], *weight = find_weight(&a.index, old->name, old->is_constant);
        if (weight && can_be_tied(old)) fxp_map_set(ctx, &a.replaced, view_key(ctx, old), weight);
    }
    for (size_t i = 0; i < graph->placeholders.count; i++)
        if (fxp_takes_weight(graph->placeholders.items[i]->input))
            (void)fxp_map_insert(ctx, &a.taken, graph->placeholders.items[i]->input->target);
    for (size_t i = 0; i < graph->placeholders.count; i++)
        if (fxp_takes_weight(graph->placeholders.items[i]->input))
            attach_to_input(&a, graph->placeholders.items[i]);
    for (size_t i = 0; i < own.count; i++) replace_spare(&a, &own.items[i]);
}
