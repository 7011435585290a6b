/* Kernels that changed between releases; tests/torch/compare_releases.py finds them. A call that can differ
 * is written out in operators that mean the same everywhere, or else refused. */
#include <math.h>
#include <string.h>

#include "torch/lower/scope.h"

typedef struct call {
    fxp_scope *scope;
    fxp_context *ctx;
    fxp_sym *sym;
    const fxp_node *node;
    const fxp_type *type; /* to record */
    const fxp_arg **bound;
    int origin; /* the minor number of its release */
} call;

/* NULL if absent or None. */
static const fxp_arg *argument(const call *c, const char *name) {
    int index = fxp_param_index(c->node->op->signature, name);
    return index < 0 || c->bound[index]->kind == FXP_ARG_NONE ? NULL : c->bound[index];
}

/* NULL for anything but a tensor. */
static const fxp_type *tensor(const fxp_arg *arg) {
    return arg && arg->kind == FXP_ARG_NODE && arg->node->type->kind == FXP_TYPE_TENSOR ? arg->node->type
                                                                                        : NULL;
}

static fxp_dtype dtype_of(const fxp_arg *arg) { return tensor(arg) ? tensor(arg)->dtype : FXP_NO_DTYPE; }
static fxp_arg real(double value) { return (fxp_arg){.kind = FXP_ARG_FLOAT, .real = value}; }
static fxp_arg operand(const call *c, const char *name) {
    return fxp_lower_value(c->scope, argument(c, name));
}
static const fxp_arg keep_axes = {.kind = FXP_ARG_BOOL, .integer = true};

/* `like` in another dtype, with its last `reduced` sizes made 1. */
static const fxp_type *shaped(const call *c, const fxp_type *like, fxp_dtype dtype, int reduced) {
    fxp_type *type = fxp_new_tensor(c->ctx, dtype, like->rank);
    for (int axis = 0; axis < like->rank; axis++)
        type->sizes[axis] = axis < like->rank - reduced ? like->sizes[axis] : c->sym->one;
    type->device = like->device;
    return type;
}

#define ADD(c, target, type, ...)                                                                            \
    fxp_step_arg(fxp_add_call((c)->scope, target, type, (const fxp_arg[]){__VA_ARGS__},                      \
                              sizeof((const fxp_arg[]){__VA_ARGS__}) / sizeof(fxp_arg)))

static fxp_arg cast(const call *c, fxp_arg value, fxp_dtype dtype) {
    if (value.node->type->dtype == dtype) return value;
    return ADD(c, "aten.to.dtype", shaped(c, value.node->type, dtype, 0), value,
               {.kind = FXP_ARG_DTYPE, .dtype = dtype});
}

/* The call itself, with one argument replaced if `name` is not NULL. */
static fxp_step *own_call(const call *c, const char *name, fxp_arg value) {
    fxp_step *step = fxp_lower_call(c->scope, c->node, c->node->op, c->type);
    for (size_t i = 0; name && i < step->node.arg_count; i++) {
        value.keyword = step->node.args[i].keyword;
        if (strcmp(value.keyword, name) == 0) step->node.args[i] = value;
    }
    return step;
}

static fxp_arg named(const call *c, fxp_step *step) {
    step->node.name = fxp_fresh_name(c->scope, c->node->name);
    return fxp_step_arg(step);
}

/* Attention */

static bool has_mask(const call *c) { return tensor(argument(c, "attn_mask")) != NULL; }

static fxp_arg mend_masked_rows(const call *c, fxp_arg rows, fxp_arg has_keys) {
    const fxp_type *type = shaped(c, rows.node->type, rows.node->type->dtype, 0);
    /* Such a row is 0 / False, which is NaN, and a division keeps the layout that a later view needs. */
    if (fxp_predates(c->origin, FXP_KERNEL_ATTENTION)) return ADD(c, "aten.div.Tensor", type, rows, has_keys);
    return ADD(c, "aten.where.ScalarOther", type, has_keys, rows, fxp_int_arg(0));
}

