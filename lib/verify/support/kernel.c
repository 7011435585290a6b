#include "verify/support/kernel.h"

#include <string.h>

#include "verify/verifier.h"

/* The parameter that "a|b" means for this operator, for messages. */
static const char *parameter_name(const fxp_call *c, const char *names) {
    const fxp_arg *arg = fxp_argument(c, names);
    for (size_t i = 0; arg && i < c->op->signature->param_count; i++)
        if (c->bound[i] == arg) return c->op->signature->params[i].name;
    return names;
}

static bool has_rank(const fxp_type *tensor, int least, int most) {
    return tensor->rank >= least && tensor->rank <= most;
}

static const char *quoted(const fxp_call *c, const char *names) {
    return fxp_format(c->ctx, "`%s`", parameter_name(c, names));
}

void fxp_require_kernel_dtype(fxp_call *c, const fxp_type *tensor, unsigned dtypes, const char *what) {
    if (fxp_dtype_is_in(tensor->dtype, dtypes)) return;
    fxp_buffer allowed = {.ctx = c->ctx};
    for (int dtype = 1; dtype < FXP_DTYPE_COUNT; dtype++) {
        if (!fxp_dtype_is_in((fxp_dtype)dtype, dtypes)) continue;
        if (allowed.length) fxp_put(&allowed, dtypes >> (dtype + 1) ? ", " : " or ");
        fxp_put(&allowed, fxp_dtype_text((fxp_dtype)dtype));
    }
    fxp_fail(c, FXP_DTYPE_MISMATCH, "%s is %s, but must be %s", what, fxp_dtype_text(tensor->dtype),
             fxp_buffer_text(&allowed));
}

const fxp_type *fxp_kernel_operand(fxp_call *c, const char *name, int least_rank, int most_rank,
                                   unsigned dtypes) {
    const fxp_type *tensor = fxp_tensor(c, name);
    if (!has_rank(tensor, least_rank, most_rank))
        fxp_require_rank(c, tensor, least_rank, most_rank, quoted(c, name));
    if (!fxp_dtype_is_in(tensor->dtype, dtypes)) fxp_require_kernel_dtype(c, tensor, dtypes, quoted(c, name));
    return tensor;
}

const fxp_type *fxp_operand_like(fxp_call *c, const char *name, int least_rank, int most_rank,
                                 const fxp_type *like) {
    const fxp_type *tensor = fxp_kernel_operand(c, name, least_rank, most_rank, ~0U);
    fxp_require_same_dtype(c, like, tensor);
    return tensor;
}

static const char *shape_text(const fxp_call *c, const fxp_type *tensor) {
    return strchr(FXP_SHOW_TYPE(c, tensor), '[');
}

void fxp_require_sizes(fxp_call *c, const fxp_type *tensor, const fxp_type *shape, const char *what) {
    if (fxp_is_same_shape(tensor, shape)) return;
    for (int axis = 0; axis < tensor->rank || axis < shape->rank; axis++)
        FXP_REQUIRE(c,
                    tensor->rank == shape->rank ? fxp_eq(c->sym, tensor->sizes[axis], shape->sizes[axis])
                                                : c->sym->no,
                    "%s has the shape %s, and needs %s", what, shape_text(c, tensor), shape_text(c, shape));
}

void fxp_require_operand_type(fxp_call *c, const char *name, const fxp_type *type) {
    const fxp_type *tensor = fxp_optional_tensor(c, name);
    if (!tensor) return;
    if (!fxp_is_same_shape(tensor, type)) fxp_require_sizes(c, tensor, type, quoted(c, name));
    if (tensor->dtype != type->dtype) fxp_require_kernel_dtype(c, tensor, 1U << type->dtype, quoted(c, name));
}

void fxp_require_filled_axes(fxp_call *c, const fxp_type *tensor, int first) {
    for (int axis = first; axis < tensor->rank; axis++)
        FXP_REQUIRE(c, fxp_ge(c->sym, tensor->sizes[axis], c->sym->one), "axis %d of %s must not be empty",
                    axis, FXP_SHOW_TYPE(c, tensor));
}

void fxp_require_multiple(fxp_call *c, const fxp_expr *size, const fxp_expr *of, const char *what) {
    FXP_REQUIRE(c, fxp_eq(c->sym, fxp_mod(c->sym, size, of), c->sym->zero),
                "%s, %s, must be a multiple of %s", what, FXP_SHOW(c, size), FXP_SHOW(c, of));
}

void fxp_require_argument_from(fxp_call *c, const fxp_expr *value, int64_t least, const char *name) {
    if (fxp_is_int(value) && value->value < least)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s must be at least %lld, but is %lld", quoted(c, name),
                 (long long)least, (long long)value->value);
    FXP_REQUIRE(c, fxp_ge(c->sym, value, fxp_int(c->sym, least)), "%s must be at least %lld, and is %s",
                quoted(c, name), (long long)least, FXP_SHOW(c, value));
}

