/* The operators on sizes: each spelling that a graph, fxport, sympy or Python has for one, and its meaning.
 */
#ifndef FXP_SYM_SIZE_OPERATORS_H
#define FXP_SYM_SIZE_OPERATORS_H

#include "sym/expr.h"

/* X(enumerator, target of a node, sign, its precedence as an infix in a size, names as a function, meaning)
 * Those with a sign come first, and a sign comes before any that is a prefix of it. */
#define FXP_SIZE_OPERATORS(X)                                                                                \
    X(ADD, "operator.add", "+", SUM, "Add sym_sum", .binary = fxp_add, .folds = true)                        \
    X(SUB, "operator.sub", "-", SUM, "", .binary = fxp_sub)                                                  \
    X(POW, "operator.pow", "**", NONE, "Pow PowByNatural", .binary = fxp_pow)                                \
    X(MUL, "operator.mul", "*", TERM, "Mul", .binary = fxp_mul, .folds = true)                               \
    X(FLOORDIV, "operator.floordiv", "//", TERM, "FloorDiv CleanDiv", .binary = fxp_floordiv)                \
    X(TRUEDIV, "operator.truediv", "/", TERM, "Rational TrueDiv IntTrueDiv FloatTrueDiv",                    \
      .binary = fxp_truediv)                                                                                 \
    X(MOD, "operator.mod", "%", TERM, "Mod PythonMod", .binary = fxp_mod)                                    \
    X(LSHIFT, "operator.lshift", "<<", SHIFT, "LShift", .binary = fxp_lshift)                                \
    X(RSHIFT, "operator.rshift", ">>", SHIFT, "RShift", .binary = fxp_rshift)                                \
    X(EQ, "operator.eq", "==", COMPARISON, "Eq Equality", .binary = fxp_eq)                                  \
    X(NE, "operator.ne", "!=", COMPARISON, "Ne Unequality", .binary = fxp_ne)                                \
    X(LE, "operator.le", "<=", COMPARISON, "Le LessThan", .binary = fxp_le)                                  \
    X(GE, "operator.ge", ">=", COMPARISON, "Ge GreaterThan", .binary = fxp_ge)                               \
    X(LT, "operator.lt", "<", COMPARISON, "Lt StrictLessThan", .binary = fxp_lt)                             \
    X(GT, "operator.gt", ">", COMPARISON, "Gt StrictGreaterThan", .binary = fxp_gt)                          \
    X(AND, "operator.and_", "&", BIT_AND, "BitAnd BitwiseFn_bitwise_and", .binary = bit_and)                 \
    X(OR, "operator.or_", "|", BIT_OR, "BitOr BitwiseFn_bitwise_or", .binary = bit_or)                       \
    X(XOR, "operator.xor", "^", BIT_XOR, "BitXor BitwiseFn_bitwise_xor", .binary = bit_xor)                  \
    X(MATMUL, "operator.matmul", "@", NONE, "", .binary = NULL)                                              \
    X(ALL, "", "and", AND, "And", .binary = fxp_and, .folds = true)                                          \
    X(ANY, "", "or", OR, "Or", .binary = fxp_or, .folds = true)                                              \
    X(NEG, "operator.neg", "-", NONE, "", .unary = fxp_neg)                                                  \
    X(POS, "operator.pos", "+", NONE, "", .unary = as_number)                                                \
    X(INVERT, "operator.invert", "~", NONE, "", .unary = invert)                                             \
    X(INT, "torch.sym_int", "", NONE, "Integer int sym_int", .unary = trunc_of)                              \
    X(MIN, "torch.sym_min", "", NONE, "Min min sym_min", .binary = fxp_min, .folds = true)                   \
    X(MAX, "torch.sym_max", "", NONE, "Max max sym_max", .binary = fxp_max, .folds = true)                   \
    X(ABS, "operator.abs", "", NONE, "Abs abs", .unary = fxp_abs)                                            \
    X(NOT, "torch.sym_not", "", NONE, "Not sym_not", .unary = fxp_not)                                       \
    X(FALSY, "operator.not_", "", NONE, "", .unary = fxp_not)                                                \
    X(FLOAT, "torch.sym_float", "", NONE, "Float float sym_float ToFloat", .unary = fxp_to_float)            \
    X(TRUNC, "math.trunc", "", NONE, "Trunc trunc TruncToInt", .unary = trunc_of)                            \
    X(FLOOR, "math.floor", "", NONE, "floor FloorToInt", .unary = floor_of)                                  \
    X(CEIL, "math.ceil", "", NONE, "ceil ceiling CeilToInt", .unary = ceil_of)                               \
    X(ROUND, "builtins.round", "", NONE, "Round round RoundToInt", .unary = round_of)                        \
    X(SQRT, "torch._sym_sqrt", "", NONE, "sym_sqrt _sym_sqrt OpaqueUnaryFn_sqrt", .unary = fxp_sqrt)         \
    X(MATH_SQRT, "math.sqrt", "", NONE, "sqrt", .unary = fxp_sqrt)                                           \
    X(MATH_POW, "math.pow", "", NONE, "pow FloatPow", .binary = float_pow)                                   \
    X(SUM, "torch.sym_sum", "", NONE, "", .binary = fxp_add, .folds = true)                                  \
    X(CHOICE, "torch.sym_ite", "", NONE, "Where ITE sym_ite", .ternary = fxp_choice)                         \
    X(CEILDIV, "", "", NONE, "CeilDiv", .binary = fxp_ceildiv)                                               \
    X(PARITY, "", "", NONE, "Xor", .binary = bit_xor, .folds = true)                                         \
    X(TRUTH, "", "", NONE, "bool", .unary = fxp_to_bool)                                                     \
    X(IDENTITY, "", "", NONE, "Identity", .unary = identity)                                                 \
    X(WHOLE_FLOAT, "", "", NONE, "TruncToFloat", .unary = whole_float)                                       \
    X(MODULAR_INDEX, "", "", NONE, "ModularIndexing", .ternary = modular_index)

