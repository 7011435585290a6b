/* Each new dim of a part equals a size of the whole. Elimination gives other sizes in the part's dims: with
 * a = x + y and b = 2*x + 3*y, y is b - 2*a. */
#include "sym/terms.h"
#include "transform/extract/parts.h"

/* `zero` has a multiple of `pivot`, which no later equation has. */
typedef struct fxp_equation {
    const fxp_expr *zero, *pivot;
    bool factored;
} equation;

/* `scale` times the size, without any pivot. */
static const fxp_expr *reduced(const fxp_part_dims *dims, const fxp_expr *size, const fxp_expr **scale) {
    fxp_sym *s = dims->part->sym;
    *scale = s->one;
    for (size_t i = 0; i < dims->equations.count && !fxp_is_invalid(size); i++) {
        const equation *known = &dims->equations.items[i];
        const int64_t here = fxp_coefficient_of(size, known->pivot);
        if (!here) continue;
        const int64_t there = fxp_coefficient_of(known->zero, known->pivot), common = fxp_gcd(here, there);
        size = fxp_sub(s, fxp_mul_int(s, size, there / common), fxp_mul_int(s, known->zero, here / common));
        *scale = fxp_mul_int(s, *scale, there / common);
    }
    return size;
}

static const fxp_expr *express(void *state, const fxp_expr *e);

static const fxp_expr *by_operands(fxp_part_dims *dims, const fxp_expr *e) {
    if (fxp_is_in_part_dims(dims, e)) return e;
    return e->count ? fxp_map_operands(dims->part->sym, e, express, dims) : dims->part->sym->invalid;
}

static const fxp_expr *express(void *state, const fxp_expr *e) {
    fxp_part_dims *dims = state;
    fxp_sym *s = dims->part->sym;
    if (e->sort != FXP_SORT_INT || fxp_is_in_part_dims(dims, e)) return by_operands(dims, e);
    /* An equation may hold a term both alone and within another, which leads back here. */
    const fxp_expr *found = fxp_map_get(&dims->expressed, e);
    if (found) return found;
    fxp_map_set(s->ctx, &dims->expressed, e, s->invalid);
    const fxp_expr *scale, *rest = reduced(dims, e, &scale), *sum = fxp_int(s, fxp_constant_term(rest));
    for (size_t i = 0; i < fxp_term_count(rest) && !fxp_is_invalid(sum); i++) {
        const fxp_term term = fxp_term_at(rest, i);
        sum = fxp_add(s, sum, fxp_mul_int(s, by_operands(dims, term.monomial), term.coefficient));
    }
    found = fxp_floordiv(s, sum, scale);
    fxp_map_set(s->ctx, &dims->expressed, e, found);
    return found;
}

const fxp_expr *fxp_solved_in_part(fxp_part_dims *dims, const fxp_expr *e) {
    e = express(dims, e);
    return !fxp_is_invalid(e) && fxp_is_in_part_dims(dims, e) ? e : NULL;
}

/* Where it tells nothing new of the whole's dims, it ties those of the part. */
static void add_equation(fxp_part_dims *dims, const fxp_expr *size, const fxp_expr *value, fxp_exprs *ties) {
    fxp_sym *s = dims->part->sym;
    const fxp_expr *scale, *zero = reduced(dims, fxp_sub(s, size, value), &scale);
    if (fxp_is_invalid(zero)) return;
    for (size_t i = 0; i < fxp_term_count(zero); i++) {
        const fxp_term term = fxp_term_at(zero, i);
        if (fxp_is_in_part_dims(dims, term.monomial)) continue;
        FXP_PUSH(s->ctx, dims->equations,
                 (equation){term.coefficient < 0 ? fxp_neg(s, zero) : zero, term.monomial, false});
        dims->expressed = (fxp_map){0};
        return;
    }
    FXP_PUSH(s->ctx, *ties, fxp_eq(s, zero, s->zero));
}

/* A known product gives away its one unknown factor. */
static bool solve_for_factor(fxp_part_dims *dims, const fxp_expr *product, fxp_exprs *ties) {
    fxp_sym *s = dims->part->sym;
    const fxp_expr *value = product->kind == FXP_EXPR_PRODUCT ? fxp_solved_in_part(dims, product) : NULL;
    const fxp_expr *unknown = NULL, *others = s->one;
    for (size_t i = 0; value && i < product->count; i++) {
        const fxp_expr *factor = product->args[i], *known = fxp_solved_in_part(dims, factor);
        if (known ? fxp_bounds(dims->cut->whole->facts, factor).min < 1 : unknown != NULL) return false;
        if (known)
            others = fxp_mul(s, others, known);
        else
            unknown = factor;
    }
    if (unknown) add_equation(dims, unknown, fxp_floordiv(s, value, others), ties);
    return unknown != NULL;
}

fxp_exprs fxp_solve_part_dims(fxp_part_dims *dims) {
    fxp_exprs ties = {0};
    for (size_t i = 0; i < dims->new_dims.count; i++)
        add_equation(dims, dims->new_dims.items[i].size, dims->new_dims.items[i].symbol, &ties);
    for (bool solved = true; solved;) {
        solved = false;
        for (size_t i = 0; i < dims->equations.count; i++) {
            if (dims->equations.items[i].factored ||
                !solve_for_factor(dims, dims->equations.items[i].pivot, &ties))
                continue;
            dims->equations.items[i].factored = solved = true;
        }
    }
    return ties;
}
