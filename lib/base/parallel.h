/* Work that is done in any order and delivered in order. */
#ifndef FXP_BASE_PARALLEL_H
#define FXP_BASE_PARALLEL_H

#include "base/context.h"

typedef struct fxp_ordered_work {
    size_t count;
    void (*perform)(void *state, size_t index); /* on any thread */
    void (*deliver)(void *state, size_t index); /* one at a time, by rising index, once it is performed */
    void *state;
} fxp_ordered_work;

/* The caller is one of the threads, so the work is done even if no other can be started. Neither function
 * may unwind. */
void fxp_run_in_order(fxp_context *ctx, const fxp_ordered_work *work, size_t threads);

#endif
