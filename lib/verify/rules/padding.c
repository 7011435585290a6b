/* Padding. Amounts come in pairs, from the last axis backward, and a negative one crops. */
#include <string.h>

#include "verify/support/view_builder.h"

/* Numbered as aten._pad_enum numbers them. */
typedef enum pad_mode { REFLECT, REPLICATE, CIRCULAR, CONSTANT, MODE_COUNT } pad_mode;

static const char *const mode_names[MODE_COUNT] = {"reflect", "replicate", "circular", "constant"};

static pad_mode read_mode(fxp_call *c) {
    const fxp_arg *arg = fxp_argument(c, "mode");
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        const bool named = !arg                          ? fxp_has_word(c, mode_names[mode])
                           : arg->kind == FXP_ARG_STRING ? !strcmp(arg->text, mode_names[mode])
                                                         : fxp_integer(c, "mode", 0) == mode;
        if (named) return (pad_mode)mode;
    }
    fxp_fail(c, FXP_BAD_ARGUMENTS, "mode must be constant, reflect, replicate or circular");
}

/* Modes that copy from the input take one image or a batch of them. */
static void require_image(fxp_call *c, const fxp_type *self, pad_mode mode, int padded_axes) {
    const fxp_expr *value = fxp_optional_number(c, "value");
    if (value && fxp_eq(c->sym, value, c->sym->zero) == c->sym->no)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s padding takes no value", mode_names[mode]);
    if (padded_axes < 1 || padded_axes > 3)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s padding takes 2, 4 or 6 amounts", mode_names[mode]);
    fxp_require_rank(c, self, padded_axes + 1, padded_axes + 2, "the input");
    if (mode == CIRCULAR) return;
    if (self->dtype == FXP_BOOL)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "%s padding does not take b8", mode_names[mode]);
    for (int axis = self->rank - padded_axes - 1; axis < self->rank; axis++)
        fxp_require_at_least(c, self->sizes[axis], 1, "each size but the batch's");
}

static const fxp_expr *padded_size(fxp_call *c, pad_mode mode, const fxp_expr *size, const fxp_expr *before,
                                   const fxp_expr *after, int axis) {
    fxp_sym *s = c->sym;
    const fxp_expr *padded = fxp_add(s, size, fxp_add(s, before, after)), *wider = fxp_max(s, before, after);
    if (mode == REFLECT)
        FXP_REQUIRE(c, fxp_lt(s, wider, size),
                    "the padding (%s and %s) must be less than the size of axis %d (%s)", FXP_SHOW(c, before),
                    FXP_SHOW(c, after), axis, FXP_SHOW(c, size));
    if (mode == REFLECT || mode == REPLICATE) {
        fxp_require_at_least(c, padded, 1, "the padded size");
        return padded;
    }
    const fxp_expr *kept =
        fxp_add(s, size, fxp_add(s, fxp_min(s, before, s->zero), fxp_min(s, after, s->zero)));
    /* The kernel compares with the whole axis, and so may wrap around memory that it has not written. */
    if (mode == CIRCULAR)
        FXP_REQUIRE(c, fxp_le(s, wider, kept),
                    "the padding (%s and %s) must be at most the %ssize of axis %d (%s)", FXP_SHOW(c, before),
                    FXP_SHOW(c, after), kept == size ? "" : "cropped ", axis, FXP_SHOW(c, kept));
    FXP_REQUIRE(c, fxp_ge(s, kept, s->zero),
                "the padding (%s and %s) must not crop more than the size of axis %d (%s)",
                FXP_SHOW(c, before), FXP_SHOW(c, after), axis, FXP_SHOW(c, size));
    return padded;
}

static const fxp_type *pad(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_sizes amounts = fxp_number_list(c, "pad|padding");
    const pad_mode mode = read_mode(c);
    const int padded_axes = (int)fxp_word_number(c, "spatial", amounts.count / 2);
    if (amounts.count != 2 * padded_axes || padded_axes > self->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d amounts, and must be two for each padded axis of %s",
                 amounts.count, FXP_SHOW_TYPE(c, self));
    if (mode != CONSTANT) require_image(c, self, mode, padded_axes);
    fxp_type *result = fxp_fresh_like(c, self);
    for (int i = 0; i < amounts.count; i += 2) {
        const int axis = self->rank - 1 - i / 2;
        result->sizes[axis] =
            padded_size(c, mode, self->sizes[axis], amounts.items[i], amounts.items[i + 1], axis);
    }
    return fxp_dense_as(result, self);
}

static const fxp_type *pad_backward(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *gradient = fxp_tensor(c, "grad_output");
    fxp_require_same_dtype(c, self, gradient);
    fxp_require_same_shape(c, gradient, pad(c));
    return fxp_fresh_like(c, self);
}

const fxp_rule fxp_padding_rules[] = {{"pad", pad}, {"pad_backward", pad_backward}, {0}};
