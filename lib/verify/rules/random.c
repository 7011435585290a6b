/* Random samples. */
#include <math.h>

#include "verify/rules/creation.h"

/* Some samplers follow the strides of a permuted operand and some do not, but for the *_like ones. */
static fxp_type *new_samples(fxp_call *c) {
    fxp_type *result = fxp_create(c, FXP_F32);
    if (fxp_param_index(c->op->signature, "memory_format") < 0) result->strides = NULL;
    return result;
}

static const fxp_type *sample(fxp_call *c) {
    fxp_require_above_zero(c, "sigma");
    fxp_require_above_zero(c, "lambd");
    fxp_require_above_zero(c, "std");
    fxp_require_ordered(c, "from", "to");
    return new_samples(c);
}

/* Sizes are left unchecked: a guard that a length fits in an i32 would only be noise. */
static void require_sample_fits(fxp_call *c, const fxp_expr *value, fxp_dtype dtype) {
    if (!fxp_is_exact(dtype) || !fxp_is_int(value)) return;
    fxp_range range = fxp_integer_range(dtype);
    if (value->value < range.min || value->value > range.max)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a sample may be %s, which %s cannot hold", FXP_SHOW(c, value),
                 fxp_dtype_text(dtype));
}

static const fxp_type *sample_integers(fxp_call *c) {
    const fxp_type *result = new_samples(c);
    const fxp_arg *high = fxp_argument(c, "high|to");
    const fxp_expr *low = fxp_argument(c, "low|from") ? fxp_number(c, "low|from") : c->sym->zero;
    require_sample_fits(c, low, result->dtype);
    if (high && fxp_number_dtype(c, high)) {
        const fxp_expr *last = fxp_add_int(c->sym, fxp_number(c, "high|to"), -1);
        fxp_require_argument(c, fxp_le(c->sym, low, last), "the range of values cannot be empty");
        require_sample_fits(c, last, result->dtype);
    } else if (high) {
        fxp_require_rank(c, fxp_tensor(c, "high"), 0, 0, "high");
    }
    return result;
}

static const fxp_type *geometric(fxp_call *c) {
    fxp_require_above_zero(c, "p");
    fxp_require_argument(c, fxp_lt(c->sym, fxp_number(c, "p"), c->sym->one), "p must be less than 1");
    return new_samples(c);
}

static const fxp_type *bernoulli(fxp_call *c) {
    const fxp_arg *p = fxp_argument(c, "p");
    const fxp_type *result = new_samples(c);
    if (p && fxp_number_dtype(c, p)) {
        fxp_require_between(c, "p", 0, 1);
        return result;
    }
    const fxp_type *chances = fxp_tensor(c, p ? "p" : "self");
    if (fxp_category_of(chances->dtype) != FXP_CATEGORY_FLOAT)
        fxp_require_elements(c, chances, FXP_F32, "the probabilities");
    fxp_require_expandable(c, chances, result);
    return result;
}

/* The tensor that a parameter holds, or NULL for a number. */
static const fxp_type *tensor_parameter(fxp_call *c, const char *name) {
    return fxp_number_dtype(c, fxp_argument(c, name)) ? NULL : fxp_tensor(c, name);
}

static const fxp_type *normal(fxp_call *c) {
    const fxp_type *mean = tensor_parameter(c, "mean");
    const fxp_type *deviation = tensor_parameter(c, "std");
    if (!deviation)
        fxp_require_between(c, "std", 0, INFINITY);
    else if (fxp_category_of(deviation->dtype) == FXP_CATEGORY_COMPLEX)
        fxp_require_elements(c, deviation, fxp_real_dtype(deviation->dtype), "std");
    if (!mean && !deviation) return new_samples(c);
    const fxp_type *first = mean ? mean : deviation;
    fxp_require_kernel(c, first->dtype);
    return fxp_broadcast(c, first, deviation ? deviation : mean);
}

static const fxp_type *multinomial(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 1, 2, "the tensor of probabilities");
    fxp_require_above_zero(c, "num_samples");
    const fxp_expr *samples = fxp_number(c, "num_samples");
    const fxp_expr *categories = self->sizes[self->rank - 1];
    if (fxp_flag(c, "replacement", false))
        fxp_require_at_least(c, categories, 1, "the number of categories");
    else
        FXP_REQUIRE(c, fxp_le(c->sym, samples, categories),
                    "%s samples cannot be drawn from %s categories without replacement", FXP_SHOW(c, samples),
                    FXP_SHOW(c, categories));
    fxp_type *result = fxp_result_like(c, FXP_I64, self);
    result->sizes[self->rank - 1] = samples;
    return result;
}

static const fxp_type *sample_by_key(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *key = fxp_tensor(c, "key");
    fxp_require_kernel(c, self->dtype);
    fxp_require_elements(c, key, FXP_U64, "the key");
    fxp_require_rank(c, key, 1, FXP_MAX_RANK, "the key");
    fxp_require_equal(c, fxp_from_end(key, 1), fxp_int(c->sym, 2), "the key's last size and 2");
    return fxp_result_like(c, self->dtype, self);
}

const fxp_rule fxp_random_rules[] = {
    {"sample_by_key", sample_by_key},
    {"sample", sample},
    {"sample_integers", sample_integers},
    {"geometric", geometric},
    {"bernoulli", bernoulli},
    {"normal", normal},
    {"multinomial", multinomial},
    {0},
};
