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
/* "ids.shape[1]" or "(x.shape[0]//2)" for a dim that PyTorch named; any other keeps its name. */
const char *fxp_dim_name(fxp_program *program, const fxp_expr *symbol);
/* Whether it is one of s0, s1, ..., which tell a person nothing. */
bool fxp_is_generated_name(const char *name);

/* An expression in Python, over the names above. */
const char *fxp_python_text(fxp_program *program, const fxp_expr *e);

#endif
