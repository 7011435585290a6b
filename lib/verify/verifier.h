/* The state of one walk over a program, shared by the verifier's parts. */
#ifndef FXP_VERIFY_VERIFIER_H
#define FXP_VERIFY_VERIFIER_H

#include "registry/effects.h"
#include "verify/rule.h"
#include "verify/verify.h"

/* What the walk knows of one node. */
typedef struct fxp_value_state {
    const fxp_type *type;         /* as the node made it; NULL after an error */
    const fxp_type *current;      /* as later nodes see it, after mutation */
    fxp_memory *memory;           /* NULL until it is shared or written */
    const fxp_graph *block;       /* of a call that hands on what this subgraph returns */
    const fxp_type *reshaped;     /* the object's type since an in-place call changed its shape */
    const fxp_type *reshape_seen; /* by `current` */
    uint32_t object; /* the id of the node that made this very tensor, which in-place calls hand on */
    uint32_t writes_seen, doubts_seen; /* by `current` */
    uint32_t results_used;             /* one more than the highest getitem index */
    bool used;
    bool borrowed; /* the object may be one of its call's operands */
    bool casts_result;
    bool misrecorded; /* `type` is, or one of its items */
} fxp_value_state;

/* A change of shape in place, to a tensor that may go by another name too. */
typedef struct fxp_doubt {
    const fxp_node *call, *tensor;
    const fxp_type *before;
} fxp_doubt;

#define FXP_TRACED_REASON "PyTorch assumed it while tracing"

/* A guard, with what was found when it arose. It is reported at the end, when the dims' fate is known. */
typedef struct fxp_finding {
    fxp_guard guard;
    const fxp_expr *as_given; /* its condition before it was simplified */
    fxp_exprs symbols;
    const char *counterexample; /* "n=3, m=5"; NULL if none was found */
    const fxp_dim *pinned;      /* a dim that it leaves one value */
    bool breaks_promise;        /* it narrows a declared dim */
} fxp_finding;

struct fxp_verifier {
    fxp_program *program;
    fxp_context *ctx;
    fxp_sym *sym;
    fxp_facts *facts;
    fxp_value_state *values; /* by node id */
    size_t visits, results, inferred, trusted;
    fxp_type *newest; /* made by the rule in hand, and so no value's type yet; or NULL */
    fxp_map rules, visited_graphs, edge_warnings;
    bool at_sizes; /* some dims are fixed to numbers, in a program that is known to be good */
    bool untraced; /* with `at_sizes`: as if tracing had assumed nothing, to find what the operators need */
    bool believes_annotations; /* where one disagrees with its call, later nodes see the annotation */
    size_t first_mismatch;     /* how many diagnostics there were after the first such disagreement, or 0 */

    const fxp_expr *path; /* the condition under which the current subgraph runs */
    fxp_dtype autocast;
    const char *autocast_device;
    fxp_exprs vmap_sizes; /* the batch size of each open vmap, outermost first */

    fxp_memories memories;
    fxp_effects effects; /* of the call in hand */
    FXP_VEC(fxp_doubt) doubts;
    bool without_grad;

    FXP_VEC(fxp_finding) findings;
    fxp_buffer message;    /* of the guard being reported; kept, since there may be very many */
    fxp_exprs certainties; /* what holds of data-dependent symbols without any derived guard */

    /* `bindings` gives each symbol in an annotation its meaning; a dim of an input means itself. */
    fxp_map bindings;
    fxp_map renames; /* from a symbol that the verifier made up to the input's name for it */
    fxp_map data_dims_by_symbol, data_by_source, taken_names;
    FXP_VEC(fxp_dim *) data_dims;
    size_t next_data_name;
    bool names_collected;
};

extern const fxp_rule *const fxp_rule_tables[];
/* NULL if there is none of that name. */
const fxp_rule *fxp_find_rule(const char *name);

/* walk.c */
fxp_verifier *fxp_new_verifier(fxp_program *program);
/* `inputs` has one type for each placeholder of a subgraph; without it they go by their annotations. */
void fxp_walk_graph(fxp_verifier *v, const fxp_graph *graph, const fxp_type *const *inputs);

/* aliases.c */
const fxp_type *fxp_current_type(fxp_verifier *v, const fxp_node *node);
/* Takes in what a call shares and writes. */
void fxp_note_effects(fxp_verifier *v, const fxp_node *call, const fxp_type *result);
/* Notes that the node has just been given its type. */
void fxp_note_made(fxp_verifier *v, const fxp_node *node);
void fxp_note_same_tensor(fxp_verifier *v, const fxp_node *node, const fxp_node *as);
/* Lets each input of a subgraph be a view of any operand of its call. */
void fxp_share_operands(fxp_verifier *v, const fxp_node *call, const fxp_graph *graph);
/* A parameter that the graph writes outside no_grad was frozen, or PyTorch would not have traced it. */
void fxp_freeze_written_parameters(fxp_verifier *v);

