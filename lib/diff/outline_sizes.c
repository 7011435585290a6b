/* Dims, types and guards, spelled the same whatever the program calls its dims. */
#include "diff/outliner.h"
#include "text/print/writing.h"

enum { DATA_NAME_BYTES = 8 };

static const char *canonical_size(fxp_outliner *o, const fxp_expr *size) {
    const fxp_map_slot *known = fxp_map_find(&o->canonical_sizes, size);
    if (known) return known->constant;
    const char *text = fxp_expr_text(o->ctx, fxp_substitute(o->program->sym, size, &o->renamed));
    fxp_map_set(o->ctx, &o->canonical_sizes, size, text);
    return text;
}

static void put_canonical_type(fxp_outliner *o, fxp_buffer *out, const fxp_type *type) {
    if (type->kind == FXP_TYPE_SYM) {
        fxp_put(out, canonical_size(o, type->value));
        return;
    }
    if (type->kind != FXP_TYPE_TENSOR && type->kind != FXP_TYPE_TUPLE) return;
    fxp_put(out, type->kind == FXP_TYPE_TENSOR ? fxp_dtype_text(type->dtype) : "");
    fxp_put_char(out, '[');
    for (int i = 0; i < type->rank; i++) {
        fxp_put(out, canonical_size(o, type->sizes[i]));
        fxp_put_char(out, ';');
    }
    for (size_t i = 0; i < type->count; i++) {
        put_canonical_type(o, out, type->items[i]);
        fxp_put_char(out, ';');
    }
    fxp_put_char(out, ']');
}

const char *fxp_canonical_type(fxp_outliner *o, const fxp_type *type) {
    put_canonical_type(o, fxp_fresh_scratch(o), type);
    return fxp_scratch_text(o);
}

static void rename_symbol(fxp_outliner *o, const fxp_expr *symbol, const char *name) {
    /* Only a name in PyTorch's style makes a float, so floats are numbered instead. */
    if (symbol->sort == FXP_SORT_FLOAT) name = fxp_format(o->ctx, "zuf%zu", o->renamed.count);
    fxp_map_set(o->ctx, &o->renamed, symbol, fxp_symbol(o->program->sym, name));
}

static fxp_exprs unnamed_symbols(fxp_outliner *o, const fxp_expr *size) {
    fxp_exprs symbols = {0};
    if (fxp_is_constant(size) || fxp_map_find(&o->canonical_sizes, size)) return symbols;
    fxp_collect_leaves(o->ctx, size, &symbols);
    size_t kept = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (!fxp_map_find(&o->renamed, symbols.items[i])) symbols.items[kept++] = symbols.items[i];
    symbols.count = kept;
    return symbols;
}

static void name_input_dims(fxp_outliner *o, fxp_outline *outline, const fxp_type *type, const char *input,
                            size_t most_at_once) {
    int count = type->kind == FXP_TYPE_SYM ? 1 : type->rank;
    for (int axis = 0; axis < count; axis++) {
        fxp_exprs symbols = unnamed_symbols(o, type->kind == FXP_TYPE_SYM ? type->value : type->sizes[axis]);
        for (size_t i = 0; i < symbols.count && symbols.count <= most_at_once; i++) {
            const char *key = fxp_format(o->ctx, "%s_%d_%zu", input, axis, i);
            const fxp_dim *dim = fxp_find_dim(o->program, symbols.items[i]);
            rename_symbol(o, symbols.items[i], key);
            if (!dim) continue;
            fxp_clause range = {key, fxp_range_words(o->ctx, dim->range), dim->symbol->name, false};
            FXP_PUSH(o->ctx, outline->dims, range);
        }
    }
}

