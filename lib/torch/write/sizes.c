#include "torch/write/sizes.h"

#include <math.h>
#include <string.h>

#include "sym/names.h"

/* 2.4 needs a number at both ends of a range. */
#define WIDEST_BOUND (INT64_MAX - 1)
enum { MAX_NUMBER_DIGITS = 6 }; /* the loader counts up to the number in a name */

static bool is_numbered(const char *name, const char *prefix) {
    if (!fxp_starts_with(name, prefix)) return false;
    const char *number = name + strlen(prefix);
    size_t digits = strspn(number, "0123456789");
    return digits && digits <= MAX_NUMBER_DIGITS && !number[digits];
}

static void take_name(fxp_size_writer *sizes, const fxp_dim *dim) {
    fxp_map_insert(sizes->program->ctx, &sizes->taken_names, dim->symbol->name);
}

fxp_size_writer fxp_new_size_writer(fxp_program *program, fxp_release release) {
    fxp_size_writer sizes = {
        .program = program, .release = release, .hints = fxp_choose_hints(program, release)};
    for (size_t i = 0; i < program->dims.count; i++) take_name(&sizes, program->dims.items[i]);
    for (size_t i = 0; i < program->data_dims.count; i++) {
        const fxp_dim *dim = program->data_dims.items[i];
        take_name(&sizes, dim);
        fxp_map_set(program->ctx, &sizes.data_ranges, dim->symbol, dim);
    }
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_type *type = program->graph->placeholders.items[i]->type;
        for (int axis = 0; type && axis < type->rank; axis++)
            if (type->sizes[axis]->count)
                fxp_map_set(program->ctx, &sizes.input_sizes, type->sizes[axis], type);
    }
    return sizes;
}

/* Other names mean something to sympy, or to the loader. */
static const char *name_for(fxp_size_writer *sizes, const fxp_expr *e, const char *prefix) {
    fxp_context *ctx = sizes->program->ctx;
    bool is_symbol = e->kind == FXP_EXPR_SYMBOL;
    if (is_symbol && is_numbered(e->name, prefix) && !fxp_map_get(&sizes->taken_names, e->name)) {
        fxp_map_insert(ctx, &sizes->taken_names, e->name);
        return e->name;
    }
    const char *name;
    do name = fxp_name(ctx, fxp_format(ctx, "%s%zu", prefix, sizes->next_number++));
    while (fxp_map_find(&sizes->taken_names, name));
    fxp_map_set(ctx, &sizes->taken_names, name, e);
    return name;
}

static const fxp_expr *hint_of(const fxp_size_writer *sizes, const fxp_expr *e) {
    const fxp_expr *value = fxp_substitute(sizes->program->sym, e, &sizes->hints);
    return fxp_is_constant(value) ? value : NULL;
}

static fxp_range range_of(const fxp_size_writer *sizes, const fxp_expr *e) {
    const fxp_dim *dim = fxp_map_get(&sizes->data_ranges, e);
    if (!dim) dim = fxp_find_dim(sizes->program, e);
    if (e->sort != FXP_SORT_INT) return (fxp_range){FXP_NO_MIN, FXP_NO_MAX};
    return dim ? dim->range : fxp_bounds(sizes->program->facts, e);
}

