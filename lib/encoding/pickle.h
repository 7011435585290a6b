/* Reads a Python pickle as data. Nothing is imported or called: a call is a value that says what would be. */
#ifndef FXP_ENCODING_PICKLE_H
#define FXP_ENCODING_PICKLE_H

#include "base/text.h"

typedef enum fxp_pickled_kind {
    FXP_PICKLED_OTHER, /* None, a float, a huge integer: nothing that a tensor's description needs */
    FXP_PICKLED_INT,   /* a bool too */
    FXP_PICKLED_TEXT,  /* a string or bytes */
    FXP_PICKLED_GLOBAL,
    FXP_PICKLED_TUPLE,
    FXP_PICKLED_CONTAINER, /* a list, a set, or a dictionary with keys and values in turn */
    FXP_PICKLED_CALL,      /* the callee, its arguments, and then whatever was put into the result */
    FXP_PICKLED_PERSISTENT /* one item, which the caller of pickle resolves */
} fxp_pickled_kind;

/* Values may be shared, and containers may hold themselves. */
typedef struct fxp_pickled fxp_pickled;
struct fxp_pickled {
    fxp_pickled_kind kind;
    bool stored;              /* it is an item of something, other than as a callee */
    const fxp_pickled *state; /* what __setstate__ would be given, or NULL */
    union {
        int64_t integer;
        struct {
            const char *text; /* interned; a global is "module.name". It may hold anything, a NUL too. */
            size_t length;
        };
        FXP_VEC(fxp_pickled *) parts;
    };
};

typedef FXP_VEC(fxp_pickled *) fxp_pickled_values;

typedef struct fxp_pickle {
    /* These hold what was met before a fault too, since Python would have come that far. */
    fxp_pickled_values globals, calls, texts;
    const char *beyond_data; /* something else that it does: "sets the state of torch.Tensor" */
    const char *fault;       /* why it cannot be read to its end */
    const fxp_pickled *value;
} fxp_pickle;

/* `stored_size` is what the bytes take in their file, perhaps compressed. FXP_MAX_PICKLE_STEPS past that many
 * steps this is a fatal `limit`, which mentions `name`. */
fxp_pickle fxp_read_pickle(fxp_context *ctx, const char *name, const void *bytes, size_t size,
                           uint64_t stored_size);

/* The part at `index` of a value of that kind, or NULL. `value` may be NULL. */
const fxp_pickled *fxp_pickled_part(const fxp_pickled *value, fxp_pickled_kind kind, size_t index);

#endif
