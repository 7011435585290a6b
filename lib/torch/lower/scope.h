/* What the parts of the lowering share. */
#ifndef FXP_TORCH_LOWER_SCOPE_H
#define FXP_TORCH_LOWER_SCOPE_H

#include "registry/effects.h"
#include "sym/size_operators.h"
#include "torch/lower/lower.h"

/* A float that is scale * numerator / denominator, if both sides of that are small enough for a double. */
typedef struct fxp_fraction {
    fxp_arg numerator, denominator; /* integers; FXP_ARG_NONE where the float is no such thing */
    int64_t scale;
    bool rounded; /* it came from a division, and so is only the nearest double */
} fxp_fraction;

/* Known of few steps, and so kept apart. */
struct fxp_step_facts {
    fxp_fraction fraction;
    bool unwritten; /* a float that the target has no place for, kept in case a rounding absorbs it */

    /* Where in-place operators are rewritten. */
    fxp_memory *memory;
    uint32_t writes_seen;
    fxp_step *successor;    /* this tensor after a write */
    fxp_step *reshaped;     /* the view that has taken its place, after a call such as t_ */
    const fxp_step *viewed; /* the call that may have made it a view, or NULL if it is all of its memory */
    const fxp_step *input;  /* the placeholder that it is, or is a successor of */
    bool relaid;            /* its strides may differ from those that the program gives it */
};

typedef struct fxp_duty fxp_duty;

typedef struct fxp_lowering {
    fxp_program *program;
    fxp_context *ctx;
    fxp_sym *sym;
    unsigned releases;
    fxp_release oldest;
    int origin; /* the minor number of the release that says what the calls mean */
    bool ignores_changed_kernels, only_judged;
    fxp_lowered *result;

    fxp_arg *stand_ins;  /* by node id: the step or literal that has the node's value */
    fxp_duty **duties;   /* by node id: the guards to assert before it; NULL without any */
    fxp_facts *enforced; /* only what PyTorch has checked by this point */
    fxp_map operators;   /* fxp_op -> what calls.c knows of it */
    fxp_map graphs;      /* fxp_graph -> its get_attr's step */
    fxp_map builtins;
    const fxp_op *size_ops[FXP_SIZE_OP_COUNT];
    fxp_map changed_kernels; /* target -> the changes that bear on it */
    fxp_memories memories;
    fxp_effects effects; /* of the call in hand */
    bool met_attention, refused;
    bool dtype_judged[FXP_DTYPE_COUNT], size_reported;
} fxp_lowering;

/* The lowering of one graph. */
typedef struct fxp_scope fxp_scope;
struct fxp_scope {
    fxp_lowering *all;
    fxp_scope *outer;
    const fxp_graph *graph;
    fxp_lowered_graph *out;
    const fxp_node *at;      /* the node in hand, where faults are reported */
    const fxp_node *refused; /* the last one that had a fault */

    int inlining; /* how deep in blocks whose nodes join this graph */

    fxp_map counters, loader_stems;
    fxp_map described; /* unchecked call -> the tuple that its getitems describe */
    fxp_map sources;   /* symbol -> where its value can be read */
    fxp_map learned;   /* sizes whose symbols all have sources */
    fxp_map loadable;  /* sizes that have been judged */
    fxp_map computed;  /* expression -> step */
    fxp_map waiting;   /* symbol -> the duties that need it */
    FXP_VEC(fxp_duty *) postponed, ready;
};

/* An operand that could not be computed. It spreads through fxp_compute and its kin. */
#define FXP_NO_OPERAND ((fxp_arg){.kind = FXP_ARG_NONE})

static inline fxp_arg fxp_step_arg(fxp_step *step) {
    return (fxp_arg){.kind = FXP_ARG_NODE, .node = &step->node};
}
static inline fxp_arg fxp_int_arg(int64_t value) { return (fxp_arg){.kind = FXP_ARG_INT, .integer = value}; }
static inline bool fxp_target_has(const fxp_scope *scope, unsigned releases) {
    return !(scope->all->releases & ~releases);
}

