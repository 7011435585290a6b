/* Sizes as sympy reads them. */
#include <math.h>

#include "sym/names.h"
#include "torch/write/stand_ins.h"

static void put_sympy(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e);

static void put_integer(const fxp_size_writer *sizes, fxp_buffer *out, int64_t value) {
    if (fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES)) fxp_put(out, "Integer(");
    fxp_put_int(out, value);
    if (fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES)) fxp_put_char(out, ')');
}

static void put_real(fxp_buffer *out, double value) {
    if (!isfinite(value)) {
        fxp_put(out, isnan(value) ? "nan" : value < 0 ? "-oo" : "oo");
        return;
    }
    fxp_put(out, "Float('");
    fxp_put_double(out, value);
    fxp_put(out, "', precision=53)");
}

static void put_call(fxp_size_writer *sizes, fxp_buffer *out, const char *function,
                     const fxp_expr *const *operands, size_t count) {
    fxp_put(out, function);
    for (size_t i = 0; i < count; i++) {
        fxp_put(out, i ? ", " : "(");
        put_sympy(sizes, out, operands[i]);
    }
    fxp_put_char(out, ')');
}

static void put_sum(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    bool adds = e->count > 1 || e->value;
    if (adds) fxp_put(out, "Add(");
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *factors[] = {fxp_int(sizes->program->sym, e->coefficients[i]), e->args[i]};
        if (i) fxp_put(out, ", ");
        if (e->coefficients[i] == 1)
            put_sympy(sizes, out, e->args[i]);
        else
            put_call(sizes, out, "Mul", factors, 2);
    }
    if (e->value) {
        fxp_put(out, ", ");
        put_integer(sizes, out, e->value);
    }
    if (adds) fxp_put_char(out, ')');
}

static void put_comparison(fxp_size_writer *sizes, fxp_buffer *out, const char *relation, const fxp_expr *e) {
    const fxp_expr *sides[2];
    fxp_split_difference(sizes->program->sym, e->args[0], &sides[0], &sides[1]);
    put_call(sizes, out, relation, sides, 2);
}

static void put_choice(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    const fxp_expr *first[] = {e->args[1], e->args[0]}, *second[] = {e->args[2], sizes->program->sym->yes};
    put_call(sizes, out, "Piecewise(ExprCondPair", first, 2);
    put_call(sizes, out, ", ExprCondPair", second, 2);
    fxp_put_char(out, ')');
}

/* The integer that a float operand stands for, or NULL. */
static const fxp_expr *integer_behind(fxp_sym *s, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_TO_FLOAT) return e->args[0];
    bool whole = e->kind == FXP_EXPR_FLOAT && fabs(e->real) <= INT32_MAX && e->real == floor(e->real);
    return whole ? fxp_int(s, (int64_t)e->real) : NULL;
}

static void put_quotient(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    fxp_sym *s = sizes->program->sym;
    const fxp_expr *integers[] = {integer_behind(s, e->args[0]), integer_behind(s, e->args[1])};
    bool whole = integers[0] && integers[1];
    put_call(sizes, out, whole ? "IntTrueDiv" : "FloatTrueDiv", whole ? integers : e->args, 2);
}

