/* A backend: what a runtime or a converter takes, as a file in the form of docs/backends.md says it. */
#ifndef FXP_BACKEND_BACKEND_H
#define FXP_BACKEND_BACKEND_H

#include "graph/program.h"

/* Whether `name` is a path, and not the name of a built-in backend. */
bool fxp_is_backend_file(const char *name);
/* A name that is neither unwinds with FXP_MISUSE. */
void fxp_require_backend_name(fxp_context *ctx, const char *name);

typedef struct fxp_backend_report {
    const char *name; /* a path is replaced by the name that its file gives */
    fxp_aside found;
} fxp_backend_report;

/* Finds all in a verified program that will not get through the report's backend, and warns where it cannot
 * tell. The faults of a file are `bad-spec`. The program's own diagnostics stay as they are. */
void fxp_check_backend(fxp_program *program, fxp_backend_report *report);

#endif
