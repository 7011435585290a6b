/* Inside the algebra: interning, the order of expressions, and integers seen as polynomials. */
#ifndef FXP_SYM_TERMS_H
#define FXP_SYM_TERMS_H

#include "base/limits.h"
#include "sym/expr.h"

/* `shape` must already be in normal form; its arrays are copied. */
const fxp_expr *fxp_intern_expr(fxp_sym *s, const fxp_expr *shape);
/* `b` may be NULL. */
const fxp_expr *fxp_atom(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_commutative_atom(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a,
                                     const fxp_expr *b);
/* A total order that depends on structure alone, so the normal form is the same in every run.
 * On monomials it is graded and lexicographic, leading term first. */
int fxp_compare_exprs(const fxp_expr *a, const fxp_expr *b);

typedef struct fxp_term {
    int64_t coefficient;
    const fxp_expr *monomial;
} fxp_term;

static inline size_t fxp_term_count(const fxp_expr *e) {
    return e->kind == FXP_EXPR_SUM ? e->count : !fxp_is_int(e);
}
static inline fxp_term fxp_term_at(const fxp_expr *e, size_t i) {
    return e->kind == FXP_EXPR_SUM ? (fxp_term){e->coefficients[i], e->args[i]} : (fxp_term){1, e};
}
static inline int64_t fxp_coefficient_of(const fxp_expr *e, const fxp_expr *monomial) {
    for (size_t i = 0; i < fxp_term_count(e); i++)
        if (fxp_term_at(e, i).monomial == monomial) return fxp_term_at(e, i).coefficient;
    return 0;
}
static inline int64_t fxp_constant_term(const fxp_expr *e) {
    return e->kind == FXP_EXPR_SUM || fxp_is_int(e) ? e->value : 0;
}
static inline size_t fxp_factor_count(const fxp_expr *monomial) {
    return monomial->kind == FXP_EXPR_PRODUCT ? monomial->count : !fxp_is_int(monomial);
}
static inline const fxp_expr *fxp_factor_at(const fxp_expr *monomial, size_t i) {
    return monomial->kind == FXP_EXPR_PRODUCT ? monomial->args[i] : monomial;
}

/* Collects terms without interning each partial sum. */
typedef struct fxp_sum {
    fxp_sym *sym;
    bool invalid;
    int64_t constant;
    size_t count, capacity;
    const fxp_expr **monomials;
    int64_t *coefficients;
    const fxp_expr *own_monomials[FXP_MAX_EXPR_TERMS]; /* until there are more */
    int64_t own_coefficients[FXP_MAX_EXPR_TERMS];
} fxp_sum;

void fxp_sum_start(fxp_sum *sum, fxp_sym *s, int64_t constant);
/* Adds `coefficient * e` for any integer expression. */
void fxp_sum_add(fxp_sum *sum, int64_t coefficient, const fxp_expr *e);
const fxp_expr *fxp_sum_finish(fxp_sum *sum);

const fxp_expr *fxp_multiply_polynomials(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
/* NULL unless `b` divides `a` as a polynomial. */
const fxp_expr *fxp_divide_exactly(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
/* A sum such as n - n//4 as the one quotient (3*n + 3)//4, if that is no longer; else NULL. */
const fxp_expr *fxp_as_one_quotient(fxp_sym *s, const fxp_expr *sum);
/* The greatest common divisor of the coefficients, without the constant; 0 if there are none. */
int64_t fxp_content(const fxp_expr *e);
/* Whether `atom` is a factor of every term, and the constant is 0. */
bool fxp_has_common_factor(const fxp_expr *e, const fxp_expr *atom);

/* e == scale * part + offset, where `part` has no constant, no content and a positive leading term. */
typedef struct fxp_affine {
    int64_t scale, offset;
    const fxp_expr *part;
} fxp_affine;

fxp_affine fxp_affine_of(fxp_sym *s, const fxp_expr *e);

static inline bool fxp_either_is_float(const fxp_expr *a, const fxp_expr *b) {
    return a->sort == FXP_SORT_FLOAT || b->sort == FXP_SORT_FLOAT;
}
/* A boolean as 0 or 1; any other expression unchanged. */
const fxp_expr *fxp_bool_as_int(fxp_sym *s, const fxp_expr *e);
/* A float as a quotient of integers. With `exact`, only if computing the float rounds nothing;
 * without, a last division may round, which cannot carry it across an integer. */
bool fxp_as_ratio(fxp_sym *s, const fxp_expr *e, bool exact, const fxp_expr **numerator,
                  const fxp_expr **denominator);

int64_t fxp_gcd(int64_t a, int64_t b);
/* Python's // and %, for a divisor that is not 0 and a quotient that fits. */
static inline int64_t fxp_floor_quotient(int64_t a, int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
static inline int64_t fxp_floor_remainder(int64_t a, int64_t b) {
    int64_t rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#endif
