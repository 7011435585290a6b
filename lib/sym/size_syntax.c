#include "sym/size_syntax.h"

#include <math.h>

#include "base/limits.h"
#include "base/number_syntax.h"
#include "sym/size_operators.h"

/* Written out, one level of an expression takes up to two of syntax: a call and its parentheses. */
enum { MAX_SYNTAX_DEPTH = 2 * FXP_MAX_EXPR_DEPTH + 8 };

/* Each operand of a sum costs a copy of its terms, even where they cancel. */
enum { LONGEST_CHAIN = 2 * FXP_MAX_EXPR_TERMS };
#define CHAIN_TOO_LONG "the size has too many terms"

static const fxp_expr *read_expression(fxp_size_reader *r);
static const fxp_expr *read_operators(fxp_size_reader *r, fxp_precedence loosest);

static const fxp_expr *fail(fxp_size_reader *r, const char *problem) {
    r->problem = problem;
    return NULL;
}

static const fxp_expr *fail_limit(fxp_size_reader *r, const char *problem) {
    r->past_limit = true;
    return fail(r, problem);
}

static bool expect(fxp_size_reader *r, const char *token) {
    if (fxp_accept(&r->in, token)) return true;
    fxp_skip_space(&r->in);
    return fail(r, fxp_format(r->sym->ctx, "expected '%s'", token)) != NULL;
}

static const fxp_expr *closed(fxp_size_reader *r, const fxp_expr *e) {
    return e && expect(r, ")") ? e : NULL;
}

/* assumptions = ("," name "=" ("True" | "False" | "None" | number))* ")" */
static bool skip_assumptions(fxp_size_reader *r) {
    while (fxp_accept(&r->in, ",")) {
        r->in.at = fxp_name_end(fxp_next_token(&r->in), r->in.end);
        if (!expect(r, "=")) return false;
        if (fxp_accept(&r->in, "True") || fxp_accept(&r->in, "False") || fxp_accept(&r->in, "None")) continue;
        fxp_number number = fxp_read_number(r->sym->ctx, r->in.at, r->in.end);
        if (number.kind != FXP_NUMBER_INT) return fail(r, "expected True, False or a number") != NULL;
        r->in.at = number.end;
    }
    return expect(r, ")");
}

/* symbol = "Symbol(" quoted assumptions */
static const fxp_expr *read_symbol_call(fxp_size_reader *r) {
    const char *name = fxp_accept_quoted(r->sym->ctx, &r->in);
    if (!name || !fxp_is_symbol_name(name)) return fail(r, "expected a symbol's name in quotes");
    return skip_assumptions(r) ? fxp_symbol(r->sym, name) : NULL;
}

/* float = ("Float(" | "float(") quoted assumptions */
static const fxp_expr *read_quoted_float(fxp_size_reader *r, const char *text) {
    fxp_number number = fxp_read_number(r->sym->ctx, text, text + strlen(text));
    if (number.kind == FXP_NUMBER_ABSENT || *number.end) return fail(r, "expected a number in the quotes");
    return skip_assumptions(r) ? fxp_float(r->sym, number.real) : NULL;
}

/* branches = "ExprCondPair"? "(" expression "," expression ")" ("," branches)? */
static const fxp_expr *read_branches(fxp_size_reader *r) {
    (void)fxp_accept(&r->in, "ExprCondPair");
    const fxp_expr *then = expect(r, "(") ? read_expression(r) : NULL;
    const fxp_expr *condition = then && expect(r, ",") ? closed(r, read_expression(r)) : NULL;
    if (!condition) return NULL;
    if (!fxp_accept(&r->in, ","))
        return condition == r->sym->yes ? then : fail(r, "the last condition of a Piecewise must be True");
    r->depth++;
    const fxp_expr *otherwise = read_branches(r);
    r->depth--;
    return otherwise ? fxp_choice(r->sym, condition, then, otherwise) : NULL;
}

/* Integers are added at once, as a long sum would otherwise build each of its beginnings. */
static const fxp_expr *folded(fxp_sym *s, fxp_binary_size *fold, const fxp_exprs *operands) {
    bool adds_integers = fold == fxp_add && operands->count > 2;
    for (size_t i = 0; i < operands->count; i++)
        adds_integers &= operands->items[i]->sort == FXP_SORT_INT && !fxp_is_invalid(operands->items[i]);
    if (adds_integers) return fxp_add_all(s, operands->items, NULL, operands->count);
    const fxp_expr *result = operands->items[0];
    for (size_t i = 1; fold && i < operands->count; i++) result = fold(s, result, operands->items[i]);
    return result;
}

/* operands = expression ("," expression)* | "[" operands "]" */
static const fxp_expr *read_folded(fxp_size_reader *r, fxp_binary_size *fold) {
    bool listed = fxp_accept(&r->in, "[");
    fxp_exprs operands = {0};
    do {
        if (operands.count >= LONGEST_CHAIN) return fail_limit(r, CHAIN_TOO_LONG);
        const fxp_expr *next = read_expression(r);
        if (!next) return NULL;
        FXP_PUSH(r->sym->ctx, operands, next);
    } while (fxp_accept(&r->in, ","));
    return !listed || expect(r, "]") ? folded(r->sym, fold, &operands) : NULL;
}

