/* Nodes and their arguments. Readers build them, the verifier types them, writers take them.
 * Every string here is interned, well-formed UTF-8 without a NUL. */
#ifndef FXP_GRAPH_GRAPH_H
#define FXP_GRAPH_GRAPH_H

#include "base/diagnostic.h"
#include "graph/type.h"
#include "graph/weight.h"

typedef struct fxp_op fxp_op; /* registry/registry.h */

typedef enum fxp_arg_kind {
    FXP_ARG_NONE,
    FXP_ARG_NODE,
    FXP_ARG_BOOL,
    FXP_ARG_INT,
    FXP_ARG_FLOAT,
    FXP_ARG_COMPLEX,
    FXP_ARG_STRING,
    FXP_ARG_DTYPE,
    FXP_ARG_DEVICE,        /* text: "cpu", "cuda:0" */
    FXP_ARG_LAYOUT,        /* text: "strided", "sparse_coo" */
    FXP_ARG_MEMORY_FORMAT, /* text: "contiguous_format", "channels_last" */
    FXP_ARG_OPERATOR,      /* text: an operator passed to a higher-order one, named as a target is */
    FXP_ARG_LIST,
    FXP_ARG_TUPLE,
    FXP_ARG_UINT64 /* text: the digits of an integer from 2**63 up, which only a scalar operand can be */
} fxp_arg_kind;

struct fxp_arg {
    fxp_arg_kind kind;
    uint32_t column;     /* on its node's line, or 0 */
    const char *keyword; /* NULL for a positional argument or an item */
    union {
        fxp_node *node;  /* NULL after an undefined-name error */
        int64_t integer; /* a bool too */
        struct {
            double real, imaginary;
        };
        const char *text;
        fxp_dtype dtype;
        struct {
            fxp_arg *items;
            size_t count;
        };
    };
};

static inline bool fxp_is_sequence(const fxp_arg *arg) {
    return arg->kind == FXP_ARG_LIST || arg->kind == FXP_ARG_TUPLE;
}

/* Text that fxport keeps, in order, and mostly does not interpret. On a node the keys are PyTorch's:
 * "stack_trace", "nn_module_stack", "torch_fn" and so on. */
typedef struct fxp_note {
    const char *key, *value;
} fxp_note;

typedef struct fxp_notes {
    fxp_note *items;
    size_t count;
} fxp_notes;

typedef enum fxp_input_kind {
    FXP_INPUT_USER,
    FXP_INPUT_PARAMETER,
    FXP_INPUT_BUFFER,
    FXP_INPUT_CONSTANT, /* a constant tensor */
    FXP_INPUT_CUSTOM_OBJECT,
    FXP_INPUT_TOKEN,
    FXP_INPUT_KIND_COUNT
} fxp_input_kind;

/* The signature's entry for a placeholder of the top-level graph. */
typedef struct fxp_input_spec {
    fxp_input_kind kind;
    bool persistent;       /* of a buffer */
    bool gradient_assumed; /* of a parameter, where the text does not say */
    const char *target;    /* "net1.weight"; NULL for a user's input */
    const fxp_arg *value;  /* of a user's input that is a constant, where it is known */
    fxp_weight *weight;    /* NULL until values are found */
    fxp_place place;       /* where the type was given */
} fxp_input_spec;

typedef enum fxp_node_kind { FXP_PLACEHOLDER, FXP_CALL, FXP_GET_ATTR, FXP_OUTPUT } fxp_node_kind;

struct fxp_node {
    fxp_node_kind kind;
    uint32_t id; /* dense over the whole program, so that side tables can be arrays */
    const char *name;
    /* A call's operator as fxp_canonical_target spells it, or a get_attr's attribute. */
    const char *target;
    /* Positional arguments, then keywords. For the output, the returned values. */
    fxp_arg *args;
    uint32_t arg_count;
    bool casts_result;          /* set by the verifier: it works in place, and computes in another dtype */
    bool unchecked;             /* set by the verifier: no rule gave the call its type */
    bool broken;                /* a reader has reported it, so the verifier stays silent */
    const fxp_type *annotation; /* what the input claims, or NULL */
    union {
        fxp_input_spec *input; /* never NULL on a top-level placeholder */
        fxp_graph *subgraph;   /* of a get_attr */
    };
    fxp_notes notes;
    fxp_place place;

