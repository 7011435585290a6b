/* Guards as assertion nodes, for all that PyTorch would not check by itself. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/lower/scope.h"

/* A guard that has yet to be asserted. */
struct fxp_duty {
    fxp_guard guard;
    bool done;
    fxp_duty *next; /* for the same node, or waiting for the same symbol */
};

static fxp_duty *new_duty(fxp_context *ctx, fxp_guard guard) {
    fxp_duty *duty = FXP_NEW(ctx, fxp_duty);
    duty->guard = guard;
    return duty;
}

void fxp_assign_duties(fxp_lowering *all) {
    if (!all->program->derived_guards.count) return;
    all->duties = FXP_NEW_ARRAY(all->ctx, fxp_duty *, all->program->node_count);
    for (size_t i = all->program->derived_guards.count; i-- > 0;) {
        fxp_guard guard = all->program->derived_guards.items[i];
        if (guard.kind != FXP_GUARD_DERIVED || !guard.node) continue;
        fxp_duty *duty = new_duty(all->ctx, guard);
        duty->next = all->duties[guard.node->id];
        all->duties[guard.node->id] = duty;
    }
}

/* Compilers paste the message into string literals and format strings of their own. */
static const char *plain_message(fxp_context *ctx, const char *message) {
    fxp_buffer out = {.ctx = ctx};
    for (const char *at = message; *at; at++)
        if ((unsigned char)*at >= ' ' && !strchr("\"'\\{}", *at)) fxp_put_char(&out, *at);
    return fxp_name(ctx, fxp_buffer_text(&out));
}

void fxp_assert(fxp_scope *scope, fxp_arg condition, const char *message) {
    fxp_lowering *all = scope->all;
    if (condition.kind == FXP_ARG_NONE || (condition.kind == FXP_ARG_BOOL && condition.integer)) return;
    fxp_arg text = {.kind = FXP_ARG_STRING, .text = plain_message(all->ctx, message)};
    fxp_leave_name_to_loader(scope, "_assert_scalar_default");
    fxp_note_assertion(scope,
                       fxp_add_call(scope, "aten._assert_scalar.default",
                                    fxp_new_type(all->ctx, FXP_TYPE_NONE), (fxp_arg[]){condition, text}, 2));
}

/* The loader would rewrite the data-dependent symbol in dims, and then fail to find where it comes from. */
static bool ties_data_to_dims(const fxp_lowering *all, const fxp_expr *condition) {
    if (condition->kind == FXP_EXPR_AND)
        return ties_data_to_dims(all, condition->args[0]) || ties_data_to_dims(all, condition->args[1]);
    if (condition->kind != FXP_EXPR_ZERO) return false;
    fxp_exprs symbols = {0};
    fxp_collect_symbols(all->ctx, condition, &symbols);
    size_t on_data = 0;
    for (size_t i = 0; i < symbols.count; i++) on_data += fxp_is_data_symbol(all->program, symbols.items[i]);
    return on_data && on_data < symbols.count;
}

void fxp_note_assertion(fxp_scope *scope, const fxp_step *assertion) {
    fxp_lowering *all = scope->all;
    if (!assertion->node.arg_count) return;
    const fxp_arg *condition = &assertion->node.args[0];
    const fxp_expr *holds = fxp_operand_value(scope, *condition);
    if (holds->sort != FXP_SORT_BOOL || condition->kind != FXP_ARG_NODE) return;
    fxp_step_of(condition)->asserted = true;
    if (!scope->outer) fxp_assume(all->enforced, holds);
    /* The loader reasons about an asserted condition, and fails on a function that it does not know. */
    if (!fxp_is_loadable_size(holds) || ties_data_to_dims(all, holds))
        condition->node->type = fxp_new_sym(all->ctx, all->sym->yes);
}

static const char *why(fxp_context *ctx, const fxp_guard *guard) {
    if (guard->reason && guard->node && guard->node->name)
        return fxp_format(ctx, "%s needs it: %s", guard->node->name, guard->reason);
    if (guard->reason) return guard->reason;
    return guard->kind == FXP_GUARD_TRACED ? "recorded when the graph was traced" : "promised in the spec";
}

