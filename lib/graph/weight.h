/* What is known of a parameter, buffer or constant without reading its values. */
#ifndef FXP_GRAPH_WEIGHT_H
#define FXP_GRAPH_WEIGHT_H

#include "base/context.h"
#include "graph/dtype.h"

typedef struct fxp_storage fxp_storage;     /* weights/weights.h */
typedef struct fxp_zip_entry fxp_zip_entry; /* encoding/zip.h */
typedef struct fxp_weight fxp_weight;

struct fxp_weight {
    const char *name;  /* interned; an input's target, such as "net1.weight" */
    bool is_parameter; /* an nn.Parameter */
    bool is_constant;  /* kept with PyTorch's constants, as non-persistent buffers are, not its state dict */
    bool requires_grad;
    /* Anything but a plain strided tensor: `storage` is its pickle, and what follows may be unset. */
    bool pickled;
    fxp_dtype dtype;
    int rank;
    const int64_t *sizes, *strides; /* strides and offset count elements */
    int64_t offset;
    const char *device;         /* interned; NULL is "cpu" */
    const fxp_storage *storage; /* NULL if there are no values: a meta tensor, or an empty entry */
    bool loads_as_zeros;        /* an empty entry, which PyTorch fills with zeros without a word */
    const fxp_weight *zeros_of; /* the first weight in that entry, whose size the zeros get */
    bool conjugated, negated;   /* its values are the conjugates or negatives of what is stored */
    bool attached;              /* it is from a weights file, and not from the program's own archive */

    /* Up to 2.8, one pickle lists all weights. */
    fxp_zip_entry *list; /* that pickle's file, while a copy of it would stand for this weight */
    bool embedded;       /* it is `pickled`, as a part of that file, and `storage` is the whole file */
    bool has_attributes; /* in Python, as after `weight.tag = 1` */
    const void *object;  /* equal where two names are one Python object; NULL if that is not known */
};

typedef FXP_VEC(fxp_weight *) fxp_weights;

#endif
