/* Sizes as PyTorch's record holds them: sympy's text, over symbols that its loader accepts, with hints. */
#ifndef FXP_TORCH_WRITE_SIZES_H
#define FXP_TORCH_WRITE_SIZES_H

#include "torch/lower/lower.h"

/* Up to 2.8 the loader takes every symbol to be at least this, and fails on a hint that is not. */
enum { FXP_LEAST_HINT = 2 };

typedef struct fxp_torch_symbol {
    const char *name; /* "s0", "u1" */
    const char *text; /* as it stands in an expression */
    fxp_range range;
    const fxp_expr *hint; /* NULL for data */
} fxp_torch_symbol;

typedef struct fxp_size_writer {
    fxp_program *program;
    fxp_release release;
    fxp_map hints;                    /* symbol -> constant; data-dependent ones have none */
    FXP_VEC(fxp_torch_symbol *) used; /* in the order of first use */
    fxp_map symbols, stand_ins, taken_names, data_ranges, texts, input_sizes;
    size_t next_number;
} fxp_size_writer;

fxp_size_writer fxp_new_size_writer(fxp_program *program, fxp_release release);
/* The JSON of a SymInt, SymFloat or SymBool. */
void fxp_put_size(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *e);
/* The same for a condition that its graph asserts. */
void fxp_put_asserted(fxp_size_writer *sizes, fxp_buffer *out, const fxp_expr *condition);
/* Whether the loader can work out a value for it at the hints. */
bool fxp_loader_has_hint(const fxp_size_writer *sizes, const fxp_expr *e);
/* The size to record for a tensor. Up to 2.8 the loader must decide whether it is 0 or 1, and fails where
 * that depends on data, as 7 - u0 does; such a size gets a symbol of its own. */
const fxp_expr *fxp_decidable_size(fxp_size_writer *sizes, const fxp_expr *size);
/* The JSON of range_constraints, for the symbols that have been written. */
void fxp_put_ranges(const fxp_size_writer *sizes, fxp_buffer *out);
/* Bare Infinity and NaN up to 2.6, and strings after that. */
void fxp_put_json_float(fxp_buffer *out, fxp_release release, double value);

/* hints.c: a size for each dim that is not data-dependent, inside its range and, if one is found, its guards.
 */
fxp_map fxp_choose_hints(fxp_program *program, fxp_release release);

#endif
