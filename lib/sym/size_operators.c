#include "sym/size_operators.h"

#include "base/characters.h"

static const fxp_expr *bit_and(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_AND, a, b);
}

static const fxp_expr *bit_or(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_OR, a, b);
}

static const fxp_expr *bit_xor(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_bitwise(s, FXP_EXPR_BIT_XOR, a, b);
}

static const fxp_expr *as_number(fxp_sym *s, const fxp_expr *a) { return fxp_mul_int(s, a, 1); }
static const fxp_expr *invert(fxp_sym *s, const fxp_expr *a) { return fxp_add_int(s, fxp_neg(s, a), -1); }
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

static const fxp_size_operator table[FXP_SIZE_OP_COUNT] = {
#define ROW(id, target, sign, binds, functions, ...)                                                         \
    [FXP_SIZE_##id] = {target, sign, functions, .level = FXP_BINDS_##binds, __VA_ARGS__},
    FXP_SIZE_OPERATORS(ROW)
#undef ROW
};

const fxp_size_operator *fxp_size_operator_of(fxp_size_op op) { return &table[op]; }

fxp_size_op fxp_size_op_by_name(const char *name) {
    for (fxp_size_op op = FXP_SIZE_ADD; *name && op < FXP_SIZE_OP_COUNT; op++)
        if (strcmp(table[op].target, name) == 0) return op;
    return FXP_SIZE_OTHER;
}

const fxp_size_operator *fxp_find_size_sign(const char *at, const char *end, bool unary) {
    for (const fxp_size_operator *op = &table[FXP_SIZE_ADD]; at < end && *op->sign; op++)
        if (*op->sign == *at && (op->unary != NULL) == unary && fxp_span_starts(at, end, op->sign)) return op;
    return NULL;
}

static bool is_unmodelled(const char *name, const char *end) {
    static const char *const prefixes[] = {"OpaqueUnaryFn_", "_sym_"};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++)
        if (fxp_span_starts(name, end, prefixes[i])) name += strlen(prefixes[i]);
    return fxp_is_listed(name, (size_t)(end - name),
                         "RoundDecimal IsNonOverlappingAndDenseIndicator cos cosh sin sinh tan tanh "
                         "asin asinh acos atan exp log log2");
}

const fxp_size_operator *fxp_find_size_function(const char *name, const char *end) {
    if (fxp_span_starts(name, end, "math."))
        name += strlen("math.");
    else if (fxp_span_starts(name, end, "torch."))
        name += strlen("torch.");
    for (fxp_size_op op = FXP_SIZE_ADD; op < FXP_SIZE_OP_COUNT; op++)
        if (fxp_is_listed(name, (size_t)(end - name), table[op].functions)) return &table[op];
    return is_unmodelled(name, end) ? &table[FXP_SIZE_OTHER] : NULL;
}
