/* Where each symbol's value can be read at run time, and the steps that compute an expression from those. */
#include "sym/names.h"
#include "torch/lower/scope.h"

/* A size of less weight is looked through about as quickly as it is looked up. */
enum { REMEMBERED_WEIGHT = 8 };

/* The step's size along `axis`, or its value, is `size`, which is factor * symbol + rest. */
typedef struct source {
    fxp_step *step;
    int axis;
    const fxp_expr *size, *rest;
    int64_t factor;
} source;

bool fxp_is_data_symbol(const fxp_program *program, const fxp_expr *symbol) {
    if (fxp_definition_of(symbol)) return symbol->definition->data != NULL;
    const fxp_dim *dim = fxp_find_dim(program, symbol);
    return dim ? dim->kind == FXP_DIM_DATA : fxp_is_data_name(symbol->name);
}

const fxp_expr *fxp_missing_symbol(fxp_scope *scope, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) return fxp_map_find(&scope->sources, e) ? NULL : e;
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *missing = fxp_missing_symbol(scope, e->args[i]);
        if (missing) return missing;
    }
    return NULL;
}

bool fxp_is_plain_arithmetic(const fxp_scope *scope, const fxp_expr *e) {
    const source *from = fxp_map_get(&scope->sources, e);
    switch (e->kind) {
    case FXP_EXPR_INT: return true;
    case FXP_EXPR_SYMBOL: return from && from->size == e && from->axis >= 0;
    case FXP_EXPR_FLOORDIV:
    case FXP_EXPR_MOD: return fxp_is_int(e->args[1]) && fxp_is_plain_arithmetic(scope, e->args[0]);
    case FXP_EXPR_SUM:
    case FXP_EXPR_PRODUCT:
    case FXP_EXPR_NONNEGATIVE:
    case FXP_EXPR_ZERO: break;
    default: return false;
    }
    for (size_t i = 0; i < e->count; i++)
        if (!fxp_is_plain_arithmetic(scope, e->args[i])) return false;
    return true;
}

static bool solve(fxp_scope *scope, const fxp_expr *symbol, source *from) {
    fxp_sym *s = scope->all->sym;
    from->rest = s->zero;
    from->factor = 1;
    /* PyTorch's spelling of a boolean that was read from a tensor. */
    if (from->size == symbol || from->size == fxp_eq(s, symbol, s->one)) return true;
    if (from->size->sort != FXP_SORT_INT) return false;
    from->rest = fxp_replace_leaf(s, from->size, symbol, s->zero);
    const fxp_expr *factor = fxp_sub(s, fxp_replace_leaf(s, from->size, symbol, s->one), from->rest);
    if (!fxp_is_int(factor) || !factor->value || fxp_missing_symbol(scope, from->rest)) return false;
    from->factor = factor->value;
    return from->size == fxp_add(s, fxp_mul(s, factor, symbol), from->rest);
}

static bool known_outside(const fxp_scope *scope, const fxp_expr *symbol) {
    for (scope = scope->outer; scope; scope = scope->outer)
        if (fxp_map_find(&scope->sources, symbol)) return true;
    return false;
}

static void learn(fxp_scope *scope, fxp_step *step, int axis, const fxp_expr *size) {
    fxp_lowering *all = scope->all;
    if (fxp_is_constant(size) || fxp_map_find(&scope->learned, size)) return;
    const fxp_expr *symbol = fxp_missing_symbol(scope, size);
    source from = {.step = step, .axis = axis, .size = size};
    if (symbol && !solve(scope, symbol, &from)) return;
    if (size->weight >= REMEMBERED_WEIGHT) fxp_map_insert(all->ctx, &scope->learned, size);
    if (!symbol) return;
    fxp_map_set(all->ctx, &scope->sources, symbol, fxp_copy(all->ctx, &from, 1, sizeof from));
    if (all->program->reshapes_in_place)
        fxp_compute_expr(scope, symbol); /* while the axis is still that one */
    fxp_wake_duties(scope, symbol);
    if (!fxp_is_data_symbol(all->program, symbol) || known_outside(scope, symbol)) return;
    if (axis >= 0 && !scope->outer) fxp_assume(all->enforced, fxp_ge(all->sym, size, all->sym->zero));
    /* The loader binds a data-dependent symbol only where it stands alone. */
    if (size != symbol && size->sort == FXP_SORT_INT) fxp_compute_expr(scope, symbol);
}