/* interface.c */
void fxp_assume_inputs(fxp_verifier *v);
const fxp_type *fxp_input_type(fxp_verifier *v, const fxp_node *placeholder);
void fxp_check_outputs(fxp_verifier *v);

/* call.c */
void fxp_verify_call(fxp_verifier *v, fxp_node *node);
/* The type of a call that a higher-order operator makes, with `c`'s arguments from the `first` on. */
const fxp_type *fxp_infer_inner_call(fxp_call *c, const char *target, size_t first);
/* Runs `step`, which may leave early. NULL after an error. */
const fxp_type *fxp_attempt(fxp_call *c, const fxp_type *(*step)(fxp_call *c), bool *declined);
/* Leaves the rule over an error that has been reported already. */
_Noreturn void fxp_abandon(fxp_call *c);

/* argument_types.c: also finds the operands' device */
void fxp_check_argument_types(fxp_call *c);
_Noreturn void fxp_fail_at_argument(fxp_call *c, const fxp_arg *arg, const char *message);
/* "here x is f32[n, 4], y is f32[5, 6]", or NULL without operands. */
const char *fxp_operand_summary(fxp_call *c);

/* annotation.c */
const fxp_type *fxp_reconcile_annotation(fxp_verifier *v, const fxp_node *node, const fxp_type *inferred);
const fxp_type *fxp_trust_annotation(fxp_verifier *v, const fxp_node *node);

/* completeness.c */
void fxp_require_guards_known(fxp_program *program, const fxp_node *node, int64_t axis);

/* given_sizes.c: by its node's name or its argument's; NULL if there is none */
const fxp_node *fxp_input_named(fxp_program *program, const char *name);

/* unfinished.c: in place of the walk, for the graph of an export that stopped. */
void fxp_verify_unfinished(fxp_verifier *v);

/* follow_on.c */
void fxp_drop_follow_ons(fxp_verifier *v);

/* guard.c: `breaks`, if given, describes the sizes that would make the most convincing counterexample. */
void fxp_add_guard(fxp_verifier *v, fxp_guard guard, const fxp_expr *breaks);
/* The facts with each dim of `e` taken to be 2 or more; NULL if they all are already. */
fxp_facts *fxp_facts_without_edges(fxp_verifier *v, const fxp_expr *e);
/* Warns if there are sizes at which the condition, which holds for dims of 2 or more, does not. */
void fxp_warn_of_edge(fxp_verifier *v, const fxp_node *node, const fxp_expr *condition,
                      const char *consequence);
/* "n=3, m=5" */
const char *fxp_point_text(fxp_verifier *v, const fxp_point *point, const fxp_expr *condition);
/* `e` at the dims' examples. Without `invent`, NULL unless they all have one. */
const fxp_expr *fxp_at_examples(fxp_verifier *v, const fxp_expr *e, bool invent);
/* FXP_REQUIRE with a `breaks` condition as above. */
void fxp_require_unless(fxp_call *c, const fxp_expr *condition, const fxp_expr *breaks, const char *reason);

/* data_size.c */
fxp_dim *fxp_add_data_dim(fxp_verifier *v, const fxp_expr *symbol, const fxp_node *source);
/* The first data-dependent symbol in `e`, or NULL. */
const fxp_dim *fxp_data_dim_in(const fxp_verifier *v, const fxp_expr *e);
void fxp_assume_certain(fxp_verifier *v, const fxp_expr *condition);
/* Narrows the ranges of the data dims from the `first` on to what is known now. */
void fxp_settle_data_dims(fxp_verifier *v, size_t first);

/* guard_report.c, guard_help.c, allowed.c */
void fxp_report_guards(fxp_verifier *v);
const char *fxp_guard_help(fxp_program *program, const fxp_expr *condition);
/* "n: {min: 2, max: 512}" */
const char *fxp_dim_line(fxp_context *ctx, const fxp_dim *dim, fxp_range range);
/* Adds the guard, unless it is on data, to the list for each of its symbols. */
void fxp_index_guard(fxp_context *ctx, fxp_map *by_symbol, const fxp_guard *guard);
/* The tightest range and step that can be proved; `exact` is left false. */
fxp_allowed fxp_allowed_under(fxp_facts *facts, fxp_sym *s, const fxp_expr *e);
bool fxp_is_narrower(fxp_allowed allowed, fxp_allowed than);

#endif