/* The right side of `op`, if that is <= and this a number past int64; else NULL, and nothing is read. */
static const fxp_expr *accept_vast_bound(fxp_size_reader *r, const fxp_size_operator *op) {
    if (op->binary != fxp_le) return NULL;
    const char *start = r->in.at;
    const bool wrapped = fxp_accept(&r->in, "Integer(");
    const char *end = fxp_vast_bound_end(r->sym->ctx, fxp_next_token(&r->in), r->in.end);
    if (end) r->in.at = end;
    if (end && (!wrapped || fxp_accept(&r->in, ")"))) {
        const fxp_size_operator *next = fxp_find_size_sign(fxp_next_token(&r->in), r->in.end, false);
        if (!next || next->level < op->level) return fxp_int(r->sym, INT64_MAX);
    }
    r->in.at = start;
    return NULL;
}

static const fxp_expr *read_operands(fxp_size_reader *r, const fxp_size_operator *function) {
    if (function->folds) return read_folded(r, function->binary);
    if (!function->unary && !function->binary && !function->ternary) {
        r->unmodelled = true;
        return read_folded(r, NULL);
    }
    const fxp_expr *a = read_expression(r);
    if (!a || function->unary) return a ? function->unary(r->sym, a) : NULL;
    if (!expect(r, ",")) return NULL;
    const fxp_expr *b = accept_vast_bound(r, function);
    if (!b) b = read_expression(r);
    if (!b || function->binary) return b ? function->binary(r->sym, a, b) : NULL;
    const fxp_expr *c = expect(r, ",") ? read_expression(r) : NULL;
    return c ? function->ternary(r->sym, a, b, c) : NULL;
}

/* call = symbol | float | "Piecewise(" branches ")" | function "(" operands ")" */
static const fxp_expr *read_call(fxp_size_reader *r, const char *name, const char *end) {
    if (fxp_span_is(name, end, "Symbol")) return read_symbol_call(r);
    if (fxp_span_is(name, end, "Piecewise")) return closed(r, read_branches(r));
    if (fxp_span_is(name, end, "Float") || fxp_span_is(name, end, "float")) {
        const char *text = fxp_accept_quoted(r->sym->ctx, &r->in);
        if (text) return read_quoted_float(r, text);
    }
    const fxp_size_operator *function = fxp_find_size_function(name, end);
    if (function) return closed(r, read_operands(r, function));
    r->in.at = name;
    return fail(r, fxp_format(r->sym->ctx, "'%.*s' is not a function of sizes", (int)(end - name), name));
}

static const fxp_expr *named_constant(fxp_sym *s, const char *name, const char *end) {
    if (fxp_span_is(name, end, "True") || fxp_span_is(name, end, "true")) return s->yes;
    if (fxp_span_is(name, end, "False") || fxp_span_is(name, end, "false")) return s->no;
    if (fxp_span_is(name, end, "int_oo")) return fxp_int(s, INT64_MAX);
    if (fxp_span_starts(name, end, "math.")) name += strlen("math.");
    if (fxp_span_is(name, end, "inf") || fxp_span_is(name, end, "oo")) return fxp_float(s, INFINITY);
    return fxp_span_is(name, end, "nan") ? fxp_float(s, NAN) : NULL;
}

bool fxp_is_symbol_name(const char *name) {
    static const char reserved[][8] = {"True",   "true", "False", "false", "None", "inf", "oo",
                                       "int_oo", "nan",  "and",   "or",    "not",  "if",  "else"};
    size_t length = strlen(name);
    if (!length || fxp_name_end(name, name + length) != name + length) return false;
    for (size_t i = 0; i < FXP_COUNT(reserved); i++)
        if (name[0] == reserved[i][0] && strcmp(name, reserved[i]) == 0) return false;
    return fxp_valid_utf8_length(name, length) == length && !strstr(name, FXP_NO_BREAK_SPACE);
}

/* named = call | constant | name */
static const fxp_expr *read_named(fxp_size_reader *r) {
    if (r->read_operand) {
        const fxp_expr *operand = r->read_operand(r);
        if (operand || r->problem) return operand;
    }
    const char *start = r->in.at, *end = fxp_dotted_name_end(start, r->in.end);
    r->in.at = end;
    if (fxp_accept(&r->in, "(")) return read_call(r, start, end);
    const fxp_expr *constant = named_constant(r->sym, start, end);
    if (constant) return constant;
    const char *name = fxp_intern(r->sym->ctx, start, (size_t)(end - start));
    if (fxp_is_symbol_name(name)) return fxp_symbol(r->sym, name);
    r->in.at = start;
    return fail(r, "expected a size");
}

