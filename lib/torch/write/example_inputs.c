/* The example inputs: the archive's own, or else zeros that are built along the in_spec, or none. */
#include "torch/write/example_inputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "torch/python_code.h"
#include "torch/read/saved_file.h"

enum { UNHINTED_SIZE = 2, WIDEST_ELEMENT = 16 };

typedef struct maker {
    const fxp_record_writer *w;
    fxp_pickler pickler;
    size_t next_input;
} maker;

static int64_t example_size(const maker *m, const fxp_expr *size) {
    const fxp_expr *hint = fxp_substitute(m->w->program->sym, size, &m->w->sizes.hints);
    return fxp_is_int(hint) ? hint->value : UNHINTED_SIZE;
}

static bool put_zeros(maker *m, const fxp_type *type) {
    static const unsigned char zeros[WIDEST_ELEMENT];
    fxp_context *ctx = m->w->ctx;
    int64_t *sizes = FXP_NEW_ARRAY(ctx, int64_t, (size_t)type->rank);
    fxp_storage *storage = FXP_NEW(ctx, fxp_storage);
    storage->size = fxp_dtype_info_of(type->dtype)->bytes;
    storage->span = (fxp_span){fxp_memory_input(ctx, "zeros", zeros, sizeof zeros), 0, storage->size};
    int64_t elements = (int64_t)storage->size;
    for (int axis = 0; axis < type->rank; axis++) {
        sizes[axis] = example_size(m, type->sizes[axis]);
        if (sizes[axis] < 0 || __builtin_mul_overflow(elements, sizes[axis], &elements)) return false;
    }
    fxp_weight *tensor = FXP_NEW(ctx, fxp_weight);
    *tensor = (fxp_weight){.dtype = type->dtype,
                           .rank = type->rank,
                           .sizes = sizes,
                           .strides = FXP_NEW_ARRAY(ctx, int64_t, (size_t)type->rank),
                           .device = type->device,
                           .storage = storage};
    fxp_pickle_tensor(&m->pickler, tensor);
    return true;
}

static bool put_leaf(maker *m) {
    const fxp_lowered_graph *graph = m->w->lowered->graph;
    while (graph->inputs.items[m->next_input]->node.input->kind != FXP_INPUT_USER) m->next_input++;
    const fxp_node *input = &graph->inputs.items[m->next_input++]->node;
    fxp_arg literal = input->input->value ? *input->input->value : (fxp_arg){.kind = FXP_ARG_NONE};
    if (input->type && input->type->kind != FXP_TYPE_SYM)
        return input->type->kind == FXP_TYPE_TENSOR && put_zeros(m, input->type);
    if (input->type) literal = (fxp_arg){.kind = FXP_ARG_INT, .integer = example_size(m, input->type->value)};
    fxp_pickle_literal(&m->pickler, &literal);
    return true;
}

static bool put_key(maker *m, const fxp_tree *key) {
    if (key && key->kind == FXP_TREE_NUMBER && !key->text[strspn(key->text, "-0123456789")]) {
        fxp_pickle_literal(&m->pickler,
                           &(fxp_arg){.kind = FXP_ARG_INT, .integer = strtoll(key->text, NULL, 10)});
        return true;
    }
    const char *text = fxp_tree_string(key);
    if (text) fxp_pickle_string(&m->pickler, text);
    return text;
}

static bool put_structure(maker *m, const fxp_pytree *tree) {
    if (tree->kind > FXP_PY_DICT) return tree->kind == FXP_PY_LEAF && put_leaf(m);
    fxp_pickle_begin(&m->pickler, tree->kind);
    for (size_t i = 0; i < tree->children.count; i++) {
        if (tree->kind == FXP_PY_DICT && !put_key(m, fxp_tree_item(tree->keys, i))) return false;
        if (!put_structure(m, tree->children.items[i])) return false;
    }
    fxp_pickle_end(&m->pickler, tree->kind);
    return true;
}

static const char *unquotable_within(const fxp_tree *context) {
    const char *found = NULL;
    for (size_t i = 0; i < fxp_tree_count(context) && !found; i++) {
        const char *text = fxp_tree_string(fxp_tree_item(context, i));
        found = text && !fxp_is_quotable(text) ? text : unquotable_within(fxp_tree_item(context, i));
    }
    return found;
}

static const char *unquotable_key(const fxp_pytree *tree) {
    const char *found = unquotable_within(tree->context);
    for (size_t i = 0; i < tree->children.count && !found; i++)
        found = unquotable_key(tree->children.items[i]);
    return found;
}

/* Given examples, ep.module() pastes keys and constants into guard code as they are. This is the first that
 * would break that code, or NULL. */
static const char *unpastable_input(const fxp_record_writer *w) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const fxp_arg *value = graph->inputs.items[i]->node.input->value;
        if (value && value->kind == FXP_ARG_STRING && !fxp_is_quotable(value->text)) return value->text;
        if (value && value->kind == FXP_ARG_FLOAT && isnan(value->real) &&
            !fxp_release_has(w->release, FXP_HAS_NAN_CONSTANTS))
            return "nan";
    }
    return unquotable_key(w->forward.in.root);
}

unsigned fxp_example_releases(fxp_archive *archive) {
    if (!archive->example_inputs) return FXP_ALL_RELEASES;
    fxp_saved_file file = fxp_open_saved_file(archive, archive->example_inputs);
    return fxp_saved_file_releases(&file);
}

fxp_examples fxp_choose_examples(const fxp_record_writer *w, bool strip) {
    fxp_archive *archive = w->program->archive;
    bool has_own = archive && archive->example_inputs;
    const char *unpastable = unpastable_input(w);
    if (strip) return (fxp_examples){.why_none = "--strip leaves them out"};
    if (unpastable && (fxp_release_has(w->release, FXP_HAS_GUARDS_CODE) || !has_own)) {
        const char *why = fxp_format(w->ctx, "with them ep.module() would fail on the input %s",
                                     fxp_code_excerpt(w->ctx, unpastable));
        return (fxp_examples){.why_none = why,
                              .loss = has_own ? fxp_format(w->ctx, "are left out: %s", why) : NULL};
    }
    if (has_own && !(w->releases & ~fxp_example_releases(archive)))
        return (fxp_examples){.own = archive->example_inputs};
    maker m = {.w = w, .pickler = fxp_new_pickler(w->ctx)};
    fxp_examples examples = {0};
    if (put_structure(&m, w->forward.in.root))
        examples.zeros = fxp_copy(w->ctx, &m.pickler, 1, sizeof m.pickler);
    else
        examples.why_none = "fxport cannot make any for this call structure";
    if (has_own)
        examples.loss =
            fxp_format(w->ctx, "are %s: PyTorch %s cannot unpickle how they are marked as dynamic",
                       examples.zeros ? "replaced by zeros" : "left out", fxp_release_name(w->release));
    return examples;
}

void fxp_write_examples(const fxp_examples *examples, fxp_zip_writer *writer, const char *name) {
    if (examples->loss)
        fxp_warning(fxp_context_of_writer(writer), FXP_UNSERIALIZABLE, FXP_NOWHERE, "the example inputs %s",
                    examples->loss);
    if (examples->own)
        fxp_copy_entry(writer, name, examples->own);
    else if (examples->zeros)
        fxp_write_pickled(examples->zeros, writer, name);
    else
        fxp_add_entry(writer, name, "", 0);
}
