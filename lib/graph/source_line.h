/* The line of the model that a node came from. */
#ifndef FXP_GRAPH_SOURCE_LINE_H
#define FXP_GRAPH_SOURCE_LINE_H

#include "graph/graph.h"

typedef struct fxp_source_line {
    const char *path, *code; /* both NULL if the node has no stack trace; the code may be empty */
    long number;
} fxp_source_line;

/* The innermost frame that is not in PyTorch itself, if there is one. */
fxp_source_line fxp_source_line_of(fxp_context *ctx, const fxp_node *node);
/* "model.py:12: code", or NULL */
const char *fxp_source_line_text(fxp_context *ctx, fxp_source_line line);

#endif
