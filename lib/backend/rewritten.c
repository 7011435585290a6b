/* Reports the size operators that a backend takes, but not in the form that `export` gives them. */
#include "backend/parts.h"
#include "sym/size_operators.h"
#include "torch/lower/lower.h"

/* Whether the steps that lead to `value`, as far back as those in `seen`, include `target`. */
static bool uses(fxp_context *ctx, const fxp_arg *value, const char *target, fxp_map *seen) {
    const fxp_node *step = value->kind == FXP_ARG_NODE ? value->node : NULL;
    if (!step || step->kind != FXP_CALL || fxp_step_of(value)->style != FXP_STYLE_SIZE) return false;
    if (fxp_map_find(seen, step)) return false;
    fxp_map_set(ctx, seen, step, step);
    bool found = strcmp(step->target, target) == 0;
    for (size_t i = 0; !found && i < step->arg_count; i++) found = uses(ctx, &step->args[i], target, seen);
    return found;
}

static bool is_written_with(fxp_context *ctx, const fxp_lowered *lowered, const fxp_node *call,
                            const char *target) {
    fxp_map seen = {0};
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i].kind != FXP_ARG_NODE) continue;
        const fxp_arg operand = lowered->stand_ins[call->args[i].node->id];
        if (operand.kind == FXP_ARG_NODE) fxp_map_set(ctx, &seen, operand.node, operand.node);
    }
    return uses(ctx, &lowered->stand_ins[call->id], target, &seen);
}

/* What the lowering has to say is said for the targets. */
static const fxp_lowered *lower_quietly(fxp_program *program) {
    const fxp_lowered **lowered = FXP_NEW(program->ctx, const fxp_lowered *);
    fxp_aside ignored;
    const fxp_target target = fxp_parse_target(program->ctx, "torch");
    FXP_ASIDE(program->ctx, &ignored, *lowered = fxp_lower(program, &target));
    return *lowered;
}

/* Of all that rewrites are made of, only a choice is more than plain arithmetic. */
void fxp_check_backend_rewrites(const fxp_backend_check *check) {
    fxp_context *ctx = check->ctx;
    const char *choice = fxp_name(ctx, fxp_size_operator_of(FXP_SIZE_CHOICE)->target);
    if (!fxp_goes_by_export(check->program) || fxp_takes_as_it_is(ctx, check->backend, choice)) return;
    const fxp_lowered *lowered = lower_quietly(check->program);
    const fxp_node *first = NULL;
    size_t count = 0;
    for (size_t i = 0; lowered && i < lowered->changed.count; i++) {
        const fxp_node *call = lowered->changed.items[i];
        if (!check->reaches[call->id] || call->type->kind != FXP_TYPE_SYM) continue;
        if (fxp_support_of(ctx, check->backend, call).level == FXP_REFUSED) continue;
        if (is_written_with(ctx, lowered, call, choice) && !count++) first = call;
    }
    if (first)
        fxp_report_node(ctx, first, FXP_ERROR, FXP_UNSUPPORTED_OP,
                        "%s does not take %s (%zu call%s), with which fxport's archive writes %s",
                        check->backend->name, choice, count, fxp_plural(count), first->target)
            ->help = "give the dim a `max`, or round in integers, as in (n + 2) // 3 for math.ceil(n / 3)";
}
