/* What each diagnostic code means, with an example that gives it and a fix that removes it. */
#ifndef FXP_REPORT_EXPLANATIONS_H
#define FXP_REPORT_EXPLANATIONS_H

#include "base/text.h"

/* The example and the fix are shell scripts for an empty folder, and the tests run them. */
typedef struct fxp_explanation {
    const char *code, *summary, *meaning;
    const char *example;
    const char *advice, *fix;
} fxp_explanation;

/* NULL past the last one. */
const fxp_explanation *fxp_explanation_at(size_t index);
/* An unknown code unwinds with FXP_MISUSE. */
const fxp_explanation *fxp_find_explanation(fxp_context *ctx, const char *code);
/* A NULL code lists them all. */
void fxp_write_explanation(fxp_context *ctx, const char *code, const fxp_sink *sink);

#endif
