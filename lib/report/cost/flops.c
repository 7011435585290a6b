/* Works out a call's count of operations from its formula in schema/rules/flops.yaml. */
#include "report/cost/parts.h"
#include "sym/size_syntax.h"

typedef struct counted_call {
    const fxp_cost_types *types;
    const fxp_node *call;
    const fxp_arg **bound;
    fxp_sym *sym;
} counted_call;

static const fxp_arg **bind(fxp_context *ctx, const fxp_node *call) {
    const fxp_arg **bound = FXP_NEW_ARRAY(ctx, const fxp_arg *, call->op->signature->param_count);
    fxp_binding_fault fault;
    return fxp_bind(ctx, call->op->signature, call, bound, &fault) ? bound : NULL;
}

const fxp_arg *fxp_argument_named(fxp_context *ctx, const fxp_node *call, const char *name) {
    const int index = fxp_param_index(call->op->signature, name);
    const fxp_arg **bound = index < 0 ? NULL : bind(ctx, call);
    return bound ? bound[index] : NULL;
}

static const fxp_arg *argument(const counted_call *c, const char *name) {
    const int index = name ? fxp_param_index(c->call->op->signature, name) : -1;
    return index < 0 ? NULL : c->bound[index];
}

static const fxp_type *type_of(const counted_call *c, const fxp_arg *arg) {
    return arg && arg->kind == FXP_ARG_NODE ? c->types->bounded[arg->node->id] : NULL;
}

static const fxp_expr *number_of(const counted_call *c, const fxp_arg *arg) {
    if (arg && (arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_BOOL)) return fxp_int(c->sym, arg->integer);
    const fxp_type *type = type_of(c, arg);
    return type && type->value ? type->value : c->sym->invalid;
}

/* A tensor without axes is only multiplied by, and so has no size to sum over. */
static const fxp_expr *size_at(const counted_call *c, const fxp_type *tensor, const fxp_expr *axis) {
    if (!tensor->rank) return c->sym->zero;
    if (!fxp_is_int(axis) || axis->value < -tensor->rank || axis->value >= tensor->rank)
        return c->sym->invalid;
    return tensor->sizes[axis->value < 0 ? axis->value + tensor->rank : axis->value];
}

static int read_end_of_run(fxp_size_reader *r, int rank, int otherwise) {
    const char next = *fxp_next_token(&r->in);
    const fxp_expr *end = next == ':' || next == ']' ? NULL : fxp_read_size(r);
    const int axis = !end ? otherwise : (int)end->value + (end->value < 0 ? rank : 0);
    return axis < 0 ? 0 : axis > rank ? rank : axis;
}

/* subscript = axes | axis | first? ":" end? */
static const fxp_expr *read_subscript(fxp_size_reader *r, const counted_call *c, const fxp_type *tensor) {
    const fxp_expr *product = c->sym->one;
    const fxp_cursor start = r->in;
    const fxp_arg *axes = argument(c, fxp_accept_name(c->sym->ctx, &r->in));
    if (axes && fxp_is_sequence(axes)) {
        for (size_t i = 0; i < axes->count; i++)
            product = fxp_mul(c->sym, product, size_at(c, tensor, number_of(c, &axes->items[i])));
        return product;
    }
    r->in = start;
    if (r->in.at[strcspn(r->in.at, ":]")] == ']') {
        const fxp_expr *axis = fxp_read_size(r);
        return axis ? size_at(c, tensor, axis) : c->sym->invalid;
    }
    int axis = read_end_of_run(r, tensor->rank, 0);
    (void)fxp_accept(&r->in, ":");
    for (const int end = read_end_of_run(r, tensor->rank, tensor->rank); axis < end; axis++)
        product = fxp_mul(c->sym, product, tensor->sizes[axis]);
    return product;
}

static const fxp_expr *read_indexed(fxp_size_reader *r, const counted_call *c, const char *name) {
    const fxp_arg *arg = argument(c, name);
    if (arg && fxp_is_sequence(arg)) {
        const fxp_expr *index = fxp_read_size(r);
        return index && (size_t)index->value < arg->count ? number_of(c, &arg->items[index->value])
                                                          : c->sym->invalid;
    }
    const fxp_type *type = strcmp(name, "result") == 0 ? c->types->bounded[c->call->id] : type_of(c, arg);
    if (type && type->count) type = type->items[0];
    return type && type->kind == FXP_TYPE_TENSOR ? read_subscript(r, c, type) : c->sym->invalid;
}

static const fxp_expr *apply(const counted_call *c, const char *function, const fxp_arg *arg) {
    fxp_sym *s = c->sym;
    if (!arg) return s->invalid;
    if (strcmp(function, "without") == 0) return arg->kind == FXP_ARG_NONE ? s->one : s->invalid;
    if (strcmp(function, "contraction") == 0)
        return fxp_count_contraction(c->types, arg->text, argument(c, "tensors"), argument(c, "path"));
    const fxp_expr *elements = fxp_is_sequence(arg) ? s->zero : s->invalid;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++) {
        const fxp_type *tensor = type_of(c, &arg->items[i]);
        if (tensor && tensor->rank == 2) elements = fxp_add(s, elements, fxp_numel(s, tensor));
    }
    return elements;
}

/* operand = function "(" parameter ")" | parameter "[" subscript "]" | parameter */
static const fxp_expr *read_operand(fxp_size_reader *r) {
    const counted_call *c = r->state;
    const fxp_cursor start = r->in;
    const char *name = fxp_accept_name(c->sym->ctx, &r->in);
    const fxp_expr *value;
    if (fxp_accept(&r->in, "[")) {
        value = read_indexed(r, c, name);
        (void)fxp_accept(&r->in, "]");
    } else if (!fxp_accept(&r->in, "(")) {
        value = number_of(c, argument(c, name));
    } else if (fxp_lists_word("without contraction matrices", name)) {
        value = apply(c, name, argument(c, fxp_accept_name(c->sym->ctx, &r->in)));
        (void)fxp_accept(&r->in, ")");
    } else {
        r->in = start;
        return NULL;
    }
    if (fxp_is_invalid(value)) r->problem = "the call has no count";
    return r->problem ? NULL : value;
}

/* What an operator of a user's or of another library does is not known. */
static bool is_known(const fxp_op *op) {
    return op && !op->custom && (op->rule || fxp_starts_with(op->name, "aten."));
}

const fxp_expr *fxp_count_flops(const fxp_cost_types *types, const fxp_node *call) {
    fxp_program *program = types->program;
    for (size_t i = 0; i < call->arg_count; i++) {
        const fxp_op *inner =
            call->args[i].kind == FXP_ARG_OPERATOR ? fxp_find_op(program, call->args[i].text) : call->op;
        if (inner != call->op && (!is_known(inner) || inner->flops)) return NULL;
    }
    if (!is_known(call->op)) return NULL;
    if (!call->op->flops) return program->sym->zero;
    counted_call c = {types, call, bind(program->ctx, call), program->sym};
    if (!c.bound) return NULL;
    fxp_size_reader reader = {program->sym, fxp_cursor_over(call->op->flops), read_operand, .state = &c};
    const fxp_expr *count = fxp_read_size(&reader);
    return !count && reader.past_limit ? program->sym->invalid : count;
}
