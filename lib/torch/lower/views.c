/* Follows views while writes in place are rewritten: which step holds a tensor now, and which would miss a
 * write. */
#include <string.h>

#include "base/limits.h"
#include "torch/lower/scope.h"

void fxp_refuse_write(fxp_scope *scope, const char *why) {
    fxp_refuse(scope, "call run_decompositions({}) on the program first, or pass --target torch-2.6",
               "PyTorch 2.4 loads no operator that writes in place, and %s", why);
}

fxp_step *fxp_first_operand(const fxp_step *call) {
    return call->node.arg_count && call->node.args[0].kind == FXP_ARG_NODE ? fxp_step_of(call->node.args)
                                                                           : NULL;
}

fxp_step_facts *fxp_tracked(fxp_scope *scope, fxp_step *step) {
    fxp_memories *memories = &scope->all->memories;
    fxp_step_facts *facts = fxp_facts_of(scope, step);
    if (facts->memory) return facts;
    facts->input = step->node.kind == FXP_PLACEHOLDER ? step : NULL;
    facts->memory = facts->input ? fxp_input_memory(memories, step->node.input) : fxp_new_memory(memories);
    return facts;
}

static void describe_results(fxp_scope *scope, fxp_step *step, const fxp_step_facts *like) {
    *fxp_facts_of(scope, step) = *like;
    for (size_t i = 0; i < step->node.type->count; i++) describe_results(scope, step->results[i], like);
}

static bool any_is_relaid(const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_step_facts *facts = args[i].kind == FXP_ARG_NODE ? fxp_step_of(&args[i])->facts : NULL;
        if (facts ? facts->relaid : fxp_is_sequence(&args[i]) && any_is_relaid(args[i].items, args[i].count))
            return true;
    }
    return false;
}

/* Batch norm stays as it is and still writes, but to a copy if an earlier write was rewritten. */
static void need_real_statistics(fxp_scope *scope, const fxp_step *call, const fxp_operands *written) {
    for (size_t i = 0; fxp_has_trait(call->node.op, FXP_UPDATES_STATISTICS) && i < written->count; i++)
        if (fxp_last_write(fxp_tracked(scope, (fxp_step *)written->items[i])->memory))
            fxp_refuse_write(scope, "after one this call would update a copy of its running statistics");
}

void fxp_track_aliases(fxp_scope *scope, fxp_step *call) {
    fxp_lowering *all = scope->all;
    const fxp_node *node = &call->node;
    const fxp_step *first = fxp_first_operand(call);
    if (first && fxp_has_trait(node->op, FXP_READS_STRIDES | FXP_NEEDS_STRIDES) &&
        any_is_relaid(node->args, 1))
        fxp_refuse_write(scope, fxp_format(all->ctx, "after one %s could find other strides", node->target));
    fxp_find_effects(all->ctx, node, &all->effects);
    need_real_statistics(scope, call, &all->effects.written);
    if (first && first->node.type && fxp_has_trait(node->op, FXP_CASTS) &&
        first->node.type->dtype != node->type->dtype)
        all->effects.shared.count = 0;
    fxp_step_facts result = {.writes_seen = all->memories.clock,
                             .relaid = any_is_relaid(node->args, node->arg_count)};
    for (size_t i = 0; i < all->effects.shared.count; i++) {
        fxp_step *operand = (fxp_step *)all->effects.shared.items[i];
        if (!operand->node.type || operand->node.type->kind != FXP_TYPE_TENSOR) continue;
        result.memory = fxp_either_memory(&all->memories, result.memory, fxp_tracked(scope, operand)->memory);
        result.viewed = call;
    }
    if (result.memory && all->effects.may_return) fxp_mark_memory(result.memory, FXP_LENT);
    if (result.memory || result.relaid) describe_results(scope, call, &result);
}

fxp_step *fxp_after_writes(fxp_step *step) {
    fxp_step *latest = step;
    while (latest->facts && latest->facts->successor) latest = latest->facts->successor;
    if (latest != step) step->facts->successor = latest;
    return latest;
}

fxp_step *fxp_present_value(fxp_scope *scope, fxp_step *step) {
    if (!step->facts && !(scope->all->memories.clock && step->node.kind == FXP_PLACEHOLDER)) return step;
    fxp_step *const first = fxp_after_writes(step), *present = first;
    while (fxp_tracked(scope, present)->reshaped) present = fxp_after_writes(present->facts->reshaped);
    if (present != first) first->facts->reshaped = present;
    if (present->node.type && present->node.type->kind == FXP_TYPE_TENSOR &&
        fxp_last_write(present->facts->memory) > present->facts->writes_seen)
        fxp_refuse_write(scope, fxp_format(scope->all->ctx,
                                           "'%s' would miss such a write to memory that it may share",
                                           step->node.name ? step->node.name : "a result"));
    return present;
}