/* `e` is a symbol, or an expression that the release cannot read and gets a symbol in place of. */
static const fxp_torch_symbol *symbol_for(fxp_size_writer *sizes, const fxp_expr *e) {
    fxp_context *ctx = sizes->program->ctx;
    fxp_torch_symbol *symbol = fxp_map_get(&sizes->symbols, e);
    if (symbol) return symbol;
    const fxp_expr *hint = hint_of(sizes, e);
    bool is_float = e->sort == FXP_SORT_FLOAT;
    const bool stands_in = e->kind != FXP_EXPR_SYMBOL || e->has_names;
    bool is_data = !stands_in ? fxp_is_data_symbol(sizes->program, e) : !hint;
    symbol = FXP_NEW(ctx, fxp_torch_symbol);
    symbol->name = name_for(sizes, e, is_float ? (is_data ? "zuf" : "zf") : is_data ? "u" : "s");
    symbol->range = range_of(sizes, e);
    if (is_data && !fxp_release_has(sizes->release, FXP_HAS_SMALL_SIZES) &&
        symbol->range.max < FXP_LEAST_HINT)
        symbol->range.max = FXP_LEAST_HINT;
    if (hint && stands_in && hint->value < FXP_LEAST_HINT && symbol->range.max >= FXP_LEAST_HINT)
        fxp_map_set(ctx, &sizes->hints, e, fxp_int(sizes->program->sym, FXP_LEAST_HINT));
    /* 2.6 cannot read a range that is open below and ends under 2. */
    if (symbol->range.min == FXP_NO_MIN && symbol->range.max < FXP_LEAST_HINT)
        symbol->range.min = -WIDEST_BOUND;
    bool positive = !is_data && symbol->range.min >= 0 && (!hint || hint->value > 0);
    const char *assumptions = is_float   ? "real=True"
                              : positive ? "positive=True, integer=True"
                                         : "integer=True";
    symbol->text = !fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES)
                       ? symbol->name
                       : fxp_format(ctx, "Symbol('%s', %s)", symbol->name, assumptions);
    fxp_map_set(ctx, &sizes->symbols, e, symbol);
    FXP_PUSH(ctx, sizes->used, symbol);
    return symbol;
}

/* Whether it is at least 2 when every symbol is. */
static bool is_plainly_large(const fxp_expr *e) {
    if (e->kind != FXP_EXPR_PRODUCT && (e->kind != FXP_EXPR_SUM || e->value < 0))
        return e->kind == FXP_EXPR_SYMBOL && !e->has_names;
    for (size_t i = 0; i < e->count; i++)
        if ((e->kind == FXP_EXPR_SUM && e->coefficients[i] < 0) || !is_plainly_large(e->args[i]))
            return false;
    return true;
}

/* sympy folds a choice within a choice's condition into ITE, which the loader cannot reason about. */
static bool nests_choices(const fxp_expr *e, bool in_condition) {
    const bool chooses = e->kind == FXP_EXPR_CHOICE;
    bool found = chooses && in_condition;
    for (size_t i = 0; !found && i < e->count; i++)
        found = nests_choices(e->args[i], in_condition || (chooses && !i));
    return found;
}

/* sympy takes seconds over a size with many choices, Mins and quotients in it. */
static uint32_t burden_of(const fxp_expr *e) {
    uint32_t burden = e->kind == FXP_EXPR_CHOICE ? 12
                      : e->kind == FXP_EXPR_MIN || e->kind == FXP_EXPR_MAX
                          ? 5
                          : e->kind == FXP_EXPR_FLOORDIV || e->kind == FXP_EXPR_MOD;
    for (size_t i = 0; i < e->count; i++) burden += burden_of(e->args[i]);
    return burden;
}

static bool is_burdensome(const fxp_expr *e) {
    enum { GREATEST_BURDEN = 24 };
    return e->sort == FXP_SORT_INT && e->depth > 2 && burden_of(e) > GREATEST_BURDEN;
}

static bool is_polynomial(const fxp_expr *e) {
    bool plain = e->kind == FXP_EXPR_SUM || e->kind == FXP_EXPR_PRODUCT || !e->count;
    for (size_t i = 0; plain && i < e->count; i++) plain = is_polynomial(e->args[i]);
    return plain;
}

static bool is_natural(const fxp_size_writer *sizes, const fxp_expr *e) {
    return fxp_bounds(sizes->program->facts, e).min >= 0;
}

static bool has_hard_bits(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind != FXP_EXPR_BIT_AND && e->kind != FXP_EXPR_BIT_OR && e->kind != FXP_EXPR_BIT_XOR)
        return false;
    for (size_t i = 0; i < e->count; i++)
        if (!is_polynomial(e->args[i]) || !is_natural(sizes, e->args[i])) return true;
    return false;
}

