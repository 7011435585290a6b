/* Comparisons, connectives and choices. An integer comparison is kept as one polynomial against zero. */
#include "sym/evaluate.h"
#include "sym/terms.h"

static const fxp_expr *nonnegative(fxp_sym *s, const fxp_expr *e);

/* With one quotient q = a//k among the terms, q + p >= 0 is a + k*p >= 0, and p - q >= 0 is a < k*(p + 1). */
static const fxp_expr *clear_quotient(fxp_sym *s, const fxp_expr *e) {
    if (fxp_term_count(e) != 1) return NULL;
    const fxp_term term = fxp_term_at(e, 0);
    if (term.monomial->kind != FXP_EXPR_FLOORDIV || !fxp_is_int(term.monomial->args[1])) return NULL;
    const fxp_expr *a = term.monomial->args[0], *k = term.monomial->args[1],
                   *p = fxp_int(s, fxp_constant_term(e));
    const fxp_expr *cleared = term.coefficient > 0
                                  ? fxp_add(s, a, fxp_mul(s, k, p))
                                  : fxp_sub(s, fxp_add_int(s, fxp_mul(s, k, fxp_add_int(s, p, 1)), -1), a);
    const int64_t far = INT64_C(1) << 62,
                  constant = fxp_constant_term(cleared); /* leaves room to negate it */
    return fxp_is_invalid(cleared) || constant > far || constant < -far ? NULL : nonnegative(s, cleared);
}

/* A test of a choice between two numbers is its condition, the opposite, or decided. NULL for any other `e`.
 */
static const fxp_expr *test_each_arm(fxp_sym *s, const fxp_expr *e,
                                     const fxp_expr *(*test)(fxp_sym *s, const fxp_expr *e)) {
    const fxp_expr *choice = fxp_term_count(e) == 1 ? fxp_term_at(e, 0).monomial : e;
    if (choice->kind != FXP_EXPR_CHOICE || !fxp_is_int(choice->args[1]) || !fxp_is_int(choice->args[2]))
        return NULL;
    const fxp_expr *then = test(s, fxp_replace(s, e, choice, choice->args[1]));
    const fxp_expr *otherwise = test(s, fxp_replace(s, e, choice, choice->args[2]));
    if (fxp_is_invalid(then) || fxp_is_invalid(otherwise)) return NULL;
    return then == otherwise ? then : then == s->yes ? choice->args[0] : fxp_not(s, choice->args[0]);
}

static const fxp_expr *nonnegative(fxp_sym *s, const fxp_expr *e) {
    if (fxp_is_invalid(e)) return e;
    if (fxp_is_int(e)) return fxp_bool(s, e->value >= 0);
    if (fxp_content(e) > 1) e = fxp_floordiv(s, e, fxp_int(s, fxp_content(e)));
    const fxp_expr *cleared = clear_quotient(s, e);
    if (!cleared) cleared = test_each_arm(s, e, nonnegative);
    return cleared ? cleared : fxp_atom(s, FXP_EXPR_NONNEGATIVE, FXP_SORT_BOOL, e, NULL);
}

static const fxp_expr *is_zero(fxp_sym *s, const fxp_expr *e) {
    if (fxp_is_invalid(e)) return e;
    if (fxp_is_int(e)) return fxp_bool(s, e->value == 0);
    const fxp_expr *decided = test_each_arm(s, e, is_zero);
    if (decided) return decided;
    fxp_affine affine = fxp_affine_of(s, e);
    if (affine.offset % affine.scale) return s->no;
    return fxp_atom(s, FXP_EXPR_ZERO, FXP_SORT_BOOL,
                    fxp_add_int(s, affine.part, affine.offset / affine.scale), NULL);
}

static const fxp_expr *compare_floats(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    a = fxp_to_float(s, a);
    b = fxp_to_float(s, b);
    if (fxp_is_constant(a) && fxp_is_constant(b)) return fxp_fold(s, kind, FXP_SORT_BOOL, a, b);
    const fxp_expr *p, *q, *r, *t;
    if (fxp_as_ratio(s, a, true, &p, &q) && fxp_as_ratio(s, b, true, &r, &t)) {
        const fxp_expr *left = fxp_mul(s, p, t), *right = fxp_mul(s, r, q);
        return (kind == FXP_EXPR_FLOAT_EQ   ? fxp_eq
                : kind == FXP_EXPR_FLOAT_LT ? fxp_lt
                                            : fxp_le)(s, left, right);
    }
    return (kind == FXP_EXPR_FLOAT_EQ ? fxp_commutative_atom : fxp_atom)(s, kind, FXP_SORT_BOOL, a, b);
}

