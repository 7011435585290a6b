/* Fourier-Motzkin elimination, with each monomial as an unknown of its own. What an operator implies
 * linearly (k*(a//k) <= a, Min(a, b) <= a, the product of two bounds) is added as further inequalities. */
#include <math.h>
#include <string.h>

#include "sym/knowledge.h"

enum { MOST_COLUMNS = 32, MOST_ROWS = 160 };

/* constant + coefficients . unknowns >= 0 */
typedef struct row {
    int64_t constant, coefficients[MOST_COLUMNS];
} row;

typedef struct inequalities {
    fxp_facts *box;
    const fxp_expr *columns[MOST_COLUMNS];
    size_t column_count, row_count;
    bool infeasible;
    row rows[MOST_ROWS];
} inequalities;

/* Dropping a row that does not fit only weakens the system. */
static void add_row(inequalities *system, row *added) {
    int64_t content = 0;
    for (size_t i = 0; i < system->column_count && content != 1; i++)
        content = fxp_gcd(content, added->coefficients[i]);
    if (!content) {
        system->infeasible |= added->constant < 0;
        return;
    }
    if (content > 1) {
        for (size_t i = 0; i < system->column_count; i++) added->coefficients[i] /= content;
        added->constant = fxp_floor_quotient(added->constant, content); /* the unknowns are integers */
    }
    for (size_t i = 0; i < system->row_count; i++) {
        row *parallel = &system->rows[i];
        if (memcmp(parallel->coefficients, added->coefficients, system->column_count * sizeof(int64_t)) != 0)
            continue;
        if (added->constant < parallel->constant) parallel->constant = added->constant;
        return;
    }
    if (system->row_count < MOST_ROWS) system->rows[system->row_count++] = *added;
}

static void add_nonnegative(inequalities *system, const fxp_expr *e) {
    if (fxp_is_invalid(e)) return;
    row added = {.constant = fxp_constant_term(e)};
    for (size_t i = 0; i < fxp_term_count(e); i++) {
        const fxp_term term = fxp_term_at(e, i);
        size_t column = 0;
        while (column < system->column_count && system->columns[column] != term.monomial) column++;
        if (column == MOST_COLUMNS) return;
        if (column == system->column_count) system->columns[system->column_count++] = term.monomial;
        added.coefficients[column] = term.coefficient;
    }
    add_row(system, &added);
}

static void add_at_most(inequalities *system, const fxp_expr *a, const fxp_expr *b) {
    add_nonnegative(system, fxp_sub(system->box->sym, b, a));
}

static void add_product_axioms(inequalities *system, const fxp_expr *product) {
    fxp_sym *s = system->box->sym;
    for (size_t i = 0; i < product->count && i < 4; i++) {
        const fxp_expr *factor = product->args[i], *rest = fxp_divide_exactly(s, product, factor);
        if (!rest) continue;
        const fxp_range range = fxp_bounds(system->box, factor);
        const int64_t rest_min = fxp_bounds(system->box, rest).min;
        if (rest_min == FXP_NO_MIN) continue;
        const fxp_expr *excess = fxp_add_int(s, rest, -rest_min);
        if (range.min != FXP_NO_MIN)
            add_nonnegative(system, fxp_mul(s, fxp_add_int(s, factor, -range.min), excess));
        if (range.max != FXP_NO_MAX)
            add_nonnegative(system, fxp_mul(s, fxp_sub(s, fxp_int(s, range.max), factor), excess));
    }
}

static void add_division_axioms(inequalities *system, const fxp_expr *e) {
    fxp_sym *s = system->box->sym;
    const fxp_expr *a = e->args[0], *b = e->args[1];
    if (fxp_bounds(system->box, b).min <= 0) return;
    const fxp_expr *remainder = fxp_sub(s, a, fxp_mul(s, b, fxp_floordiv(s, a, b)));
    if (e->kind == FXP_EXPR_MOD) {
        add_at_most(system, e, remainder);
        add_at_most(system, remainder, e);
    }
    add_nonnegative(system, remainder);
    add_at_most(system, remainder, fxp_add_int(s, b, -1));
}

/* c*x lies between the multiples of x by the two nearest fractions over 1024. Those are exact in a double,
 * and rounding is monotonic. */