/* The loader only shows the recorded sizes of intermediate values, so a symbol can stand in where it would
 * fail: on reasoning about a // or % of floats, or about the bits of more than a polynomial; up to 2.10 on a
 * power that overflows at the hints; and in 2.4 on all but sympy's own functions, and on bounding a quotient
 * of two symbols. */
static bool needs_stand_in(const fxp_size_writer *sizes, const fxp_expr *e) {
    const bool rounds = e->kind >= FXP_EXPR_TRUNC && e->kind <= FXP_EXPR_ROUND,
               chooses = e->kind == FXP_EXPR_CHOICE && e->sort == FXP_SORT_INT;
    if ((rounds || chooses) && fxp_divides_floats(e->args[0])) return true;
    if (e->sort == FXP_SORT_INT && nests_choices(e, false)) return true;
    if (has_hard_bits(sizes, e) || (is_burdensome(e) && hint_of(sizes, e))) return true;
    if (fxp_release_has(sizes->release, FXP_HAS_SIZE_FUNCTIONS))
        return !fxp_release_has(sizes->release, FXP_HAS_HUGE_POWERS) && e->kind == FXP_EXPR_POW &&
               e->sort == FXP_SORT_INT && !hint_of(sizes, e) && hint_of(sizes, e->args[1]);
    if (e->kind == FXP_EXPR_FLOORDIV) return !fxp_is_int(e->args[1]);
    return e->kind >= FXP_EXPR_POW && e->kind <= FXP_EXPR_SQRT && e->kind != FXP_EXPR_CHOICE;
}

/* The loader keeps the hint only of a symbol that it first meets alone, which a stand-in may not be. */
static bool knows_all_symbols(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) return !e->has_names && fxp_map_get(&sizes->hints, e);
    for (size_t i = 0; i < e->count; i++)
        if (!knows_all_symbols(sizes, e->args[i])) return false;
    return !needs_stand_in(sizes, e);
}

bool fxp_loader_has_hint(const fxp_size_writer *sizes, const fxp_expr *e) {
    return knows_all_symbols(sizes, fxp_written_out(sizes->program->sym, e)) && hint_of(sizes, e);
}

/* From a size that is 0 at the hints, every loader concludes that it is always 0, and so fixes a dim. An
 * input's size stays all the same, because calls are checked against it. */
static bool vanishes_at_hints(const fxp_size_writer *sizes, const fxp_expr *size) {
    return size->count && hint_of(sizes, size) == sizes->program->sym->zero &&
           !fxp_map_get(&sizes->input_sizes, size);
}

/* Up to 2.8 the loader does the like with a size that is 1 there, and no polynomial. */
static bool is_decided_by_hints(const fxp_size_writer *sizes, const fxp_expr *size) {
    if (fxp_is_constant(size)) return true;
    if (!fxp_loader_has_hint(sizes, size)) return false;
    const int64_t hint = hint_of(sizes, size)->value;
    return hint >= FXP_LEAST_HINT ||
           (is_polynomial(size) && (hint || fxp_map_get(&sizes->input_sizes, size)));
}

/* A choice may have a value at the hints though its other side is data; the loader refuses a hint for it. */
static bool shows_data(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL || needs_stand_in(sizes, e)) return !hint_of(sizes, e);
    for (size_t i = 0; i < e->count; i++)
        if (shows_data(sizes, e->args[i])) return true;
    return false;
}

/* The loader binds a run-time symbol where it stands alone, and a stand-in for a part may never do so. */
static bool hides_data(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (!e->count || needs_stand_in(sizes, e)) return false;
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *part = e->args[i];
        if (fxp_definition_of(part) || needs_stand_in(sizes, part) ? !hint_of(sizes, part)
                                                                   : hides_data(sizes, part))
            return true;
    }
    return false;
}

