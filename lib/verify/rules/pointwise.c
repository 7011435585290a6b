/* Arithmetic, comparisons and whatever else works element by element. */
#include "verify/rules/pointwise.h"

#include <math.h>
#include <string.h>

#include "verify/support/layout.h"
#include "verify/support/value_bounds.h"

enum { MOST_OPERANDS = 8 };

typedef struct operands {
    const fxp_type *tensors[MOST_OPERANDS];
    int tensor_count;
    fxp_promotion promotion;
    bool has_boolean;
} operands;

/* Other numbers, such as `alpha`, are coefficients: they take the result's dtype and have no say in it. */
static bool is_operand(const fxp_param *param) {
    static const char *const names[] = {"other", "self", "exponent", "min", "max", "x", "n"};
    if (param->kind == FXP_PARAM_TENSOR) return !(param->keyword_only && param->written);
    for (size_t i = 0; param->kind == FXP_PARAM_SCALAR && i < FXP_COUNT(names); i++)
        if (fxp_is_text(param->name, names[i])) return true;
    return false;
}

/* `selector`, if not NULL, is a tensor parameter that is broadcast but not promoted. */
static operands gather_operands(fxp_call *c, const char *selector) {
    operands found = {0};
    const fxp_signature *signature = c->op->signature;
    for (size_t i = 0; i < signature->param_count && found.tensor_count < MOST_OPERANDS; i++) {
        const fxp_param *param = &signature->params[i];
        if (c->bound[i]->kind == FXP_ARG_NONE || !is_operand(param)) continue;
        if (!selector || strcmp(param->name, selector) != 0)
            fxp_promote_argument(c, &found.promotion, c->bound[i]);
        const fxp_type *type = fxp_type_of(c, c->bound[i]);
        found.has_boolean |= type->value ? type->value->sort == FXP_SORT_BOOL : type->dtype == FXP_BOOL;
        if (type->kind == FXP_TYPE_TENSOR) found.tensors[found.tensor_count++] = type;
    }
    return found;
}

static fxp_type *broadcast_operands(fxp_call *c, const operands *given, fxp_dtype dtype) {
    if (!given->tensor_count) return fxp_result(c, dtype, 0);
    fxp_type *result = given->tensor_count == 1 ? fxp_result_like(c, dtype, given->tensors[0])
                                                : fxp_broadcast(c, given->tensors[0], given->tensors[1]);
    for (int i = 2; i < given->tensor_count; i++) result = fxp_broadcast(c, result, given->tensors[i]);
    result->dtype = dtype;
    fxp_pointwise_layout(c, result);
    if (result->strides && fxp_has_word(c, "own_layout")) result->strides = NULL;
    return result;
}

static void require_coefficients(fxp_call *c, fxp_dtype dtype) {
    /* Most kernels keep the coefficients of 16-bit floats in f32. */
    if (fxp_is_half(dtype) && !fxp_has_word(c, "narrow_coefficients")) dtype = FXP_F32;
    const fxp_signature *signature = c->op->signature;
    for (size_t i = 0; i < signature->param_count; i++) {
        const fxp_param *param = &signature->params[i];
        if (param->kind == FXP_PARAM_SCALAR && c->bound[i] != param->default_value && !is_operand(param))
            fxp_require_representable(c, param->name, dtype);
    }
}

static fxp_dtype result_dtype(fxp_call *c, fxp_dtype dtype) {
    if (fxp_is_exact(dtype) && fxp_has_word(c, "to_float") && !fxp_argument(c, "rounding_mode"))
        dtype = FXP_F32;
    if (fxp_has_word(c, "to_double"))
        dtype = fxp_category_of(dtype) == FXP_CATEGORY_COMPLEX ? FXP_C128 : FXP_F64;
    fxp_require_kernel(c, dtype);
    if (fxp_has_word(c, "to_bool")) return FXP_BOOL;
    if (fxp_has_word(c, "like_self")) {
        const fxp_type *self = fxp_tensor(c, "self");
        if (!fxp_can_cast(dtype, self->dtype)) fxp_require_elements(c, self, dtype, "the input");
        return self->dtype;
    }
    return fxp_real_dtype(dtype) != dtype && fxp_has_word(c, "to_real") ? fxp_real_dtype(dtype) : dtype;
}

fxp_type *fxp_pointwise(fxp_call *c) {
    operands given = gather_operands(c, NULL);
    if (given.has_boolean && fxp_has_word(c, "subtract")) fxp_require_not_boolean(c, FXP_BOOL);
    if (given.tensor_count > 1 && fxp_has_word(c, "same"))
        for (int i = 1; i < given.tensor_count; i++)
            fxp_require_same_dtype(c, given.tensors[0], given.tensors[i]);
    fxp_dtype dtype = result_dtype(c, fxp_promoted(c, &given.promotion));
    require_coefficients(c, dtype);
    return fxp_pointwise_bounds(c, broadcast_operands(c, &given, dtype));
}

