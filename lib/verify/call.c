/* One call: find its operator, bind its arguments, run its rule, and finish the result. */
#include <string.h>

#include "verify/long_sizes.h"

enum { FAILED = 1, DECLINED = 2 };

const fxp_type *fxp_attempt(fxp_call *c, const fxp_type *(*step)(fxp_call *c), bool *declined) {
    jmp_buf leave;
    const fxp_type *volatile type = NULL;
    c->leave = &leave;
    switch (setjmp(leave)) {
    case 0: type = step(c); break;
    case DECLINED:
        if (declined) *declined = true;
        break;
    default: break;
    }
    c->leave = NULL;
    return type;
}

void fxp_abandon(fxp_call *c) { longjmp(*c->leave, FAILED); }

void fxp_decline(fxp_call *c) { longjmp(*c->leave, DECLINED); }

const fxp_rule *fxp_find_rule(const char *name) {
    for (const fxp_rule *const *table = fxp_rule_tables; *table; table++)
        for (const fxp_rule *rule = *table; rule->name; rule++)
            if (fxp_is_text(rule->name, name)) return rule;
    return NULL;
}

static const fxp_rule *rule_of(fxp_verifier *v, const fxp_op *op) {
    if (!op->rule) return NULL;
    fxp_map_slot *slot = fxp_map_insert(v->ctx, &v->rules, op);
    if (!slot->constant) slot->constant = fxp_find_rule(op->rule);
    return slot->constant;
}

static bool is_always_too_large(fxp_call *c, const fxp_expr *size) {
    return (size->kind == FXP_EXPR_SUM || size->kind == FXP_EXPR_PRODUCT) &&
           fxp_bounds(c->verifier->facts, size).min >= FXP_NO_MAX - 1;
}

static const fxp_expr *finished_size(fxp_call *c, const fxp_expr *size) {
    if (fxp_is_invalid(size) || is_always_too_large(c, size))
        fxp_fail(c, FXP_LIMIT, "a size of the result does not fit in 64 bits, or is too long an expression");
    if (size->sort == FXP_SORT_BOOL || fxp_is_constant(size)) return size;
    return fxp_simplify(c->verifier->facts, fxp_substitute(c->sym, size, &c->verifier->renames));
}

/* Never the type of another value, because a tensor's type stands for its identity. */
static fxp_type *finished(fxp_call *c, const fxp_type *raw, const char *device, bool in_tuple) {
    fxp_type *type = raw == c->verifier->newest ? c->verifier->newest : fxp_copy(c->ctx, raw, 1, sizeof *raw);
    c->verifier->newest = NULL;
    const fxp_expr **const raw_sizes = raw->sizes;
    if (type->value && fxp_data_dim_in(c->verifier, type->value))
        type->value = fxp_substitute(c->sym, type->value, &c->verifier->renames); /* see reconcile_number */
    else if (type->value)
        type->value = finished_size(c, type->value);
    if (type->value && !in_tuple) type->value = fxp_kept_short(c, type->value, -1);
    for (int i = 0; i < raw->rank; i++) {
        const fxp_expr *size = finished_size(c, raw_sizes[i]);
        if (!in_tuple) size = fxp_kept_short(c, size, i);
        if (size == raw_sizes[i]) continue;
        if (type->sizes == raw_sizes)
            type->sizes = fxp_copy(c->ctx, raw_sizes, (size_t)raw->rank, sizeof(const fxp_expr *));
        type->sizes[i] = size;
    }
    if (fxp_has_too_many_elements(type))
        fxp_fail(c, FXP_LIMIT, "the result is %s, whose number of elements does not fit in 64 bits",
                 FXP_SHOW_TYPE(c, type));
    if (type->kind == FXP_TYPE_TENSOR && !type->device) type->device = device;
    if (raw->count) type->items = FXP_NEW_ARRAY(c->ctx, const fxp_type *, raw->count);
    for (size_t i = 0; i < raw->count; i++) type->items[i] = finished(c, raw->items[i], device, true);
    return type;
}

static void require_castable(fxp_call *c, const fxp_type *result, const fxp_type *into, const char *name) {
    if (!fxp_can_cast(result->dtype, into->dtype))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the result is %s, which cannot be stored in '%s', which is %s",
                 fxp_dtype_text(result->dtype), name, fxp_dtype_text(into->dtype));
}

static const fxp_type *stored_in_place(fxp_call *c, const fxp_type *result, const fxp_type *self) {
    if (result->kind != FXP_TYPE_TENSOR || self->kind != FXP_TYPE_TENSOR || c->op->changes_shape)
        return result;
    require_castable(c, result, self, c->op->signature->params[0].name);
    if (result->rank != self->rank)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the result is %s, which does not fit in place in %s",
                 FXP_SHOW_TYPE(c, result), FXP_SHOW_TYPE(c, self));
    for (int i = 0; i < self->rank; i++)
        fxp_require_equal(c, result->sizes[i], self->sizes[i],
                          "the sizes of the result and of the tensor that it overwrites");
    c->verifier->values[c->node->id].casts_result = result->dtype != self->dtype;
    fxp_type *stored = fxp_copy(c->ctx, self, 1, sizeof *self);
    stored->least = result->dtype == self->dtype && result != self ? result->least : NULL;
    stored->greatest = result->dtype == self->dtype && result != self ? result->greatest : NULL;
    stored->value_step = result->value_step;
    return stored;
}

