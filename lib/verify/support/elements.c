#include "verify/support/elements.h"

#include <math.h>

static const char *kernel_class(fxp_dtype dtype) {
    static const struct {
        char word[8];
        unsigned dtypes;
    } classes[] = {{"float", FXP_KERNEL_FULL},      {"half", FXP_KERNEL_HALF},
                   {"int", FXP_KERNEL_INTEGER},     {"bool", FXP_KERNEL_BOOL},
                   {"wide", FXP_KERNEL_WIDE},       {"float8", FXP_KERNEL_BYTE_FLOAT},
                   {"complex", FXP_KERNEL_COMPLEX}, {"c32", 1U << FXP_C32}};
    for (size_t i = 0; i < FXP_COUNT(classes); i++)
        if (fxp_dtype_is_in(dtype, classes[i].dtypes)) return classes[i].word;
    return "any";
}

void fxp_require_kernel(fxp_call *c, fxp_dtype dtype) {
    if (!dtype) fxp_fail(c, FXP_DTYPE_MISMATCH, "the operands have no common dtype");
    if (fxp_has_word(c, kernel_class(dtype)) || fxp_has_word(c, "any")) return;
    if (fxp_has_word(c, fxp_format(c->ctx, "cuda_%s", kernel_class(dtype))) && fxp_may_be_on_cuda(c)) return;
    if (dtype == FXP_C32 && fxp_has_word(c, "complex") && fxp_may_be_on_cuda(c)) return;
    static const fxp_dtype usual[] = {FXP_F32, FXP_I64, FXP_BOOL, FXP_C64};
    for (size_t i = 0; i < FXP_COUNT(usual) && !c->help; i++)
        if (fxp_has_word(c, kernel_class(usual[i])))
            c->help =
                fxp_format(c->ctx, "convert first, as in x.to(torch.%s)", fxp_dtype_info_of(usual[i])->name);
    fxp_fail(c, FXP_DTYPE_MISMATCH, "PyTorch does not implement this operator for %s", fxp_dtype_text(dtype));
}

fxp_dtype fxp_requested_dtype(fxp_call *c, fxp_dtype otherwise) {
    const fxp_arg *out = fxp_argument(c, "out");
    return fxp_dtype_argument(c, "dtype", out ? fxp_type_of(c, out)->dtype : otherwise);
}

void fxp_require_elements(fxp_call *c, const fxp_type *tensor, fxp_dtype dtype, const char *what) {
    if (tensor->dtype == dtype) return;
    c->help = fxp_format(c->ctx, "convert %s with .to(torch.%s)", what, fxp_dtype_info_of(dtype)->name);
    fxp_fail(c, FXP_DTYPE_MISMATCH, "%s must be %s, but is %s", what, fxp_dtype_text(dtype),
             FXP_SHOW_TYPE(c, tensor));
}

fxp_dtype fxp_common_dtype(fxp_call *c, fxp_dtype a, fxp_dtype b) {
    fxp_dtype common = fxp_promote_types(a, b);
    if (!common)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "%s and %s have no common dtype", fxp_dtype_text(a),
                 fxp_dtype_text(b));
    return common;
}

fxp_range fxp_integer_range(fxp_dtype dtype) {
    int bits = dtype == FXP_BOOL ? 1 : 8 * fxp_dtype_info_of(dtype)->bytes;
    bool has_sign = !fxp_dtype_is_in(dtype, FXP_KERNEL_UNSIGNED);
    int64_t greatest = INT64_MAX >> (bits == 64 ? 0 : 63 - bits + has_sign);
    return (fxp_range){has_sign ? -greatest - 1 : 0, greatest};
}

static bool is_representable(const fxp_arg *literal, fxp_dtype dtype) {
    fxp_category category = fxp_category_of(dtype);
    if (category == FXP_CATEGORY_BOOL || category == FXP_CATEGORY_BITS) return true;
    if (literal->kind == FXP_ARG_COMPLEX && literal->imaginary != 0 && category != FXP_CATEGORY_COMPLEX)
        return false;
    bool integer = literal->kind == FXP_ARG_INT;
    double value = integer ? (double)literal->integer : literal->real;
    double limit = fxp_dtype_info_of(fxp_real_dtype(dtype))->greatest;
    if (category != FXP_CATEGORY_INT) return !isfinite(value) || limit == 0 || fabs(value) <= limit;
    fxp_range range = fxp_integer_range(dtype);
    double greatest = dtype == FXP_U64 ? (double)UINT64_MAX : (double)range.max;
    /* A negative integer wraps around in an unsigned type. */
    double least = integer && !range.min ? -greatest : (double)range.min;
    return value >= least && value <= greatest;
}