static const char *function_for(const fxp_size_writer *sizes, const fxp_expr *e) {
    static const char functions[][24] = {[FXP_EXPR_PRODUCT] = "Mul",
                                         [FXP_EXPR_FLOORDIV] = "FloorDiv",
                                         [FXP_EXPR_MOD] = "Mod",
                                         [FXP_EXPR_MIN] = "Min",
                                         [FXP_EXPR_MAX] = "Max",
                                         [FXP_EXPR_ABS] = "Abs",
                                         [FXP_EXPR_POW] = "PowByNatural",
                                         [FXP_EXPR_BIT_AND] = "BitwiseFn_bitwise_and",
                                         [FXP_EXPR_BIT_OR] = "BitwiseFn_bitwise_or",
                                         [FXP_EXPR_BIT_XOR] = "BitwiseFn_bitwise_xor",
                                         [FXP_EXPR_TRUNC] = "TruncToInt",
                                         [FXP_EXPR_FLOOR] = "FloorToInt",
                                         [FXP_EXPR_CEIL] = "CeilToInt",
                                         [FXP_EXPR_ROUND] = "RoundToInt",
                                         [FXP_EXPR_TO_FLOAT] = "ToFloat",
                                         [FXP_EXPR_FLOAT_ADD] = "Add",
                                         [FXP_EXPR_FLOAT_MUL] = "Mul",
                                         [FXP_EXPR_SQRT] = "OpaqueUnaryFn_sqrt",
                                         [FXP_EXPR_FLOAT_LT] = "StrictLessThan",
                                         [FXP_EXPR_FLOAT_LE] = "LessThan",
                                         [FXP_EXPR_FLOAT_EQ] = "Equality",
                                         [FXP_EXPR_NOT] = "Not",
                                         [FXP_EXPR_AND] = "And",
                                         [FXP_EXPR_OR] = "Or"};
    if (e->kind == FXP_EXPR_POW && e->sort == FXP_SORT_FLOAT) return "FloatPow";
    /* From 2.6, Mod is PyTorch's own, which takes no negative operand. */
    if (e->kind == FXP_EXPR_MOD && fxp_release_has(sizes->release, FXP_HAS_SIZE_FUNCTIONS) &&
        !(fxp_is_natural(sizes, e->args[0]) && fxp_is_natural(sizes, e->args[1])))
        return "PythonMod";
    return functions[e->kind];
}

/* A stand-in for a condition, as PyTorch spells one that it reads from a tensor. */
static void put_flag(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    fxp_put(out, "Equality(");
    fxp_put(out, fxp_torch_symbol_for(sizes, fxp_mul_int(sizes->program->sym, e, 1))->text);
    fxp_put(out, ", 1)");
}

static bool put_for_oldest(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_FLOORDIV && fxp_is_int(e->args[1])) {
        put_call(sizes, out, "(", e->args, 1);
        put_call(sizes, out, "//", e->args + 1, 1);
        fxp_put_char(out, ')');
        return true;
    }
    if (e->kind >= FXP_EXPR_FLOAT_LT && e->kind <= FXP_EXPR_NOT) {
        put_flag(sizes, out, e);
        return true;
    }
    return false;
}

static void put_sympy(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    /* The loader's // and % fail on floats, and PyTorch itself describes them so. */
    if (e->sort == FXP_SORT_FLOAT && (e->kind == FXP_EXPR_FLOORDIV || e->kind == FXP_EXPR_MOD))
        e = fxp_through_quotient(sizes->program->sym, e->kind, e->args[0], e->args[1]);
    if (fxp_needs_stand_in(sizes, e)) {
        fxp_put(out, fxp_torch_symbol_for(sizes, e)->text);
        return;
    }
    if (!fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES) && put_for_oldest(sizes, out, e)) return;
    switch (e->kind) {
    case FXP_EXPR_INT: put_integer(sizes, out, e->value); break;
    case FXP_EXPR_FLOAT: put_real(out, e->real); break;
    case FXP_EXPR_BOOL: fxp_put(out, e->value ? "true" : "false"); break;
    case FXP_EXPR_SYMBOL: fxp_put(out, fxp_torch_symbol_for(sizes, e)->text); break;
    case FXP_EXPR_SUM: put_sum(sizes, out, e); break;
    case FXP_EXPR_CHOICE: put_choice(sizes, out, e); break;
    case FXP_EXPR_TRUEDIV: put_quotient(sizes, out, e); break;
    case FXP_EXPR_NONNEGATIVE: put_comparison(sizes, out, "GreaterThan", e); break;
    case FXP_EXPR_ZERO: put_comparison(sizes, out, "Equality", e); break;
    case FXP_EXPR_NONZERO: put_comparison(sizes, out, "Unequality", e); break;
    default: put_call(sizes, out, function_for(sizes, e), e->args, e->count);
    }
}