/* PyTorch resizes an out= argument to the result, and keeps its dtype. */
static const fxp_type *stored_in_out(fxp_call *c, const fxp_type *result, size_t param) {
    const fxp_type *out = fxp_type_of(c, c->bound[param]);
    if (result->kind != FXP_TYPE_TENSOR || out->kind != FXP_TYPE_TENSOR) return result;
    const bool takes_dtype_from_out = !c->device && !fxp_argument(c, "self");
    if (!takes_dtype_from_out) require_castable(c, result, out, c->op->signature->params[param].name);
    fxp_type *stored = fxp_result_like(c, out->dtype, result);
    stored->device = out->device;
    return stored;
}

static const fxp_type *stored(fxp_call *c, const fxp_type *result) {
    const fxp_signature *signature = c->op->signature;
    /* ExecuTorch takes apart the result of an out-variant that fills a list, and that PyTorch gives none. */
    if (!signature->result_count)
        return fxp_argument(c, "out") && c->verifier->values[c->node->id].results_used ? result
                                                                                       : fxp_no_result(c);
    if (!signature->results[0].written) return result;
    size_t first_out = signature->param_count;
    while (first_out && signature->params[first_out - 1].written &&
           signature->params[first_out - 1].keyword_only)
        first_out--;
    if (first_out == signature->param_count)
        return signature->param_count ? stored_in_place(c, result, fxp_type_of(c, c->bound[0])) : result;
    if (result->kind != FXP_TYPE_TUPLE) return stored_in_out(c, result, first_out);
    fxp_type *results = fxp_new_tuple(c->ctx, result->count);
    for (size_t i = 0; i < result->count; i++)
        results->items[i] = first_out + i < signature->param_count
                                ? stored_in_out(c, result->items[i], first_out + i)
                                : result->items[i];
    return results;
}

static const fxp_type *run_rule(fxp_call *c) {
    const fxp_rule *rule = rule_of(c->verifier, c->op);
    if (!rule) fxp_decline(c);
    const fxp_type *result = rule->infer(c);
    c->help = NULL;
    c->autocast = FXP_NO_DTYPE; /* what is written to keeps its own dtype */
    const char *chosen = fxp_string(c, "device", NULL);
    fxp_type *type = finished(c, stored(c, result), chosen ? chosen : c->device, false);
    if (chosen && type->kind == FXP_TYPE_TENSOR) type->device = chosen;
    return type;
}

static const fxp_type *bind_and_run_rule(fxp_call *c) {
    fxp_binding_fault fault;
    if (!fxp_bind(c->ctx, c->op->signature, c->node, c->bound, &fault)) {
        c->help = fault.help;
        fxp_fail_at_argument(c, fault.arg, fault.message);
    }
    fxp_check_argument_types(c);
    return run_rule(c);
}

const fxp_type *fxp_infer_inner_call(fxp_call *c, const char *target, size_t first) {
    fxp_node *node = fxp_copy(c->ctx, c->node, 1, sizeof *node);
    node->args += first;
    node->arg_count -= (uint32_t)first;
    node->annotation = NULL;
    fxp_call inner = *c;
    inner.node = node;
    inner.op = fxp_find_op(c->verifier->program, target);
    if (!inner.op) fxp_decline(c);
    inner.bound = FXP_NEW_ARRAY(c->ctx, const fxp_arg *, inner.op->signature->param_count);
    return bind_and_run_rule(&inner);
}

static const fxp_type *with_cuda_variant(fxp_context *ctx, const fxp_type *type, const fxp_type *on_cuda) {
    if (!on_cuda || on_cuda->kind != type->kind || on_cuda->count != type->count) return type;
    fxp_type *both = fxp_copy(ctx, type, 1, sizeof *type);
    if (type->kind == FXP_TYPE_TENSOR) both->on_cuda = on_cuda;
    for (size_t i = 0; i < type->count; i++)
        both->items[i] = with_cuda_variant(ctx, type->items[i], on_cuda->items[i]);
    return both;
}

static bool is_in_error(fxp_verifier *v, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE) return !arg->node || !v->values[arg->node->id].current;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++)
        if (is_in_error(v, &arg->items[i])) return true;
    return false;
}