static fxp_arg write_attention(const call *c) {
    fxp_arg mask = operand(c, "attn_mask");
    const fxp_type *type = mask.node->type;
    if (type->dtype != FXP_BOOL)
        mask = ADD(c, "aten.ne.Scalar", shaped(c, type, FXP_BOOL, 0), mask, real(-INFINITY));
    fxp_arg has_keys = ADD(c, "aten.any.dim", shaped(c, type, FXP_BOOL, 1), mask, fxp_int_arg(-1), keep_axes);
    fxp_step *step = own_call(c, NULL, mask);
    if (!step->results) return mend_masked_rows(c, named(c, step), has_keys);
    /* The getitems find the mended results in a copy of the step. A log-sum-exp has no row to mend. */
    named(c, step);
    fxp_step *mended = fxp_copy(c->ctx, step, 1, sizeof *step);
    mended->results = fxp_copy(c->ctx, step->results, c->type->count, sizeof(fxp_step *));
    for (size_t i = 0; i < c->type->count; i++)
        if (c->type->items[i]->rank == c->type->items[0]->rank)
            mended->results[i] = (fxp_step *)mend_masked_rows(c, named(c, step->results[i]), has_keys).node;
    return fxp_step_arg(mended);
}

/* rms_norm */

static bool has_half_input(const call *c) { return fxp_is_half(dtype_of(c->bound[0])); }

static bool has_other_weight(const call *c) {
    return argument(c, "weight") && dtype_of(argument(c, "weight")) != dtype_of(c->bound[0]);
}

/* Up to 2.6 an epsilon is rounded to f16, which changes one under 2**-14 by more than a rounding error. */
static bool has_other_epsilon(const call *c) {
    const fxp_arg *given = argument(c, "eps");
    if (!has_half_input(c) || !given) return has_half_input(c);
    return dtype_of(c->bound[0]) == FXP_F16 && (given->kind != FXP_ARG_FLOAT || given->real < 0x1p-14);
}

static fxp_arg epsilon(const call *c, fxp_dtype input, bool narrow) {
    fxp_dtype dtype = fxp_real_dtype(input);
    if (!argument(c, "eps"))
        return real(dtype == FXP_F64              ? 0x1p-52
                    : !narrow || dtype == FXP_F32 ? 0x1p-23
                    : dtype == FXP_F16            ? 0x1p-10
                                                  : 0x1p-7);
    fxp_arg given = operand(c, "eps");
    bool rounds = narrow && dtype == FXP_F16 && given.kind == FXP_ARG_FLOAT;
    return rounds ? real(ldexp(nearbyint(ldexp(given.real, 24)), -24)) : given;
}

static fxp_arg write_rms_norm(const call *c) {
    fxp_arg x = operand(c, "input"), axes = operand(c, "normalized_shape");
    const fxp_type *input = x.node->type;
    if (axes.kind != FXP_ARG_LIST)
        axes = (fxp_arg){.kind = FXP_ARG_LIST, .items = FXP_NEW(c->ctx, fxp_arg), .count = 1};
    for (size_t i = 0; i < axes.count; i++) axes.items[i] = fxp_int_arg(-1 - (int64_t)i);
    bool narrow = fxp_predates(c->origin, FXP_KERNEL_RMS_NORM_EPSILON) || c->type->dtype != input->dtype;
    fxp_dtype dtype = fxp_is_half(input->dtype) && !fxp_predates(c->origin, FXP_KERNEL_RMS_NORM_SQUARES)
                          ? FXP_F32
                          : input->dtype;
    const fxp_type *each = shaped(c, input, dtype, 0), *row = shaped(c, input, dtype, (int)axes.count);
    x = cast(c, x, dtype);
    fxp_arg scale = ADD(c, "aten.pow.Tensor_Scalar", each, x, fxp_int_arg(2));
    scale = ADD(c, "aten.mean.dim", row, scale, axes, keep_axes);
    scale = ADD(c, "aten.add.Scalar", row, scale, epsilon(c, input->dtype, narrow));
    scale = ADD(c, "aten.rsqrt.default", row, scale);
    x = ADD(c, "aten.mul.Tensor", each, x, scale);
    if (narrow) x = cast(c, x, input->dtype);
    if (!argument(c, "weight")) return cast(c, x, c->type->dtype);
    fxp_arg weight = operand(c, "weight");
    dtype = fxp_promote_types(x.node->type->dtype, weight.node->type->dtype);
    return cast(c, ADD(c, "aten.mul.Tensor", shaped(c, input, dtype, 0), x, weight), c->type->dtype);
}

