/* Size expressions with Python's semantics, interned in a normal form: equal forms are equal pointers.
 *
 * The normal form knows nothing of ranges; sym/facts.h does. No constructor fails: overflow, a division by
 * zero or an expression past the limits gives the invalid expression, which spreads like a NaN. */
#ifndef FXP_SYM_EXPR_H
#define FXP_SYM_EXPR_H

#include "base/map.h"
#include "base/text.h"

typedef enum fxp_sort { FXP_SORT_INT, FXP_SORT_FLOAT, FXP_SORT_BOOL } fxp_sort;

typedef enum fxp_expr_kind {
    FXP_EXPR_INVALID,
    FXP_EXPR_INT,      /* value */
    FXP_EXPR_FLOAT,    /* real */
    FXP_EXPR_BOOL,     /* value */
    FXP_EXPR_SYMBOL,   /* name */
    FXP_EXPR_PRODUCT,  /* integer factors, none a constant, sum or product; a power repeats its factor */
    FXP_EXPR_SUM,      /* value + coefficients[i] * args[i], over integers */
    FXP_EXPR_FLOORDIV, /* these two of integers, or of floats whose quotient may be rounded */
    FXP_EXPR_MOD,
    FXP_EXPR_MIN, /* two operands, as all that follow unless said */
    FXP_EXPR_MAX,
    FXP_EXPR_ABS, /* one operand */
    FXP_EXPR_POW, /* of floats, or of integers with a symbolic exponent */
    FXP_EXPR_BIT_AND,
    FXP_EXPR_BIT_OR,
    FXP_EXPR_BIT_XOR,
    FXP_EXPR_CHOICE, /* args[0] ? args[1] : args[2] */
    FXP_EXPR_TRUNC,  /* these four take one float to an integer */
    FXP_EXPR_FLOOR,
    FXP_EXPR_CEIL,
    FXP_EXPR_ROUND,
    FXP_EXPR_TO_FLOAT, /* one integer */
    FXP_EXPR_FLOAT_ADD,
    FXP_EXPR_FLOAT_MUL,
    FXP_EXPR_TRUEDIV,     /* of floats */
    FXP_EXPR_SQRT,        /* one float */
    FXP_EXPR_NONNEGATIVE, /* these three test one integer against 0 */
    FXP_EXPR_ZERO,
    FXP_EXPR_NONZERO,
    FXP_EXPR_FLOAT_LT,
    FXP_EXPR_FLOAT_LE,
    FXP_EXPR_FLOAT_EQ,
    FXP_EXPR_NOT, /* of one float comparison; every other negation is pushed inward */
    FXP_EXPR_AND,
    FXP_EXPR_OR
} fxp_expr_kind;

typedef struct fxp_expr fxp_expr;
typedef struct fxp_definition fxp_definition; /* sym/names.h */
struct fxp_expr {
    fxp_expr_kind kind;
    fxp_sort sort;
    uint32_t count; /* of args */
    uint16_t depth;
    bool has_names; /* it is, or holds, a named size */
    bool in_scratch;
    uint32_t weight, hash;
    union {
        int64_t value;
        double real;
        const char *name; /* interned */
    };
    union {
        const fxp_expr *const *args;
        const fxp_definition *definition; /* of a symbol; NULL for a dim */
    };
    const int64_t *coefficients;
};

typedef FXP_VEC(const fxp_expr *) fxp_exprs;

typedef struct fxp_expr_slot fxp_expr_slot;
typedef struct fxp_pending_name fxp_pending_name;
enum { FXP_RECENT_INTS = 127 }; /* prime, as sizes are often multiples of a power of two */

typedef struct fxp_sym fxp_sym;

/* What a scratch table (sym/scratch.h) does not share with its parent. */
typedef struct fxp_sym_storage {
    const fxp_sym *parent;
    fxp_expr_slot *slots;
    size_t count, capacity;
    /* Kept for their room, from one use to the next. */
    FXP_VEC(fxp_pending_name) pending;
    fxp_exprs found_symbols, problem_symbols, problem_conditions;
} fxp_sym_storage;

/* The table that interns expressions. */
struct fxp_sym {
    fxp_context *ctx;
    const fxp_expr *invalid, *zero, *one, *yes, *no;
    fxp_sym_storage own;
    size_t exhausted_proofs;
    const fxp_expr *recent_ints[FXP_RECENT_INTS];

    fxp_exprs names; /* the named sizes, each after those in its definition */
    fxp_map names_by_value, in_definitions;
    fxp_map labels; /* from a plain symbol such as size_0 in an annotation to the size that it stands for */
    size_t next_label;
    size_t revisited_weight; /* what the prover has spent on going through definitions again */
};

fxp_sym *fxp_sym_new(fxp_context *ctx);

const fxp_expr *fxp_int(fxp_sym *s, int64_t value);
const fxp_expr *fxp_float(fxp_sym *s, double value);
const fxp_expr *fxp_bool(fxp_sym *s, bool value);
/* An integer, unless it is named as PyTorch names its floats: zf0, zuf0, ... */
const fxp_expr *fxp_symbol(fxp_sym *s, const char *name);

