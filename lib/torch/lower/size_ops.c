/* Size operators: as they are where the target has them, and otherwise through rewrites.c. */
#include <math.h>

#include "torch/lower/scope.h"

static const char *target_of(fxp_size_op op) { return fxp_size_operator_of(op)->target; }
static size_t arity(fxp_size_op op) { return fxp_size_operator_of(op)->unary ? 1 : 2; }

static unsigned releases_of(fxp_scope *scope, fxp_size_op op) {
    fxp_lowering *all = scope->all;
    if (op == FXP_SIZE_POS) return 0; /* it can be saved, but the loader's verifier rejects it */
    if (!all->size_ops[op]) all->size_ops[op] = fxp_find_op(all->program, fxp_name(all->ctx, target_of(op)));
    return all->size_ops[op] ? all->size_ops[op]->releases : 0;
}

const fxp_expr *fxp_operand_value(const fxp_scope *scope, fxp_arg operand) {
    fxp_sym *s = scope->all->sym;
    switch (operand.kind) {
    case FXP_ARG_BOOL: return fxp_bool(s, operand.integer != 0);
    case FXP_ARG_INT: return fxp_int(s, operand.integer);
    case FXP_ARG_FLOAT: return fxp_float(s, operand.real);
    case FXP_ARG_NODE: return operand.node->type->value ? operand.node->type->value : s->invalid;
    default: return s->invalid;
    }
}

fxp_arg fxp_constant_operand(const fxp_expr *constant) {
    if (constant->kind == FXP_EXPR_FLOAT) return (fxp_arg){.kind = FXP_ARG_FLOAT, .real = constant->real};
    return (fxp_arg){.kind = fxp_is_int(constant) ? FXP_ARG_INT : FXP_ARG_BOOL, .integer = constant->value};
}

static bool is_unwritten(fxp_arg operand) {
    const fxp_step_facts *facts = operand.kind == FXP_ARG_NODE ? fxp_step_of(&operand)->facts : NULL;
    return facts && facts->unwritten;
}

static bool is_negative_literal(fxp_arg a) {
    return a.kind == FXP_ARG_INT ? a.integer < 0 : a.kind == FXP_ARG_FLOAT && signbit(a.real);
}

static fxp_arg append(fxp_scope *scope, fxp_size_op op, const fxp_expr *value, const fxp_arg *operands,
                      size_t count) {
    bool holds_floats = fxp_target_has(scope, FXP_HAS_FLOATS);
    if (fxp_is_invalid(value) || (value->sort == FXP_SORT_FLOAT && !holds_floats)) return FXP_NO_OPERAND;
    for (size_t i = 0; i < count; i++)
        if (is_unwritten(operands[i])) return FXP_NO_OPERAND;
    /* PyTorch generates -1 ** n, without parentheses. */
    if (op == FXP_SIZE_POW && is_negative_literal(operands[0]))
        return append(scope, op, value, (fxp_arg[]){fxp_name_literal(scope, operands[0]), operands[1]}, 2);
    return fxp_step_arg(
        fxp_add_call(scope, target_of(op), fxp_new_sym(scope->all->ctx, value), operands, count));
}

static fxp_arg compute_float(fxp_scope *scope, fxp_size_op op, const fxp_expr *value, fxp_arg a, fxp_arg b) {
    fxp_arg result = FXP_NO_OPERAND;
    if (!fxp_target_has(scope, FXP_HAS_FLOATS)) {
        fxp_step *step = fxp_new_step(scope, FXP_CALL, fxp_new_sym(scope->all->ctx, value));
        fxp_facts_of(scope, step)->unwritten = true;
        result = fxp_step_arg(step);
    } else if (fxp_target_has(scope, releases_of(scope, op))) {
        result = append(scope, op, value, (fxp_arg[]){a, b}, arity(op));
    } else {
        return fxp_rewrite(scope, op, a, b);
    }
    if (result.kind == FXP_ARG_NODE)
        fxp_facts_of(scope, fxp_step_of(&result))->fraction = fxp_fraction_of(scope, op, a, b);
    return result;
}