/* The calls that lead to a tensor from the one that is all of its memory, the last first. */
typedef struct lineage {
    const fxp_step *views[FXP_MAX_NESTING];
    size_t count;
    const fxp_step *root; /* NULL unless each view is known to take no element twice */
} lineage;

static lineage lineage_of(fxp_scope *scope, fxp_step *step) {
    lineage found = {0};
    while (step && fxp_tracked(scope, step)->viewed) {
        const fxp_step *view = step->facts->viewed;
        if (found.count == FXP_MAX_NESTING || !fxp_has_trait(view->node.op, FXP_ONE_TO_ONE)) return found;
        found.views[found.count++] = view;
        step = fxp_first_operand(view);
    }
    found.root = step ? fxp_after_writes(step) : NULL;
    return found;
}

bool fxp_is_one_to_one(fxp_scope *scope, fxp_step *tensor) { return lineage_of(scope, tensor).root != NULL; }

/* A select or a slice, as the positions that it takes along one axis. */
typedef struct part {
    fxp_arg axis, start, end, step;
    bool selects;
} part;

static fxp_arg argument_named(const fxp_step *call, const char *name, int64_t otherwise) {
    for (size_t i = 0; i < call->node.arg_count; i++)
        if (strcmp(call->node.args[i].keyword, name) == 0 && call->node.args[i].kind != FXP_ARG_NONE)
            return call->node.args[i];
    return fxp_int_arg(otherwise);
}

static bool find_part(const fxp_step *view, part *found) {
    found->selects = strcmp(view->node.target, "aten.select.int") == 0;
    if (!found->selects && strcmp(view->node.target, "aten.slice.Tensor") != 0) return false;
    found->axis = argument_named(view, "dim", 0);
    found->start = argument_named(view, found->selects ? "index" : "start", 0);
    found->end = found->selects ? found->start : argument_named(view, "end", INT64_MAX);
    found->step = argument_named(view, "step", 1);
    return true;
}

static bool same_number(fxp_arg a, fxp_arg b) {
    return a.kind == b.kind && (a.kind == FXP_ARG_NODE ? a.node == b.node : a.integer == b.integer);
}

/* Two positions compare only if they count from the same end. */
static bool ends_before(const part *a, const part *b) {
    if (a->end.kind != FXP_ARG_INT || b->start.kind != FXP_ARG_INT)
        return !a->selects && same_number(a->end, b->start);
    const int64_t end = a->end.integer, start = b->start.integer;
    return (end < 0) == (start < 0) && (a->selects ? end < start : end <= start);
}

bool fxp_are_same_or_apart(fxp_scope *scope, fxp_step *a, fxp_step *b) {
    if (!fxp_may_overlap(fxp_tracked(scope, a)->memory, fxp_tracked(scope, b)->memory)) return true;
    lineage left = lineage_of(scope, a), right = lineage_of(scope, b);
    if (!left.root || left.root != right.root) return false;
    while (left.count && right.count) {
        const fxp_step *one = left.views[--left.count], *other = right.views[--right.count];
        part p, q;
        if (one == other) continue; /* the same view, or two pieces of one split */
        if (!find_part(one, &p) || !find_part(other, &q) || !same_number(p.axis, q.axis)) return false;
        if (ends_before(&p, &q) || ends_before(&q, &p)) return true;
        if (p.selects != q.selects || !same_number(p.start, q.start) || !same_number(p.end, q.end) ||
            !same_number(p.step, q.step))
            return false;
    }
    return left.count == right.count;
}

static bool is_used(const fxp_map *used, const fxp_step *step) {
    bool found = fxp_map_find(used, &step->node);
    for (size_t i = 0; !found && i < step->node.type->count; i++) found = is_used(used, step->results[i]);
    return found;
}

void fxp_need_statistics_kept(fxp_scope *scope) {
    fxp_lowering *all = scope->all;
    fxp_map used = {0};
    for (size_t i = 0; i < scope->out->outputs.count; i++)
        fxp_mark_operands(all->ctx, &used, &scope->out->outputs.items[i].value, 1);
    for (size_t i = scope->out->calls.count; i-- > 0;) {
        const fxp_step *call = scope->out->calls.items[i];
        if (is_used(&used, call)) {
            fxp_mark_operands(all->ctx, &used, call->node.args, call->node.arg_count);
        } else if (fxp_has_trait(call->node.op, FXP_UPDATES_STATISTICS)) {
            fxp_find_effects(all->ctx, &call->node, &all->effects);
            if (all->effects.written.count)
                fxp_refuse_write(scope,
                                 fxp_format(all->ctx,
                                            "it would drop '%s', whose result is unused, with its update "
                                            "of the running statistics",
                                            call->node.name));
        }
    }
}
