#include <math.h>

#include "sym/terms.h"

/* Python's, from the loosest. */
typedef enum precedence { OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM } precedence;

static void put(fxp_buffer *out, const fxp_expr *e, precedence needed);

static precedence precedence_of(const fxp_expr *e) {
    switch (e->kind) {
    case FXP_EXPR_INT: return e->value < 0 ? SUM : ATOM;
    case FXP_EXPR_FLOAT: return signbit(e->real) ? SUM : ATOM;
    case FXP_EXPR_SUM: return e->count == 1 && !e->value && e->coefficients[0] > 0 ? PRODUCT : SUM;
    case FXP_EXPR_FLOAT_ADD: return SUM;
    case FXP_EXPR_PRODUCT:
    case FXP_EXPR_FLOORDIV:
    case FXP_EXPR_MOD:
    case FXP_EXPR_FLOAT_MUL:
    case FXP_EXPR_TRUEDIV: return PRODUCT;
    case FXP_EXPR_POW: return POWER;
    case FXP_EXPR_NOT: return NOT;
    case FXP_EXPR_AND: return AND;
    case FXP_EXPR_OR: return OR;
    default: return e->sort == FXP_SORT_BOOL && e->count ? COMPARISON : ATOM;
    }
}

static void put_product(fxp_buffer *out, const fxp_expr *e) {
    for (size_t i = 0, next = 0; i < e->count; i = next) {
        while (next < e->count && e->args[next] == e->args[i]) next++;
        if (i) fxp_put_char(out, '*');
        put(out, e->args[i], ATOM);
        if (next - i > 1) fxp_putf(out, "**%zu", next - i);
    }
}

/* Each writes one term with its sign, and sets `*started`. */
static void put_sign(fxp_buffer *out, int64_t coefficient, bool *started) {
    fxp_put(out, coefficient < 0 ? (*started ? " - " : "-") : (*started ? " + " : ""));
    *started = true;
}

static void put_constant(fxp_buffer *out, int64_t constant, bool *started) {
    if (!constant) return;
    put_sign(out, constant, started);
    fxp_put_int(out, constant < 0 ? -constant : constant);
}

static void put_term(fxp_buffer *out, int64_t coefficient, const fxp_expr *monomial, bool *started) {
    const bool leading_minus = coefficient < 0 && !*started, unit = coefficient == 1 || coefficient == -1;
    put_sign(out, coefficient, started);
    if (!unit) {
        fxp_put_int(out, coefficient < 0 ? -coefficient : coefficient);
        fxp_put_char(out, '*');
    }
    put(out, monomial, monomial->kind == FXP_EXPR_PRODUCT || (unit && !leading_minus) ? PRODUCT : POWER);
}

/* The terms of `e` whose sign is `side`, multiplied by `sign`. */
static void put_terms(fxp_buffer *out, const fxp_expr *e, int side, int sign, bool *started) {
    for (size_t i = 0; i < fxp_term_count(e); i++) {
        fxp_term term = fxp_term_at(e, i);
        if ((term.coefficient > 0) == (side > 0))
            put_term(out, sign * term.coefficient, term.monomial, started);
    }
}

static void put_sum(fxp_buffer *out, const fxp_expr *e) {
    bool started = false;
    put_terms(out, e, 1, 1, &started);
    const bool constant_leads = !started && e->value > 0;
    if (constant_leads) put_constant(out, e->value, &started);
    put_terms(out, e, -1, 1, &started);
    if (!constant_leads) put_constant(out, e->value, &started);
}

/* "a + 2*b >= c + 1" for a + 2*b - c - 1 >= 0, and "n <= 512" where no term is positive. */
static void put_against_zero(fxp_buffer *out, const fxp_expr *e) {
    const fxp_expr *polynomial = e->args[0];
    bool started = false;
    put_terms(out, polynomial, 1, 1, &started);
    const bool mirrored = !started;
    if (mirrored) put_terms(out, polynomial, -1, -1, &started);
    fxp_put(out, e->kind == FXP_EXPR_ZERO      ? " == "
                 : e->kind == FXP_EXPR_NONZERO ? " != "
                 : mirrored                    ? " <= "
                                               : " >= ");
    started = false;
    if (!mirrored) put_terms(out, polynomial, -1, -1, &started);
    put_constant(out, mirrored ? fxp_constant_term(polynomial) : -fxp_constant_term(polynomial), &started);
    if (!started) fxp_put_char(out, '0');
}

static void put_infix(fxp_buffer *out, const fxp_expr *e, const char *operator, precedence left,
                      precedence right) {
    put(out, e->args[0], left);
    fxp_put(out, operator);
    put(out, e->args[1], right);
}

