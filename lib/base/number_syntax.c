#include "base/number_syntax.h"

#include <math.h>

#include "base/characters.h"
#include "base/text.h"

/* exponent = (("e" | "E") sign? digits)? */
static const char *exponent_end(const char *at, const char *end) {
    if (end - at < 2 || (*at != 'e' && *at != 'E')) return at;
    const char *digits = at + 1 + (at[1] == '+' || at[1] == '-'), *stop = fxp_digits_end(digits, end);
    return stop > digits ? stop : at;
}

/* The copy gives strtod the NUL that it needs. */
static double real_value(fxp_context *ctx, const char *at, const char *end) {
    return fxp_parse_double(fxp_intern(ctx, at, (size_t)(end - at)), NULL);
}

static bool integer_value(const char *at, const char *end, bool negative, int64_t *value) {
    for (*value = 0; at < end; at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, negative ? '0' - *at : *at - '0', value))
            return false;
    return true;
}

/* number = sign? ("inf" | "nan" | (digits ("." digits?)? | "." digits) exponent) */
fxp_number fxp_read_number(fxp_context *ctx, const char *at, const char *end) {
    bool negative = at < end && *at == '-';
    const char *digits = at + (negative || (at < end && *at == '+')),
               *whole_end = fxp_digits_end(digits, end);
    if (fxp_span_starts(digits, end, "nan")) return (fxp_number){FXP_NUMBER_FLOAT, 0, NAN, digits + 3};
    if (fxp_span_starts(digits, end, "inf"))
        return (fxp_number){FXP_NUMBER_FLOAT, 0, negative ? -INFINITY : INFINITY, digits + 3};

    const char *stop = whole_end < end && *whole_end == '.' ? fxp_digits_end(whole_end + 1, end) : whole_end;
    if (whole_end == digits && stop - digits < 2) return (fxp_number){.end = at};
    stop = exponent_end(stop, end);
    if (stop > whole_end) return (fxp_number){FXP_NUMBER_FLOAT, 0, real_value(ctx, at, stop), stop};

    int64_t value;
    if (!integer_value(digits, stop, negative, &value))
        return (fxp_number){FXP_NUMBER_TOO_LARGE, 0, real_value(ctx, at, stop), stop};
    return (fxp_number){FXP_NUMBER_INT, value, negative && !value ? -0.0 : (double)value, stop};
}

const char *fxp_uint64_digits(fxp_context *ctx, const char *at, const char *end) {
    static const char greatest[] = "18446744073709551615";
    fxp_number number = fxp_read_number(ctx, at, end);
    if (number.kind != FXP_NUMBER_TOO_LARGE || *at == '-') return NULL;
    while (*at == '+' || *at == '0') at++;
    size_t length = (size_t)(number.end - at), longest = strlen(greatest);
    bool fits = length < longest || (length == longest && memcmp(at, greatest, length) <= 0);
    return fits ? fxp_intern(ctx, at, length) : NULL;
}

const char *fxp_vast_bound_end(fxp_context *ctx, const char *at, const char *end) {
    const fxp_number number = fxp_read_number(ctx, at, end);
    return number.kind == FXP_NUMBER_TOO_LARGE && number.real > 0 ? number.end : NULL;
}
