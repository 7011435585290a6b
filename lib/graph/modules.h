/* The modules that a call was made in, as PyTorch notes them. */
#ifndef FXP_GRAPH_MODULES_H
#define FXP_GRAPH_MODULES_H

#include "graph/graph.h"

/* One call of a module. All three are interned. */
typedef struct fxp_module_frame {
    const char *key;  /* differs between two calls of one module */
    const char *path; /* "blocks.1.attention" */
    const char *type; /* "torch.nn.modules.linear.Linear" */
} fxp_module_frame;

/* From the outermost down, without the root. */
typedef FXP_VEC(fxp_module_frame) fxp_module_stack;

/* NULL if the node notes none. `known` keeps each stack that has been read, so equal ones are one pointer. */
const fxp_module_stack *fxp_module_stack_of(fxp_context *ctx, fxp_map *known, const fxp_node *node);
/* Whether the path is that module's, or of one below it. */
bool fxp_is_within_module(const char *path, const char *module);

#endif
