/* Judges the text that PyTorch evaluates, or splices into Python source that it then runs.
 * These tests are lexical and list what is allowed, so they hold whether or not fxport can parse the text. */
#ifndef FXP_TORCH_PYTHON_CODE_H
#define FXP_TORCH_PYTHON_CODE_H

#include "graph/program.h"

#define FXP_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Whether sympy's evaluator would do arithmetic and no more. */
bool fxp_is_plain_size(const char *text);
/* The releases whose loader knows the function of that name in a size. */
unsigned fxp_size_function_releases(const char *name, size_t length);
/* Whether a line of guards_code computes with the inputs' sizes and no more. */
bool fxp_is_plain_guard(const char *code);

#define FXP_IS_SPLICED "would become part of generated Python code"

bool fxp_is_identifier(const char *text);
/* Whether the text could call or assign something, should it come to stand outside its quotes. */
bool fxp_can_act_as_code(const char *text);

/* 2.4 names some higher-order operators by their module: "wrap" for torch._higher_order_ops.wrap.wrap.
 * NULL for any other target. */
const char *fxp_higher_order_name(const char *target);
/* What is wrong with calling a target as PyTorch's record spells it, as the end of a sentence; or NULL. */
const char *fxp_target_danger(fxp_program *program, const char *target);

/* The start of the text, in quotes and on one line, for a message. */
const char *fxp_code_excerpt(fxp_context *ctx, const char *text);

#endif
