/* Operator signatures in PyTorch's schema syntax, and the binding of a call's arguments to them. */
#ifndef FXP_REGISTRY_SIGNATURE_H
#define FXP_REGISTRY_SIGNATURE_H

#include "graph/graph.h"

typedef enum fxp_param_kind {
    FXP_PARAM_TENSOR,
    FXP_PARAM_INT, /* int and SymInt */
    FXP_PARAM_FLOAT,
    FXP_PARAM_BOOL,
    FXP_PARAM_SCALAR,
    FXP_PARAM_STRING,
    FXP_PARAM_DTYPE,
    FXP_PARAM_DEVICE,
    FXP_PARAM_LAYOUT,
    FXP_PARAM_MEMORY_FORMAT,
    FXP_PARAM_NUMBER, /* an operand of a size operator: an int, float or bool, symbolic or not */
    FXP_PARAM_ANY,    /* the rule checks it */
    FXP_PARAM_OTHER   /* Generator, Storage and the like, which a graph cannot spell */
} fxp_param_kind;

/* A parameter, or a result. */
typedef struct fxp_param {
    const char *name, *type_text;
    fxp_param_kind kind;
    bool is_list, optional, optional_items;
    bool keyword_only;
    bool aliased, written; /* Tensor(a) and Tensor(a!) */
    int list_length;       /* the 2 of int[2], where one number may stand for the list; else 0 */
    const fxp_arg *default_value;
} fxp_param;

typedef struct fxp_signature {
    const char *text; /* "(Tensor self, int dim=0) -> Tensor" */
    fxp_param *params, *results;
    size_t param_count, result_count;
    bool variadic; /* ends in "...": further arguments are left to the rule */
} fxp_signature;

/* NULL if the text is not a signature; `*problem` then says why. */
const fxp_signature *fxp_parse_signature(fxp_context *ctx, const char *text, const char **problem);
/* The parameter's index, or -1. */
int fxp_param_index(const fxp_signature *signature, const char *name);

typedef struct fxp_binding_fault {
    const char *message, *help;
    const fxp_arg *arg; /* may be NULL */
} fxp_binding_fault;

/* Fills `bound`, which has room for every parameter, with the node's own argument or else the parameter's
 * `default_value`. It goes by position and keyword alone; types are the verifier's business. */
bool fxp_bind(fxp_context *ctx, const fxp_signature *signature, const fxp_node *node, const fxp_arg **bound,
              fxp_binding_fault *fault);

#endif