bool fxp_is_choice_of_literals(const fxp_node *call) {
    return call->target && strcmp(call->target, target_of(FXP_SIZE_CHOICE)) == 0 && call->arg_count == 3 &&
           call->args[1].kind == FXP_ARG_INT && call->args[2].kind == FXP_ARG_INT;
}

/* sym_ite(flag, 1, 0) == 1 is flag. That is how torch._check(flag.item()) is traced, and 2.10 cannot
 * decompose a graph that asserts it. */
static fxp_arg compare_choice(fxp_scope *scope, fxp_size_op op, const fxp_node *choice, fxp_arg literal) {
    const bool if_true = fxp_compute(scope, op, choice->args[1], literal).integer;
    if (if_true == (bool)fxp_compute(scope, op, choice->args[2], literal).integer)
        return (fxp_arg){.kind = FXP_ARG_BOOL, .integer = if_true};
    const fxp_arg condition = {.kind = FXP_ARG_NODE, .node = choice->args[0].node};
    return if_true ? condition : fxp_compute_unary(scope, FXP_SIZE_NOT, condition);
}

fxp_arg fxp_compute(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    fxp_sym *s = scope->all->sym;
    const fxp_expr *first = fxp_operand_value(scope, a), *second = fxp_operand_value(scope, b);
    if (fxp_is_invalid(first) || fxp_is_invalid(second)) return FXP_NO_OPERAND;
    const fxp_size_operator *meaning = fxp_size_operator_of(op);
    const fxp_expr *value = meaning->unary ? meaning->unary(s, first) : meaning->binary(s, first, second);
    bool loadable = fxp_target_has(scope, releases_of(scope, op)) && !is_unwritten(a) && !is_unwritten(b) &&
                    (value->sort != FXP_SORT_FLOAT || fxp_target_has(scope, FXP_HAS_FLOATS));
    bool literal = a.kind != FXP_ARG_NODE && b.kind != FXP_ARG_NODE;
    if (fxp_is_invalid(value)) return FXP_NO_OPERAND;
    if (meaning->level == FXP_BINDS_COMPARISON && b.kind == FXP_ARG_INT && a.kind == FXP_ARG_NODE &&
        fxp_is_choice_of_literals(a.node))
        return compare_choice(scope, op, a.node, b);
    if ((literal || !loadable) && fxp_is_constant(first) && fxp_is_constant(second) && fxp_is_constant(value))
        return fxp_constant_operand(value);
    if (value->sort == FXP_SORT_FLOAT) return compute_float(scope, op, value, a, b);
    if (!loadable) return fxp_rewrite(scope, op, a, b);
    return append(scope, op, value, (fxp_arg[]){a, b}, arity(op));
}

fxp_arg fxp_compute_unary(fxp_scope *scope, fxp_size_op op, fxp_arg a) {
    return fxp_compute(scope, op, a, fxp_int_arg(0));
}

/* When PyTorch traces the graph again, both arms must be literal or both symbolic. */
static fxp_arg choose_unlike(fxp_scope *scope, fxp_arg condition, fxp_arg then, fxp_arg otherwise) {
    fxp_arg difference = fxp_compute(scope, FXP_SIZE_SUB, then, otherwise);
    fxp_arg taken = fxp_compute(scope, FXP_SIZE_MUL, difference, fxp_as_number(scope, condition));
    return fxp_compute(scope, FXP_SIZE_ADD, otherwise, taken);
}

fxp_arg fxp_compute_choice(fxp_scope *scope, fxp_arg condition, fxp_arg then, fxp_arg otherwise) {
    if (condition.kind == FXP_ARG_BOOL) return condition.integer ? then : otherwise;
    const fxp_expr *first = fxp_operand_value(scope, then), *second = fxp_operand_value(scope, otherwise);
    const fxp_expr *value = fxp_choice(scope->all->sym, fxp_operand_value(scope, condition), first, second);
    if (condition.kind != FXP_ARG_NODE || fxp_is_invalid(first) || fxp_is_invalid(second))
        return FXP_NO_OPERAND;
    if (value->sort == FXP_SORT_INT && fxp_is_constant(first) != fxp_is_constant(second))
        return choose_unlike(scope, condition, then, otherwise);
    return append(scope, FXP_SIZE_CHOICE, value, (fxp_arg[]){condition, then, otherwise}, 3);
}

