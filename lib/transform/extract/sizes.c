/* Sizes that a part needs from outside, worked out again from the shapes that it has. */
#include "sym/size_operators.h"
#include "sym/terms.h"
#include "transform/extract/parts.h"

/* Read off an axis of `value`, or that number itself; or else (known - rest) // divisor. */
typedef struct recipe {
    fxp_node *value;
    int axis;
    const fxp_expr *known, *rest, *divisor;
    fxp_node *made;
} recipe;

fxp_node *fxp_add_new_call(fxp_size_maker *maker, const char *stem, const char *target, const fxp_arg *args,
                           size_t count) {
    fxp_context *ctx = maker->part->ctx;
    const char *name;
    do name = fxp_name(ctx, fxp_format(ctx, "%s_%zu", stem, maker->next_name++));
    while (fxp_map_get(&maker->whole->graph->nodes_by_name, name));
    fxp_node *call = fxp_add_node(maker->part, maker->part->graph, FXP_CALL, name, FXP_NOWHERE);
    call->target = fxp_name(ctx, target);
    call->args = fxp_copy(ctx, args, count, sizeof *args);
    call->arg_count = (uint32_t)count;
    return call;
}

static fxp_size_op operator_for(const fxp_expr *e) {
    switch (e->sort == FXP_SORT_INT ? e->kind : FXP_EXPR_INVALID) {
    case FXP_EXPR_SUM: return FXP_SIZE_ADD;
    case FXP_EXPR_PRODUCT: return FXP_SIZE_MUL;
    case FXP_EXPR_FLOORDIV: return FXP_SIZE_FLOORDIV;
    case FXP_EXPR_MOD: return FXP_SIZE_MOD;
    case FXP_EXPR_MIN: return FXP_SIZE_MIN;
    case FXP_EXPR_MAX: return FXP_SIZE_MAX;
    default: return FXP_SIZE_OTHER;
    }
}

bool fxp_can_make_size(const fxp_size_maker *maker, const fxp_expr *size) {
    if (fxp_is_int(size) || fxp_map_get(&maker->recipes, size)) return true;
    bool can = operator_for(size) != FXP_SIZE_OTHER;
    for (size_t i = 0; i < size->count && can; i++) can = fxp_can_make_size(maker, size->args[i]);
    return can;
}

static recipe *remember(fxp_size_maker *maker, const fxp_expr *size, recipe how) {
    recipe *kept = fxp_copy(maker->part->ctx, &how, 1, sizeof how);
    fxp_map_set(maker->part->ctx, &maker->recipes, size, kept);
    return kept;
}

/* If all of a known size but one term can be made, so can that; and then likewise one factor of the term. */
static bool solve(fxp_size_maker *maker, const fxp_expr *known) {
    fxp_sym *s = maker->part->sym;
    fxp_term open = {0};
    for (size_t i = 0; i < fxp_term_count(known); i++) {
        const fxp_term term = fxp_term_at(known, i);
        if (term.monomial != known && fxp_can_make_size(maker, term.monomial)) continue;
        if (open.monomial) return false;
        open = term;
    }
    if (open.monomial && open.monomial != known) {
        remember(maker, open.monomial,
                 (recipe){.known = known,
                          .rest = fxp_sub(s, known, fxp_mul_int(s, open.monomial, open.coefficient)),
                          .divisor = fxp_int(s, open.coefficient)});
        FXP_PUSH(s->ctx, maker->unsolved, open.monomial);
        return true;
    }
    const fxp_expr *factor = NULL, *others = s->one;
    for (size_t i = 0; known->kind == FXP_EXPR_PRODUCT && i < known->count; i++) {
        if (fxp_can_make_size(maker, known->args[i]))
            others = fxp_mul(s, others, known->args[i]);
        else if (factor)
            return false;
        else
            factor = known->args[i];
    }
    if (factor && fxp_bounds(maker->whole->facts, others).min >= 1)
        remember(maker, factor, (recipe){.known = known, .rest = s->zero, .divisor = others});
    return true;
}

static void offer(fxp_size_maker *maker, const fxp_expr *size, fxp_node *value, int axis) {
    if (size->sort != FXP_SORT_INT || fxp_can_make_size(maker, size)) return;
    remember(maker, size, (recipe){value, axis, .made = axis < 0 ? value : NULL});
    FXP_PUSH(maker->part->ctx, maker->unsolved, size);
}

void fxp_offer_sizes(fxp_size_maker *maker, fxp_node *made, const fxp_type *type) {
    if (type->value) offer(maker, type->value, made, -1);
    for (int axis = 0; axis < type->rank; axis++) offer(maker, type->sizes[axis], made, axis);
}

void fxp_solve_sizes(fxp_size_maker *maker) {
    for (bool solved = true; solved;) {
        const fxp_exprs open = maker->unsolved;
        maker->unsolved = (fxp_exprs){0};
        solved = false;
        for (size_t i = 0; i < open.count; i++) {
            if (solve(maker, open.items[i]))
                solved = true;
            else
                FXP_PUSH(maker->part->ctx, maker->unsolved, open.items[i]);
        }
    }
}

static fxp_arg number(int64_t value) { return (fxp_arg){.kind = FXP_ARG_INT, .integer = value}; }

static fxp_arg apply(fxp_size_maker *maker, fxp_size_op op, fxp_arg a, fxp_arg b) {
    const int64_t neutral = op == FXP_SIZE_MUL || op == FXP_SIZE_FLOORDIV;
    if (b.kind == FXP_ARG_INT && b.integer == neutral &&
        (neutral || op == FXP_SIZE_ADD || op == FXP_SIZE_SUB))
        return a;
    return fxp_reference_to(
        fxp_add_new_call(maker, "size", fxp_size_operator_of(op)->target, (fxp_arg[]){a, b}, 2));
}

static fxp_arg from_operands(fxp_size_maker *maker, const fxp_expr *size) {
    fxp_arg result = {0};
    for (size_t i = 0; i < size->count; i++) {
        fxp_arg operand = fxp_make_size(maker, size->args[i]);
        if (size->kind == FXP_EXPR_SUM)
            operand = apply(maker, FXP_SIZE_MUL, operand, number(size->coefficients[i]));
        result = i ? apply(maker, operator_for(size), result, operand) : operand;
    }
    return size->kind == FXP_EXPR_SUM ? apply(maker, FXP_SIZE_ADD, result, number(size->value)) : result;
}

fxp_arg fxp_make_size(fxp_size_maker *maker, const fxp_expr *size) {
    if (fxp_is_int(size)) return number(size->value);
    recipe *how = fxp_map_get(&maker->recipes, size);
    if (!how)
        return fxp_reference_to(
            remember(maker, size, (recipe){.made = from_operands(maker, size).node})->made);
    if (!how->made && how->value)
        how->made = fxp_add_new_call(maker, "size", "aten.sym_size.int",
                                     (fxp_arg[]){fxp_reference_to(how->value), number(how->axis)}, 2);
    if (how->made) return fxp_reference_to(how->made);
    const fxp_arg known = fxp_make_size(maker, how->known);
    const fxp_arg term = apply(maker, FXP_SIZE_SUB, known, fxp_make_size(maker, how->rest));
    how->made = apply(maker, FXP_SIZE_FLOORDIV, term, fxp_make_size(maker, how->divisor)).node;
    return fxp_reference_to(how->made);
}
