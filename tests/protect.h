/* Runs a test's body, and gives the status that it unwound with. */
#ifndef FXP_TESTS_PROTECT_H
#define FXP_TESTS_PROTECT_H

#include "base/context.h"

static inline fxp_status protect(fxp_context *ctx, void (*body)(void *state), void *state) {
    fxp_status status;
    FXP_TRY(ctx, status, body(state));
    return status;
}

#endif
