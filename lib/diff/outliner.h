/* The state that the parts of the outline's builder share. */
#ifndef FXP_DIFF_OUTLINER_H
#define FXP_DIFF_OUTLINER_H

#include "diff/outline.h"
#include "registry/effects.h"

/* What a node's name stands for. */
typedef struct fxp_referent {
    uint32_t item;
    const char *path; /* "[1]" for a getitem, else ""; NULL until the node is reached */
} fxp_referent;

typedef struct fxp_outliner {
    fxp_program *program;
    fxp_context *ctx;
    fxp_map renamed;         /* symbol -> its canonical symbol */
    fxp_map canonical_sizes; /* expression -> its canonical text */
    fxp_map data_dims;       /* symbol -> fxp_dim */
    fxp_map graphs;          /* fxp_graph -> fxp_graph_outline */
    fxp_map user_inputs;     /* name -> .index among the user's inputs */
    fxp_map owners;          /* what tied weights share -> the first of their targets, by name */
    fxp_referent *referents; /* by node id */
    fxp_buffer scratch;
    fxp_effects effects;

    /* The parts of the item being built. */
    FXP_VEC(fxp_field) fields;
    FXP_VEC(uint32_t) operands;
    FXP_VEC(const fxp_graph *) subgraphs;
} fxp_outliner;

/* outline_sizes.c */

/* Names each dim after the first place where an input has it, and lists their ranges. */
void fxp_outline_dims(fxp_outliner *o, fxp_outline *outline);
/* Sets the item's claim, naming the sizes that first appear in it after the item. */
void fxp_outline_result(fxp_outliner *o, fxp_item *item);
const char *fxp_canonical_type(fxp_outliner *o, const fxp_type *type);
void fxp_outline_guards(fxp_outliner *o, fxp_outline *outline);

/* outline_call.c */

void fxp_outline_call(fxp_outliner *o, fxp_outline *outline);

/* outline_fields.c */

void fxp_outline_ties(fxp_outliner *o);

/* These fill `fields`, `operands` and `subgraphs`. */

void fxp_outline_arguments(fxp_outliner *o, const fxp_node *call);
void fxp_outline_returned(fxp_outliner *o, const fxp_graph *graph);
void fxp_outline_input(fxp_outliner *o, const fxp_node *placeholder);

static inline fxp_buffer *fxp_fresh_scratch(fxp_outliner *o) {
    o->scratch.length = 0;
    return &o->scratch;
}

static inline const char *fxp_scratch_text(fxp_outliner *o) {
    return fxp_intern(o->ctx, o->scratch.bytes, o->scratch.length);
}

#endif
