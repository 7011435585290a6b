/* Decimal numbers as Python writes them. */
#ifndef FXP_BASE_NUMBER_SYNTAX_H
#define FXP_BASE_NUMBER_SYNTAX_H

#include "base/context.h"

typedef enum fxp_number_kind {
    FXP_NUMBER_ABSENT,
    FXP_NUMBER_INT,
    FXP_NUMBER_FLOAT,
    FXP_NUMBER_TOO_LARGE /* an integer past 64 bits */
} fxp_number_kind;

typedef struct fxp_number {
    fxp_number_kind kind;
    int64_t integer;
    double real; /* set for every kind of number */
    const char *end;
} fxp_number;

/* The longest number at `at`, with its sign; "inf" and "nan" are numbers. The caller judges what follows. */
fxp_number fxp_read_number(fxp_context *ctx, const char *at, const char *end);
/* Interned, without a sign or leading zeros. NULL unless the number at `at` is an integer in [2**63, 2**64).
 */
const char *fxp_uint64_digits(fxp_context *ctx, const char *at, const char *end);
/* Where the integer at `at` ends, if it is 2**63 or more; else NULL. PyTorch multiplies the bounds of sizes
 * that it finds in data, and asserts u1 <= 36893488147419103224. As a bound, that says what INT64_MAX does.
 */
const char *fxp_vast_bound_end(fxp_context *ctx, const char *at, const char *end);

#endif
