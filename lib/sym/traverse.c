/* Taking expressions apart and building them again. */
#include "sym/names.h"
#include "sym/terms.h"

static size_t operand_count(fxp_expr_kind kind) {
    switch (kind) {
    case FXP_EXPR_ABS:
    case FXP_EXPR_TRUNC:
    case FXP_EXPR_FLOOR:
    case FXP_EXPR_CEIL:
    case FXP_EXPR_ROUND:
    case FXP_EXPR_TO_FLOAT:
    case FXP_EXPR_SQRT:
    case FXP_EXPR_NONNEGATIVE:
    case FXP_EXPR_ZERO:
    case FXP_EXPR_NONZERO:
    case FXP_EXPR_NOT: return 1;
    case FXP_EXPR_CHOICE: return 3;
    default: return 2;
    }
}

const fxp_expr *fxp_apply(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *const *args, size_t count) {
    if (kind == FXP_EXPR_PRODUCT) {
        const fxp_expr *product = s->one;
        for (size_t i = 0; i < count; i++) product = fxp_mul(s, product, args[i]);
        return product;
    }
    if (!count || count != operand_count(kind)) return s->invalid;
    const fxp_expr *a = args[0], *b = args[count - 1];
    switch (kind) {
    case FXP_EXPR_FLOORDIV: return fxp_floordiv(s, a, b);
    case FXP_EXPR_MOD: return fxp_mod(s, a, b);
    case FXP_EXPR_MIN: return fxp_min(s, a, b);
    case FXP_EXPR_MAX: return fxp_max(s, a, b);
    case FXP_EXPR_ABS: return fxp_abs(s, a);
    case FXP_EXPR_POW: return fxp_pow(s, a, b);
    case FXP_EXPR_BIT_AND:
    case FXP_EXPR_BIT_OR:
    case FXP_EXPR_BIT_XOR: return fxp_bitwise(s, kind, a, b);
    case FXP_EXPR_CHOICE: return fxp_choice(s, a, args[count / 2], b);
    case FXP_EXPR_TRUNC:
    case FXP_EXPR_FLOOR:
    case FXP_EXPR_CEIL:
    case FXP_EXPR_ROUND: return fxp_to_int(s, kind, a);
    case FXP_EXPR_TO_FLOAT: return fxp_to_float(s, a);
    case FXP_EXPR_FLOAT_ADD: return fxp_add(s, a, b);
    case FXP_EXPR_FLOAT_MUL: return fxp_mul(s, a, b);
    case FXP_EXPR_TRUEDIV: return fxp_truediv(s, a, b);
    case FXP_EXPR_SQRT: return fxp_sqrt(s, a);
    case FXP_EXPR_NONNEGATIVE: return fxp_ge(s, a, s->zero);
    case FXP_EXPR_ZERO: return fxp_eq(s, a, s->zero);
    case FXP_EXPR_NONZERO: return fxp_ne(s, a, s->zero);
    case FXP_EXPR_FLOAT_LT: return fxp_lt(s, a, b);
    case FXP_EXPR_FLOAT_LE: return fxp_le(s, a, b);
    case FXP_EXPR_FLOAT_EQ: return fxp_eq(s, a, b);
    case FXP_EXPR_NOT: return fxp_not(s, a);
    case FXP_EXPR_AND: return fxp_and(s, a, b);
    case FXP_EXPR_OR: return fxp_or(s, a, b);
    default: return s->invalid;
    }
}

static __attribute__((noinline)) const fxp_expr *rebuild_sum(fxp_sym *s, const fxp_expr *e,
                                                             const fxp_expr *const *args) {
    fxp_sum sum;
    fxp_sum_start(&sum, s, e->value);
    for (size_t i = 0; i < e->count; i++) fxp_sum_add(&sum, e->coefficients[i], args[i]);
    return fxp_sum_finish(&sum);
}

const fxp_expr *fxp_map_operands(fxp_sym *s, const fxp_expr *e,
                                 const fxp_expr *(*change)(void *state, const fxp_expr *operand),
                                 void *state) {
    /* Most operators are small, and this recurses, so only long sums take memory. */
    const fxp_expr *few[8] = {0}, **args = NULL;
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *changed = change(state, e->args[i]);
        if (!args && changed == e->args[i]) continue;
        if (!args) {
            args = e->count <= FXP_COUNT(few) ? few : FXP_NEW_ARRAY(s->ctx, const fxp_expr *, e->count);
            for (size_t earlier = 0; earlier < i; earlier++) args[earlier] = e->args[earlier];
        }
        args[i] = changed;
    }
    if (!args) return e;
    return e->kind == FXP_EXPR_SUM ? rebuild_sum(s, e, args) : fxp_apply(s, e->kind, args, e->count);
}

typedef struct substitution {
    fxp_sym *sym;
    const fxp_map *replacements; /* or else the one pair below */
    const fxp_expr *atom, *with;
    fxp_map names; /* what each has become */
} substitution;

