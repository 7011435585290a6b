/* The tracer-verifier: the one judge of a program, whichever reader built it. */
#ifndef FXP_VERIFY_VERIFY_H
#define FXP_VERIFY_VERIFY_H

#include "graph/program.h"

/* Types every node, derives the guards, and reports every independent fault. */
void fxp_verify_program(fxp_program *program);

/* The rest need a verified program without errors. */

/* The size that a person means by "batch", "ids:1" or "ids.shape[1]": a dim, or an input's size along an
 * axis. Any other name unwinds with FXP_MISUSE. */
const fxp_expr *fxp_size_named(fxp_program *program, const char *name);
/* Maps each dim that these sizes decide, also through a guard, to its number. Reports sizes that the inputs
 * cannot have, and then gives false; it tests no range and no guard. */
bool fxp_bind_sizes(fxp_program *program, const fxp_dim_size *sizes, size_t count, fxp_map *numbers);

/* Each node's type, by id, with these sizes fixed. Reports the ranges, guards and requirements that they
 * break, and then returns NULL. */
const fxp_type *const *fxp_types_at(fxp_program *program, const fxp_dim_size *sizes, size_t count);

/* Reports unless that axis of that top-level value takes every size that is `wanted` or, for NULL, every size
 * but 0 in its recorded range. */
void fxp_verify_dynamic(fxp_program *program, const char *value, int64_t axis, const fxp_range *wanted);

/* Whether the model's own operators are known to need the condition, so that it binds the eager model too. A
 * traced guard for which this is false may be all that keeps the graph from giving other numbers. */
bool fxp_binds_model(fxp_program *program, const fxp_expr *condition);

/* Whether the program's author wrote Python and no spec, so that advice is best given in Python. */
bool fxp_is_from_pytorch(const fxp_program *program);

/* Whether an archive that runs would lack something that the text left out. */
bool fxp_needs_statement(const fxp_program *program);
/* Reports that, and then gives false. */
bool fxp_require_complete(fxp_program *program);

/* The sizes that a dim may really take. */
typedef struct fxp_allowed {
    fxp_range range;
    int64_t step, remainder; /* size % step == remainder; the step is 1 where any will do */
    bool exact;              /* every such size is allowed, whatever the other dims are */
} fxp_allowed;

fxp_allowed fxp_allowed_sizes(fxp_program *program, const fxp_dim *dim);
const fxp_expr *fxp_allowed_condition(fxp_sym *s, const fxp_expr *e, fxp_allowed allowed);
/* Of k, where the size is step*k + remainder. */
fxp_range fxp_quotient_range(fxp_allowed allowed);
/* "at least 33", "28 or 29", "a multiple of 8 from 8 to 4096" */
const char *fxp_allowed_text(fxp_context *ctx, fxp_allowed allowed);

typedef struct fxp_guard_list {
    const fxp_guard *guard;
    const struct fxp_guard_list *next;
} fxp_guard_list;

/* The guards that mention a dim and no data, the last first. */
const fxp_guard_list *fxp_guards_on(fxp_program *program, const fxp_expr *symbol);

#endif
