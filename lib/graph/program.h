/* A whole exported program: the graph, its dims and guards, and what the verifier found. */
#ifndef FXP_GRAPH_PROGRAM_H
#define FXP_GRAPH_PROGRAM_H

#include "graph/call_structure.h"
#include "sym/facts.h"

typedef struct fxp_registry fxp_registry;     /* registry/registry.h */
typedef struct fxp_own_limits fxp_own_limits; /* verify/limits.c */
typedef struct fxp_archive fxp_archive;       /* container/container.h */

typedef enum fxp_dim_kind {
    FXP_DIM_DECLARED, /* the caller promises the whole range, so a guard on it is an error */
    FXP_DIM_AUTO,     /* `auto: true`, or one of PyTorch's s0, s1, ...: the graph may narrow it */
    FXP_DIM_DATA      /* known only at run time: PyTorch's u0, u1, ... */
} fxp_dim_kind;

typedef struct fxp_dim {
    const fxp_expr *symbol;
    fxp_dim_kind kind;
    fxp_range range; /* readers take a bound beyond 2**62 for none */
    bool has_example;
    int64_t example;
    fxp_place place;
    const fxp_node *source; /* of a data-dependent size that the verifier found */
} fxp_dim;

typedef enum fxp_guard_kind {
    FXP_GUARD_PROMISED, /* the spec's `guards`: assumed */
    FXP_GUARD_TRACED,   /* recorded by PyTorch while tracing: assumed, and reported where it narrows a dim */
    FXP_GUARD_DERIVED,  /* needed by `node`, and not proved */
    FXP_GUARD_ASSERTED  /* `node` is an assertion, which checks it at run time */
} fxp_guard_kind;

typedef struct fxp_guard {
    fxp_guard_kind kind;
    const fxp_expr *condition; /* NULL for a traced guard that could not be parsed */
    const char *code;          /* the Python source of such a guard */
    const fxp_node *node;
    const char *reason; /* what `node` needs, in words */
    fxp_place place;
    bool on_data; /* it mentions a data-dependent symbol, so only a run can check it */
    bool decides; /* derived, to fix what a graph cannot vary; the eager model may do without it */
} fxp_guard;

typedef enum fxp_output_kind {
    FXP_OUTPUT_USER,
    FXP_OUTPUT_BUFFER_MUTATION,
    FXP_OUTPUT_USER_INPUT_MUTATION,
    FXP_OUTPUT_PARAMETER_MUTATION,
    FXP_OUTPUT_LOSS,
    FXP_OUTPUT_GRADIENT_TO_PARAMETER,
    FXP_OUTPUT_GRADIENT_TO_USER_INPUT,
    FXP_OUTPUT_TOKEN,
    FXP_OUTPUT_KIND_COUNT
} fxp_output_kind;

typedef struct fxp_output_spec {
    fxp_output_kind kind;
    const char *target; /* a buffer's or parameter's target, or a user input's name */
    fxp_place place;
} fxp_output_spec;

typedef enum fxp_form {
    FXP_FORM_NODE,
    FXP_FORM_PYTHON,
    FXP_FORM_FXPORT_ARCHIVE,
    FXP_FORM_TORCH_ARCHIVE
} fxp_form;

/* What left out the guards that PyTorch assumed while tracing. */
typedef enum fxp_omission {
    FXP_LEFT_OUT_BY_NOTHING,
    FXP_LEFT_OUT_BY_PRINT,
    FXP_LEFT_OUT_BY_SAVE, /* so an archive that runs without them exists already */
    FXP_OMISSION_COUNT
} fxp_omission;

/* What Python asked of a data-dependent value, which stopped an export. */
typedef struct fxp_question {
    const fxp_expr *asked; /* a condition, or a number whose value was wanted */
    const char *asked_at;  /* "model.py:12: code", or NULL */
} fxp_question;

struct fxp_program {
    fxp_context *ctx;
    fxp_sym *sym;
    fxp_registry *registry; /* made at the first look-up */

    /* Set by a reader. */
    const char *path;
    fxp_form form;
    bool from_python;     /* whatever its form, its author wrote no spec */
    fxp_archive *archive; /* NULL for text */
    fxp_graph *graph;
    uint32_t node_count; /* in all graphs: one more than the highest id */
    FXP_VEC(fxp_dim *) dims;
    fxp_map dims_by_symbol;
    FXP_VEC(fxp_guard) guards;        /* promised and traced */
    FXP_VEC(fxp_output_spec) outputs; /* one for each returned value; none means all are the user's */
    bool strides_unknown;             /* inputs without stated strides need not be contiguous */
    fxp_omission guards_left_out_by;
    const fxp_question *unfinished; /* NULL unless the graph is what a failed export printed */
    bool constants_unknown;         /* a constant input's value was left out, and may matter */
    fxp_notes notes;                /* whatever else PyTorch's record holds */
    fxp_call_structure call;        /* read from `notes` by whatever sets those */

    /* Set by the verifier. */
    bool verified;
    bool ill_formed;                   /* it has a fault that is more than a broken promise about sizes */
    bool reshapes_in_place;            /* so a tensor may no longer have the type that it was made with */
    FXP_VEC(fxp_guard) derived_guards; /* derived and asserted, in the order of their nodes */
    FXP_VEC(fxp_dim *) data_dims;      /* each data-dependent symbol in use, with its final range */
    fxp_exprs certainties;             /* what operators and assertions ensure of those */
    fxp_facts *declared_facts;         /* the ranges and the promised guards */
    fxp_facts *facts;                  /* the ranges and every guard */
    fxp_map guards_by_symbol;          /* built by fxp_guards_on */
    fxp_own_limits *own_limits;        /* found when first needed */
    size_t inferred, trusted;

    fxp_map dim_sites, argument_names; /* built when first needed, for graph/dim_names.h */
};

fxp_program *fxp_new_program(fxp_context *ctx);
/* An empty one for PyTorch's record of the same archive. It shares the expressions and operators of `ours`.
 */
fxp_program *fxp_new_program_beside(const fxp_program *ours);
/* Finds the dim, or adds it as declared with the range 0 and up. */
fxp_dim *fxp_declare_dim(fxp_program *program, const char *name, fxp_place place);
fxp_dim *fxp_find_dim(const fxp_program *program, const fxp_expr *symbol);
/* Whether PyTorch gives such a name to data-dependent values: u0, zuf0, ... */
bool fxp_is_data_name(const char *name);

bool fxp_has_dynamic_input(const fxp_program *program);
/* The first constant input whose value is not known, or NULL. */
const fxp_node *fxp_unknown_constant(const fxp_program *program);

/* "nothing", "print", "save" */
const char *fxp_omission_name(fxp_omission omission);
/* "user_output", "buffer_mutation", "user_input_mutation", ... */
const char *fxp_output_kind_name(fxp_output_kind kind);

#endif