static const fxp_expr *substitute(void *state, const fxp_expr *e);

static bool is_settled(void *state, const fxp_expr *name) {
    const substitution *how = state;
    if (fxp_map_get(&how->names, name) || fxp_map_get(how->replacements, name)) return true;
    const fxp_exprs *dims = &name->definition->dims;
    for (size_t i = 0; i < dims->count; i++) {
        const fxp_expr *with = fxp_map_get(how->replacements, dims->items[i]);
        if (with && with != dims->items[i]) return false;
    }
    return true;
}

static void settle(void *state, const fxp_expr *name) {
    substitution *how = state;
    const fxp_expr *value = substitute(how, name->definition->value), *data = name->definition->data;
    if (fxp_is_long(value, 0)) {
        data = data ? substitute(how, data) : NULL;
        value = fxp_name_size(how->sym, value, name->name, name->definition->origin,
                              data && data->kind == FXP_EXPR_SYMBOL ? data : NULL);
    }
    fxp_map_set(how->sym->ctx, &how->names, name, value);
}

static const fxp_expr *substitute(void *state, const fxp_expr *e) {
    substitution *how = state;
    if (fxp_is_constant(e)) return e;
    const fxp_expr *with = how->replacements ? fxp_map_get(how->replacements, e)
                           : e == how->atom  ? how->with
                                             : NULL;
    if (!with && how->replacements && fxp_definition_of(e)) {
        fxp_visit_name(how->sym, e, &(fxp_name_visitor){is_settled, settle, how});
        with = fxp_map_get(&how->names, e);
    }
    return with ? with : fxp_map_operands(how->sym, e, substitute, state);
}

const fxp_expr *fxp_substitute(fxp_sym *s, const fxp_expr *e, const fxp_map *replacements) {
    if (!replacements->count) return e;
    substitution how = {.sym = s, .replacements = replacements};
    e = substitute(&how, e);
    if (how.names.count) fxp_map_discard(s->ctx, &how.names);
    return e;
}

const fxp_expr *fxp_replace_leaf(fxp_sym *s, const fxp_expr *e, const fxp_expr *atom, const fxp_expr *with) {
    return substitute(&(substitution){.sym = s, .atom = atom, .with = with}, e);
}

const fxp_expr *fxp_replace(fxp_sym *s, const fxp_expr *e, const fxp_expr *atom, const fxp_expr *with) {
    if (!e->has_names || atom->kind != FXP_EXPR_SYMBOL || atom->has_names)
        return fxp_replace_leaf(s, e, atom, with);
    fxp_map one = {0};
    fxp_map_set(s->ctx, &one, atom, with);
    return fxp_substitute(s, e, &one);
}

typedef struct collection {
    fxp_context *ctx;
    fxp_exprs *symbols;
    bool through_names;
    fxp_map held; /* the symbols, once there are too many to search */
} collection;

static void collect(collection *c, const fxp_expr *e) {
    enum { MOST_SEARCHED = 256 };
    for (size_t i = 0; i < e->count; i++) collect(c, e->args[i]);
    if (e->kind != FXP_EXPR_SYMBOL) return;
    if (c->through_names && e->definition && e->definition->dims.count) {
        for (size_t i = 0; i < e->definition->dims.count; i++) collect(c, e->definition->dims.items[i]);
        return;
    }
    fxp_exprs *symbols = c->symbols;
    while (c->held.count + MOST_SEARCHED < symbols->count)
        fxp_map_insert(c->ctx, &c->held, symbols->items[c->held.count]);
    if (fxp_map_find(&c->held, e)) return;
    for (size_t i = c->held.count; i < symbols->count; i++)
        if (symbols->items[i] == e) return;
    FXP_PUSH(c->ctx, *symbols, e);
}

static void collect_all(collection c, const fxp_expr *e) {
    collect(&c, e);
    if (c.held.count) fxp_map_discard(c.ctx, &c.held);
}

void fxp_collect_symbols(fxp_context *ctx, const fxp_expr *e, fxp_exprs *symbols) {
    collect_all((collection){.ctx = ctx, .symbols = symbols, .through_names = true}, e);
}

void fxp_collect_leaves(fxp_context *ctx, const fxp_expr *e, fxp_exprs *symbols) {
    collect_all((collection){.ctx = ctx, .symbols = symbols}, e);
}

bool fxp_mentions(const fxp_expr *e, const fxp_expr *atom) {
    for (size_t i = 0; i < e->count && e->depth > atom->depth; i++)
        if (fxp_mentions(e->args[i], atom)) return true;
    const fxp_definition *definition = fxp_definition_of(e);
    for (size_t i = 0; definition && i < definition->dims.count; i++)
        if (definition->dims.items[i] == atom) return true;
    return e == atom || (definition && definition->data == atom);
}
