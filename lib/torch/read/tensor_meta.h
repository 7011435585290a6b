/* The leaves of PyTorch's schema, as written: sizes, dtypes, devices and tensor descriptions. */
#ifndef FXP_TORCH_READ_TENSOR_META_H
#define FXP_TORCH_READ_TENSOR_META_H

#include "base/limits.h"
#include "encoding/json_read.h"
#include "graph/graph.h"

/* A SymInt, SymFloat or SymBool. */
typedef struct fxp_torch_size {
    const char *text; /* of an expression; NULL for a constant */
    /* The constant, or the expression's value in the example. FXP_ARG_NONE if that is not known. */
    fxp_arg value;
} fxp_torch_size;

typedef struct fxp_tensor_meta {
    fxp_dtype dtype;
    int rank, stride_count;
    bool requires_grad;
    const char *device;
    const char *layout; /* NULL if strided */
    fxp_torch_size offset, sizes[FXP_MAX_RANK], strides[FXP_MAX_RANK];
} fxp_tensor_meta;

void fxp_read_torch_size(fxp_json_reader *json, fxp_torch_size *size);
void fxp_read_tensor_meta(fxp_json_reader *json, fxp_tensor_meta *meta);

/* An int, or a bool, which 2.4 writes where the schema says int. */
fxp_arg fxp_read_torch_int(fxp_json_reader *json);
fxp_dtype fxp_read_torch_dtype(fxp_json_reader *json);
/* Interned, and spelled as arguments are: "cuda:0", "sparse_coo", "channels_last". */
const char *fxp_read_torch_device(fxp_json_reader *json);
/* The name of the layout or memory format whose number has been read. */
const char *fxp_torch_enumerator(fxp_json_reader *json, fxp_arg_kind kind, int64_t number);

#endif
