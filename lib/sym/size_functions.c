#include "sym/size_functions.h"

#include "base/characters.h"

const fxp_expr *fxp_size_bit_and(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_AND, a, b);
}

const fxp_expr *fxp_size_bit_or(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_OR, a, b);
}

const fxp_expr *fxp_size_bit_xor(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_XOR, a, b);
}

const fxp_expr *fxp_size_and(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_and(s, fxp_to_bool(s, a), fxp_to_bool(s, b));
}

const fxp_expr *fxp_size_or(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_or(s, fxp_to_bool(s, a), fxp_to_bool(s, b));
}

const fxp_expr *fxp_size_not(fxp_sym *s, const fxp_expr *a) { return fxp_not(s, fxp_to_bool(s, a)); }

static const fxp_expr *trunc_of(fxp_sym *s, const fxp_expr *a) { return fxp_to_int(s, FXP_EXPR_TRUNC, a); }
static const fxp_expr *floor_of(fxp_sym *s, const fxp_expr *a) { return fxp_to_int(s, FXP_EXPR_FLOOR, a); }
static const fxp_expr *ceil_of(fxp_sym *s, const fxp_expr *a) { return fxp_to_int(s, FXP_EXPR_CEIL, a); }
static const fxp_expr *round_of(fxp_sym *s, const fxp_expr *a) { return fxp_to_int(s, FXP_EXPR_ROUND, a); }
static const fxp_expr *whole_float(fxp_sym *s, const fxp_expr *a) { return fxp_to_float(s, trunc_of(s, a)); }

static const fxp_expr *identity(fxp_sym *s, const fxp_expr *a) {
    (void)s;
    return a;
}

static const fxp_expr *float_pow(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_pow(s, fxp_to_float(s, a), fxp_to_float(s, b));
}

static const fxp_expr *modular_index(fxp_sym *s, const fxp_expr *a, const fxp_expr *b, const fxp_expr *c) {
    return fxp_mod(s, fxp_floordiv(s, a, b), c);
}

/* The commonest come first. */
static const fxp_size_function functions[] = {
    {"Integer", .unary = trunc_of},
    {"Add", .fold = fxp_add},
    {"Mul", .fold = fxp_mul},
    {"FloorDiv", .binary = fxp_floordiv},
    {"Max", .fold = fxp_max},
    {"Min", .fold = fxp_min},
    {"Mod", .binary = fxp_mod},
    {"Pow", .binary = fxp_pow},

    {"Abs", .unary = fxp_abs},
    {"abs", .unary = fxp_abs},
    {"max", .fold = fxp_max},
    {"sym_max", .fold = fxp_max},
    {"min", .fold = fxp_min},
    {"sym_min", .fold = fxp_min},
    {"sym_sum", .fold = fxp_add},
    {"CleanDiv", .binary = fxp_floordiv},
    {"CeilDiv", .binary = fxp_ceildiv},
    {"PythonMod", .binary = fxp_mod},
    {"ModularIndexing", .ternary = modular_index},
    {"PowByNatural", .binary = fxp_pow},
    {"Identity", .unary = identity},

    {"float", .unary = fxp_to_float},
    {"sym_float", .unary = fxp_to_float},
    {"ToFloat", .unary = fxp_to_float},
    {"Float", .unary = fxp_to_float},
    {"Rational", .binary = fxp_truediv},
    {"TrueDiv", .binary = fxp_truediv},
    {"IntTrueDiv", .binary = fxp_truediv},
    {"FloatTrueDiv", .binary = fxp_truediv},
    {"FloatPow", .binary = float_pow},
    {"pow", .binary = float_pow},
    {"sqrt", .unary = fxp_sqrt},
    {"sym_sqrt", .unary = fxp_sqrt},
    {"_sym_sqrt", .unary = fxp_sqrt},
    {"OpaqueUnaryFn_sqrt", .unary = fxp_sqrt},

    {"trunc", .unary = trunc_of},
    {"int", .unary = trunc_of},
    {"sym_int", .unary = trunc_of},
    {"Trunc", .unary = trunc_of},
    {"TruncToInt", .unary = trunc_of},
    {"TruncToFloat", .unary = whole_float},
    {"floor", .unary = floor_of},
    {"FloorToInt", .unary = floor_of},
    {"ceil", .unary = ceil_of},
    {"ceiling", .unary = ceil_of},
    {"CeilToInt", .unary = ceil_of},
    {"round", .unary = round_of},
    {"Round", .unary = round_of},
    {"RoundToInt", .unary = round_of},

    {"LShift", .binary = fxp_lshift},
    {"RShift", .binary = fxp_rshift},
    {"BitAnd", .binary = fxp_size_bit_and},
    {"BitwiseFn_bitwise_and", .binary = fxp_size_bit_and},
    {"BitOr", .binary = fxp_size_bit_or},
    {"BitwiseFn_bitwise_or", .binary = fxp_size_bit_or},
    {"BitXor", .binary = fxp_size_bit_xor},
    {"BitwiseFn_bitwise_xor", .binary = fxp_size_bit_xor},

    {"Eq", .binary = fxp_eq},
    {"Equality", .binary = fxp_eq},
    {"Ne", .binary = fxp_ne},
    {"Unequality", .binary = fxp_ne},
    {"Lt", .binary = fxp_lt},
    {"StrictLessThan", .binary = fxp_lt},
    {"Le", .binary = fxp_le},
    {"LessThan", .binary = fxp_le},
    {"Gt", .binary = fxp_gt},
    {"StrictGreaterThan", .binary = fxp_gt},
    {"Ge", .binary = fxp_ge},
    {"GreaterThan", .binary = fxp_ge},
    {"And", .fold = fxp_size_and},
    {"Or", .fold = fxp_size_or},
    {"Xor", .fold = fxp_size_bit_xor},
    {"Not", .unary = fxp_size_not},
    {"sym_not", .unary = fxp_size_not},
    {"bool", .unary = fxp_to_bool},
    {"Where", .ternary = fxp_choice},
    {"ITE", .ternary = fxp_choice},
    {"sym_ite", .ternary = fxp_choice},
};

static bool is_unmodelled(const char *name, const char *end) {
    static const char *const prefixes[] = {"OpaqueUnaryFn_", "_sym_"};
    static const char *const names[] = {"RoundDecimal", "IsNonOverlappingAndDenseIndicator",
                                        "cos",          "cosh",
                                        "sin",          "sinh",
                                        "tan",          "tanh",
                                        "asin",         "asinh",
                                        "acos",         "atan",
                                        "exp",          "log",
                                        "log2"};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++)
        if (fxp_span_starts(name, end, prefixes[i])) name += strlen(prefixes[i]);
    for (size_t i = 0; i < FXP_COUNT(names); i++)
        if (fxp_span_is(name, end, names[i])) return true;
    return false;
}

const fxp_size_function *fxp_find_size_function(const char *name, const char *end) {
    static const fxp_size_function unmodelled = {.name = ""};
    if (fxp_span_starts(name, end, "math."))
        name += strlen("math.");
    else if (fxp_span_starts(name, end, "torch."))
        name += strlen("torch.");
    for (size_t i = 0; i < FXP_COUNT(functions); i++)
        if (functions[i].name[0] == name[0] && fxp_span_is(name, end, functions[i].name))
            return &functions[i];
    return is_unmodelled(name, end) ? &unmodelled : NULL;
}