typedef enum fxp_size_op {
    FXP_SIZE_OTHER,
#define FXP_SIZE_ENUMERATOR(id, ...) FXP_SIZE_##id,
    FXP_SIZE_OPERATORS(FXP_SIZE_ENUMERATOR)
#undef FXP_SIZE_ENUMERATOR
        FXP_SIZE_OP_COUNT
} fxp_size_op;

/* Python's, loosest first. */
typedef enum fxp_precedence {
    FXP_BINDS_NONE,
    FXP_BINDS_OR,
    FXP_BINDS_AND,
    FXP_BINDS_NOT,
    FXP_BINDS_COMPARISON,
    FXP_BINDS_BIT_OR,
    FXP_BINDS_BIT_XOR,
    FXP_BINDS_BIT_AND,
    FXP_BINDS_SHIFT,
    FXP_BINDS_SUM,
    FXP_BINDS_TERM,
    FXP_BINDS_SIGN
} fxp_precedence;

typedef const fxp_expr *fxp_unary_size(fxp_sym *s, const fxp_expr *a);
typedef const fxp_expr *fxp_binary_size(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);

/* At most one meaning is set. With none, fxp_expr has no form for the operator. */
typedef struct fxp_size_operator {
    const char *target, *sign, *functions; /* "" where it has none */
    fxp_unary_size *unary;
    fxp_binary_size *binary;
    const fxp_expr *(*ternary)(fxp_sym *s, const fxp_expr *a, const fxp_expr *b, const fxp_expr *c);
    fxp_precedence level;
    bool folds; /* as a function, `binary` takes one or more operands */
} fxp_size_operator;

const fxp_size_operator *fxp_size_operator_of(fxp_size_op op);
/* By the target of a node, such as "operator.add". */
fxp_size_op fxp_size_op_by_name(const char *name);
/* The operator of one operand, or else of two, whose sign the text starts with; or NULL. */
const fxp_size_operator *fxp_find_size_sign(const char *at, const char *end, bool unary);
/* NULL if the name, which may start with "math." or "torch.", is not a function of sizes. */
const fxp_size_operator *fxp_find_size_function(const char *name, const char *end);

#endif