const fxp_expr *fxp_eq(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return compare_floats(s, FXP_EXPR_FLOAT_EQ, a, b);
    if (a == b && !fxp_is_invalid(a)) return s->yes;
    if (fxp_is_int(a) && fxp_is_int(b)) return s->no;
    if (a->sort == FXP_SORT_BOOL && b->sort == FXP_SORT_BOOL)
        return fxp_or(s, fxp_and(s, a, b), fxp_and(s, fxp_not(s, a), fxp_not(s, b)));
    return is_zero(s, fxp_sub(s, a, b));
}

const fxp_expr *fxp_le(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return compare_floats(s, FXP_EXPR_FLOAT_LE, a, b);
    if (fxp_is_int(a) && fxp_is_int(b)) return fxp_bool(s, a->value <= b->value);
    if (fxp_is_invalid(a) || fxp_is_invalid(b)) return s->invalid;
    if (fxp_is_int_value(a, INT64_MIN) || fxp_is_int_value(b, INT64_MAX)) return s->yes;
    return nonnegative(s, fxp_sub(s, b, a));
}

const fxp_expr *fxp_lt(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_either_is_float(a, b) ? compare_floats(s, FXP_EXPR_FLOAT_LT, a, b)
                                     : fxp_not(s, fxp_le(s, b, a));
}

const fxp_expr *fxp_ne(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_not(s, fxp_eq(s, a, b));
}
const fxp_expr *fxp_ge(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) { return fxp_le(s, b, a); }
const fxp_expr *fxp_gt(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) { return fxp_lt(s, b, a); }

const fxp_expr *fxp_to_bool(fxp_sym *s, const fxp_expr *a) {
    return a->sort == FXP_SORT_BOOL || fxp_is_invalid(a) ? a : fxp_ne(s, a, s->zero);
}

const fxp_expr *fxp_not(fxp_sym *s, const fxp_expr *a) {
    a = fxp_to_bool(s, a);
    switch (a->kind) {
    case FXP_EXPR_BOOL: return fxp_bool(s, !a->value);
    case FXP_EXPR_NONNEGATIVE: return nonnegative(s, fxp_sub(s, fxp_int(s, -1), a->args[0]));
    case FXP_EXPR_ZERO: return fxp_atom(s, FXP_EXPR_NONZERO, FXP_SORT_BOOL, a->args[0], NULL);
    case FXP_EXPR_NONZERO: return fxp_atom(s, FXP_EXPR_ZERO, FXP_SORT_BOOL, a->args[0], NULL);
    case FXP_EXPR_NOT: return a->args[0];
    case FXP_EXPR_AND: return fxp_or(s, fxp_not(s, a->args[0]), fxp_not(s, a->args[1]));
    case FXP_EXPR_OR: return fxp_and(s, fxp_not(s, a->args[0]), fxp_not(s, a->args[1]));
    default: return fxp_atom(s, FXP_EXPR_NOT, FXP_SORT_BOOL, a, NULL);
    }
}

static const fxp_expr *connective(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *decisive = fxp_bool(s, kind == FXP_EXPR_OR);
    a = fxp_to_bool(s, a);
    b = fxp_to_bool(s, b);
    if (a == decisive || b == decisive) return decisive;
    if (a == b || fxp_is_constant(a)) return b;
    return fxp_is_constant(b) ? a : fxp_commutative_atom(s, kind, FXP_SORT_BOOL, a, b);
}

const fxp_expr *fxp_and(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return connective(s, FXP_EXPR_AND, a, b);
}
const fxp_expr *fxp_or(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return connective(s, FXP_EXPR_OR, a, b);
}

const fxp_expr *fxp_choice(fxp_sym *s, const fxp_expr *condition, const fxp_expr *then,
                           const fxp_expr *otherwise) {
    condition = fxp_to_bool(s, condition);
    if (then->sort == FXP_SORT_BOOL && otherwise->sort == FXP_SORT_BOOL)
        return fxp_or(s, fxp_and(s, condition, then), fxp_and(s, fxp_not(s, condition), otherwise));
    const bool is_float = fxp_either_is_float(then, otherwise);
    then = is_float ? fxp_to_float(s, then) : fxp_bool_as_int(s, then);
    otherwise = is_float ? fxp_to_float(s, otherwise) : fxp_bool_as_int(s, otherwise);
    if (fxp_is_constant(condition)) return condition->value ? then : otherwise;
    if (then == otherwise && !fxp_is_invalid(condition)) return then;
    const fxp_expr *args[] = {condition, then, otherwise};
    return fxp_intern_expr(
        s, &(fxp_expr){.kind = FXP_EXPR_CHOICE, .sort = then->sort, .count = 3, .args = args});
}