const char *fxp_option(fxp_call *c, const char *name, const char *choices, const char *otherwise) {
    const char *given = fxp_string(c, name, NULL);
    if (!given) return otherwise;
    for (const char *at = choices; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strlen(given) == length && strncmp(at, given, length) == 0) return given;
        at += length;
    }
    fxp_fail(c, FXP_BAD_ARGUMENTS, "%s is '%s', but must be one of: %s", quoted(c, name), given, choices);
}

const fxp_expr **fxp_per_axis(fxp_call *c, const char *name, int count, int64_t least) {
    bool given = fxp_argument(c, name) != NULL;
    fxp_sizes list = fxp_number_list(c, name);
    if (given && list.count != 1) return fxp_exact_list(c, name, count, least);
    const fxp_expr *value = given ? list.items[0] : fxp_int(c->sym, least);
    fxp_require_argument_from(c, value, least, name);
    const fxp_expr **values = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)count);
    for (int i = 0; i < count; i++) values[i] = value;
    return values;
}

const fxp_expr **fxp_exact_list(fxp_call *c, const char *name, int count, int64_t least) {
    fxp_sizes list = fxp_number_list(c, name);
    if (list.count != count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s needs %d number%s, but has %d", quoted(c, name), count,
                 count == 1 ? "" : "s", list.count);
    for (int i = 0; i < count; i++) fxp_require_argument_from(c, list.items[i], least, name);
    return list.items;
}

const fxp_expr *fxp_size_product(fxp_call *c, const fxp_type *tensor, int first, int end) {
    const fxp_expr *product = c->sym->one;
    for (int axis = first; axis < end; axis++) product = fxp_mul(c->sym, product, tensor->sizes[axis]);
    return product;
}

fxp_type *fxp_replace_last(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor, int dropped,
                           const fxp_expr *const *sizes, int count) {
    int kept = tensor->rank - dropped;
    fxp_type *result = fxp_result(c, dtype, kept + count);
    for (int axis = 0; axis < result->rank; axis++)
        result->sizes[axis] = axis < kept ? tensor->sizes[axis] : sizes[axis - kept];
    return result;
}

fxp_type *fxp_batch_of(fxp_call *c, const fxp_type *tensor, int dropped) {
    return fxp_result_of_sizes(c, tensor->dtype, tensor->sizes, tensor->rank - dropped);
}

fxp_type *fxp_fresh_like(fxp_call *c, const fxp_type *tensor) {
    return fxp_result_like(c, tensor->dtype, tensor);
}

bool fxp_has_old_meaning(fxp_call *c, int change, const fxp_type *then) {
    int origin = fxp_origin_minor(c->verifier->program);
    const fxp_type *claim = c->node->annotation;
    if (origin) return fxp_predates(origin, change);
    bool matches = claim && claim->dtype == then->dtype && claim->rank == then->rank;
    for (int axis = 0; matches && axis < then->rank; axis++)
        matches = fxp_holds(c, fxp_eq(c->sym, claim->sizes[axis], then->sizes[axis]));
    return matches;
}

fxp_type *fxp_unused_result(fxp_call *c, fxp_dtype dtype) { return FXP_SHAPED(c, dtype, c->sym->zero); }

const fxp_type *fxp_if_wanted(fxp_call *c, int index, const fxp_type *result) {
    if (!fxp_argument(c, "output_mask|grad_input_mask")) return result;
    fxp_sizes mask = fxp_number_list(c, "output_mask|grad_input_mask");
    if (index >= mask.count) fxp_fail(c, FXP_BAD_ARGUMENTS, "the mask needs an item for each result");
    return fxp_decide(c, fxp_to_bool(c->sym, mask.items[index]), "which gradients are wanted")
               ? result
               : fxp_no_result(c);
}

const fxp_type *fxp_leading_results(fxp_call *c, const fxp_type *const *items, size_t count) {
    size_t wanted = c->op->signature->result_count;
    return wanted == 1 ? items[0] : fxp_results(c, items, wanted < count ? wanted : count);
}

fxp_dtype fxp_result_dtype(fxp_call *c, const fxp_type *const *tensors, int count) {
    fxp_promotion promotion = {0};
    for (int i = 0; i < count; i++)
        if (tensors[i]) fxp_promote_tensor(c, &promotion, tensors[i]);
    return fxp_promoted(c, &promotion);
}

fxp_dtype fxp_accumulator_dtype(fxp_dtype dtype) { return fxp_is_half(dtype) ? FXP_F32 : dtype; }
