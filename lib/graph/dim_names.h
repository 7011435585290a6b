/* Inputs and dims, named as the author of the model names them: batch["ids"].shape[1], and not s54. */
#ifndef FXP_GRAPH_DIM_NAMES_H
#define FXP_GRAPH_DIM_NAMES_H

#include "graph/program.h"

/* The axis of an input that is itself a number. */
enum { FXP_NO_AXIS = -1 };

/* Where a dim first stands among the user's inputs, bare if it does anywhere. */
typedef struct fxp_dim_site {
    const fxp_node *input;
    int axis;
    int64_t scale, offset; /* the size there is scale*dim + offset */
} fxp_dim_site;

/* NULL if no input's size gives the dim. */
const fxp_dim_site *fxp_site_of(fxp_program *program, const fxp_expr *symbol);
/* A user's input by the way to it from a parameter of forward; any other node by its own name. */
const char *fxp_argument_name(fxp_program *program, const fxp_node *node);
/* "ids.shape[1]" */
const char *fxp_axis_name(fxp_program *program, const fxp_node *node, int axis);
/* The dim by way of its site: "ids.shape[1]" or "(x.shape[0]//2)". */
const char *fxp_site_text(fxp_program *program, const fxp_dim_site *site);
/* That, for a dim that PyTorch named; any other keeps its name. */
const char *fxp_dim_name(fxp_program *program, const fxp_expr *symbol);
/* Whether it is one of s0, s1, ..., which tell a person nothing. */
bool fxp_is_generated_name(const char *name);

/* An expression in Python, over the names above: to be read, or to stand in a model that is exported. */
const char *fxp_python_text(fxp_program *program, const fxp_expr *e);
const char *fxp_symbolic_code(fxp_program *program, const fxp_expr *e);
/* reword.c: the message with those names, each followed once by its symbol; and `in_python`, without Min, Max
 * and the like. */
const char *fxp_reword(fxp_program *program, const char *message, bool in_python);

/* A likely name for a Dim there, which is an ASCII identifier: "batch", "seq_len", "x_dim3". */
const char *fxp_word_for_site(fxp_context *ctx, const fxp_dim_site *site);
/* `Dim("batch", min=2, max=64)`, and `2 * dim + 1` */
const char *fxp_dim_code(fxp_context *ctx, const char *name, fxp_range range);
const char *fxp_derived_dim_code(fxp_context *ctx, const char *dim, int64_t scale, int64_t offset);

#endif
