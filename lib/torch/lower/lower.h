/* A program as PyTorch's record holds it for one target: what the target lacks is rewritten, guards are
 * assertions, and names are safe in generated Python. `check` and the writer share it, and so cannot differ.
 */
#ifndef FXP_TORCH_LOWER_LOWER_H
#define FXP_TORCH_LOWER_LOWER_H

#include "registry/target.h"

/* PyTorch checks an input's least size only above this. */
enum { FXP_UNCHECKED_MINIMUM = 2 };

typedef struct fxp_step fxp_step;
typedef struct fxp_lowered_graph fxp_lowered_graph;
typedef struct fxp_step_facts fxp_step_facts; /* lower/scope.h */

/* How PyTorch's loader takes a call's arguments. */
typedef enum fxp_call_style { FXP_STYLE_SCHEMA, FXP_STYLE_SIZE, FXP_STYLE_HIGHER_ORDER } fxp_call_style;

/* An input, a call, one result of a call, or a subgraph. */
struct fxp_step {
    /* Its `type` is the one to record, and NULL for a constant input. Every argument's `keyword` is the
     * parameter's name, or NULL where the loader needs none. Every sequence is a FXP_ARG_LIST, and a
     * FXP_ARG_TUPLE is a dictionary: its items have keywords. Arguments refer to steps. */
    fxp_node node;
    fxp_call_style style;
    bool asserted; /* of a condition */
    uint32_t positional_count;
    fxp_step **results;             /* one for each item of a tuple type */
    const fxp_lowered_graph *graph; /* of a get_attr */
    fxp_step_facts *facts;
};

static inline fxp_step *fxp_step_of(const fxp_arg *arg) { return (fxp_step *)arg->node; }

typedef struct fxp_lowered_output {
    fxp_arg value;
    fxp_output_spec spec;
} fxp_lowered_output;

struct fxp_lowered_graph {
    FXP_VEC(fxp_step *) inputs, calls;
    FXP_VEC(fxp_lowered_output) outputs; /* flat; at the top level, tokens and mutations come first */
    bool single_return;
    size_t weight; /* steps, with each use of a subgraph written out */
};

typedef struct fxp_lowered {
    fxp_lowered_graph *graph;
    fxp_arg returned;                  /* the user's outputs before they were flattened, as a list */
    const fxp_arg *stand_ins;          /* by node id: the step or literal that has the node's value */
    bool mutates;                      /* an operator writes to an operand */
    FXP_VEC(const fxp_node *) changed; /* the calls that the target cannot load as they are */
    bool has_lone_result;              /* of a higher-order call, which 2.6 and 2.8 record differently */
    fxp_exprs limits;                  /* what rewrites assert, and are exact within */
} fxp_lowered;

/* Reports what does not fit as `unserializable`, and then returns NULL; so too for a program with untyped
 * nodes, of which only operators and dtypes are judged. The target "fxport" needs no lowering, and gives
 * NULL. The program is left unchanged. */
const fxp_lowered *fxp_lower(fxp_program *program, const fxp_target *target);

/* The releases whose loader finds a canonical target. Any of them may find the author's own operator. */
unsigned fxp_target_releases(fxp_program *program, const char *target);
bool fxp_writes_operand(const fxp_op *op);
/* Whether an argument that a release lacks may be left out. */
bool fxp_may_omit(const fxp_op *op, const fxp_param *param, const fxp_arg *arg);
/* Whether the operator's schema has no results, which is not the same as a result that is None. */
bool fxp_returns_nothing(const fxp_step *call);

/* Whether it is sym_ite(flag, 1, 0) or the like. A comparison of that with a number is lowered to the flag.
 */
bool fxp_is_choice_of_literals(const fxp_node *call);

/* The operator that gives what this kind of view does, whatever the strides; NULL if there is none. */
const char *fxp_reshape_for(const char *view);

/* The record has one member of its Argument union for each of these. */
typedef enum fxp_list_form {
    FXP_LIST_UNFIT,
    FXP_LIST_TENSORS,
    FXP_LIST_OPTIONAL_TENSORS,
    FXP_LIST_INTS,
    FXP_LIST_FLOATS,
    FXP_LIST_BOOLS,
    FXP_LIST_STRINGS,
    FXP_LIST_SYM_INTS,
    FXP_LIST_SYM_FLOATS,
    FXP_LIST_SYM_BOOLS,
    FXP_LIST_INT_LISTS,
    FXP_LIST_FLOAT_LISTS,
    FXP_LIST_TENSOR_LISTS
} fxp_list_form;

/* Of a lowered list. An empty one counts as tensors. */
fxp_list_form fxp_list_form_of(const fxp_arg *list);

/* The two sides of a comparison that the normal form holds as one difference: n - 8 gives n and 8. */
void fxp_split_difference(fxp_sym *s, const fxp_expr *difference, const fxp_expr **left,
                          const fxp_expr **right);
/* Whether the symbol's value is known only at run time. */
bool fxp_is_data_symbol(const fxp_program *program, const fxp_expr *symbol);
/* Whether generated Python can use the text as a name. */
bool fxp_is_usable_name(const char *text);
/* Whether the text can stand between either kind of quotes, as PyTorch puts it into generated Python. */
bool fxp_is_quotable(const char *text);

#endif
