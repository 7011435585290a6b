/* What the files of this folder share. Arrays are by the ids of the whole program's nodes. */
#ifndef FXP_TRANSFORM_EXTRACT_PARTS_H
#define FXP_TRANSFORM_EXTRACT_PARTS_H

#include "registry/effects.h"
#include "transform/extract/extract.h"

typedef FXP_VEC(const fxp_node *) fxp_node_list;

static inline bool fxp_gives_number(const fxp_node *node) {
    return node->type && node->type->kind == FXP_TYPE_SYM;
}
static inline fxp_arg fxp_reference_to(fxp_node *node) {
    return (fxp_arg){.kind = FXP_ARG_NODE, .node = node};
}

/* open_blocks.c: a copy of the program with the calls of its blocks in the top-level graph. From here on that
 * is "the whole". `block_of` gets the block that each node, or block, was in. */
fxp_program *fxp_open_blocks(const fxp_program *whole, const fxp_node **block_of);
/* close_blocks.c: `origins` maps the part's nodes to those of the whole. */
void fxp_close_blocks(fxp_program *part, const fxp_node *const *block_of, const fxp_map *origins);

/* flow.c: how values and writes pass between the nodes of the top-level graph. */
typedef struct fxp_flow {
    uint32_t *position;
    fxp_node_list *operands;
    uint32_t *memory;      /* equal for values that may overlap; an id, so that it can index an array */
    bool *owns_memory;     /* it is a view of no operand */
    fxp_node_list *writes; /* the operands whose elements or shape a call may change */
} fxp_flow;

fxp_flow fxp_follow_flow(fxp_program *program);
bool fxp_only_asserts(const fxp_flow *flow, const fxp_node *node);
/* A number that follows from other numbers and from shapes, and from no tensor's elements. */
bool fxp_is_size(const fxp_node *node);
/* A size that is read off a tensor. */
bool fxp_is_size_query(const fxp_node *node);
bool fxp_mentions_data(fxp_program *program, const fxp_expr *e);

typedef enum fxp_role {
    FXP_LEFT_OUT,
    FXP_KEPT,
    FXP_GIVEN, /* it becomes an input */
    FXP_WANTED /* a size that is copied, recomputed or given, whichever can be done */
} fxp_role;

typedef struct fxp_part_output {
    const fxp_node *value;
    fxp_output_spec spec;
    bool as_made;   /* and not as later writes leave it */
    bool copied;    /* which that takes, since the part has such a write */
    fxp_node *copy; /* in the part */
} fxp_part_output;

typedef struct fxp_cut {
    fxp_program *whole;
    fxp_flow flow;
    bool is_module;
    bool from_inputs; /* it starts where the whole does */
    bool *inside;     /* it follows from the values that the part starts at, or belongs to the module */
    fxp_role *role;
    fxp_node_list inputs; /* those that were named, and then the others in the order of their first use */
    FXP_VEC(fxp_part_output) outputs;
} fxp_cut;

/* bounds.c: sets all but `role`, and of the inputs only those that were named. */
fxp_cut fxp_mark_bounds(fxp_program *whole, const fxp_part *wanted);
#define FXP_CUT_ELSEWHERE "start or end the part at other values, or extract from ep.run_decompositions()"
_Noreturn void fxp_refuse_cut(fxp_context *ctx, const fxp_node *node, const char *help, const char *format,
                              ...) FXP_PRINTF(4, 5);

/* select.c: finds all that the outputs need. */
void fxp_select_nodes(fxp_cut *cut);
/* inputs.c: `last_read` has, by memory, the position of the part's last read of it. */
void fxp_settle_inputs(fxp_cut *cut, const uint32_t *last_read);

/* dims.c: the dims of the part. A size of an input that is made of dims which no input has gets one of its
 * own. */
typedef struct fxp_new_dim {
    const fxp_expr *symbol, *size; /* the second in the dims of the whole */
} fxp_new_dim;

typedef struct fxp_part_dims {
    const fxp_cut *cut;
    fxp_program *part;
    fxp_facts *facts; /* the sizes that a caller of the whole may pass */
    fxp_map renamed;  /* a size of the whole -> the same in the new dims */
    fxp_map sources;  /* a data-dependent symbol -> its dim in the whole */
    FXP_VEC(fxp_new_dim) new_dims;
    FXP_VEC(struct fxp_equation) equations;
    fxp_map expressed; /* what the equations make of a size */
} fxp_part_dims;

fxp_part_dims fxp_new_part_dims(const fxp_cut *cut, fxp_program *part);
/* Takes over the dims that stand alone in the type. */
void fxp_adopt_dims(fxp_part_dims *dims, const fxp_type *type);
/* The type that the value has as an input. */
const fxp_type *fxp_type_as_input(fxp_part_dims *dims, const fxp_node *value);
/* Once all inputs are known. NULL where the verifier is to find it anew. */
const fxp_type *fxp_annotation_in_part(fxp_part_dims *dims, const fxp_node *node);
void fxp_carry_guards(fxp_part_dims *dims);
bool fxp_is_in_part_dims(const fxp_part_dims *dims, const fxp_expr *e);

/* equations.c: once all inputs are known. Gives the conditions that tie the new dims to each other. */
fxp_exprs fxp_solve_part_dims(fxp_part_dims *dims);
/* After that: a size or a condition of the whole in the dims of the part, or NULL. */
const fxp_expr *fxp_solved_in_part(fxp_part_dims *dims, const fxp_expr *e);

/* sizes.c: computes sizes of the whole from the values of the part. */
typedef struct fxp_size_maker {
    fxp_program *whole, *part;
    fxp_map recipes;    /* by a size of the whole */
    fxp_exprs unsolved; /* known sums and products, which may yet give away a term or a factor */
    size_t next_name;
} fxp_size_maker;

/* The part has `made`, whose type in the whole is that. */
void fxp_offer_sizes(fxp_size_maker *maker, fxp_node *made, const fxp_type *type);
/* Finds what else follows from the sizes on offer. */
void fxp_solve_sizes(fxp_size_maker *maker);
bool fxp_can_make_size(const fxp_size_maker *maker, const fxp_expr *size);
/* Appends the calls that it takes. */
fxp_arg fxp_make_size(fxp_size_maker *maker, const fxp_expr *size);
/* Appends a call under a name that the whole does not have. */
fxp_node *fxp_add_new_call(fxp_size_maker *maker, const char *stem, const char *target, const fxp_arg *args,
                           size_t count);

#endif