void fxp_put_json_float(fxp_buffer *out, fxp_release release, double value) {
    if (isfinite(value)) {
        fxp_put_double(out, value);
        return;
    }
    const char *word = isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    if (fxp_release_has(release, FXP_HAS_QUOTED_INFINITIES))
        fxp_put_quoted(out, word);
    else
        fxp_put(out, word);
}

static void put_constant(const fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_BOOL) {
        fxp_put(out, e->value ? "{\"as_bool\":true" : "{\"as_bool\":false");
    } else if (e->kind == FXP_EXPR_FLOAT) {
        fxp_put(out, "{\"as_float\":");
        fxp_put_json_float(out, sizes->release, e->real);
    } else {
        fxp_put(out, "{\"as_int\":");
        fxp_put_int(out, e->value);
    }
    fxp_put_char(out, '}');
}

static const char *symbolic_text(fxp_size_writer *sizes, const fxp_expr *e) {
    fxp_buffer out = {.ctx = sizes->program->ctx};
    fxp_put(&out, "{\"as_expr\":{\"expr_str\":\"");
    e = fxp_written_out(sizes->program->sym, e);
    /* Up to 2.8 no tensor's size shows a name, so a reader could not tell what it is within a formula. */
    const bool hides_name =
        e->has_names && e->sort == FXP_SORT_INT && !fxp_release_has(sizes->release, FXP_HAS_SMALL_SIZES);
    const bool hides = fxp_hides_data(sizes, e);
    const fxp_torch_symbol *whole =
        e->sort != FXP_SORT_BOOL && (fxp_is_beyond_sympy(sizes, e) || hides_name || hides)
            ? fxp_torch_symbol_for(sizes, e)
            : NULL;
    if (whole)
        fxp_put(&out, whole->text);
    else if (hides)
        put_flag(sizes, &out, e);
    else
        put_sympy(sizes, &out, e);
    fxp_put(&out, "\",\"hint\":");
    const fxp_expr *hint = fxp_shows_data(sizes, e) ? NULL : whole ? whole->hint : fxp_hint_of(sizes, e);
    /* The loader takes a float's hint for an integer, which an infinity is not. */
    if (hint && e->sort != FXP_SORT_BOOL && (e->sort == FXP_SORT_INT || isfinite(hint->real)))
        put_constant(sizes, &out, hint);
    else
        fxp_put(&out, "null");
    fxp_put(&out, "}}");
    return fxp_buffer_text(&out);
}

void fxp_put_size(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    if (fxp_is_constant(e)) {
        put_constant(sizes, out, e);
        return;
    }
    const char *text = fxp_map_get(&sizes->texts, e);
    if (!text) {
        text = symbolic_text(sizes, e);
        fxp_map_set(sizes->program->ctx, &sizes->texts, e, text);
    }
    fxp_put(out, text);
}

/* The loader would put 1 for its stand-in, and then miss that symbol. */
void fxp_put_asserted(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *condition) {
    fxp_sym *s = sizes->program->sym;
    fxp_put_size(sizes, out, fxp_hides_data(sizes, fxp_written_out(s, condition)) ? s->yes : condition);
}

static void put_bound(const fxp_size_writer *sizes, fxp_buffer *out, int64_t bound) {
    if (bound != FXP_NO_MIN && bound != FXP_NO_MAX)
        fxp_put_int(out, bound);
    else if (!fxp_release_has(sizes->release, FXP_HAS_OPEN_RANGES))
        fxp_put_int(out, bound < 0 ? -FXP_WIDEST_BOUND : FXP_WIDEST_BOUND);
    else
        fxp_put(out, "null");
}

void fxp_put_ranges(const fxp_size_writer *sizes, fxp_buffer *out) {
    fxp_put_char(out, '{');
    for (size_t i = 0; i < sizes->used.count; i++) {
        const fxp_torch_symbol *symbol = sizes->used.items[i];
        fxp_putf(out, "%s\"%s\":{\"min_val\":", i ? "," : "", symbol->name);
        put_bound(sizes, out, symbol->range.min);
        fxp_put(out, ",\"max_val\":");
        put_bound(sizes, out, symbol->range.max);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, '}');
}