void fxp_require_representable(fxp_call *c, const char *name, fxp_dtype dtype) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (arg && arg->kind == FXP_ARG_UINT64 && dtype != FXP_U64 &&
        !is_representable(&(fxp_arg){.kind = FXP_ARG_FLOAT, .real = 0x1p64}, dtype))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "%s cannot be converted to %s without overflow", arg->text,
                 fxp_dtype_text(dtype));
    bool is_literal =
        arg && (arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_FLOAT || arg->kind == FXP_ARG_COMPLEX);
    if (!is_literal || is_representable(arg, dtype)) return;
    if (arg->kind == FXP_ARG_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a complex number cannot be converted to %s", fxp_dtype_text(dtype));
    const fxp_expr *value = fxp_number(c, name);
    bool negative = arg->kind == FXP_ARG_INT ? arg->integer < 0 : arg->real < 0;
    c->help =
        fxp_format(c->ctx, "the nearest value is torch.%cinfo(torch.%s).%s", fxp_is_exact(dtype) ? 'i' : 'f',
                   fxp_dtype_info_of(dtype)->name, negative ? "min" : "max");
    fxp_fail(c, FXP_DTYPE_MISMATCH, "%s cannot be converted to %s without overflow", FXP_SHOW(c, value),
             fxp_dtype_text(dtype));
}

void fxp_require_not_boolean(fxp_call *c, fxp_dtype dtype) {
    if (dtype != FXP_BOOL) return;
    c->help = "for masks, use ~a or a ^ b; for numbers, convert the boolean first";
    fxp_fail(c, FXP_DTYPE_MISMATCH, "booleans cannot be subtracted");
}

void fxp_require_fill_value(fxp_call *c, const char *name, const fxp_type *tensor) {
    const fxp_expr *count = fxp_numel(c->sym, tensor);
    fxp_dtype dtype = tensor->dtype;
    bool narrow_float = fxp_category_of(dtype) == FXP_CATEGORY_FLOAT && fxp_dtype_info_of(dtype)->bytes <= 2;
    if (narrow_float && fxp_is_int_value(count, 1) && !(c->device && fxp_on_cuda(c))) dtype = FXP_F64;
    fxp_require_representable(c, name, dtype);
}

void fxp_require_argument(fxp_call *c, const fxp_expr *condition, const char *message) {
    if (condition == c->sym->no) fxp_fail(c, FXP_BAD_ARGUMENTS, "%s", message);
    FXP_REQUIRE(c, condition, "%s", message);
}

/* `demand` completes "NAME must be". */
static void require_of_number(fxp_call *c, const char *name, const fxp_expr *condition, const char *demand) {
    const fxp_expr *value = fxp_number(c, name);
    if (condition == c->sym->no)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s must be %s, but is %s", name, demand, FXP_SHOW(c, value));
    FXP_REQUIRE(c, condition, "%s must be %s, but is %s", name, demand, FXP_SHOW(c, value));
}

/* An integer where that is exact, so that a condition on a size stays among the integers. */
static const fxp_expr *limit_for(fxp_call *c, const fxp_expr *value, double limit) {
    bool whole = value->sort == FXP_SORT_INT && limit == trunc(limit);
    return whole ? fxp_int(c->sym, (int64_t)limit) : fxp_float(c->sym, limit);
}

void fxp_require_between(fxp_call *c, const char *name, double least, double greatest) {
    const fxp_expr *value = fxp_optional_number(c, name);
    if (!value) return;
    const fxp_expr *lower = limit_for(c, value, least);
    const fxp_expr *above = fxp_ge(c->sym, value, lower);
    if (above != c->sym->yes)
        require_of_number(c, name, above, fxp_format(c->ctx, "at least %s", FXP_SHOW(c, lower)));
    if (isinf(greatest)) return;
    const fxp_expr *upper = limit_for(c, value, greatest);
    const fxp_expr *below = fxp_le(c->sym, value, upper);
    if (below != c->sym->yes)
        require_of_number(c, name, below, fxp_format(c->ctx, "at most %s", FXP_SHOW(c, upper)));
}

void fxp_require_above_zero(fxp_call *c, const char *name) {
    const fxp_expr *value = fxp_optional_number(c, name);
    if (value) require_of_number(c, name, fxp_gt(c->sym, value, c->sym->zero), "positive");
}

void fxp_require_ordered(fxp_call *c, const char *lower, const char *upper) {
    const fxp_expr *low = fxp_optional_number(c, lower);
    const fxp_expr *high = fxp_optional_number(c, upper);
    const fxp_expr *ordered = low && high ? fxp_le(c->sym, low, high) : c->sym->yes;
    if (ordered != c->sym->yes)
        require_of_number(c, lower, ordered, fxp_format(c->ctx, "at most %s (%s)", upper, FXP_SHOW(c, high)));
}