void fxp_learn_symbols(fxp_scope *scope, fxp_step *step, const fxp_type *type) {
    if (!type) return;
    if (type->value) learn(scope, step, -1, type->value);
    for (int axis = 0; axis < type->rank; axis++) learn(scope, step, axis, type->sizes[axis]);
}

void fxp_learn_inputs(fxp_scope *scope) {
    /* Symbols that stand alone come first; two more rounds solve 2*n + 1, and then n + m. */
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < scope->out->inputs.count; i++) {
            fxp_step *step = scope->out->inputs.items[i];
            const fxp_type *type = step->node.type;
            if (!type) continue;
            if (round) fxp_learn_symbols(scope, step, type);
            if (round == 1 && scope->outer)
                fxp_learn_symbols(scope, step, scope->graph->placeholders.items[i]->type);
            if (type->value && type->value->kind == FXP_EXPR_SYMBOL) learn(scope, step, -1, type->value);
            for (int axis = 0; axis < type->rank; axis++)
                if (type->sizes[axis]->kind == FXP_EXPR_SYMBOL) learn(scope, step, axis, type->sizes[axis]);
        }
    }
}

bool fxp_is_loadable_size(const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SQRT || e->kind == FXP_EXPR_BIT_AND || e->kind == FXP_EXPR_BIT_OR ||
        e->kind == FXP_EXPR_BIT_XOR)
        return false;
    for (size_t i = 0; i < e->count; i++)
        if (!fxp_is_loadable_size(e->args[i])) return false;
    return true;
}

static const fxp_expr *unbound_data_symbol(fxp_scope *scope, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL)
        return fxp_is_data_symbol(scope->all->program, e) && !fxp_map_find(&scope->sources, e) &&
                       !known_outside(scope, e)
                   ? e
                   : NULL;
    const fxp_expr *found = NULL;
    for (size_t i = 0; i < e->count && !found; i++) found = unbound_data_symbol(scope, e->args[i]);
    return found;
}

static void need_loadable_size(fxp_scope *scope, const fxp_expr *size, bool of_tensor) {
    fxp_lowering *all = scope->all;
    if (fxp_is_constant(size) || fxp_map_find(&scope->loadable, size)) return;
    if (size->weight < REMEMBERED_WEIGHT && fxp_is_plain_arithmetic(scope, size)) return;
    if (of_tensor) fxp_map_insert(all->ctx, &scope->loadable, size);
    if (of_tensor && !fxp_is_loadable_size(size) && !all->size_reported) {
        all->size_reported = true;
        fxp_refuse(scope,
                   "compute the size with +, -, *, // and %, pass it in as an integer input, or use --target "
                   "fxport",
                   "PyTorch %s cannot load a tensor of size %s: its loader knows no square root or bit "
                   "operation",
                   fxp_release_name(all->oldest), fxp_expr_text(all->ctx, size));
    }
    const fxp_expr *unbound = unbound_data_symbol(scope, size);
    if (!unbound || !(all->releases & FXP_HAS_BOUND_DATA_SYMBOLS)) return;
    fxp_refuse(scope, "annotate that size with a symbol of its own",
               "PyTorch cannot load the size %s: no value up to here has %s alone as its size",
               fxp_expr_text(all->ctx, size), unbound->name);
}

void fxp_need_loadable_type(fxp_scope *scope, const fxp_type *type) {
    if (!type) return;
    if (type->kind == FXP_TYPE_TENSOR) fxp_need_dtype(scope, type->dtype);
    if (type->kind == FXP_TYPE_SYM) need_loadable_size(scope, type->value, false);
    for (int axis = 0; axis < type->rank; axis++) need_loadable_size(scope, type->sizes[axis], true);
}

fxp_arg fxp_read_extent(fxp_scope *scope, fxp_step *step, int axis, const fxp_expr *size) {
    if (axis < 0) return fxp_step_arg(step);
    return fxp_step_arg(fxp_add_call(scope, "aten.sym_size.int", fxp_new_sym(scope->all->ctx, size),
                                     (fxp_arg[]){fxp_step_arg(step), fxp_int_arg(axis)}, 2));
}

