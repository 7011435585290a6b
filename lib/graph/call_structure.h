/* How the arguments and results of a Python call are nested around a graph's flat inputs and outputs.
 * This is the typed form of the notes that say so, which stay as PyTorch or the user wrote them. */
#ifndef FXP_GRAPH_CALL_STRUCTURE_H
#define FXP_GRAPH_CALL_STRUCTURE_H

#include "encoding/json_tree.h"
#include "graph/graph.h"

typedef enum fxp_pytree_kind {
    FXP_PY_TUPLE,
    FXP_PY_LIST,
    FXP_PY_DICT,
    FXP_PY_NAMED_TUPLE, /* its context names the class */
    FXP_PY_CLASS,       /* any other container, which a loader must have registered under `type` */
    FXP_PY_LEAF
} fxp_pytree_kind;

typedef struct fxp_pytree fxp_pytree;
struct fxp_pytree {
    fxp_pytree_kind kind;
    const char *type;        /* "builtins.tuple"; NULL for a leaf */
    const fxp_tree *dumped;  /* the context as it is recorded: mostly JSON in a string */
    const fxp_tree *context; /* the same out of its string; NULL if that is not JSON */
    const fxp_tree *keys;    /* a key or field name for each child; NULL for a sequence */
    FXP_VEC(const fxp_pytree *) children;
    size_t leaves;
    bool malformed; /* it, or a part of it, lacks what PyTorch needs to read it */
};

/* One side of a call. */
typedef struct fxp_treespec {
    const char *text;         /* as it was noted, or NULL */
    const fxp_pytree *root;   /* NULL if there is no text, or no tree in it */
    const fxp_tree *protocol; /* NULL is 1 */
} fxp_treespec;

/* NULL stands for one that is no string. */
typedef FXP_VEC(const char *) fxp_parameter_names;

/* The call of a module. Its arguments are a pair: a tuple of the positional ones and a dict of the others. */
typedef struct fxp_module_call {
    const char *path; /* NULL for the root */
    fxp_treespec in, out;
    const fxp_parameter_names *names; /* of forward, or NULL */
    const fxp_tree *signature; /* of a submodule that preserves one, whole; its values are PyTorch's JSON */
} fxp_module_call;

/* Zeroed, it says nothing. */
typedef struct fxp_call_structure {
    fxp_module_call root;
    FXP_VEC(fxp_module_call) modules;
} fxp_call_structure;

/* NULL if there is no such note, or it is not JSON. */
const fxp_tree *fxp_noted_tree(fxp_context *ctx, const fxp_notes *notes, const char *key);
/* Never fails: notes can be edited, and each user decides what to do about a faulty one. */
fxp_call_structure fxp_read_call_structure(fxp_context *ctx, const fxp_notes *notes);
/* As treespec_dumps writes it; NULL if it has no tree, or a malformed one. */
const char *fxp_dump_treespec(fxp_context *ctx, const fxp_treespec *spec);
/* As JSON: ["x", "mask"], or null. */
void fxp_put_parameter_names(fxp_buffer *out, const fxp_parameter_names *names);
/* Whether its parts are reached by key, and not as attributes or by position. */
bool fxp_pytree_is_mapping(const fxp_pytree *tree);
/* Whether a container of the kind FXP_PY_CLASS is one that importing torch registers. */
bool fxp_is_pytorchs_container(const fxp_pytree *tree);
/* Whether the tree, which may be NULL, has a container of that type. */
bool fxp_pytree_holds(const fxp_pytree *tree, const char *type);

/* The structures of a program that states none: positional arguments; one result bare, and several in a
 * tuple. `value` is a result, or a list of them. */
const fxp_pytree *fxp_positional_arguments(fxp_context *ctx, size_t count);
const fxp_pytree *fxp_flat_tuple(fxp_context *ctx, size_t count);
const fxp_pytree *fxp_nested_tuples(fxp_context *ctx, const fxp_arg *value);

#endif