/* As a symbol of fxport's too, so that the strides are products of it. */
static const fxp_expr *plain_stand_in(fxp_size_writer *sizes, const fxp_expr *size) {
    const fxp_torch_symbol *written = symbol_for(sizes, size);
    const fxp_expr *symbol = fxp_symbol(sizes->program->sym, written->name), *hint = hint_of(sizes, size);
    fxp_map_set(sizes->program->ctx, &sizes->symbols, symbol, written);
    if (hint) fxp_map_set(sizes->program->ctx, &sizes->hints, symbol, hint);
    return symbol;
}

const fxp_expr *fxp_decidable_size(fxp_size_writer *sizes, const fxp_expr *size) {
    fxp_context *ctx = sizes->program->ctx;
    const fxp_expr *written = fxp_written_out(sizes->program->sym, size);
    const bool is_hard =
                   is_burdensome(written) || nests_choices(written, false) || hides_data(sizes, written) || vanishes_at_hints(sizes, written),
               takes_any = fxp_release_has(sizes->release, FXP_HAS_SMALL_SIZES);
    if (!is_hard && (takes_any || is_plainly_large(written) || is_decided_by_hints(sizes, written)))
        return size;
    if (takes_any && !nests_choices(written, false)) return plain_stand_in(sizes, written);
    const fxp_expr *symbol = fxp_map_get(&sizes->stand_ins, size);
    if (symbol) return symbol;
    symbol = fxp_symbol(sizes->program->sym, name_for(sizes, size, "u"));
    fxp_map_set(ctx, &sizes->taken_names, symbol->name, NULL); /* still taken, and free for this symbol */
    fxp_dim dim = {.symbol = symbol, .kind = FXP_DIM_DATA, .range = {0, FXP_NO_MAX}};
    fxp_map_set(ctx, &sizes->data_ranges, symbol, fxp_copy(ctx, &dim, 1, sizeof dim));
    fxp_map_set(ctx, &sizes->stand_ins, size, symbol);
    return symbol;
}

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
        !(is_natural(sizes, e->args[0]) && is_natural(sizes, e->args[1])))
        return "PythonMod";
    return functions[e->kind];
}

/* A stand-in for a condition, as PyTorch spells one that it reads from a tensor. */
static void put_flag(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e) {
    fxp_put(out, "Equality(");
    fxp_put(out, symbol_for(sizes, fxp_mul_int(sizes->program->sym, e, 1))->text);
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
    if (needs_stand_in(sizes, e)) {
        fxp_put(out, symbol_for(sizes, e)->text);
        return;
    }
    if (!fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES) && put_for_oldest(sizes, out, e)) return;
    switch (e->kind) {
    case FXP_EXPR_INT: put_integer(sizes, out, e->value); break;
    case FXP_EXPR_FLOAT: put_real(out, e->real); break;
    case FXP_EXPR_BOOL: fxp_put(out, e->value ? "true" : "false"); break;
    case FXP_EXPR_SYMBOL: fxp_put(out, symbol_for(sizes, e)->text); break;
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
    if (e->sort == FXP_SORT_BOOL && hides_data(sizes, e))
        put_flag(sizes, &out, e);
    else if (is_burdensome(e) || hides_name || hides_data(sizes, e))
        fxp_put(&out, symbol_for(sizes, e)->text);
    else
        put_sympy(sizes, &out, e);
    fxp_put(&out, "\",\"hint\":");
    const fxp_expr *hint = shows_data(sizes, e) ? NULL : hint_of(sizes, e);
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
    fxp_put_size(sizes, out, hides_data(sizes, fxp_written_out(s, condition)) ? s->yes : condition);
}

static void put_bound(const fxp_size_writer *sizes, fxp_buffer *out, int64_t bound) {
    if (bound != FXP_NO_MIN && bound != FXP_NO_MAX)
        fxp_put_int(out, bound);
    else if (!fxp_release_has(sizes->release, FXP_HAS_OPEN_RANGES))
        fxp_put_int(out, bound < 0 ? -WIDEST_BOUND : WIDEST_BOUND);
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
