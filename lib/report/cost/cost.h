/* What a run of a program costs in operations and in memory. Each amount is an expression over the dims that
 * were given no size. All of this needs a program without errors. */
#ifndef FXP_REPORT_COST_COST_H
#define FXP_REPORT_COST_COST_H

#include "graph/program.h"
#include "report/glossary.h"

/* The cost of some of the calls, or of all. */
typedef struct fxp_share {
    const char *name; /* a module's path, or an operator */
    size_t calls;
    const fxp_expr *flops;
    const fxp_expr *weight_bytes, *input_bytes; /* of those that the calls read; for the whole, of all */
    fxp_exprs peak;  /* the greatest of these is the most that is held while one of the calls runs */
    fxp_map counted; /* the inputs and the levels of memory that it has met */
} fxp_share;

/* In the order of their first calls. */
typedef struct fxp_shares {
    FXP_VEC(fxp_share *) rows;
    fxp_map by_name;
} fxp_shares;

/* The memory of one tensor and of its views. */
typedef struct fxp_allocation {
    const fxp_node *maker; /* a call, or the input that it is */
    const fxp_type *type;
    const fxp_expr *bytes;
    size_t holders;
    size_t made, freed; /* counted in calls */
} fxp_allocation;

typedef FXP_VEC(fxp_allocation *) fxp_allocations;

typedef struct fxp_data_size_used {
    const fxp_expr *symbol;
    const fxp_expr *size; /* NULL if it has no bound, and so stays in the formulas */
} fxp_data_size_used;

typedef struct fxp_cost {
    fxp_program *program;
    fxp_map numbers; /* dim -> the size that it was given */
    fxp_map sample;  /* dim -> a size at which formulas are ranked */
    FXP_VEC(fxp_data_size_used) data_sizes;

    fxp_share total;
    fxp_shares modules, operators;
    fxp_shares uncounted;        /* operators whose work is not in `flops`; only `calls` is set */
    const fxp_expr **node_flops; /* by id; NULL for none */

    /* At the sample. */
    const fxp_node *peak_node;
    const char *peak_module; /* may be NULL */
    fxp_allocations at_peak; /* the largest first */
} fxp_cost;

/* A data-dependent size may be among those given. Unwinds with FXP_INVALID where the sizes break a range or a
 * guard, or an amount is past the limits. */
fxp_cost *fxp_find_cost(fxp_program *program, const fxp_dim_size *sizes, size_t count);
const fxp_expr *fxp_bytes_of(fxp_sym *s, const fxp_type *tensor);
/* INT64_MAX past 64 bits. */
int64_t fxp_cost_at_sample(const fxp_cost *cost, const fxp_expr *amount);
int64_t fxp_peak_at_sample(const fxp_cost *cost, const fxp_exprs *peak);
/* The symbols that the totals depend on. */
fxp_exprs fxp_open_dims(const fxp_cost *cost);
/* The greatest of the amounts, in Python that needs no import. `named` gets the sizes in it that are too long
 * to write out. */
const char *fxp_amount_text(fxp_glossary *named, const fxp_expr *const *amounts, size_t count);

const char *fxp_definition_text(fxp_sym *s, const fxp_expr *name);

typedef struct fxp_fit {
    int64_t bytes;
    bool fits;
    const fxp_expr *solved; /* the size that was solved for, or NULL */
    bool has_largest;       /* not if no size fits, or every one does */
    int64_t largest;
    const fxp_cost *cost; /* at the largest size, or at the least if none fits */
} fxp_fit;

/* Without `solve`, it solves for the one dim that is left, if there is one. */
fxp_fit fxp_find_fit(fxp_program *program, const fxp_dim_size *sizes, size_t count, const char *solve,
                     int64_t bytes);

/* `fit` may be NULL. */
void fxp_write_cost_text(const fxp_cost *cost, const fxp_fit *fit, const fxp_sink *sink);
void fxp_write_cost_json(const fxp_cost *cost, const fxp_fit *fit, const fxp_sink *sink);

#endif