/* Operands of mixed sorts are converted as in Python: bool to int to float. */
const fxp_expr *fxp_add(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_sub(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_mul(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_neg(fxp_sym *s, const fxp_expr *a);
/* The sum of integers, without a partial sum for each. `coefficients` may be NULL. */
const fxp_expr *fxp_add_all(fxp_sym *s, const fxp_expr *const *terms, const int64_t *coefficients,
                            size_t count);
const fxp_expr *fxp_add_int(fxp_sym *s, const fxp_expr *a, int64_t b);
const fxp_expr *fxp_mul_int(fxp_sym *s, const fxp_expr *a, int64_t b);
/* A divisor is taken to be non-zero; whoever divides must require that. */
const fxp_expr *fxp_floordiv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_ceildiv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_mod(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
/* The // or % of floats by way of floor(a / b), which is off by one where that quotient rounds up. */
const fxp_expr *fxp_through_quotient(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b);
/* Whether it holds a // or % of floats that floor(a / b) cannot express. */
bool fxp_divides_floats(const fxp_expr *e);
const fxp_expr *fxp_truediv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_pow(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_min(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_max(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_abs(fxp_sym *s, const fxp_expr *a);
const fxp_expr *fxp_sqrt(fxp_sym *s, const fxp_expr *a);
const fxp_expr *fxp_lshift(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_rshift(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
/* `kind` is BIT_AND, BIT_OR or BIT_XOR; two booleans give a boolean. */
const fxp_expr *fxp_bitwise(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b);
/* `kind` is TRUNC, FLOOR, CEIL or ROUND (half to even). */
const fxp_expr *fxp_to_int(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a);
const fxp_expr *fxp_to_float(fxp_sym *s, const fxp_expr *a);
const fxp_expr *fxp_to_bool(fxp_sym *s, const fxp_expr *a);
const fxp_expr *fxp_choice(fxp_sym *s, const fxp_expr *condition, const fxp_expr *then,
                           const fxp_expr *otherwise);

const fxp_expr *fxp_eq(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_ne(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_lt(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_le(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_gt(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_ge(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_not(fxp_sym *s, const fxp_expr *a);
const fxp_expr *fxp_and(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);
const fxp_expr *fxp_or(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);

/* Builds any kind but a constant, symbol or sum. Wrong operand counts give the invalid expression. */
const fxp_expr *fxp_apply(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *const *args, size_t count);
/* Rebuilds `e` with each operand passed through `change`. */
const fxp_expr *fxp_map_operands(fxp_sym *s, const fxp_expr *e,
                                 const fxp_expr *(*change)(void *state, const fxp_expr *operand),
                                 void *state);
/* These four see through a named size to its dims. `replacements` maps symbols, or any atoms, to
 * expressions. They are replaced once, all at a time. */
const fxp_expr *fxp_substitute(fxp_sym *s, const fxp_expr *e, const fxp_map *replacements);
const fxp_expr *fxp_replace(fxp_sym *s, const fxp_expr *e, const fxp_expr *atom, const fxp_expr *with);
/* Appends the symbols of `e` that `symbols` does not yet hold. */
void fxp_collect_symbols(fxp_context *ctx, const fxp_expr *e, fxp_exprs *symbols);
bool fxp_mentions(const fxp_expr *e, const fxp_expr *atom);
/* These two take a named size as it stands. */
const fxp_expr *fxp_replace_leaf(fxp_sym *s, const fxp_expr *e, const fxp_expr *atom, const fxp_expr *with);
void fxp_collect_leaves(fxp_context *ctx, const fxp_expr *e, fxp_exprs *symbols);
/* What `symbol` equals when `e` is 0, if `e` is `rest + symbol` or `rest - symbol`; else NULL. */
const fxp_expr *fxp_solve_for(fxp_sym *s, const fxp_expr *e, const fxp_expr *symbol);

static inline bool fxp_is_int(const fxp_expr *e) { return e->kind == FXP_EXPR_INT; }
static inline bool fxp_is_int_value(const fxp_expr *e, int64_t value) {
    return fxp_is_int(e) && e->value == value;
}
static inline bool fxp_is_invalid(const fxp_expr *e) { return e->kind == FXP_EXPR_INVALID; }
static inline bool fxp_is_constant(const fxp_expr *e) {
    return e->kind == FXP_EXPR_INT || e->kind == FXP_EXPR_FLOAT || e->kind == FXP_EXPR_BOOL;
}

/* Python syntax, which reads back as the same expression: "2*n + 1", "(n + 1)//2", "n % 8 == 0", "a and b".
 * The functions are Min, Max, Abs, float, trunc, floor, ceil, round, sqrt, BitAnd, BitOr, BitXor and
 * Piecewise((then, condition), (otherwise, True)). */
void fxp_put_expr(fxp_buffer *out, const fxp_expr *e);
const char *fxp_expr_text(fxp_context *ctx, const fxp_expr *e);

typedef struct fxp_python_names {
    const char *(*of)(void *state, const fxp_expr *symbol); /* an atom of Python */
    void *state;
    bool symbolic; /* as code that keeps a SymInt symbolic: torch.sym_min, "(a) | (b)" */
} fxp_python_names;

/* As a person writes it in Python: min, int, math.ceil, "a & b", "a if c else b". `names` may be NULL. */
void fxp_put_python_expr(fxp_buffer *out, const fxp_expr *e, const fxp_python_names *names);

#endif