static const fxp_type *trust(fxp_verifier *v, fxp_node *node) {
    node->unchecked = true;
    const fxp_value_state *value = &v->values[node->id];
    const bool is_item = node->op && fxp_is_getitem(node);
    if (is_item && node->annotation) return fxp_trust_annotation(v, node); /* its source has been reported */
    const char *what = is_item    ? "fxport does not know the results that are given to"
                       : node->op ? "fxport has no shape rule for this call of"
                                  : "fxport does not know the operator";
    if (!node->annotation && value->used && !value->results_used) {
        fxp_report_node(v->ctx, node, FXP_ERROR, FXP_UNCHECKED_OP, "%s %s, and '%s' has no annotation", what,
                        node->target, node->name)
            ->help = fxp_format(
            v->ctx, "state its type, as in `%%%s : f32[2, 3] = ...`, or describe the operator with --ops",
            node->name);
        return NULL;
    }
    v->trusted++;
    if (strcmp(node->target, FXP_CALL_DELEGATE) == 0)
        fxp_report_node(v->ctx, node, FXP_WARNING, FXP_UNCHECKED_OP,
                        "a delegate holds a backend's compiled code, so its results are taken on trust")
            ->help = "to have that part checked, give the program as it was before to_backend()";
    else
        fxp_report_node(v->ctx, node, FXP_WARNING, FXP_UNCHECKED_OP,
                        "%s %s, so its annotation is taken on trust", what, node->target)
            ->help = "describe the operator in a file given with --ops to have it checked";
    if (node->annotation) return fxp_trust_annotation(v, node);
    return fxp_new_type(v->ctx, value->results_used ? FXP_TYPE_OPAQUE : FXP_TYPE_NONE);
}

/* Only torch.ops holds custom operators, and all of aten is in the registry. */
static bool may_be_custom(const char *target) {
    static const char closed[][12] = {"aten.", "operator.", "math.", "builtins.", "torch."};
    for (size_t i = 0; i < FXP_COUNT(closed); i++)
        if (fxp_starts_with(target, closed[i])) return false;
    const char *dot = strchr(target, '.');
    return dot && dot != target && (fxp_starts_with(target, "higher_order.") || strchr(dot + 1, '.'));
}

static const fxp_type *verify_unregistered(fxp_verifier *v, fxp_node *node) {
    const char *suggestion = fxp_suggest_op(v->program, node->target);
    if (may_be_custom(node->target) && (node->annotation || !suggestion || v->values[node->id].results_used))
        return trust(v, node);
    fxp_report_node(v->ctx, node, FXP_ERROR, FXP_UNKNOWN_OP, "there is no operator %s", node->target)->help =
        suggestion;
    return NULL;
}

/* A line of text can make a split of 65,536 results, and each has a type. */
static void count_results(fxp_verifier *v, const fxp_node *node, const fxp_type *type) {
    v->results += type->count;
    const size_t allowed = FXP_MAX_SPARE_RESULTS + FXP_MAX_RESULTS_PER_NODE * v->visits;
    if (v->results > allowed)
        fxp_fatal(v->ctx, FXP_LIMIT, node->place,
                  "the calls up to '%s' have %zu results, and a program of this length may have %zu",
                  node->name, v->results, allowed);
}

static const fxp_type *verify_registered(fxp_verifier *v, fxp_node *node, bool operands_known) {
    const fxp_arg *few[24];
    const size_t count = node->op->signature->param_count;
    const fxp_call fresh = {.ctx = v->ctx,
                            .sym = v->sym,
                            .verifier = v,
                            .node = node,
                            .op = node->op,
                            .bound =
                                count <= FXP_COUNT(few) ? few : FXP_NEW_ARRAY(v->ctx, const fxp_arg *, count),
                            .autocast = v->autocast,
                            .autocast_device = v->autocast_device};
    fxp_call c = fresh;
    bool declined = false;
    const fxp_type *type = fxp_attempt(&c, bind_and_run_rule, &declined);
    if (type && c.asked_for_device && !c.device) {
        fxp_call again = fresh;
        again.as_if_cuda = true;
        type = with_cuda_variant(v->ctx, type, fxp_attempt(&again, run_rule, NULL));
    }
    if (type) {
        v->inferred++;
        count_results(v, node, type);
        type = fxp_reconcile_annotation(v, node, type);
    } else if (declined && operands_known) {
        type = trust(v, node);
    }
    return type;
}

void fxp_verify_call(fxp_verifier *v, fxp_node *node) {
    if (!node->target) return;
    node->op = fxp_find_op(v->program, node->target);
    if (node->broken) return;
    bool operands_known = true;
    for (size_t i = 0; i < node->arg_count; i++) operands_known &= !is_in_error(v, &node->args[i]);
    fxp_value_state *value = &v->values[node->id];
    value->object = node->id; /* a subgraph is walked once for each call of it */
    value->type = node->op ? verify_registered(v, node, operands_known) : verify_unregistered(v, node);
    if (value->type && operands_known) fxp_note_effects(v, node, value->type);
}