    /* Set by the verifier. `type` stays NULL after an error; `op` too for an unregistered custom operator. */
    const fxp_op *op;
    const fxp_type *type;
};

typedef enum fxp_return_style { FXP_RETURN_TUPLE, FXP_RETURN_LIST, FXP_RETURN_SINGLE } fxp_return_style;

struct fxp_graph {
    const char *name; /* the attribute of `parent` that holds it; NULL at the top */
    fxp_graph *parent;
    int depth;
    size_t index;              /* among the subgraphs of `parent` */
    FXP_VEC(fxp_node *) nodes; /* in order; the output is last */
    FXP_VEC(fxp_node *) placeholders;
    fxp_node *output;
    fxp_return_style return_style;
    FXP_VEC(fxp_graph *) subgraphs;
    fxp_map nodes_by_name, subgraphs_by_name;
    fxp_notes notes;
};

/* The builders report duplicate-name, undefined-name and limit themselves. Names are interned by the caller.
 * Resolve a node's arguments before adding it. */
fxp_node *fxp_add_node(fxp_program *program, fxp_graph *graph, fxp_node_kind kind, const char *name,
                       fxp_place place);
fxp_arg fxp_refer(fxp_program *program, const fxp_graph *graph, const char *name, fxp_place place);
fxp_graph *fxp_add_subgraph(fxp_program *program, fxp_graph *parent, const char *name, fxp_place place);

/* After `graph`, in the order of a walk from `root` that takes each graph before its subgraphs; NULL at the
 * end. */
fxp_graph *fxp_next_graph(const fxp_graph *root, const fxp_graph *graph);

typedef struct fxp_node_walk {
    const fxp_graph *root, *graph;
    size_t next;
} fxp_node_walk;

static inline fxp_node *fxp_next_node(fxp_node_walk *walk) {
    for (; walk->graph; walk->graph = fxp_next_graph(walk->root, walk->graph), walk->next = 0)
        if (walk->next < walk->graph->nodes.count) return walk->graph->nodes.items[walk->next++];
    return NULL;
}

/* Loops over a graph and all of its subgraphs, and over their nodes. `break` and `continue` work as usual. */
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define FXP_EACH_GRAPH(each, root)                                                                           \
    for (const fxp_graph *each = (root); each; each = fxp_next_graph(root, each))
#define FXP_EACH_NODE(each, root)                                                                            \
    for (fxp_node_walk each##_walk = {root, root, 0}; each##_walk.graph; each##_walk.graph = NULL)           \
        for (fxp_node * each; (each = fxp_next_node(&each##_walk)) != NULL;)
// NOLINTEND(bugprone-macro-parentheses)

#define FXP_GETITEM "operator.getitem"

static inline bool fxp_is_getitem(const fxp_node *node) {
    return node->kind == FXP_CALL && node->target && fxp_is_text(node->target, FXP_GETITEM);
}

/* Whether the target is aten.STEM in any overload, for one of `stems`; or aten.STEM_ if `in_place`. */
bool fxp_has_aten_stem(const char *target, const char *stems, bool in_place);

/* Adds each node that the arguments name, in lists too. */
void fxp_mark_operands(fxp_context *ctx, fxp_map *marked, const fxp_arg *args, size_t count);

const char *fxp_find_note(const fxp_notes *notes, const char *key);
void fxp_set_note(fxp_context *ctx, fxp_notes *notes, const char *key, const char *value);

/* "user_input", "parameter", "buffer", "constant", "custom_object", "token" */
const char *fxp_input_kind_name(fxp_input_kind kind);

/* Whether the top-level placeholder is a parameter of a dtype that can have a gradient. */
bool fxp_could_learn(const fxp_node *placeholder);

/* The type that an archive and printed text give a verified node: its annotation, or else the inferred type
 * of a tensor or number without strides or value bounds. NULL if there is neither. */
const fxp_type *fxp_recorded_type(fxp_context *ctx, const fxp_node *node);

/* Reports at a node, with its name and the model's source line. */
fxp_diagnostic *fxp_report_node(fxp_context *ctx, const fxp_node *node, fxp_severity severity, fxp_code code,
                                const char *format, ...) FXP_PRINTF(5, 6);

#endif
