/* A program with everything taken out that only spells it: the names of values, dims and subgraphs, notes,
 * defaults given or left out, getitem and get_attr nodes, and any order of nodes that has no effect.
 * Its digest is what `inspect` shows, and `diff` compares two of them. */
#ifndef FXP_DIFF_OUTLINE_H
#define FXP_DIFF_OUTLINE_H

#include "diff/sha256.h"
#include "graph/program.h"

/* In canonical text a data-dependent size is this mark and some hexadecimal digits that identify its node. */
#define FXP_DATA_MARK "data_"
/* The item of a name that is not defined. */
#define FXP_NO_ITEM UINT32_MAX

/* An argument of a call, a returned value, or a property of an input. */
typedef struct fxp_field {
    const char *name;
    const char *text;   /* canonical, with "%" for each operand and "@" for each subgraph */
    const fxp_arg *arg; /* how it was written; if NULL, `shown` says */
    const char *shown;
    uint32_t first_operand, operand_count;
} fxp_field;

typedef struct fxp_graph_outline fxp_graph_outline;

typedef struct fxp_item {
    const fxp_node *node;
    const char *op;    /* a call's operator; "return"; for an input, what identifies it */
    const char *label; /* `op` and every field */
    /* What a call's label and operands do not settle, canonically: a type that is taken on trust, and the
     * ranges of the data-dependent sizes that it brings. NULL after an error. */
    const char *claim;
    bool trusted;
    const char *ranges; /* as shown after its type; may be NULL */
    fxp_field *fields;
    uint32_t *operands; /* indices of items */
    const fxp_graph_outline **subgraphs;
    uint32_t field_count, operand_count, subgraph_count;
    fxp_digest identity; /* from the label, the operands and the last effect before it; unique in its graph */
} fxp_item;

struct fxp_graph_outline {
    const fxp_graph *graph;
    FXP_VEC(fxp_item) items;
    bool has_effects;
    fxp_digest digest;
};

/* A dim's range, or a guard. */
typedef struct fxp_clause {
    const char *key, *text; /* canonical; a guard's text is its key */
    const char *name;       /* as the program spells it */
    bool derived;           /* a guard that follows from the nodes */
} fxp_clause;

typedef FXP_VEC(fxp_clause) fxp_clauses;

/* How Python's arguments, or its results, are nested around the graph's flat values. */
typedef struct fxp_nesting {
    const char *name; /* "arguments" or "results" */
    const char *text; /* "tuple(*, dict["low"](*))"; NULL if the program does not say */
    bool plain;       /* as it is taken to be where the program does not say */
} fxp_nesting;

typedef struct fxp_outline {
    const fxp_graph_outline *top;
    fxp_clauses dims, guards;
    fxp_nesting call[2];
    fxp_digest digest_of_graph; /* of all but `call` */
    fxp_digest digest;
} fxp_outline;

/* For a verified program, with or without errors. A stored weight is known by its recorded checksum. */
const fxp_outline *fxp_outline_program(fxp_program *program);

#endif