static const fxp_type *pointwise(fxp_call *c) {
    fxp_type *result = fxp_pointwise(c);
    const fxp_param *first = &c->op->signature->params[0];
    /* abs_ of a complex tensor and float_power_ of f32 would have to change the dtype. */
    if (first->written && (fxp_has_word(c, "to_real") || fxp_has_word(c, "to_double")))
        fxp_require_elements(c, fxp_tensor(c, first->name), result->dtype, "the tensor that is written");
    return result;
}

/* The dtype of a tensor or of a number. */
static fxp_dtype dtype_of(fxp_call *c, const char *name) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (!arg) return FXP_NO_DTYPE;
    fxp_dtype dtype = fxp_number_dtype(c, arg);
    return dtype ? dtype : fxp_tensor(c, name)->dtype;
}

static const fxp_type *add(fxp_call *c) {
    fxp_type *result = fxp_pointwise(c);
    fxp_dtype alpha = dtype_of(c, "alpha");
    bool fits = alpha == FXP_BOOL ? result->dtype == FXP_BOOL
                                  : alpha == FXP_I64 || fxp_can_cast(alpha, result->dtype);
    if (alpha && !fits)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "alpha is %s, which cannot scale %s", fxp_dtype_text(alpha),
                 fxp_dtype_text(result->dtype));
    return result;
}

/* The kernel is chosen by the first operand as well as by the result, and has no unsigned form. */
static const fxp_type *add_relu(fxp_call *c) {
    const fxp_dtype first = fxp_tensor(c, "self")->dtype;
    fxp_require_kernel(c, first);
    if (first == FXP_U8) fxp_fail(c, FXP_DTYPE_MISMATCH, "PyTorch does not implement this operator for u8");
    return fxp_pointwise(c);
}

/* floor_divide, remainder, fmod, and div with a rounding mode. */
static const fxp_type *divide_whole(fxp_call *c) {
    fxp_type *result = fxp_pointwise(c);
    fxp_dtype divisor = fxp_number_dtype(c, fxp_argument(c, "other"));
    if (!fxp_is_exact(result->dtype) || divisor != FXP_I64 || fxp_is_plainly_empty(c, result)) return result;
    const fxp_expr *valid = fxp_ne(c->sym, fxp_number(c, "other"), c->sym->zero);
    if (!fxp_is_constant(valid))
        valid = fxp_or(c->sym, valid, fxp_eq(c->sym, fxp_numel(c->sym, result), c->sym->zero));
    fxp_require_argument(c, valid, "integers cannot be divided by zero");
    return result;
}

static const fxp_type *divide(fxp_call *c) {
    if (!fxp_argument(c, "rounding_mode")) return fxp_pointwise(c);
    fxp_option(c, "rounding_mode", "trunc floor", "trunc");
    const fxp_type *result = divide_whole(c);
    if (fxp_category_of(result->dtype) == FXP_CATEGORY_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a quotient of %s cannot be rounded", fxp_dtype_text(result->dtype));
    return result;
}

static const fxp_type *power(fxp_call *c) {
    const fxp_type *result = fxp_pointwise(c);
    if (fxp_is_exact(result->dtype) && dtype_of(c, "exponent") == FXP_I64)
        fxp_require_argument(c, fxp_ge(c->sym, fxp_number(c, "exponent"), c->sym->zero),
                             "integers cannot be raised to a negative power");
    fxp_require_representable(c, "exponent", result->dtype);
    return result;
}

/* PyTorch 2.4 takes the power of an integer exponent as f32, which widens a 16-bit float. */
static const fxp_type *scale_by_power_of_two(fxp_call *c) {
    const fxp_type *result = fxp_pointwise(c), *exponent = fxp_tensor(c, "other");
    if (!fxp_is_exact(exponent->dtype)) return result;
    fxp_promotion promotion = {0};
    fxp_promote_argument(c, &promotion, fxp_argument(c, "self"));
    fxp_promote_tensor(c, &promotion, fxp_result_like(c, FXP_F32, exponent));
    fxp_type *widened = fxp_copy(c->ctx, result, 1, sizeof *result);
    widened->dtype = fxp_promoted(c, &promotion);
    return fxp_has_old_meaning(c, FXP_KERNEL_LDEXP_DTYPE, widened) ? widened : result;
}

static const fxp_type *square(fxp_call *c) {
    fxp_type *result = fxp_pointwise(c);
    if (result->dtype == FXP_BOOL) result->dtype = FXP_I64;
    return result;
}

static const fxp_type *clamp(fxp_call *c) {
    if (!fxp_argument(c, "min") && !fxp_argument(c, "max"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "min or max must be given");
    const fxp_type *result = fxp_pointwise(c);
    if (result->dtype == FXP_BOOL && fxp_argument(c, "min") && fxp_argument(c, "max"))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "booleans cannot be clamped on both sides");
    if (fxp_has_word(c, "tensor_limits")) return result;
    fxp_require_representable(c, "min", result->dtype);
    fxp_require_representable(c, "max", result->dtype);
    return result;
}

static const fxp_type *add_quotient(fxp_call *c) {
    if (fxp_is_exact(dtype_of(c, "tensor1")) && fxp_is_exact(dtype_of(c, "tensor2")))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "tensor1 and tensor2 cannot both be integers");
    return fxp_pointwise(c);
}

