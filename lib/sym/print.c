#include <math.h>

#include "sym/terms.h"

/* Python's, from the loosest. */
typedef enum precedence { CHOICE, OR, AND, NOT, COMPARISON, BITWISE, SUM, PRODUCT, POWER, ATOM } precedence;

typedef struct printer {
    fxp_buffer *out;
    bool python;
    const fxp_python_names *names;
} printer;

static void put(const printer *p, const fxp_expr *e, precedence needed);

/* PyTorch's function for what Python's own would make a plain number of; NULL if there is no need. */
static const char *symbolic_function(const printer *p, const fxp_expr *e) {
    static const char names[FXP_EXPR_OR + 1][16] = {
        [FXP_EXPR_MIN] = "torch.sym_min",   [FXP_EXPR_MAX] = "torch.sym_max",
        [FXP_EXPR_TRUNC] = "torch.sym_int", [FXP_EXPR_TO_FLOAT] = "torch.sym_float",
        [FXP_EXPR_SQRT] = "torch.sym_sqrt", [FXP_EXPR_CHOICE] = "torch.sym_ite",
        [FXP_EXPR_NOT] = "torch.sym_not"};
    return p->names && p->names->symbolic && *names[e->kind] ? names[e->kind] : NULL;
}

static precedence precedence_of(const printer *p, const fxp_expr *e) {
    if (symbolic_function(p, e)) return ATOM;
    switch (e->kind) {
    case FXP_EXPR_CHOICE: return p->python ? CHOICE : ATOM;
    case FXP_EXPR_BIT_AND:
    case FXP_EXPR_BIT_OR:
    case FXP_EXPR_BIT_XOR: return p->python ? BITWISE : e->sort == FXP_SORT_BOOL ? COMPARISON : ATOM;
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

static void put_product(const printer *p, const fxp_expr *e) {
    for (size_t i = 0, next = 0; i < e->count; i = next) {
        while (next < e->count && e->args[next] == e->args[i]) next++;
        if (i) fxp_put_char(p->out, '*');
        put(p, e->args[i], ATOM);
        if (next - i > 1) fxp_putf(p->out, "**%zu", next - i);
    }
}

/* Each writes one term with its sign, and sets `*started`. */
static void put_sign(const printer *p, int64_t coefficient, bool *started) {
    fxp_put(p->out, coefficient < 0 ? (*started ? " - " : "-") : (*started ? " + " : ""));
    *started = true;
}

static void put_constant(const printer *p, int64_t constant, bool *started) {
    if (!constant) return;
    put_sign(p, constant, started);
    fxp_put_int(p->out, constant < 0 ? -constant : constant);
}

static void put_term(const printer *p, int64_t coefficient, const fxp_expr *monomial, bool *started) {
    const bool leading_minus = coefficient < 0 && !*started, unit = coefficient == 1 || coefficient == -1;
    put_sign(p, coefficient, started);
    if (!unit) {
        fxp_put_int(p->out, coefficient < 0 ? -coefficient : coefficient);
        fxp_put_char(p->out, '*');
    }
    put(p, monomial, monomial->kind == FXP_EXPR_PRODUCT || (unit && !leading_minus) ? PRODUCT : POWER);
}

/* The terms of `e` whose sign is `side`, multiplied by `sign`. */
static void put_terms(const printer *p, const fxp_expr *e, int side, int sign, bool *started) {
    for (size_t i = 0; i < fxp_term_count(e); i++) {
        fxp_term term = fxp_term_at(e, i);
        if ((term.coefficient > 0) == (side > 0))
            put_term(p, sign * term.coefficient, term.monomial, started);
    }
}

static void put_sum(const printer *p, const fxp_expr *e) {
    bool started = false;
    put_terms(p, e, 1, 1, &started);
    const bool constant_leads = !started && e->value > 0;
    if (constant_leads) put_constant(p, e->value, &started);
    put_terms(p, e, -1, 1, &started);
    if (!constant_leads) put_constant(p, e->value, &started);
}

/* "a + 2*b >= c + 1" for a + 2*b - c - 1 >= 0, and "n <= 512" where no term is positive. */
static void put_against_zero(const printer *p, const fxp_expr *e) {
    const fxp_expr *polynomial = e->args[0];
    bool started = false;
    put_terms(p, polynomial, 1, 1, &started);
    const bool mirrored = !started;
    if (mirrored) put_terms(p, polynomial, -1, -1, &started);
    fxp_put(p->out, e->kind == FXP_EXPR_ZERO      ? " == "
                    : e->kind == FXP_EXPR_NONZERO ? " != "
                    : mirrored                    ? " <= "
                                                  : " >= ");
    started = false;
    if (!mirrored) put_terms(p, polynomial, -1, -1, &started);
    put_constant(p, mirrored ? fxp_constant_term(polynomial) : -fxp_constant_term(polynomial), &started);
    if (!started) fxp_put_char(p->out, '0');
}

static void put_infix(const printer *p, const fxp_expr *e, const char *operator, precedence left,
                      precedence right) {
    const fxp_expr *a = e->args[0], *b = e->args[1];
    /* Python converts an integer that meets a float. */
    const bool implied = p->python && a->sort == FXP_SORT_FLOAT &&
                         (a->kind == FXP_EXPR_TO_FLOAT) != (b->kind == FXP_EXPR_TO_FLOAT);
    put(p, implied && a->kind == FXP_EXPR_TO_FLOAT ? a->args[0] : a, left);
    fxp_put(p->out, operator);
    put(p, implied && b->kind == FXP_EXPR_TO_FLOAT ? b->args[0] : b, right);
}

/* True division converts its operands, so "n/2" says all. */
static void put_division_operand(const printer *p, const fxp_expr *e, precedence needed) {
    if (e->kind == FXP_EXPR_FLOAT && e->real > 0 && e->real < 0x1p53 && e->real == floor(e->real))
        fxp_put_int(p->out, (int64_t)e->real);
    else
        put(p, e->kind == FXP_EXPR_TO_FLOAT ? e->args[0] : e, needed);
}

static void put_call(const printer *p, const fxp_expr *e) {
    static const char names[FXP_EXPR_OR + 1][8] = {
        [FXP_EXPR_MIN] = "Min",        [FXP_EXPR_MAX] = "Max",        [FXP_EXPR_ABS] = "Abs",
        [FXP_EXPR_BIT_AND] = "BitAnd", [FXP_EXPR_BIT_OR] = "BitOr",   [FXP_EXPR_BIT_XOR] = "BitXor",
        [FXP_EXPR_TRUNC] = "trunc",    [FXP_EXPR_FLOOR] = "floor",    [FXP_EXPR_CEIL] = "ceil",
        [FXP_EXPR_ROUND] = "round",    [FXP_EXPR_TO_FLOAT] = "float", [FXP_EXPR_SQRT] = "sqrt"};
    static const char in_python[FXP_EXPR_OR + 1][12] = {
        [FXP_EXPR_MIN] = "min",     [FXP_EXPR_MAX] = "max",          [FXP_EXPR_ABS] = "abs",
        [FXP_EXPR_BIT_AND] = " & ", [FXP_EXPR_BIT_OR] = " | ",       [FXP_EXPR_BIT_XOR] = " ^ ",
        [FXP_EXPR_TRUNC] = "int",   [FXP_EXPR_FLOOR] = "math.floor", [FXP_EXPR_CEIL] = "math.ceil",
        [FXP_EXPR_ROUND] = "round", [FXP_EXPR_TO_FLOAT] = "float",   [FXP_EXPR_SQRT] = "math.sqrt"};
    if (p->python && precedence_of(p, e) == BITWISE) {
        put_infix(p, e, in_python[e->kind], ATOM, ATOM);
        return;
    }
    const char *symbolic = symbolic_function(p, e);
    fxp_put(p->out, symbolic ? symbolic : p->python ? in_python[e->kind] : names[e->kind]);
    for (size_t i = 0; i < e->count; i++) {
        fxp_put(p->out, i ? ", " : "(");
        put(p, e->args[i], OR);
    }
    fxp_put_char(p->out, ')');
}

static void put_choice(const printer *p, const fxp_expr *e) {
    if (p->python) {
        put(p, e->args[1], OR);
        fxp_put(p->out, " if ");
        put(p, e->args[0], OR);
        fxp_put(p->out, " else ");
        put(p, e->args[2], CHOICE);
        return;
    }
    fxp_put(p->out, "Piecewise((");
    put(p, e->args[1], OR);
    fxp_put(p->out, ", ");
    put(p, e->args[0], OR);
    fxp_put(p->out, "), (");
    put(p, e->args[2], OR);
    fxp_put(p->out, ", True))");
}

static void put_bare(const printer *p, const fxp_expr *e) {
    switch (e->kind) {
    case FXP_EXPR_INVALID: fxp_put(p->out, "<no value>"); break;
    case FXP_EXPR_INT: fxp_put_int(p->out, e->value); break;
    case FXP_EXPR_FLOAT: fxp_put_double(p->out, e->real); break;
    case FXP_EXPR_BOOL: fxp_put(p->out, e->value ? "True" : "False"); break;
    case FXP_EXPR_SYMBOL: fxp_put(p->out, p->names ? p->names->of(p->names->state, e) : e->name); break;
    case FXP_EXPR_PRODUCT: put_product(p, e); break;
    case FXP_EXPR_SUM: put_sum(p, e); break;
    case FXP_EXPR_FLOORDIV: put_infix(p, e, "//", POWER, POWER); break;
    case FXP_EXPR_MOD: put_infix(p, e, " % ", POWER, POWER); break;
    case FXP_EXPR_POW: put_infix(p, e, "**", ATOM, ATOM); break;
    case FXP_EXPR_FLOAT_ADD: put_infix(p, e, " + ", SUM, PRODUCT); break;
    case FXP_EXPR_FLOAT_MUL: put_infix(p, e, "*", POWER, POWER); break;
    case FXP_EXPR_FLOAT_LT: put_infix(p, e, " < ", SUM, SUM); break;
    case FXP_EXPR_FLOAT_LE: put_infix(p, e, " <= ", SUM, SUM); break;
    case FXP_EXPR_FLOAT_EQ: put_infix(p, e, " == ", SUM, SUM); break;
    case FXP_EXPR_AND: put_infix(p, e, " and ", AND, NOT); break;
    case FXP_EXPR_OR: put_infix(p, e, " or ", OR, AND); break;
    case FXP_EXPR_CHOICE: put_choice(p, e); break;
    case FXP_EXPR_NONNEGATIVE:
    case FXP_EXPR_ZERO:
    case FXP_EXPR_NONZERO: put_against_zero(p, e); break;
    case FXP_EXPR_TRUEDIV:
        put_division_operand(p, e->args[0], POWER);
        fxp_put_char(p->out, '/');
        put_division_operand(p, e->args[1], POWER);
        break;
    case FXP_EXPR_NOT:
        fxp_put(p->out, "not ");
        put(p, e->args[0], ATOM);
        break;
    default: put_call(p, e);
    }
}

static void put(const printer *p, const fxp_expr *e, precedence needed) {
    const bool enclosed = precedence_of(p, e) < needed;
    if (enclosed) fxp_put_char(p->out, '(');
    if (symbolic_function(p, e))
        put_call(p, e);
    else if (p->names && p->names->symbolic && (e->kind == FXP_EXPR_AND || e->kind == FXP_EXPR_OR))
        put_infix(p, e, e->kind == FXP_EXPR_AND ? " & " : " | ", ATOM, ATOM);
    else
        put_bare(p, e);
    if (enclosed) fxp_put_char(p->out, ')');
}

void fxp_put_expr(fxp_buffer *out, const fxp_expr *e) { put(&(printer){.out = out}, e, OR); }

void fxp_put_python_expr(fxp_buffer *out, const fxp_expr *e, const fxp_python_names *names) {
    put(&(printer){out, true, names}, e, OR);
}

const char *fxp_expr_text(fxp_context *ctx, const fxp_expr *e) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put_expr(&out, e);
    return fxp_buffer_text(&out);
}