void fxp_outline_dims(fxp_outliner *o, fxp_outline *outline) {
    const fxp_program *program = o->program;
    for (size_t i = 0; i < program->data_dims.count; i++)
        fxp_map_set(o->ctx, &o->data_dims, program->data_dims.items[i]->symbol, program->data_dims.items[i]);
    /* The order of symbols within one size depends on their names, so such sizes are the last resort. */
    const size_t rounds[] = {1, SIZE_MAX};
    for (size_t round = 0; round < FXP_COUNT(rounds); round++) {
        for (size_t i = 0, users = 0; i < program->graph->placeholders.count; i++) {
            const fxp_node *node = program->graph->placeholders.items[i];
            bool from_user = node->input->kind == FXP_INPUT_USER;
            const char *input =
                fxp_format(o->ctx, from_user ? "input%zu" : "weight%zu", from_user ? users++ : i);
            if (node->type) name_input_dims(o, outline, node->type, input, rounds[round]);
        }
    }
}

typedef struct result_naming {
    const fxp_item *item;
    size_t named;
    fxp_buffer shown, canonical; /* the ranges of the sizes named so far */
} result_naming;

static void name_data_sizes(fxp_outliner *o, result_naming *naming, const fxp_expr *size) {
    fxp_exprs symbols = unnamed_symbols(o, size);
    for (size_t i = 0; i < symbols.count; i++) {
        fxp_buffer name = {.ctx = o->ctx};
        fxp_putf(&name, FXP_DATA_MARK "%08zx", naming->named++);
        fxp_put_digest(&name, &naming->item->identity, DATA_NAME_BYTES);
        rename_symbol(o, symbols.items[i], name.bytes);
        const fxp_dim *dim = fxp_map_get(&o->data_dims, symbols.items[i]);
        if (!dim) continue;
        const char *range = fxp_range_words(o->ctx, dim->range);
        fxp_putf(&naming->shown, ", %s %s", dim->symbol->name, range);
        fxp_putf(&naming->canonical, ", %s", range);
    }
}

static void name_result_sizes(fxp_outliner *o, result_naming *naming, const fxp_type *type) {
    for (int i = 0; i < type->rank; i++) name_data_sizes(o, naming, type->sizes[i]);
    if (type->kind == FXP_TYPE_SYM) name_data_sizes(o, naming, type->value);
    for (size_t i = 0; i < type->count; i++) name_result_sizes(o, naming, type->items[i]);
}

void fxp_outline_result(fxp_outliner *o, fxp_item *item) {
    const fxp_type *type = item->node->type;
    if (!type) return;
    result_naming naming = {.item = item, .shown = {.ctx = o->ctx}, .canonical = {.ctx = o->ctx}};
    name_result_sizes(o, &naming, type);
    item->ranges = naming.shown.bytes;
    if (item->trusted) fxp_put(&naming.canonical, fxp_canonical_type(o, type));
    item->claim = fxp_buffer_text(&naming.canonical);
}

static void add_guard(fxp_outliner *o, fxp_outline *outline, fxp_map *seen, const fxp_guard *guard) {
    const char *code = guard->code ? guard->code : "";
    const char *key = fxp_name(o->ctx, guard->condition ? canonical_size(o, guard->condition) : code);
    if (fxp_map_find(seen, key)) return;
    fxp_map_set(o->ctx, seen, key, key);
    fxp_clause clause = {key, key, guard->condition ? fxp_expr_text(o->ctx, guard->condition) : code,
                         guard->kind == FXP_GUARD_DERIVED};
    FXP_PUSH(o->ctx, outline->guards, clause);
}

/* A guard is the same whether it is stated or derived, and one that the ranges imply says nothing. */
void fxp_outline_guards(fxp_outliner *o, fxp_outline *outline) {
    const fxp_program *program = o->program;
    fxp_facts *ranges = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++)
        if (program->dims.items[i]->symbol->sort == FXP_SORT_INT)
            fxp_assume_range(ranges, program->dims.items[i]->symbol, program->dims.items[i]->range);
    fxp_map seen = {0};
    size_t stated = program->guards.count;
    for (size_t i = 0; i < stated + program->derived_guards.count; i++) {
        const fxp_guard *guard =
            i < stated ? &program->guards.items[i] : &program->derived_guards.items[i - stated];
        if (guard->kind == FXP_GUARD_ASSERTED) continue;
        if (!guard->condition || fxp_prove(ranges, guard->condition) != FXP_ALWAYS)
            add_guard(o, outline, &seen, guard);
    }
}
