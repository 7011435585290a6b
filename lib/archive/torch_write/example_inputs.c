/* Example inputs for a program that has none, built along its in_spec. */
#include <stdlib.h>
#include <string.h>

#include "archive/torch_write/payloads.h"
#include "archive/torch_write/pickler.h"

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
    /* Given examples, PyTorch pastes constants and keys into guard code without escaping them. */
    return literal.kind != FXP_ARG_STRING || fxp_is_quotable(literal.text);
}

static bool put_key(maker *m, const fxp_tree *key) {
    if (key && key->kind == FXP_TREE_NUMBER && !key->text[strspn(key->text, "-0123456789")]) {
        fxp_pickle_literal(&m->pickler,
                           &(fxp_arg){.kind = FXP_ARG_INT, .integer = strtoll(key->text, NULL, 10)});
        return true;
    }
    const char *text = fxp_tree_string(key);
    if (text) fxp_pickle_string(&m->pickler, text);
    return text && fxp_is_quotable(text);
}

static bool put_structure(maker *m, const fxp_tree *spec) {
    static const char types[][16] = {
        [FXP_PY_TUPLE] = "builtins.tuple", [FXP_PY_LIST] = "builtins.list", [FXP_PY_DICT] = "builtins.dict"};
    const fxp_tree *type = fxp_tree_member(spec, "type"), *children = fxp_tree_member(spec, "children_spec");
    if (type->kind == FXP_TREE_NULL) return put_leaf(m);
    fxp_container kind = FXP_PY_TUPLE;
    while (type->kind != FXP_TREE_STRING || strcmp(types[kind], type->text) != 0)
        if (kind++ == FXP_PY_DICT) return false;
    const fxp_tree *keys = fxp_parse_tree(m->w->ctx, fxp_tree_string(fxp_tree_member(spec, "context")));
    fxp_pickle_begin(&m->pickler, kind);
    for (size_t i = 0; i < fxp_tree_count(children); i++) {
        if (kind == FXP_PY_DICT && !put_key(m, fxp_tree_item(keys, i))) return false;
        if (!put_structure(m, fxp_tree_item(children, i))) return false;
    }
    fxp_pickle_end(&m->pickler, kind);
    return true;
}

void fxp_write_made_up_inputs(const fxp_record_writer *w, fxp_zip_writer *writer, const char *name) {
    maker m = {.w = w, .pickler = fxp_new_pickler(w->ctx)};
    if (put_structure(&m, fxp_tree_item(w->in_spec, 1)))
        fxp_write_pickled(&m.pickler, writer, name);
    else
        fxp_add_entry(writer, name, "", 0);
}