const char *fxp_extent_text(fxp_context *ctx, const fxp_step *step, int axis) {
    const char *name = step->node.name ? step->node.name : "result";
    return axis < 0 ? name : fxp_format(ctx, "%s.size(%d)", name, axis);
}

const char *fxp_symbol_legend(fxp_scope *scope, const fxp_expr *e) {
    fxp_context *ctx = scope->all->ctx;
    fxp_exprs symbols = {0};
    fxp_collect_leaves(ctx, e, &symbols);
    fxp_buffer out = {.ctx = ctx};
    for (size_t i = 0; i < symbols.count; i++) {
        const source *from = fxp_map_get(&scope->sources, symbols.items[i]);
        if (!from) continue;
        fxp_putf(&out, "%s %s is %s", out.length ? " and" : ", where", fxp_expr_text(ctx, from->size),
                 fxp_extent_text(ctx, from->step, from->axis));
    }
    return fxp_buffer_text(&out);
}

static fxp_arg compute_symbol(fxp_scope *scope, const fxp_expr *symbol) {
    const source *from = fxp_map_get(&scope->sources, symbol);
    if (!from) return FXP_NO_OPERAND;
    fxp_arg value = fxp_as_number(scope, fxp_read_extent(scope, from->step, from->axis, from->size));
    if (from->rest != scope->all->sym->zero)
        value = fxp_compute(scope, FXP_SIZE_SUB, value, fxp_compute_expr(scope, from->rest));
    return from->factor == 1 ? value
                             : fxp_compute(scope, FXP_SIZE_FLOORDIV, value, fxp_int_arg(from->factor));
}

static fxp_arg compute_sum(fxp_scope *scope, const fxp_expr *e) {
    fxp_arg sum = fxp_int_arg(0);
    for (size_t i = 0; i < e->count; i++) {
        fxp_arg term = fxp_compute_expr(scope, e->args[i]);
        if (e->coefficients[i] != 1)
            term = fxp_compute(scope, FXP_SIZE_MUL, term, fxp_int_arg(e->coefficients[i]));
        sum = i ? fxp_compute(scope, FXP_SIZE_ADD, sum, term) : term;
    }
    return e->value ? fxp_compute(scope, FXP_SIZE_ADD, sum, fxp_int_arg(e->value)) : sum;
}

void fxp_split_difference(fxp_sym *s, const fxp_expr *difference, const fxp_expr **left,
                          const fxp_expr **right) {
    *left = difference;
    *right = s->zero;
    if (difference->kind != FXP_EXPR_SUM) return;
    const fxp_expr *gains = s->zero;
    for (size_t i = 0; i < difference->count; i++)
        if (difference->coefficients[i] > 0)
            gains = fxp_add(s, gains, fxp_mul_int(s, difference->args[i], difference->coefficients[i]));
    if (gains == s->zero) gains = fxp_int(s, difference->value);
    const fxp_expr *losses = fxp_sub(s, gains, difference);
    if (fxp_is_invalid(losses)) return;
    *left = gains;
    *right = losses;
}

static fxp_arg compute_comparison(fxp_scope *scope, fxp_size_op op, const fxp_expr *difference) {
    const fxp_expr *left, *right;
    fxp_split_difference(scope->all->sym, difference, &left, &right);
    fxp_arg first = fxp_compute_expr(scope, left);
    return fxp_compute(scope, op, first, fxp_compute_expr(scope, right));
}

/* The graph computes both sides of an `or`, so the side that is not needed must not divide by zero. */
static fxp_arg compute_divisor(fxp_scope *scope, const fxp_expr *divisor) {
    fxp_sym *s = scope->all->sym;
    fxp_arg value = fxp_compute_expr(scope, divisor);
    const fxp_expr *zero = fxp_eq(s, divisor, s->zero);
    if (fxp_prove(scope->all->enforced, zero) == FXP_NEVER) return value;
    if (fxp_prove(scope->all->enforced, fxp_ge(s, divisor, s->zero)) == FXP_ALWAYS &&
        divisor->sort == FXP_SORT_INT)
        return fxp_compute(scope, FXP_SIZE_MAX, value, fxp_int_arg(1));
    return fxp_compute(scope, FXP_SIZE_ADD, value, fxp_as_number(scope, fxp_compute_expr(scope, zero)));
}

