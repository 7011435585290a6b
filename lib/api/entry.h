/* What every public function shares: the state behind a handle, and the guarded way in. */
#ifndef FXP_API_ENTRY_H
#define FXP_API_ENTRY_H

#include "api/graphs.h"
#include "base/input.h"
#include "graph/program.h"

/* In order: a call states the least stage that it needs. */
typedef enum fxp_stage {
    FXP_STAGE_NEW,
    FXP_STAGE_UNREADABLE, /* loading gave up, so there is no graph to look at */
    FXP_STAGE_FAULTY,     /* verified, with errors */
    FXP_STAGE_SOUND
} fxp_stage;

/* The program comes first, so that a pointer to it is a pointer to its handle. */
typedef struct fxp_handle {
    fxp_program program;
    fxp_stage stage;
    fxp_graph_choice choice;
    FXP_VEC(fxp_program *)
    package;                       /* all that an export writes: this program, then any others of a package */
    size_t earlier_errors, sorted; /* of the diagnostics, when the running call began */
    bool out_of_memory, stripped, is_part;
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;
    /* Listed when first asked for. Each guard is a copy with its text in `code`. */
    bool listed;
    FXP_VEC(const fxp_dim *) dims;
    FXP_VEC(fxp_guard) guards;
} fxp_handle;

static inline fxp_handle *fxp_handle_of(fxp_program *program) { return (fxp_handle *)program; }
static inline fxp_stage fxp_stage_of(const fxp_program *program) {
    return ((const fxp_handle *)program)->stage;
}

/* FXP_OK, or why a call that needs this stage cannot begin. */
fxp_status fxp_begin_call(fxp_program *program, fxp_stage needed);
fxp_status fxp_end_call(fxp_program *program, fxp_status status);

/* The body of a public function: runs the statement and returns its status, which is FXP_INVALID if it
 * reported an error. */
#define FXP_RETURN_STATUS_OF(program, needed, ...)                                                           \
    do {                                                                                                     \
        fxp_status fxp_outcome = fxp_begin_call(program, needed);                                            \
        if (fxp_outcome != FXP_OK) return fxp_outcome;                                                       \
        FXP_TRY((program)->ctx, fxp_outcome, __VA_ARGS__);                                                   \
        return fxp_end_call(program, fxp_outcome);                                                           \
    } while (0)

const fxp_input *fxp_open_public_file(fxp_context *ctx, const fxp_file *file);

#endif