/* arange */

static const fxp_expr *bound_of_range(const call *c, const char *name, int64_t otherwise) {
    const fxp_arg *arg = argument(c, name);
    return arg ? fxp_operand_value(c->scope, *arg) : fxp_int(c->sym, otherwise);
}

static bool is_fraction(const fxp_expr *e) {
    return e && e->sort == FXP_SORT_FLOAT && (e->kind != FXP_EXPR_FLOAT || e->real != trunc(e->real));
}

static bool counts_to_fraction(const call *c) {
    return c->type->dtype == FXP_I64 &&
           (is_fraction(bound_of_range(c, "start", 0)) || is_fraction(bound_of_range(c, "end", 0)) ||
            is_fraction(bound_of_range(c, "step", 1)));
}

/* Every release drops the fractions for the elements. The length is the verifier's, which knows the origin.
 */
static fxp_arg write_arange(const call *c) {
    const fxp_expr *start = fxp_to_int(c->sym, FXP_EXPR_TRUNC, bound_of_range(c, "start", 0));
    const fxp_expr *step = fxp_to_int(c->sym, FXP_EXPR_TRUNC, bound_of_range(c, "step", 1));
    fxp_arg length = fxp_compute_expr(c->scope, c->node->type->sizes[0]),
            first = fxp_compute_expr(c->scope, start), stride = fxp_compute_expr(c->scope, step);
    if (length.kind == FXP_ARG_NONE || first.kind == FXP_ARG_NONE || stride.kind == FXP_ARG_NONE)
        return FXP_NO_OPERAND;
    const fxp_type *type = shaped(c, c->type, FXP_I64, 0);
    fxp_arg args[] = {length, argument(c, "device") ? operand(c, "device") : FXP_NO_OPERAND};
    fxp_step *counted = fxp_add_call(c->scope, "aten.arange.default", type, args, FXP_COUNT(args));
    counted->node.args[1].keyword = fxp_name(c->ctx, "device");
    counted->positional_count = 1;
    fxp_arg values = fxp_step_arg(counted);
    if (step != c->sym->one) values = ADD(c, "aten.mul.Tensor", type, values, stride);
    return start == c->sym->zero ? values : ADD(c, "aten.add.Tensor", type, values, first);
}

/* ldexp: 2.4 takes the power as f32, later releases in the input's dtype, and from 2.13 it cannot overflow.
 */

static bool has_integer_exponent(const call *c) {
    return tensor(c->bound[0]) && tensor(c->bound[1]) &&
           fxp_category_of(dtype_of(c->bound[0])) == FXP_CATEGORY_FLOAT &&
           fxp_category_of(dtype_of(c->bound[1])) <= FXP_CATEGORY_INT;
}

static bool has_other_power(const call *c) {
    return has_integer_exponent(c) && dtype_of(c->bound[0]) != FXP_F32;
}

static fxp_arg times_power(const call *c, fxp_arg x, fxp_arg exponent, fxp_dtype dtype) {
    fxp_arg power = ADD(c, "aten.pow.Scalar", exponent.node->type, real(2), exponent);
    return ADD(c, "aten.mul.Tensor", shaped(c, c->type, dtype, 0), x, power);
}

