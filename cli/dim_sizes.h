/* The values of --dim. */
#ifndef CLI_DIM_SIZES_H
#define CLI_DIM_SIZES_H

#include "arguments.h"

typedef struct dim_sizes {
    fxp_dim_size *items;
    size_t count;
} dim_sizes;

/* The caller frees `dims` either way. On a usage error it says why and returns false. */
bool parse_dim_sizes(const arguments *given, dim_sizes *dims);
void free_dim_sizes(dim_sizes *dims);

#endif