fxp_arg fxp_as_number(fxp_scope *scope, fxp_arg a) {
    if (fxp_operand_value(scope, a)->sort != FXP_SORT_BOOL) return a;
    return fxp_compute_choice(scope, a, fxp_int_arg(1), fxp_int_arg(0));
}

fxp_arg fxp_name_literal(fxp_scope *scope, fxp_arg literal) {
    fxp_size_op op = literal.kind == FXP_ARG_BOOL ? FXP_SIZE_EQ : FXP_SIZE_MUL;
    fxp_arg named =
        append(scope, op, fxp_operand_value(scope, literal), (fxp_arg[]){literal, fxp_int_arg(1)}, 2);
    if (named.kind != FXP_ARG_NODE) fxp_need(scope, FXP_HAS_FLOATS, "a float in a list of other things");
    return named;
}

static fxp_arg operand_of(fxp_scope *scope, const fxp_arg *arg) {
    return arg->kind == FXP_ARG_NODE ? scope->all->stand_ins[arg->node->id] : *arg;
}

static fxp_arg sum_of(fxp_scope *scope, const fxp_node *node) {
    fxp_arg terms = {.kind = FXP_ARG_LIST, .items = node->args, .count = node->arg_count};
    if (terms.count == 1 && fxp_is_sequence(node->args)) terms = node->args[0];
    fxp_arg sum = terms.count ? fxp_as_number(scope, operand_of(scope, terms.items)) : fxp_int_arg(0);
    for (size_t i = 1; i < terms.count; i++)
        sum = fxp_compute(scope, FXP_SIZE_ADD, sum, operand_of(scope, &terms.items[i]));
    return sum;
}

static fxp_arg compute_call(fxp_scope *scope, const fxp_node *node, fxp_size_op op) {
    if (op == FXP_SIZE_SUM) return sum_of(scope, node);
    const fxp_signature *signature = node->op->signature;
    const fxp_arg *bound[3] = {0};
    fxp_arg operands[3] = {0};
    fxp_binding_fault fault;
    if (signature->param_count > 3 || !fxp_bind(scope->all->ctx, signature, node, bound, &fault))
        return FXP_NO_OPERAND;
    for (size_t i = 0; i < signature->param_count; i++) operands[i] = operand_of(scope, bound[i]);
    if (op == FXP_SIZE_CHOICE) return fxp_compute_choice(scope, operands[0], operands[1], operands[2]);
    if (op == FXP_SIZE_MATH_SQRT) return fxp_compute_unary(scope, FXP_SIZE_SQRT, operands[0]);
    if (op == FXP_SIZE_MATH_POW)
        return fxp_compute(scope, FXP_SIZE_POW, fxp_compute_unary(scope, FXP_SIZE_FLOAT, operands[0]),
                           operands[1]);
    if (op == FXP_SIZE_ROUND && operands[1].kind != FXP_ARG_NONE) return FXP_NO_OPERAND;
    return arity(op) == 2 ? fxp_compute(scope, op, operands[0], operands[1])
                          : fxp_compute_unary(scope, op, operands[0]);
}

fxp_arg fxp_lower_size_call(fxp_scope *scope, const fxp_node *node, fxp_size_op op) {
    unsigned releases = releases_of(scope, op);
    if (!fxp_target_has(scope, releases)) FXP_PUSH(scope->all->ctx, scope->all->result->changed, node);
    fxp_arg result = compute_call(scope, node, op);
    if (result.kind != FXP_ARG_NONE) return result;
    if (fxp_target_has(scope, releases))
        fxp_need(scope, fxp_target_has(scope, FXP_HAS_FLOATS) ? 0 : FXP_HAS_FLOATS,
                 "%s of these operands, and integer arithmetic would not be exact", node->target);
    else
        fxp_need(scope, releases, "%s, and no exact rewrite of it exists for these operands", node->target);

    scope->all->size_reported = true;
    return fxp_refused_value(scope, node);
}