static fxp_arg write_ldexp(const call *c) {
    enum { WIDEST = 2046 }; /* both halves have a finite power */
    fxp_arg x = operand(c, "self"), exponent = operand(c, "other");
    bool widens = fxp_predates(c->origin, FXP_KERNEL_LDEXP_DTYPE) || c->type->dtype != x.node->type->dtype;
    if (widens || fxp_predates(c->origin, FXP_KERNEL_LDEXP_OVERFLOW))
        return times_power(c, x, cast(c, exponent, widens ? FXP_F32 : c->type->dtype), c->type->dtype);
    const fxp_type *wide = shaped(c, exponent.node->type, FXP_F64, 0);
    exponent = cast(c, exponent, FXP_F64);
    exponent = ADD(c, "aten.clamp.default", wide, exponent, fxp_int_arg(-WIDEST), fxp_int_arg(WIDEST));
    fxp_arg half = ADD(c, "aten.mul.Scalar", wide, exponent, real(0.5));
    half = ADD(c, "aten.trunc.default", wide, half);
    exponent = ADD(c, "aten.sub.Tensor", wide, exponent, half);
    x = times_power(c, cast(c, x, FXP_F64), half, FXP_F64);
    return cast(c, times_power(c, x, exponent, FXP_F64), c->type->dtype);
}

static fxp_arg write_ldexp_in_place(const call *c) {
    fxp_arg scaled = write_ldexp(c);
    return ADD(c, "aten.copy_.default", c->type, operand(c, "self"), scaled);
}

/* Others */

static bool has_tensor_input(const call *c) { return tensor(c->bound[0]) != NULL; }

static fxp_arg write_softshrink(const call *c) {
    fxp_arg x = operand(c, "self"), shrunk = named(c, own_call(c, NULL, x));
    fxp_arg missing = ADD(c, "aten.isnan.default", shaped(c, c->type, FXP_BOOL, 0), x);
    const fxp_type *type = shaped(c, c->type, c->type->dtype, 0);
    if (fxp_predates(c->origin, FXP_KERNEL_SOFTSHRINK))
        return ADD(c, "aten.where.ScalarSelf", type, missing, fxp_int_arg(0), shrunk);
    return ADD(c, "aten.where.self", type, missing, x, shrunk);
}

static const char *index_name(const call *c) { return argument(c, "index") ? "index" : "indices"; }
static bool has_narrow_index(const call *c) { return dtype_of(argument(c, index_name(c))) == FXP_I32; }

static fxp_arg write_wide_index(const call *c) {
    return fxp_step_arg(own_call(c, index_name(c), cast(c, operand(c, index_name(c)), FXP_I64)));
}

/* Old releases raise for an index that new ones wrap around, so their programs have none. */
static bool may_wrap_index(const call *c) {
    const fxp_arg *axis = argument(c, "dim");
    return !fxp_predates(c->origin, FXP_KERNEL_WRAPPED_INDICES) && has_tensor_input(c) && axis &&
           axis->kind == FXP_ARG_INT;
}

static fxp_arg write_take_along_dim(const call *c) {
    fxp_arg self = operand(c, "self"), index = operand(c, "indices");
    const fxp_type *type = tensor(c->bound[0]);
    int axis = (int)(argument(c, "dim")->integer + type->rank) % type->rank;
    fxp_arg size = fxp_is_int(type->sizes[axis])
                       ? fxp_constant_operand(type->sizes[axis])
                       : fxp_read_extent(c->scope, fxp_step_of(&self), axis, type->sizes[axis]);
    index = ADD(c, "aten.remainder.Scalar", shaped(c, index.node->type, FXP_I64, 0), index, size);
    return fxp_step_arg(own_call(c, "indices", index));
}

/* The parameter whose bf16 tensor meets a complex number, or NULL. */
static const char *bf16_operand(const call *c) {
    const fxp_signature *signature = c->node->op->signature;
    for (size_t i = 0; c->type->dtype == FXP_C64 && i < signature->param_count; i++)
        if (dtype_of(c->bound[i]) == FXP_BF16) return signature->params[i].name;
    return NULL;
}

static bool makes_bf16_complex(const call *c) { return bf16_operand(c) != NULL; }

static fxp_arg write_wide_complex(const call *c) {
    const char *name = bf16_operand(c);
    return fxp_step_arg(own_call(c, name, cast(c, operand(c, name), FXP_C64)));
}

