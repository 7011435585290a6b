/* What every public function shares: the state behind a handle, and the guarded way in. */
#ifndef FXP_API_ENTRY_H
#define FXP_API_ENTRY_H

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
    bool out_of_memory, stripped;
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

/* Runs `body` under fxp_protect. It counts as FXP_INVALID if it reports an error. */
fxp_status fxp_enter(fxp_program *program, fxp_stage needed,
                     void (*body)(fxp_program *program, void *request), void *request);
const fxp_input *fxp_open_public_file(fxp_context *ctx, const fxp_file *file);

#endif