static void refuse_guard(fxp_scope *scope, const fxp_guard *guard, const char *help, const char *problem) {
    fxp_context *ctx = scope->all->ctx;
    const char *message =
        fxp_format(ctx, "PyTorch %s could not check the guard %s: %s", fxp_release_name(scope->all->oldest),
                   guard->condition ? fxp_expr_text(ctx, guard->condition) : guard->code, problem);
    scope->all->refused = true;
    if (guard->node)
        fxp_report_node(ctx, guard->node, FXP_ERROR, FXP_UNSERIALIZABLE, "%s", message)->help = help;
    else
        fxp_error(ctx, FXP_UNSERIALIZABLE, guard->place, "%s", message)->help = help;
}

static void assert_condition(fxp_scope *scope, const fxp_guard *guard, const fxp_expr *condition) {
    fxp_lowering *all = scope->all;
    if (fxp_prove(all->enforced, condition) == FXP_ALWAYS) return;
    if (condition->kind == FXP_EXPR_AND) {
        for (size_t i = 0; i < condition->count; i++) assert_condition(scope, guard, condition->args[i]);
        return;
    }
    if (all->only_judged && fxp_is_plain_arithmetic(scope, condition)) {
        if (!scope->outer) fxp_assume(all->enforced, condition);
        return;
    }
    fxp_arg value = fxp_compute_expr(scope, condition);
    if (value.kind == FXP_ARG_NONE) value = fxp_compute_expr(scope, fxp_simplify(all->enforced, condition));
    if (value.kind == FXP_ARG_NONE)
        refuse_guard(scope, guard, "narrow the dims until the guard always holds, or pass a later --target",
                     "that release lacks the operators for it");
    fxp_assert(scope, value,
               fxp_format(all->ctx, "expected %s%s (%s)", fxp_expr_text(all->ctx, condition),
                          fxp_symbol_legend(scope, condition), why(all->ctx, guard)));
}

/* Asserts the guard now, or as soon as its symbols can be read. */
static void attempt(fxp_scope *scope, fxp_duty *duty, bool first_time) {
    fxp_context *ctx = scope->all->ctx;
    const fxp_expr *missing = fxp_missing_symbol(scope, duty->guard.condition);
    if (!missing) {
        duty->done = true;
        assert_condition(scope, &duty->guard, duty->guard.condition);
        return;
    }
    fxp_map_slot *slot = fxp_map_insert(ctx, &scope->waiting, missing);
    duty->next = slot->value;
    slot->value = duty;
    if (first_time) FXP_PUSH(ctx, scope->postponed, duty);
}

static void take_on(fxp_scope *scope, fxp_guard guard) {
    attempt(scope, new_duty(scope->all->ctx, guard), true);
}

void fxp_wake_duties(fxp_scope *scope, const fxp_expr *symbol) {
    for (fxp_duty *duty = fxp_map_get(&scope->waiting, symbol); duty; duty = duty->next)
        FXP_PUSH(scope->all->ctx, scope->ready, duty);
}

void fxp_assert_ready(fxp_scope *scope) {
    for (size_t i = 0; i < scope->ready.count; i++) attempt(scope, scope->ready.items[i], false);
    scope->ready.count = 0;
}

void fxp_assert_before(fxp_scope *scope, const fxp_node *node) {
    if (!scope->all->duties) return;
    for (const fxp_duty *duty = scope->all->duties[node->id]; duty; duty = duty->next)
        take_on(scope, duty->guard);
}

static void assert_range(fxp_scope *scope, const fxp_dim *dim, fxp_range range) {
    fxp_sym *s = scope->all->sym;
    if (dim->symbol->sort != FXP_SORT_INT || fxp_missing_symbol(scope, dim->symbol)) return;
    if (scope->all->only_judged && fxp_is_plain_arithmetic(scope, dim->symbol)) {
        fxp_assume_range(scope->all->enforced, dim->symbol, range);
        return;
    }
    fxp_guard guard = {.reason = "the range of the dim", .place = dim->place};
    if (range.min != FXP_NO_MIN)
        assert_condition(scope, &guard, fxp_ge(s, dim->symbol, fxp_int(s, range.min)));
    if (range.max != FXP_NO_MAX)
        assert_condition(scope, &guard, fxp_le(s, dim->symbol, fxp_int(s, range.max)));
}