static bool is_f16_on_cpu(const call *c) {
    const fxp_type *input = tensor(c->bound[0]);
    return input && input->dtype == FXP_F16 && (!input->device || fxp_starts_with(input->device, "cpu"));
}

/* The fused kernel, which sums in f32, takes four axes and one number of features. */
static bool has_f16_scores(const call *c) {
    const fxp_type *query = tensor(c->bound[0]), *value = tensor(c->bound[2]);
    return is_f16_on_cpu(c) && (query->rank != 4 || value->rank != 4 || query->sizes[3] != value->sizes[3]);
}

static bool has_f16_variance(const call *c) {
    const fxp_arg *training = argument(c, argument(c, "training") ? "training" : "use_input_stats");
    return is_f16_on_cpu(c) && (!training || training->kind != FXP_ARG_BOOL || training->integer);
}

typedef struct kernel_change {
    const char *operators; /* without "aten." and the overload; a space follows each */
    int when;              /* an FXP_KERNEL_ constant */
    bool (*can_differ)(const call *c);
    fxp_arg (*write_out)(const call *c); /* NULL, or giving FXP_NO_OPERAND, refuses the call */
    const char *what;
} kernel_change;

/* Of an operator's rows, the first that applies is taken, so a refusal comes first. */
static const kernel_change changes[] = {
    {"scaled_dot_product_attention ", FXP_KERNEL_ATTENTION, has_f16_scores, NULL,
     "f16 scores, which overflow in 2.4"},
    {"scaled_dot_product_attention _scaled_dot_product_attention_math "
     "_scaled_dot_product_flash_attention_for_cpu ",
     FXP_KERNEL_ATTENTION, has_mask, write_attention, "a row that is all masked"},
    {"batch_norm instance_norm native_batch_norm _native_batch_norm_legit "
     "_native_batch_norm_legit_functional "
     "_batch_norm_with_update _batch_norm_with_update_functional ",
     FXP_KERNEL_F16_VARIANCE, has_f16_variance, NULL, "an f16 variance, which overflows in 2.4"},
    {"rms_norm ", FXP_KERNEL_RMS_NORM_SQUARES, has_half_input, write_rms_norm, "squares of 16-bit floats"},
    {"rms_norm ", FXP_KERNEL_RMS_NORM_EPSILON, has_other_epsilon, write_rms_norm,
     "the epsilon of 16-bit floats"},
    {"rms_norm ", FXP_KERNEL_RMS_NORM_EPSILON, has_other_weight, write_rms_norm, "a weight of another dtype"},
    {"arange ", FXP_KERNEL_ARANGE, counts_to_fraction, write_arange,
     "the length of an integer range with fractions"},
    {"ldexp_ ", FXP_KERNEL_LDEXP_OVERFLOW, has_integer_exponent, write_ldexp_in_place,
     "a power that overflows"},
    {"ldexp ", FXP_KERNEL_LDEXP_DTYPE, has_other_power, write_ldexp, "the dtype of the power"},
    {"ldexp ", FXP_KERNEL_LDEXP_OVERFLOW, has_integer_exponent, write_ldexp, "a power that overflows"},
    {"add sub subtract rsub mul multiply div divide true_divide pow where ", FXP_KERNEL_BF16_COMPLEX,
     makes_bf16_complex, write_wide_complex, "bf16 with a complex number"},
    {"softshrink ", FXP_KERNEL_SOFTSHRINK, has_tensor_input, write_softshrink, "NaN"},
    {"gather scatter scatter_add scatter_reduce take_along_dim ", FXP_KERNEL_I32_INDICES, has_narrow_index,
     write_wide_index, "i32 indices"},
    {"take_along_dim ", FXP_KERNEL_WRAPPED_INDICES, may_wrap_index, write_take_along_dim,
     "an index out of range"},
};

/* Whether one of the releases may be on the other side of the change than the call's origin. */
static bool crosses(const call *c, const kernel_change *change, unsigned releases) {
    if (fxp_is_amid(c->origin, change->when)) return true;
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++)
        if (releases & 1U << release && fxp_predates(fxp_minor_of(fxp_release_name(release)), change->when) !=
                                            fxp_predates(c->origin, change->when))
            return true;
    return false;
}