/* True division converts its operands, so "n/2" says all. */
static void put_division_operand(fxp_buffer *out, const fxp_expr *e, precedence needed) {
    if (e->kind == FXP_EXPR_FLOAT && e->real > 0 && e->real < 0x1p53 && e->real == floor(e->real))
        fxp_put_int(out, (int64_t)e->real);
    else
        put(out, e->kind == FXP_EXPR_TO_FLOAT ? e->args[0] : e, needed);
}

static void put_call(fxp_buffer *out, const fxp_expr *e) {
    static const char names[FXP_EXPR_OR + 1][8] = {
        [FXP_EXPR_MIN] = "Min",        [FXP_EXPR_MAX] = "Max",        [FXP_EXPR_ABS] = "Abs",
        [FXP_EXPR_BIT_AND] = "BitAnd", [FXP_EXPR_BIT_OR] = "BitOr",   [FXP_EXPR_BIT_XOR] = "BitXor",
        [FXP_EXPR_TRUNC] = "trunc",    [FXP_EXPR_FLOOR] = "floor",    [FXP_EXPR_CEIL] = "ceil",
        [FXP_EXPR_ROUND] = "round",    [FXP_EXPR_TO_FLOAT] = "float", [FXP_EXPR_SQRT] = "sqrt"};
    fxp_put(out, names[e->kind]);
    for (size_t i = 0; i < e->count; i++) {
        fxp_put(out, i ? ", " : "(");
        put(out, e->args[i], OR);
    }
    fxp_put_char(out, ')');
}

static void put_choice(fxp_buffer *out, const fxp_expr *e) {
    fxp_put(out, "Piecewise((");
    put(out, e->args[1], OR);
    fxp_put(out, ", ");
    put(out, e->args[0], OR);
    fxp_put(out, "), (");
    put(out, e->args[2], OR);
    fxp_put(out, ", True))");
}

static void put_bare(fxp_buffer *out, const fxp_expr *e) {
    switch (e->kind) {
    case FXP_EXPR_INVALID: fxp_put(out, "<no value>"); break;
    case FXP_EXPR_INT: fxp_put_int(out, e->value); break;
    case FXP_EXPR_FLOAT: fxp_put_double(out, e->real); break;
    case FXP_EXPR_BOOL: fxp_put(out, e->value ? "True" : "False"); break;
    case FXP_EXPR_SYMBOL: fxp_put(out, e->name); break;
    case FXP_EXPR_PRODUCT: put_product(out, e); break;
    case FXP_EXPR_SUM: put_sum(out, e); break;
    case FXP_EXPR_FLOORDIV: put_infix(out, e, "//", POWER, POWER); break;
    case FXP_EXPR_MOD: put_infix(out, e, " % ", POWER, POWER); break;
    case FXP_EXPR_POW: put_infix(out, e, "**", ATOM, ATOM); break;
    case FXP_EXPR_FLOAT_ADD: put_infix(out, e, " + ", SUM, PRODUCT); break;
    case FXP_EXPR_FLOAT_MUL: put_infix(out, e, "*", POWER, POWER); break;
    case FXP_EXPR_FLOAT_LT: put_infix(out, e, " < ", SUM, SUM); break;
    case FXP_EXPR_FLOAT_LE: put_infix(out, e, " <= ", SUM, SUM); break;
    case FXP_EXPR_FLOAT_EQ: put_infix(out, e, " == ", SUM, SUM); break;
    case FXP_EXPR_AND: put_infix(out, e, " and ", AND, NOT); break;
    case FXP_EXPR_OR: put_infix(out, e, " or ", OR, AND); break;
    case FXP_EXPR_CHOICE: put_choice(out, e); break;
    case FXP_EXPR_NONNEGATIVE:
    case FXP_EXPR_ZERO:
    case FXP_EXPR_NONZERO: put_against_zero(out, e); break;
    case FXP_EXPR_TRUEDIV:
        put_division_operand(out, e->args[0], POWER);
        fxp_put_char(out, '/');
        put_division_operand(out, e->args[1], POWER);
        break;
    case FXP_EXPR_NOT:
        fxp_put(out, "not ");
        put(out, e->args[0], ATOM);
        break;
    default: put_call(out, e);
    }
}

static void put(fxp_buffer *out, const fxp_expr *e, precedence needed) {
    const bool enclosed = precedence_of(e) < needed;
    if (enclosed) fxp_put_char(out, '(');
    put_bare(out, e);
    if (enclosed) fxp_put_char(out, ')');
}

void fxp_put_expr(fxp_buffer *out, const fxp_expr *e) { put(out, e, OR); }

const char *fxp_expr_text(fxp_context *ctx, const fxp_expr *e) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put_expr(&out, e);
    return fxp_buffer_text(&out);
}