static fxp_arg compute_operator(fxp_scope *scope, const fxp_expr *e) {
    static const fxp_size_op operators[] = {
        [FXP_EXPR_PRODUCT] = FXP_SIZE_MUL,    [FXP_EXPR_FLOORDIV] = FXP_SIZE_FLOORDIV,
        [FXP_EXPR_MOD] = FXP_SIZE_MOD,        [FXP_EXPR_MIN] = FXP_SIZE_MIN,
        [FXP_EXPR_MAX] = FXP_SIZE_MAX,        [FXP_EXPR_ABS] = FXP_SIZE_ABS,
        [FXP_EXPR_POW] = FXP_SIZE_POW,        [FXP_EXPR_BIT_AND] = FXP_SIZE_AND,
        [FXP_EXPR_BIT_OR] = FXP_SIZE_OR,      [FXP_EXPR_BIT_XOR] = FXP_SIZE_XOR,
        [FXP_EXPR_TRUNC] = FXP_SIZE_TRUNC,    [FXP_EXPR_FLOOR] = FXP_SIZE_FLOOR,
        [FXP_EXPR_CEIL] = FXP_SIZE_CEIL,      [FXP_EXPR_ROUND] = FXP_SIZE_ROUND,
        [FXP_EXPR_TO_FLOAT] = FXP_SIZE_FLOAT, [FXP_EXPR_FLOAT_ADD] = FXP_SIZE_ADD,
        [FXP_EXPR_FLOAT_MUL] = FXP_SIZE_MUL,  [FXP_EXPR_TRUEDIV] = FXP_SIZE_TRUEDIV,
        [FXP_EXPR_SQRT] = FXP_SIZE_SQRT,      [FXP_EXPR_FLOAT_LT] = FXP_SIZE_LT,
        [FXP_EXPR_FLOAT_LE] = FXP_SIZE_LE,    [FXP_EXPR_FLOAT_EQ] = FXP_SIZE_EQ,
        [FXP_EXPR_NOT] = FXP_SIZE_NOT,        [FXP_EXPR_AND] = FXP_SIZE_AND,
        [FXP_EXPR_OR] = FXP_SIZE_OR};
    fxp_size_op op = operators[e->kind];
    bool divides = op == FXP_SIZE_FLOORDIV || op == FXP_SIZE_MOD || op == FXP_SIZE_TRUEDIV;
    fxp_arg value = fxp_compute_expr(scope, e->args[0]);
    if (fxp_size_operator_of(op)->unary) return fxp_compute_unary(scope, op, value);
    for (size_t i = 1; i < e->count; i++)
        value =
            fxp_compute(scope, op, value,
                        divides ? compute_divisor(scope, e->args[i]) : fxp_compute_expr(scope, e->args[i]));
    return value;
}

static fxp_arg compute_afresh(fxp_scope *scope, const fxp_expr *e) {
    switch (e->kind) {
    case FXP_EXPR_INVALID: return FXP_NO_OPERAND;
    case FXP_EXPR_SYMBOL: return compute_symbol(scope, e);
    case FXP_EXPR_SUM: return compute_sum(scope, e);
    case FXP_EXPR_NONNEGATIVE: return compute_comparison(scope, FXP_SIZE_GE, e->args[0]);
    case FXP_EXPR_ZERO: return compute_comparison(scope, FXP_SIZE_EQ, e->args[0]);
    case FXP_EXPR_NONZERO: return compute_comparison(scope, FXP_SIZE_NE, e->args[0]);
    case FXP_EXPR_CHOICE: {
        fxp_arg condition = fxp_compute_expr(scope, e->args[0]), then = fxp_compute_expr(scope, e->args[1]);
        return fxp_compute_choice(scope, condition, then, fxp_compute_expr(scope, e->args[2]));
    }
    default: return compute_operator(scope, e);
    }
}

fxp_arg fxp_compute_expr(fxp_scope *scope, const fxp_expr *e) {
    if (fxp_is_constant(e)) return fxp_constant_operand(e);
    fxp_step *known = fxp_map_get(&scope->computed, e);
    if (known) return fxp_step_arg(known);
    fxp_arg value = compute_afresh(scope, e);
    if (value.kind == FXP_ARG_NODE) fxp_map_set(scope->all->ctx, &scope->computed, e, fxp_step_of(&value));
    return value;
}