static void refuse(const call *c, const kernel_change *change, bool is_between) {
    const char *origin = fxp_format(c->ctx, "2.%d", c->origin);
    fxp_refuse(
        c->scope,
        is_between
            ? fxp_format(c->ctx, "export the model again with PyTorch 2.%d or later",
                         fxp_first_new(change->when))
            : fxp_format(c->ctx, "pass --target torch-%s, or export the model with the target's release",
                         origin),
        "%s changed between PyTorch 2.%d and 2.%d for %s, and fxport cannot write what it means in %s",
        c->node->target, fxp_last_old(change->when), fxp_first_new(change->when), change->what, origin);
}

static fxp_step *written_out(const call *c, const kernel_change *change) {
    const fxp_lowered_graph *out = c->scope->out;
    size_t first = out->calls.count;
    fxp_arg value = change->write_out(c);
    if (value.kind != FXP_ARG_NODE) return NULL;
    /* The walk tracks only the last step. */
    for (size_t i = first; !fxp_target_has(c->scope, FXP_HAS_WRITES_IN_PLACE) && i + 1 < out->calls.count;
         i++)
        if (out->calls.items[i]->style == FXP_STYLE_SCHEMA) fxp_track_aliases(c->scope, out->calls.items[i]);
    return fxp_step_of(&value);
}

static bool bind(call *c) {
    const fxp_signature *signature = c->node->op->signature;
    fxp_binding_fault fault;
    if (!c->bound) c->bound = FXP_NEW_ARRAY(c->ctx, const fxp_arg *, signature->param_count);
    return fxp_bind(c->ctx, signature, c->node, c->bound, &fault);
}

/* A bit for each of the `changes` that names the operator. */
static size_t rows_of(fxp_lowering *all, const char *target) {
    _Static_assert(FXP_COUNT(changes) <= 32, "a row is a bit");
    const fxp_map_slot *known = fxp_map_find(&all->changed_kernels, target);
    if (known) return known->index;
    size_t rows = 0;
    for (size_t i = 0; i < FXP_COUNT(changes); i++)
        rows |= (size_t)fxp_has_aten_stem(target, changes[i].operators, true) << i;
    return fxp_map_insert(all->ctx, &all->changed_kernels, target)->index = rows;
}

/* NULL where the call needs no writing out, or is refused. Without a `type` it is never written out. */
static fxp_step *with_meaning(fxp_scope *scope, const fxp_node *node, const fxp_type *type) {
    const fxp_lowering *all = scope->all;
    call c = {scope, all->ctx, all->sym, node, type ? type : node->type, NULL, all->origin};
    if (!node->op || node->op->custom || all->ignores_changed_kernels) return NULL;
    const size_t rows = rows_of(scope->all, node->target);
    for (size_t i = 0; rows >> i; i++) {
        const kernel_change *change = &changes[i];
        if (!(rows >> i & 1) || !bind(&c) || !change->can_differ(&c)) continue;
        /* A variant in place has the same kernel, but what is written out would not write. */
        const bool listed = fxp_has_aten_stem(node->target, change->operators, false);
        bool is_between = fxp_is_amid(c.origin, change->when);
        /* It is written out for all that load the layout, so that the layout alone says how an archive was
         * lowered. */
        if (type && listed && change->write_out && !is_between && !argument(&c, "out") &&
            crosses(&c, change, fxp_readers_of(all->oldest))) {
            fxp_step *step = written_out(&c, change);
            if (step) return step;
        }
        if (crosses(&c, change, all->releases)) refuse(&c, change, is_between);
    }
    return NULL;
}

fxp_step *fxp_lower_with_meaning(fxp_scope *scope, const fxp_node *node, const fxp_type *type) {
    fxp_step *step = with_meaning(scope, node, type);
    return step ? step : fxp_lower_call(scope, node, node->op, type);
}

void fxp_need_same_kernel(fxp_scope *scope, const fxp_node *node) { with_meaning(scope, node, NULL); }