/* walk.c and signature.c */
const fxp_type *fxp_type_to_record(fxp_scope *scope, const fxp_node *node);
void fxp_lower_nodes(fxp_scope *scope, const fxp_graph *graph);
fxp_arg fxp_lower_get_attr(fxp_scope *scope, const fxp_node *node);
void fxp_lower_inputs(fxp_scope *scope);
void fxp_lower_outputs(fxp_scope *scope);

/* steps.c */
fxp_step *fxp_new_step(fxp_scope *scope, fxp_node_kind kind, const fxp_type *type);
fxp_step_facts *fxp_facts_of(fxp_scope *scope, fxp_step *step);
/* Appends a call whose arguments are all positional, with a fresh name. */
fxp_step *fxp_add_call(fxp_scope *scope, const char *target, const fxp_type *type, const fxp_arg *args,
                       size_t count);
/* Reports the node in hand, once. */
void fxp_refuse(fxp_scope *scope, const char *help, const char *format, ...) FXP_PRINTF(3, 4);
/* Refuses unless the whole target is among `releases`. The format names what those can load. */
bool fxp_need(fxp_scope *scope, unsigned releases, const char *format, ...) FXP_PRINTF(3, 4);
void fxp_need_dtype(fxp_scope *scope, fxp_dtype dtype);
/* A value to go on with after a refusal, so that the node's users are not reported too. */
fxp_arg fxp_refused_value(fxp_scope *scope, const fxp_node *node);

/* names.c */
void fxp_list_builtins(fxp_lowering *all);
const char *fxp_fresh_name(fxp_scope *scope, const char *stem);
/* The node's own name, if the loader will keep it. */
const char *fxp_value_name(fxp_scope *scope, const fxp_node *node);
const char *fxp_subgraph_name(fxp_scope *scope, const char *name);
/* Notes that the loader makes up a name from `stem` here, which no later value may then have. */
void fxp_leave_name_to_loader(fxp_scope *scope, const char *stem);

/* arguments.c */
void fxp_lower_argument(fxp_scope *scope, const fxp_arg *arg, const fxp_param *param, fxp_arg *lowered);
void fxp_lower_dictionary(fxp_scope *scope, const fxp_arg *pairs, fxp_arg *lowered);
/* Lists may be of any form here, because the caller flattens them. */
fxp_arg fxp_lower_value(fxp_scope *scope, const fxp_arg *arg);

/* calls.c */
/* Whether the target has the operator or a rewrite of it; reports if not. */
bool fxp_need_operator(fxp_scope *scope, const fxp_node *node);
/* Appends the call, as `op` where that is not the node's own operator. The caller names it. */
fxp_step *fxp_lower_call(fxp_scope *scope, const fxp_node *node, const fxp_op *op, const fxp_type *type);
fxp_size_op fxp_size_op_of(fxp_scope *scope, const fxp_op *op);

/* size_ops.c and rewrites.c */
const fxp_expr *fxp_operand_value(const fxp_scope *scope, fxp_arg operand);
fxp_arg fxp_constant_operand(const fxp_expr *constant);
/* These append the operator or an exact rewrite of it, and give FXP_NO_OPERAND where there is neither. */
fxp_arg fxp_compute(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b);
fxp_arg fxp_compute_unary(fxp_scope *scope, fxp_size_op op, fxp_arg a);
fxp_arg fxp_compute_choice(fxp_scope *scope, fxp_arg condition, fxp_arg then, fxp_arg otherwise);
/* A boolean as 0 or 1; any other number as it is. */
fxp_arg fxp_as_number(fxp_scope *scope, fxp_arg a);
/* A step that computes the literal, for where the record wants a name. */
fxp_arg fxp_name_literal(fxp_scope *scope, fxp_arg literal);
fxp_arg fxp_lower_size_call(fxp_scope *scope, const fxp_node *node, fxp_size_op op);
fxp_arg fxp_rewrite(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b);
fxp_fraction fxp_fraction_of(const fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b);