static void add_scaling_axioms(inequalities *system, const fxp_expr *e) {
    enum { DENOMINATOR = 1024, GREATEST_SCALE = 8 };
    fxp_sym *s = system->box->sym;
    const fxp_expr *product = e->args[0];
    if (product->kind != FXP_EXPR_FLOAT_MUL) return;
    const bool scale_first = product->args[0]->kind == FXP_EXPR_FLOAT;
    const fxp_expr *scale = product->args[!scale_first], *x = product->args[scale_first];
    if (scale->kind != FXP_EXPR_FLOAT || !(scale->real >= 0 && scale->real < GREATEST_SCALE) ||
        x->kind != FXP_EXPR_TO_FLOAT || fxp_bounds(system->box, x->args[0]).min < 0)
        return;
    const fxp_expr *scaled = fxp_mul_int(s, e, DENOMINATOR),
                   *below = fxp_mul_int(s, x->args[0], (int64_t)floor(scale->real * DENOMINATOR)),
                   *above = fxp_mul_int(s, x->args[0], (int64_t)ceil(scale->real * DENOMINATOR));
    const bool goes_down = e->kind != FXP_EXPR_CEIL,
               goes_up = e->kind == FXP_EXPR_CEIL || e->kind == FXP_EXPR_ROUND;
    add_at_most(system, fxp_add_int(s, below, goes_down ? 1 - DENOMINATOR : 0), scaled);
    add_at_most(system, scaled, fxp_add_int(s, above, goes_up ? DENOMINATOR - 1 : 0));
}

static void add_axioms(inequalities *system, const fxp_expr *e) {
    fxp_sym *s = system->box->sym;
    const fxp_range range = fxp_bounds(system->box, e);
    if (range.min != FXP_NO_MIN) add_at_most(system, fxp_int(s, range.min), e);
    if (range.max != FXP_NO_MAX) add_at_most(system, e, fxp_int(s, range.max));
    if (e->kind == FXP_EXPR_PRODUCT) add_product_axioms(system, e);
    if (e->kind == FXP_EXPR_FLOORDIV || e->kind == FXP_EXPR_MOD) add_division_axioms(system, e);
    if (e->kind >= FXP_EXPR_TRUNC && e->kind <= FXP_EXPR_ROUND) add_scaling_axioms(system, e);
    for (size_t i = 0; i < e->count; i++) {
        if (e->kind == FXP_EXPR_MIN) add_at_most(system, e, e->args[i]);
        if (e->kind == FXP_EXPR_MAX) add_at_most(system, e->args[i], e);
    }
}

/* The column whose elimination makes the fewest rows, or -1 when no row mentions any. */
static int cheapest_column(const inequalities *system) {
    int best = -1;
    size_t best_cost = SIZE_MAX;
    for (size_t column = 0; column < system->column_count; column++) {
        size_t lower = 0, upper = 0;
        for (size_t i = 0; i < system->row_count; i++) {
            lower += system->rows[i].coefficients[column] > 0;
            upper += system->rows[i].coefficients[column] < 0;
        }
        if (lower + upper == 0 || lower * upper >= best_cost) continue;
        best = (int)column;
        best_cost = lower * upper;
    }
    return best;
}

static bool combine(int64_t a, int64_t a_scale, int64_t b, int64_t b_scale, int64_t *sum) {
    return !__builtin_mul_overflow(a, a_scale, &a) && !__builtin_mul_overflow(b, b_scale, &b) &&
           !__builtin_add_overflow(a, b, sum) && *sum != INT64_MIN;
}

static void add_combination(inequalities *system, const row *lower, const row *upper, size_t column) {
    const int64_t lower_scale = -upper->coefficients[column], upper_scale = lower->coefficients[column];
    row sum = {0};
    bool fits = combine(lower->constant, lower_scale, upper->constant, upper_scale, &sum.constant);
    for (size_t i = 0; i < system->column_count && fits; i++)
        fits = combine(lower->coefficients[i], lower_scale, upper->coefficients[i], upper_scale,
                       &sum.coefficients[i]);
    if (fits) add_row(system, &sum);
}

static void eliminate(inequalities *system, size_t column, int *budget) {
    const size_t before = system->row_count;
    for (size_t i = 0; i < before; i++) {
        if (system->rows[i].coefficients[column] <= 0) continue;
        *budget -= 1;
        for (size_t j = 0; j < before && !system->infeasible; j++)
            if (system->rows[j].coefficients[column] < 0)
                add_combination(system, &system->rows[i], &system->rows[j], column);
    }
    size_t kept = 0;
    for (size_t i = 0; i < system->row_count; i++)
        if (!system->rows[i].coefficients[column]) system->rows[kept++] = system->rows[i];
    system->row_count = kept;
}

bool fxp_linearly_infeasible(fxp_facts *box, const fxp_exprs *conditions, int *budget) {
    inequalities system; /* its rows are set as they are added */
    system.box = box;
    system.column_count = system.row_count = 0;
    system.infeasible = false;
    for (size_t i = 0; i < conditions->count && system.row_count < MOST_ROWS / 4; i++) {
        const fxp_expr *condition = conditions->items[i];
        if (condition->kind == FXP_EXPR_NONNEGATIVE || condition->kind == FXP_EXPR_ZERO)
            add_nonnegative(&system, condition->args[0]);
        if (condition->kind == FXP_EXPR_ZERO) add_at_most(&system, condition->args[0], box->sym->zero);
    }
    for (size_t i = 0; i < system.column_count; i++) add_axioms(&system, system.columns[i]);
    for (int column; !system.infeasible && (column = cheapest_column(&system)) >= 0;)
        eliminate(&system, (size_t)column, budget);
    return system.infeasible;
}
