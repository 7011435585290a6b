/* Python's operators on sizes, and getitem. */
#include "sym/size_operators.h"
#include "verify/verifier.h"

static const fxp_size_operator *meaning(const fxp_call *c) {
    return fxp_size_operator_of(fxp_size_op_by_name(c->op->name));
}

static const fxp_type *number(fxp_call *c, const fxp_expr *value) { return fxp_new_sym(c->ctx, value); }

static const fxp_expr *integer_operand(fxp_call *c, const char *name) {
    const fxp_expr *operand = fxp_number(c, name);
    if (operand->sort == FXP_SORT_FLOAT)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "'%s' must be an integer, and is the float %s", name,
                 FXP_SHOW(c, operand));
    return operand;
}

static const fxp_type *binary(fxp_call *c) {
    const fxp_expr *a = fxp_number(c, "a"), *b = fxp_number(c, "b");
    if (fxp_has_word(c, "divides"))
        FXP_REQUIRE(c, fxp_ne(c->sym, b, c->sym->zero), "the divisor must not be 0, and is %s",
                    FXP_SHOW(c, b));
    return number(c, meaning(c)->binary(c->sym, a, b));
}

static const fxp_type *power(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_expr *base = fxp_number(c, "a"), *exponent = fxp_number(c, "b");
    if (fxp_has_word(c, "to_float")) base = fxp_to_float(s, base);
    if (base->sort != FXP_SORT_FLOAT && exponent->sort != FXP_SORT_FLOAT && !fxp_is_constant(exponent))
        fxp_require_at_least(c, exponent, 0, "an integer's exponent");
    FXP_REQUIRE(c, fxp_or(s, fxp_ge(s, exponent, s->zero), fxp_ne(s, base, s->zero)),
                "0 has no negative power");
    if (exponent->sort == FXP_SORT_FLOAT &&
        fxp_to_float(s, fxp_to_int(s, FXP_EXPR_TRUNC, exponent)) != exponent)
        FXP_REQUIRE(c, fxp_ge(s, base, s->zero),
                    "the base of a fractional power must not be negative, and is %s", FXP_SHOW(c, base));
    return number(c, fxp_pow(s, base, exponent));
}

static const fxp_type *shift(fxp_call *c) {
    const fxp_expr *value = integer_operand(c, "a"), *count = integer_operand(c, "b");
    fxp_require_at_least(c, count, 0, "the shift count");
    return number(c, meaning(c)->binary(c->sym, value, count));
}

static const fxp_type *bitwise(fxp_call *c) {
    const fxp_expr *a = integer_operand(c, "a");
    return number(c, meaning(c)->binary(c->sym, a, integer_operand(c, "b")));
}

static const fxp_type *unary(fxp_call *c) { return number(c, meaning(c)->unary(c->sym, fxp_number(c, "a"))); }

static const fxp_type *square_root(fxp_call *c) {
    const fxp_expr *a = fxp_number(c, "a");
    FXP_REQUIRE(c, fxp_ge(c->sym, a, c->sym->zero), "the operand must not be negative, and is %s",
                FXP_SHOW(c, a));
    return number(c, fxp_sqrt(c->sym, a));
}

static const fxp_type *rounding(fxp_call *c) {
    const fxp_expr *a = fxp_number(c, "a"), *digits = fxp_optional_number(c, "digits");
    /* No expression rounds to decimal places exactly, so the result is some number. */
    if (digits && a->sort == FXP_SORT_FLOAT) return number(c, fxp_data_float(c));
    if (digits && !fxp_holds(c, fxp_ge(c->sym, digits, c->sym->zero)))
        return number(c, fxp_data_size(c, NULL, NULL, NULL, NULL));
    return number(c, meaning(c)->unary(c->sym, a));
}

static const fxp_type *choice(fxp_call *c) {
    const fxp_expr *condition = fxp_number(c, "b"), *then = fxp_number(c, "t"),
                   *otherwise = fxp_number(c, "f");
    if (condition->sort != FXP_SORT_BOOL || then->sort != otherwise->sort)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "it takes a bool, and two numbers of one type");
    return number(c, fxp_choice(c->sym, condition, then, otherwise));
}

static const fxp_type *sum(fxp_call *c) {
    const fxp_sizes terms = fxp_number_list(c, "args");
    const fxp_expr *total = c->sym->zero;
    for (int i = 0; i < terms.count; i++) total = fxp_add(c->sym, total, terms.items[i]);
    return number(c, total);
}

static const fxp_type *getitem(fxp_call *c) {
    const fxp_type *results = fxp_type_of(c, c->bound[0]);
    if (results->kind == FXP_TYPE_OPAQUE && c->bound[0]->kind == FXP_ARG_NODE) fxp_decline(c);
    if (results->kind != FXP_TYPE_TUPLE) {
        if (results->kind == FXP_TYPE_TENSOR) c->help = "index a tensor with aten.select.int";
        fxp_fail(c, FXP_BAD_ARGUMENTS, "it picks one of several results, but is given %s",
                 FXP_SHOW_TYPE(c, results));
    }
    const int64_t index = fxp_integer(c, "index", 0), count = (int64_t)results->count;
    if (index < -count || index >= count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "index %lld is out of range for %lld result%s", (long long)index,
                 (long long)count, count == 1 ? "" : "s");
    return results->items[index < 0 ? index + count : index];
}

const fxp_rule fxp_size_operator_rules[] = {{"size_binary", binary},
                                            {"size_power", power},
                                            {"size_shift", shift},
                                            {"size_bitwise", bitwise},
                                            {"size_unary", unary},
                                            {"size_sqrt", square_root},
                                            {"size_rounding", rounding},
                                            {"size_choice", choice},
                                            {"size_sum", sum},
                                            {"getitem", getitem},
                                            {0}};