/* What PyTorch does check of a size or integer that the user passes, or what goes without saying. */
static void trust_extent(fxp_scope *scope, const fxp_step *input, int axis, const fxp_expr *size) {
    fxp_lowering *all = scope->all;
    const fxp_dim *dim = size->kind == FXP_EXPR_SYMBOL ? fxp_find_dim(all->program, size) : NULL;
    if (!dim) return;
    fxp_range checked = {axis < 0 ? FXP_NO_MIN : 0, FXP_NO_MAX};
    if (input->node.input->kind == FXP_INPUT_USER) {
        checked.max = dim->range.max;
        if (dim->range.min > FXP_UNCHECKED_MINIMUM) checked.min = dim->range.min;
    }
    fxp_assume_range(all->enforced, size, checked);
}

/* PyTorch does not always check a size such as 2*n + 1. */
static void assert_extent(fxp_scope *scope, fxp_step *input, int axis, const fxp_expr *size) {
    fxp_context *ctx = scope->all->ctx;
    if (fxp_is_constant(size) || size->kind == FXP_EXPR_SYMBOL || fxp_missing_symbol(scope, size)) return;
    fxp_arg wanted = fxp_compute_expr(scope, size);
    fxp_arg holds = fxp_compute(scope, FXP_SIZE_EQ, fxp_read_extent(scope, input, axis, size), wanted);
    if (holds.kind == FXP_ARG_NONE)
        fxp_refuse(scope, "give that size a dim of its own", "PyTorch %s could not check the size %s",
                   fxp_release_name(scope->all->oldest), fxp_expr_text(ctx, size));
    fxp_assert(scope, holds,
               fxp_format(ctx, "expected %s to be %s%s", fxp_extent_text(ctx, input, axis),
                          fxp_expr_text(ctx, size), fxp_symbol_legend(scope, size)));
}

static void visit_extents(fxp_scope *scope, bool asserting) {
    for (size_t i = 0; i < scope->out->inputs.count; i++) {
        fxp_step *input = scope->out->inputs.items[i];
        const fxp_type *type = input->node.type;
        scope->at = scope->graph->placeholders.items[i];
        for (int axis = type && type->value ? -1 : 0; type && axis < type->rank; axis++) {
            const fxp_expr *size = axis < 0 ? type->value : type->sizes[axis];
            if (asserting)
                assert_extent(scope, input, axis, size);
            else
                trust_extent(scope, input, axis, size);
        }
    }
}

void fxp_assert_inputs(fxp_scope *scope) {
    const fxp_program *program = scope->all->program;
    visit_extents(scope, false);
    visit_extents(scope, true);
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        fxp_range range = dim->range;
        if (dim->kind != FXP_DIM_DECLARED && range.min <= FXP_UNCHECKED_MINIMUM) range.min = FXP_NO_MIN;
        assert_range(scope, dim, range);
    }
    bool code_is_kept = fxp_target_has(scope, FXP_HAS_GUARDS_CODE) && program->archive &&
                        fxp_find_note(&program->notes, FXP_NOTE_GUARDS_CODE);
    for (size_t i = 0; i < program->guards.count; i++) {
        const fxp_guard *guard = &program->guards.items[i];
        if (guard->condition)
            take_on(scope, *guard);
        else if (!code_is_kept)
            refuse_guard(scope, guard,
                         "export the original archive for torch-2.10 or later, or drop the guard",
                         "it is Python that fxport cannot turn into an assertion");
    }
}

void fxp_close_duties(fxp_scope *scope) {
    const fxp_program *program = scope->all->program;
    for (size_t i = 0; i < scope->postponed.count; i++) {
        const fxp_duty *duty = scope->postponed.items[i];
        if (duty->done || fxp_prove(scope->all->enforced, duty->guard.condition) == FXP_ALWAYS) continue;
        if (scope->outer) {
            take_on(scope->outer, duty->guard);
            continue;
        }
        /* A count that exists only inside an operator, such as a mask's in index_put, is checked there. */
        if (duty->guard.on_data && duty->guard.kind == FXP_GUARD_DERIVED) continue;
        const char *name = fxp_missing_symbol(scope, duty->guard.condition)->name;
        refuse_guard(scope, &duty->guard, fxp_format(scope->all->ctx, "give an input the size %s", name),
                     fxp_format(scope->all->ctx, "%s cannot be worked out from any value", name));
    }
    /* By now the graph's own assertions, which mostly say the same, have been seen. */
    for (size_t i = 0; !scope->outer && i < program->dims.count; i++)
        if (program->dims.items[i]->kind == FXP_DIM_DATA)
            assert_range(scope, program->dims.items[i], program->dims.items[i]->range);
}
