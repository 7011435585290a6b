/* What the parts of a backend's check share. */
#ifndef FXP_BACKEND_PARTS_H
#define FXP_BACKEND_PARTS_H

#include "backend/backend.h"
#include "encoding/yaml_tree.h"

/* What becomes of assertion nodes, in the order of the file's words. */
typedef enum fxp_assertions {
    FXP_ASSERTIONS_KEPT,
    FXP_ASSERTIONS_IGNORED, /* the node goes, and what computes its condition stays */
    FXP_ASSERTIONS_REMOVED
} fxp_assertions;

typedef struct fxp_backend fxp_backend;

/* One file. Its maps are keyed by an overload, a bare name or "namespace.*", and go before those of `base`.
 */
struct fxp_backend {
    const char *name;
    const fxp_backend *base;
    fxp_map ops, without;
    fxp_map cases; /* -> a YAML list of cases, or the name of an overload that is treated alike */

    /* These hold the base's values where the file gives none. */
    unsigned dtypes; /* a mask of 1 << dtype */
    int64_t max_rank;
    bool static_shapes, bounded_shapes, checks_ranges, prunes, needs_examples;
    fxp_assertions assertions;
};

/* built_in.c */

/* One of the files of schema/backends, without ".yaml"; NULL if there is none. */
fxp_source *fxp_built_in_file(fxp_context *ctx, const char *name);

/* read.c */

/* Reports the faults of the file, and then gives NULL. */
const fxp_backend *fxp_read_backend(fxp_program *program, const char *name);

/* facts.c */

/* Whether a case can ask for it, given an operator's parameters: "self", "self.rank", "any.dynamic". */
bool fxp_is_fact(fxp_context *ctx, const fxp_op *op, const char *fact);
/* Its value at this call, or NULL where that is not known. */
const char *fxp_fact_at(fxp_context *ctx, const fxp_node *call, const char *fact);

/* support.c */

typedef enum fxp_support_level { FXP_TAKEN, FXP_DOUBTFUL, FXP_REFUSED } fxp_support_level;

typedef struct fxp_support {
    fxp_support_level level;
    const fxp_yaml *when; /* the facts that decided it, or NULL */
    const char *reason;   /* may be NULL */
} fxp_support;

fxp_support fxp_support_of(fxp_context *ctx, const fxp_backend *backend, const fxp_node *call);
/* Whether the backend takes the overload as it is. */
bool fxp_takes_as_it_is(fxp_context *ctx, const fxp_backend *backend, const char *op);
/* Whether it takes some calls of the overload, as they are or decomposed. */
bool fxp_takes_some_calls(fxp_context *ctx, const fxp_backend *backend, const char *op);
/* The case that says what this call is decomposed into, or NULL. */
const fxp_yaml *fxp_decomposition_of(fxp_context *ctx, const fxp_backend *backend, const fxp_node *call);

/* The checks. */

typedef struct fxp_backend_check {
    fxp_context *ctx;
    fxp_program *program;
    const fxp_backend *backend;
    const bool *reaches; /* by node id: whether the node is still there when the backend gets the graph */
} fxp_backend_check;

/* A converter goes by these, and not by all that could be proved. */
fxp_facts *fxp_recorded_ranges(const fxp_program *program);
/* Whether the backend gets an archive of fxport's, and not PyTorch's own or the live program. */
bool fxp_goes_by_export(const fxp_program *program);
bool fxp_is_assertion(const fxp_node *node);
const bool *fxp_find_reaching_nodes(const fxp_program *program, const fxp_backend *backend);

void fxp_check_backend_ops(const fxp_backend_check *check);
void fxp_check_backend_rewrites(const fxp_backend_check *check);
void fxp_check_backend_tensors(const fxp_backend_check *check);
void fxp_check_backend_guards(const fxp_backend_check *check);
void fxp_check_backend_examples(const fxp_backend_check *check);

#endif