static const fxp_type *interpolate(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_elements(c, fxp_tensor(c, "end"), self->dtype, "end");
    const fxp_type *weight = fxp_type_of(c, fxp_argument(c, "weight"));
    if (weight->kind == FXP_TYPE_TENSOR && weight->rank)
        fxp_require_elements(c, weight, self->dtype, "the weight");
    return fxp_pointwise(c);
}

static const fxp_type *make_complex(fxp_call *c) {
    fxp_type *result = fxp_pointwise(c);
    if (result->dtype == FXP_BF16)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "there is no complex dtype with bf16 parts");
    result->dtype = fxp_complex_dtype(result->dtype);
    return result;
}

static const fxp_type *split_exponent(fxp_call *c) {
    const fxp_type *mantissa = fxp_pointwise(c);
    return FXP_RESULTS(c, mantissa, fxp_result_like(c, FXP_I32, mantissa));
}

static const fxp_type *where(fxp_call *c) {
    const char *chooser = fxp_argument(c, "pred") ? "pred" : "condition";
    const fxp_type *condition = fxp_tensor(c, chooser);
    if (condition->dtype != FXP_U8) fxp_require_elements(c, condition, FXP_BOOL, "the condition");
    operands given = gather_operands(c, chooser);
    fxp_dtype dtype = fxp_promoted(c, &given.promotion);
    fxp_dtype held_as = fxp_is_half(dtype) ? FXP_F64 : dtype;
    fxp_require_representable(c, "self", held_as);
    fxp_require_representable(c, "other", held_as);
    return broadcast_operands(c, &given, dtype);
}

static const fxp_type *masked_fill(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *mask = fxp_tensor(c, "mask");
    const fxp_type *value = fxp_type_of(c, fxp_argument(c, "value"));
    fxp_require_elements(c, mask, FXP_BOOL, "the mask");
    if (value->kind == FXP_TYPE_TENSOR) fxp_require_rank(c, value, 0, 0, "the value");
    fxp_require_kernel(c, self->dtype);
    fxp_require_representable(c, "value", self->dtype);
    return fxp_contiguous(fxp_broadcast(c, self, mask));
}

static const fxp_type *polygamma(fxp_call *c) {
    fxp_require_at_least(c, fxp_number(c, "n"), 0, "the order");
    return fxp_pointwise(c);
}

static const fxp_type *multivariate_lgamma(fxp_call *c) {
    if (dtype_of(c, "self") == FXP_BOOL) fxp_fail(c, FXP_DTYPE_MISMATCH, "the input cannot be b8");
    fxp_require_above_zero(c, "p");
    return fxp_result_like(c, fxp_pointwise(c)->dtype, fxp_tensor(c, "self"));
}

static const fxp_type *is_close(fxp_call *c) {
    fxp_require_between(c, "rtol", 0, INFINITY);
    fxp_require_between(c, "atol", 0, INFINITY);
    return fxp_pointwise(c);
}

const fxp_rule fxp_pointwise_rules[] = {
    {"pointwise", pointwise},
    {"add", add},
    {"add_relu", add_relu},
    {"divide", divide},
    {"divide_whole", divide_whole},
    {"power", power},
    {"ldexp", scale_by_power_of_two},
    {"square", square},
    {"clamp", clamp},
    {"addcdiv", add_quotient},
    {"lerp", interpolate},
    {"complex", make_complex},
    {"frexp", split_exponent},
    {"where", where},
    {"masked_fill", masked_fill},
    {"polygamma", polygamma},
    {"mvlgamma", multivariate_lgamma},
    {"isclose", is_close},
    {0},
};
