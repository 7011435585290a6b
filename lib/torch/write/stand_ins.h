/* The record's symbols: those of dims and data, and those that stand in for what the loader would fail on. */
#ifndef FXP_TORCH_WRITE_STAND_INS_H
#define FXP_TORCH_WRITE_STAND_INS_H

#include "torch/write/sizes.h"

/* 2.4 needs a number at both ends of a range. */
#define FXP_WIDEST_BOUND (INT64_MAX - 1)

const fxp_torch_symbol *fxp_torch_symbol_for(fxp_size_writer *sizes, const fxp_expr *e);
bool fxp_needs_stand_in(const fxp_size_writer *sizes, const fxp_expr *e);
const fxp_expr *fxp_hint_of(const fxp_size_writer *sizes, const fxp_expr *e);
bool fxp_hides_data(const fxp_size_writer *sizes, const fxp_expr *e);
bool fxp_shows_data(const fxp_size_writer *sizes, const fxp_expr *e);
bool fxp_is_beyond_sympy(const fxp_size_writer *sizes, const fxp_expr *e);
bool fxp_is_natural(const fxp_size_writer *sizes, const fxp_expr *e);

#endif