/* operand = named | number | "(" expression ")" */
static const fxp_expr *read_operand(fxp_size_reader *r) {
    if (fxp_skip_space(&r->in) && fxp_starts_name(*r->in.at)) return read_named(r);
    if (fxp_accept(&r->in, "(")) return closed(r, read_expression(r));
    fxp_number number = fxp_read_number(r->sym->ctx, r->in.at, r->in.end);
    if (number.kind == FXP_NUMBER_ABSENT) return fail(r, "expected a size");
    if (number.kind == FXP_NUMBER_TOO_LARGE) return fail_limit(r, "the number does not fit in 64 bits");
    r->in.at = number.end;
    return number.kind == FXP_NUMBER_INT ? fxp_int(r->sym, number.integer) : fxp_float(r->sym, number.real);
}

/* sympy writes "not" as "~". */
static const fxp_expr *invert(fxp_sym *s, const fxp_expr *a) {
    return a->sort == FXP_SORT_BOOL ? fxp_not(s, a) : fxp_add_int(s, fxp_neg(s, a), -1);
}

static const fxp_expr *read_prefixed(fxp_size_reader *r, fxp_precedence level, fxp_unary_size *build) {
    const fxp_expr *operand = read_operators(r, level);
    return operand && build ? build(r->sym, operand) : operand;
}

/* unary = "not" operators | ("-" | "+" | "~") unary | operand ("**" unary)? */
static const fxp_expr *read_unary(fxp_size_reader *r, fxp_precedence loosest) {
    /* The one integer whose magnitude does not fit. */
    if (fxp_accept(&r->in, "-9223372036854775808")) return fxp_int(r->sym, INT64_MIN);
    if (loosest <= FXP_BINDS_NOT && fxp_accept(&r->in, "not"))
        return read_prefixed(r, FXP_BINDS_NOT, fxp_not);
    if (fxp_accept(&r->in, "-")) return read_prefixed(r, FXP_BINDS_SIGN, fxp_neg);
    if (fxp_accept(&r->in, "+")) return read_prefixed(r, FXP_BINDS_SIGN, NULL);
    if (fxp_accept(&r->in, "~")) return read_prefixed(r, FXP_BINDS_SIGN, invert);
    const fxp_expr *base = read_operand(r);
    if (!base || !fxp_accept(&r->in, "**")) return base;
    const fxp_expr *exponent = read_operators(r, FXP_BINDS_SIGN);
    return exponent ? fxp_pow(r->sym, base, exponent) : NULL;
}

static const fxp_size_operator *accept_infix(fxp_size_reader *r, fxp_precedence loosest) {
    const fxp_size_operator *op = fxp_find_size_sign(fxp_next_token(&r->in), r->in.end, false);
    return op && op->level >= loosest && fxp_accept(&r->in, op->sign) ? op : NULL;
}

/* operators = unary (infix unary)*, where a < b < c is a < b and b < c */
static const fxp_expr *read_operators(fxp_size_reader *r, fxp_precedence loosest) {
    if (r->depth >= MAX_SYNTAX_DEPTH) return fail_limit(r, "the size is nested too deeply");
    r->depth++;
    const fxp_expr *left = read_unary(r, loosest), *compared = NULL;
    const fxp_size_operator *op;
    for (int count = 1; left && (op = accept_infix(r, loosest)) != NULL; count++) {
        const fxp_expr *right = accept_vast_bound(r, op);
        if (!right)
            right = count < LONGEST_CHAIN ? read_operators(r, (fxp_precedence)(op->level + 1))
                                          : fail_limit(r, CHAIN_TOO_LONG);
        if (!right)
            left = NULL;
        else if (op->level == FXP_BINDS_TERM && op->binary != fxp_mul && right == r->sym->zero)
            left = fail(r, "the size divides by zero");
        else if (op->level == FXP_BINDS_COMPARISON && compared)
            left = fxp_and(r->sym, left, op->binary(r->sym, compared, right));
        else
            left = op->binary(r->sym, left, right);
        compared = op->level == FXP_BINDS_COMPARISON ? right : NULL;
    }
    r->depth--;
    return left;
}

/* expression = operators ("if" operators "else" expression)? */
static const fxp_expr *read_expression(fxp_size_reader *r) {
    const fxp_expr *then = read_operators(r, FXP_BINDS_OR);
    if (!then || !fxp_accept(&r->in, "if")) return then;
    const fxp_expr *condition = read_operators(r, FXP_BINDS_OR);
    if (!condition || !expect(r, "else")) return NULL;
    r->depth++;
    const fxp_expr *otherwise = read_expression(r);
    r->depth--;
    return otherwise ? fxp_choice(r->sym, fxp_to_bool(r->sym, condition), then, otherwise) : NULL;
}

const fxp_expr *fxp_read_size(fxp_size_reader *reader) {
    const char *start = fxp_next_token(&reader->in);
    const fxp_expr *size = read_expression(reader);
    if (!size) {
        reader->unmodelled = false;
        return NULL;
    }
    if (reader->unmodelled) {
        reader->problem = "the size uses a function that fxport cannot reason about";
        return NULL;
    }
    if (!fxp_is_invalid(size)) return size;
    reader->in.at = start;
    return fail_limit(reader, "the size has no value in 64 bits, or is too large an expression");
}
