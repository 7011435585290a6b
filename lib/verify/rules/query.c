/* Operators that take a number out of a tensor or its shape, and those that assert something. */
#include <string.h>

#include "verify/support/layout.h"
#include "verify/verifier.h"

static const fxp_type *size(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    if (!self->rank) fxp_fail(c, FXP_BAD_ARGUMENTS, "a 0-d tensor has no axes");
    const int axis = fxp_axis(c, "dim", self->rank);
    if (!fxp_has_word(c, "stride")) return fxp_new_sym(c->ctx, self->sizes[axis]);
    if (!fxp_layout_is_known(self))
        return fxp_new_sym(c->ctx, fxp_data_size(c, NULL, NULL, c->sym->zero, NULL));
    return fxp_new_sym(c->ctx, fxp_strides_or_contiguous(c->sym, self)[axis]);
}

static const fxp_type *numel(fxp_call *c) {
    return fxp_new_sym(c->ctx, fxp_numel(c->sym, fxp_tensor(c, "self")));
}

static const fxp_type *storage_offset(fxp_call *c) {
    return fxp_new_sym(c->ctx, fxp_data_size(c, "storage_offset", fxp_tensor(c, "self"), c->sym->zero, NULL));
}

static const fxp_type *single_element(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    for (int i = 0; i < self->rank; i++)
        FXP_REQUIRE(c, fxp_eq(c->sym, self->sizes[i], c->sym->one),
                    "the tensor must have one element, and is %s", FXP_SHOW_TYPE(c, self));
    return self;
}

/* PyTorch models a run-time bool as an integer that is 1. */
static const fxp_type *run_time_bool(fxp_call *c, const fxp_type *source) {
    return fxp_new_sym(
        c->ctx, fxp_eq(c->sym, fxp_data_size(c, "truth", source, c->sym->zero, c->sym->one), c->sym->one));
}

static const fxp_type *is_contiguous(fxp_call *c) {
    const fxp_expr *answer =
        fxp_is_in_format(c->sym, fxp_tensor(c, "self"), fxp_string(c, "memory_format", "contiguous_format"));
    return answer ? fxp_new_sym(c->ctx, answer) : run_time_bool(c, NULL);
}

static const fxp_type *item(fxp_call *c) {
    const fxp_type *self = single_element(c);
    const fxp_category category = fxp_category_of(self->dtype);
    if (category == FXP_CATEGORY_BOOL || fxp_has_word(c, "truth")) return run_time_bool(c, self);
    if (category == FXP_CATEGORY_FLOAT) return fxp_new_sym(c->ctx, fxp_data_float(c));
    if (category != FXP_CATEGORY_INT)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a graph cannot hold the value of a %s tensor",
                 fxp_dtype_text(self->dtype));
    return fxp_new_sym(c->ctx, fxp_data_size(c, "item", self, NULL, NULL));
}

static const fxp_type *compare_whole(fxp_call *c) {
    if (fxp_has_word(c, "broadcast")) {
        const fxp_type *self = fxp_tensor(c, "self"), *other = fxp_tensor(c, "other");
        fxp_require_same_dtype(c, self, other);
        fxp_broadcast(c, self, other);
    }
    return run_time_bool(c, NULL);
}

static const fxp_type *assert_scalar(fxp_call *c) {
    fxp_take_assertion(c, fxp_number(c, "self"));
    return fxp_has_word(c, "token") ? fxp_tensor(c, "dep_token") : fxp_no_result(c);
}

/* PyTorch 2.4 asserts a condition on sizes by way of a tensor that holds it. */
static const fxp_type *assert_tensor(fxp_call *c) {
    single_element(c);
    const fxp_node *source = fxp_argument(c, "self")->node;
    if (source->op && strcmp(source->op->name, "aten.scalar_tensor.default") == 0 && source->arg_count &&
        !source->args[0].keyword) {
        const fxp_type *held = fxp_type_of(c, &source->args[0]);
        if (held->kind == FXP_TYPE_SYM && held->value->sort == FXP_SORT_BOOL)
            fxp_take_assertion(c, held->value);
    }
    return fxp_has_word(c, "token") ? fxp_tensor(c, "dep_token") : fxp_no_result(c);
}

static const fxp_type *constrain_range(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_expr *value = fxp_number(c, "size"), *min = fxp_optional_number(c, "min"),
                   *max = fxp_optional_number(c, "max");
    if (!min && fxp_has_word(c, "size")) min = s->zero;
    if (min) fxp_take_assertion(c, fxp_ge(s, value, min));
    if (max && !(fxp_is_int(max) && max->value >= INT64_C(1) << 62))
        fxp_take_assertion(c, fxp_le(s, value, max));
    return fxp_has_word(c, "token") ? fxp_tensor(c, "dep_token") : fxp_no_result(c);
}

static const fxp_type *assert_metadata(fxp_call *c) {
    const fxp_type *tensor = fxp_tensor(c, "a");
    const fxp_dtype dtype = fxp_dtype_argument(c, "dtype", tensor->dtype);
    if (dtype != tensor->dtype)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the tensor must be %s, and is %s", fxp_dtype_text(dtype),
                 fxp_dtype_text(tensor->dtype));
    const char *device = fxp_string(c, "device", NULL);
    if (fxp_devices_differ(device, tensor->device))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the tensor must be on %s, and is on %s", device, tensor->device);
    if (fxp_argument(c, "size")) {
        const fxp_sizes sizes = fxp_number_list(c, "size");
        fxp_require_same_shape(c, tensor, fxp_result_of_sizes(c, dtype, sizes.items, sizes.count));
    }
    return fxp_no_result(c);
}

static const fxp_type *token(fxp_call *c) { return fxp_result(c, FXP_F32, 0); }

/* Tracing puts the answer into the calls that use it, and leaves this one without a result. */
static const fxp_type *answered_in_tracing(fxp_call *c) {
    const fxp_type *claim = c->node->annotation;
    if (c->verifier->values[c->node->id].used || (claim && claim->kind != FXP_TYPE_NONE)) fxp_decline(c);
    return fxp_no_result(c);
}

const fxp_rule fxp_query_rules[] = {{"answered_in_tracing", answered_in_tracing},
                                    {"sym_size", size},
                                    {"sym_numel", numel},
                                    {"sym_storage_offset", storage_offset},
                                    {"is_contiguous", is_contiguous},
                                    {"item", item},
                                    {"compare_whole", compare_whole},
                                    {"assert_scalar", assert_scalar},
                                    {"assert_tensor", assert_tensor},
                                    {"constrain_range", constrain_range},
                                    {"assert_metadata", assert_metadata},
                                    {"dependency_token", token},
                                    {"no_result", fxp_no_result},
                                    {0}};
