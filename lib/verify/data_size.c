/* Symbols for what is known only at run time. */
#include "sym/names.h"
#include "verify/long_sizes.h"

typedef struct remembered_size {
    const char *key;
    const fxp_expr *symbol;
    const struct remembered_size *next;
} remembered_size;

static void take_annotated_names(fxp_verifier *v, const fxp_graph *graph) {
    fxp_exprs symbols = {0};
    FXP_EACH_NODE (node, graph) {
        symbols.count = 0;
        fxp_collect_type_symbols(v->ctx, node->annotation, &symbols);
        for (size_t j = 0; j < symbols.count; j++)
            fxp_map_set(v->ctx, &v->taken_names, symbols.items[j], symbols.items[j]);
    }
}

bool fxp_is_taken_name(fxp_verifier *v, const fxp_expr *symbol) {
    if (!v->names_collected) take_annotated_names(v, v->program->graph);
    v->names_collected = true;
    return fxp_map_get(&v->taken_names, symbol) || fxp_find_dim(v->program, symbol);
}

static const fxp_expr *unused_symbol(fxp_verifier *v, const char *prefix) {
    for (;;) {
        const fxp_expr *symbol = fxp_symbol(v->sym, fxp_format(v->ctx, "%s%zu", prefix, v->next_data_name++));
        if (!fxp_is_taken_name(v, symbol)) return symbol;
    }
}

fxp_dim *fxp_add_data_dim(fxp_verifier *v, const fxp_expr *symbol, const fxp_node *source) {
    fxp_dim *dim = FXP_NEW(v->ctx, fxp_dim);
    *dim =
        (fxp_dim){symbol, FXP_DIM_DATA, {FXP_NO_MIN, FXP_NO_MAX}, .place = source->place, .source = source};
    FXP_PUSH(v->ctx, v->data_dims, dim);
    fxp_map_set(v->ctx, &v->data_dims_by_symbol, symbol, dim);
    fxp_introduce(v->facts, symbol);
    return dim;
}

const fxp_dim *fxp_data_dim_in(const fxp_verifier *v, const fxp_expr *e) {
    if (fxp_definition_of(e)) return e->definition->data ? fxp_data_dim_in(v, e->definition->data) : NULL;
    if (e->kind == FXP_EXPR_SYMBOL) return fxp_map_get(&v->data_dims_by_symbol, e);
    const fxp_dim *dim = NULL;
    for (size_t i = 0; i < e->count && v->data_dims.count && !dim; i++) dim = fxp_data_dim_in(v, e->args[i]);
    return dim;
}

void fxp_assume_certain(fxp_verifier *v, const fxp_expr *condition) {
    FXP_PUSH(v->ctx, v->certainties, condition);
    fxp_assume(v->facts, condition);
}

void fxp_settle_data_dims(fxp_verifier *v, size_t first) {
    for (size_t i = first; i < v->data_dims.count; i++) {
        fxp_range *range = &v->data_dims.items[i]->range;
        const fxp_range known = fxp_bounds(v->facts, v->data_dims.items[i]->symbol);
        if (known.min > range->min) range->min = known.min;
        if (known.max < range->max) range->max = known.max;
    }
}

const fxp_expr *fxp_data_size(fxp_call *c, const char *key, const fxp_type *source, const fxp_expr *least,
                              const fxp_expr *greatest) {
    fxp_verifier *v = c->verifier;
    fxp_sym *s = c->sym;
    const remembered_size *known = key && source ? fxp_map_get(&v->data_by_source, source) : NULL;
    if (key) key = fxp_name(c->ctx, key);
    for (const remembered_size *size = known; size; size = size->next)
        if (size->key == key) return size->symbol;

    const fxp_expr *symbol = fxp_add_data_dim(v, unused_symbol(v, "u"), c->node)->symbol;
    if (key && source)
        fxp_map_set(c->ctx, &v->data_by_source, source,
                    fxp_copy(c->ctx, &(remembered_size){key, symbol, known}, 1, sizeof *known));
    /* Bounds that could cross would otherwise narrow the dims without a guard. */
    if (least && greatest && !fxp_holds(c, fxp_le(s, least, greatest))) least = fxp_min(s, least, greatest);
    if (least) fxp_assume_certain(v, fxp_ge(s, symbol, least));
    if (greatest) {
        fxp_assume_certain(v, fxp_le(s, symbol, greatest));
        fxp_assume_range(v->facts, symbol, (fxp_range){FXP_NO_MIN, fxp_bounds(v->facts, greatest).max});
    }
    return symbol;
}

const fxp_expr *fxp_data_float(fxp_call *c) {
    return fxp_add_data_dim(c->verifier, unused_symbol(c->verifier, "zuf"), c->node)->symbol;
}
