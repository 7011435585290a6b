#include "sym/names.h"

#include "sym/terms.h"

/* A product is left longer, because a view may need its factors again. */
enum {
    LONG_SIZE = 64,
    LONG_SUM = 16,
    LONG_PRODUCT = 1024,
    DEEP_SIZE = 48,
    LONGEST_IN_FULL = 256,
    MOST_DIMS = 32
};

struct fxp_pending_name {
    const fxp_expr *name;
    size_t next; /* of the names in its definition */
};

bool fxp_is_long(const fxp_expr *size, uint32_t spare) {
    if (size->sort != FXP_SORT_INT || (size->weight <= LONG_SIZE + spare && size->count <= LONG_SUM + spare))
        return false;
    const bool multiplies = fxp_term_at(size, 0).monomial->kind == FXP_EXPR_PRODUCT; /* products lead */
    return !multiplies || size->weight > LONG_PRODUCT + spare || size->depth > DEEP_SIZE;
}

static const fxp_expr *bounding_form(void *sym, const fxp_expr *e) {
    e = fxp_map_operands(sym, e, bounding_form, sym);
    const fxp_expr *quotient = fxp_as_one_quotient(sym, e);
    return quotient ? quotient : e;
}

const fxp_expr *fxp_bounding_form(fxp_sym *s, const fxp_expr *e) {
    const fxp_expr *form = bounding_form(s, e);
    return fxp_is_invalid(form) ? e : form;
}

static const fxp_expr *write_out(void *sym, const fxp_expr *e) {
    const fxp_definition *definition = fxp_definition_of(e);
    return definition && definition->in_full ? definition->in_full : fxp_map_operands(sym, e, write_out, sym);
}

const fxp_expr *fxp_written_out(fxp_sym *s, const fxp_expr *e) {
    const fxp_expr *written = e->has_names ? write_out(s, e) : e;
    return fxp_is_invalid(written) ? e : written;
}

static bool names_a_sum(const fxp_expr *e) {
    return fxp_definition_of(e) && e->definition->value->kind == FXP_EXPR_SUM &&
           e->definition->value->depth == 1;
}

const fxp_expr *fxp_with_sums_joined(fxp_sym *s, const fxp_expr *e) {
    enum { MOST_JOINED = 1024 };
    if (!e->has_names) return NULL;
    fxp_sum sum;
    fxp_sum_start(&sum, s, 0);
    FXP_VEC(fxp_term) parts = {0};
    FXP_PUSH(s->ctx, parts, (fxp_term){1, e});
    for (size_t i = 0; i < parts.count; i++) {
        const fxp_term part = parts.items[i];
        fxp_sum_add(&sum, part.coefficient, part.monomial);
        for (size_t j = 0; j < fxp_term_count(part.monomial) && parts.count < MOST_JOINED; j++) {
            fxp_term term = fxp_term_at(part.monomial, j);
            if (!names_a_sum(term.monomial) || (term.coefficient != 1 && term.coefficient != -1)) continue;
            term.coefficient *= part.coefficient;
            fxp_sum_add(&sum, -term.coefficient, term.monomial);
            FXP_PUSH(s->ctx, parts, (fxp_term){term.coefficient, term.monomial->definition->value});
        }
    }
    const fxp_expr *joined = fxp_sum_finish(&sum);
    return joined == e || fxp_is_invalid(joined) ? NULL : joined;
}

const fxp_expr *fxp_newest_name(const fxp_expr *e) {
    const fxp_expr *newest = fxp_definition_of(e) ? e : NULL;
    for (size_t i = 0; i < e->count && e->has_names; i++) {
        const fxp_expr *name = fxp_newest_name(e->args[i]);
        if (name && (!newest || name->definition->index > newest->definition->index)) newest = name;
    }
    return newest;
}

static const fxp_definition *define(fxp_sym *s, const fxp_expr *value, const char *origin,
                                    const fxp_expr *data) {
    fxp_definition *definition = FXP_NEW(s->ctx, fxp_definition);
    const fxp_expr *in_full = fxp_written_out(s, value);
    *definition = (fxp_definition){
        .value = value,
        .bounding = fxp_bounding_form(s, value),
        .in_full = in_full->has_names || in_full->weight > LONGEST_IN_FULL ? NULL : in_full,
        .data = data,
        .origin = origin,
        .index = s->names.count,
    };
    fxp_exprs *found = &s->own.found_symbols;
    found->count = 0;
    fxp_collect_leaves(s->ctx, value, found);
    for (size_t i = 0; i < found->count; i++) {
        fxp_map_insert(s->ctx, &s->in_definitions, found->items[i]);
        if (found->items[i]->has_names) FXP_PUSH(s->ctx, definition->names, found->items[i]);
    }
    found->count = 0;
    fxp_collect_symbols(s->ctx, value, found);
    if (found->count <= MOST_DIMS)
        definition->dims = (fxp_exprs){fxp_copy(s->ctx, found->items, found->count, sizeof(const fxp_expr *)),
                                       found->count, found->count};
    return definition;
}

const fxp_expr *fxp_name_size(fxp_sym *s, const fxp_expr *value, const char *label, const char *origin,
                              const fxp_expr *data) {
    const fxp_expr *name = fxp_map_get(&s->names_by_value, value);
    if (name || s->own.parent) return name ? name : value;
    const fxp_expr symbol = {.kind = FXP_EXPR_SYMBOL,
                             .has_names = true,
                             .weight = 1,
                             .hash = ~value->hash,
                             .name = label,
                             .definition = define(s, value, origin, data)};
    name = fxp_copy(s->ctx, &symbol, 1, sizeof symbol);
    fxp_map_set(s->ctx, &s->names_by_value, value, name);
    FXP_PUSH(s->ctx, s->names, name);
    return name;
}

void fxp_visit_name(fxp_sym *s, const fxp_expr *name, const fxp_name_visitor *visitor) {
    if (visitor->is_done(visitor->state, name)) return;
    const size_t outer = s->own.pending.count;
    FXP_PUSH(s->ctx, s->own.pending, (fxp_pending_name){name, 0});
    while (s->own.pending.count > outer) {
        fxp_pending_name *top = &s->own.pending.items[s->own.pending.count - 1];
        const fxp_exprs *earlier = &top->name->definition->names;
        if (top->next == earlier->count) {
            s->own.pending.count--;
            visitor->visit(visitor->state, top->name);
            continue;
        }
        name = earlier->items[top->next++];
        if (!visitor->is_done(visitor->state, name))
            FXP_PUSH(s->ctx, s->own.pending, (fxp_pending_name){name, 0});
    }
}
