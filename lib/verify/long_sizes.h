/* Where the sizes of results get their names: size_0, size_1, ... See sym/names.h. */
#ifndef FXP_VERIFY_LONG_SIZES_H
#define FXP_VERIFY_LONG_SIZES_H

#include "verify/verifier.h"

/* `size`, or its name if it is long. `axis` is -1 for the value of a number. Only the whole of a size is
 * named, in a result that is no tuple. So a name stands alone where it is first printed, and reads back from
 * there. */
const fxp_expr *fxp_kept_short(fxp_call *c, const fxp_expr *size, int axis);
/* The text, and then ", where size_3 is axis 1 of 'x'" for the names in `e`. */
const char *fxp_with_legend(fxp_context *ctx, const char *text, const fxp_expr *e);
/* The spec lines that promise the condition. A spec knows no named size. */
const char *fxp_promise_help(fxp_sym *s, const char *opening, const fxp_expr *condition);
/* data_size.c: whether a dim or an annotation has the symbol. */
bool fxp_is_taken_name(fxp_verifier *v, const fxp_expr *symbol);

#endif