/* symbols.c */
/* Notes which symbols can be read from a step that has this type. */
void fxp_learn_symbols(fxp_scope *scope, fxp_step *step, const fxp_type *type);
void fxp_learn_inputs(fxp_scope *scope);
/* Refuses a recorded type that the loader cannot rebuild. */
void fxp_need_loadable_type(fxp_scope *scope, const fxp_type *type);
bool fxp_is_loadable_size(const fxp_expr *e);
/* A symbol of `e` that cannot be read yet, or NULL. */
const fxp_expr *fxp_missing_symbol(fxp_scope *scope, const fxp_expr *e);
/* Whether `e` takes only operators that every release has, over sizes that are read as they stand. */
bool fxp_is_plain_arithmetic(const fxp_scope *scope, const fxp_expr *e);
fxp_arg fxp_compute_expr(fxp_scope *scope, const fxp_expr *e);
/* The tensor's size along an axis; an integer's own value where the axis is negative. */
fxp_arg fxp_read_extent(fxp_scope *scope, fxp_step *step, int axis, const fxp_expr *size);
const char *fxp_extent_text(fxp_context *ctx, const fxp_step *step, int axis);
/* ", where n is x.size(0)" */
const char *fxp_symbol_legend(fxp_scope *scope, const fxp_expr *e);

/* guards.c */
void fxp_assign_duties(fxp_lowering *all);
void fxp_assert(fxp_scope *scope, fxp_arg condition, const char *message);
/* Takes in what an _assert_scalar step checks. */
void fxp_note_assertion(fxp_scope *scope, const fxp_step *assertion);
void fxp_assert_inputs(fxp_scope *scope);
void fxp_assert_before(fxp_scope *scope, const fxp_node *node);
void fxp_wake_duties(fxp_scope *scope, const fxp_expr *symbol);
void fxp_assert_ready(fxp_scope *scope);
/* Hands what is left to the outer graph; at the top, that is a fault. */
void fxp_close_duties(fxp_scope *scope);

/* changed_kernels.c */
/* Like fxp_lower_call, but the step computes what the node did in the release that it came from. */
fxp_step *fxp_lower_with_meaning(fxp_scope *scope, const fxp_node *node, const fxp_type *type);
/* Refuses the call if its kernel may differ in the target. */
void fxp_need_same_kernel(fxp_scope *scope, const fxp_node *node);

/* dim_order.c */
/* The same call of aten, for one of ExecuTorch's dim_order_ops that has such a twin; else the node itself. */
const fxp_node *fxp_without_dim_order(fxp_scope *scope, const fxp_node *node);

/* old_releases.c */
bool fxp_is_inlined(const fxp_scope *scope, const fxp_node *node);
bool fxp_is_left_out(const fxp_scope *scope, const fxp_node *node);
fxp_arg fxp_inline_block(fxp_scope *scope, const fxp_node *node);
void fxp_loosen_view(fxp_scope *scope, fxp_step *call, const fxp_node *node);

/* in_place.c, for a release that loads only functional graphs */
const fxp_op *fxp_functional_twin(fxp_scope *scope, const fxp_op *op);
fxp_step *fxp_lower_in_place(fxp_scope *scope, const fxp_node *node, const fxp_type *type);
void fxp_return_written_inputs(fxp_scope *scope);

/* views.c, for the same */
/* NULL unless the call's first argument is a value. */
fxp_step *fxp_first_operand(const fxp_step *call);
/* The step's facts, with its memory. */
fxp_step_facts *fxp_tracked(fxp_scope *scope, fxp_step *step);
void fxp_track_aliases(fxp_scope *scope, fxp_step *call);
fxp_step *fxp_after_writes(fxp_step *step);
/* The step that holds this tensor's present value; refuses a view that a write has left behind. */
fxp_step *fxp_present_value(fxp_scope *scope, fxp_step *step);
/* 2.4 deletes a call whose results go unused, even if it updates running statistics. Refuses a graph with
 * one. */
void fxp_need_statistics_kept(fxp_scope *scope);
void fxp_refuse_write(fxp_scope *scope, const char *why);
/* Whether no two of the tensor's elements can be one. */
bool fxp_is_one_to_one(fxp_scope *scope, fxp_step *tensor);
/* Whether two tensors are the same elements in the same order, or have none in common. */
bool fxp_are_same_or_apart(fxp_scope *scope, fxp_step *a, fxp_step *b);

#endif
