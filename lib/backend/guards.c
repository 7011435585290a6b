/* Reports the guards that keep a graph from giving other numbers than its model, and that a backend loses. */
#include "backend/parts.h"
#include "container/container.h"
#include "graph/dim_names.h"
#include "graph/source_line.h"
#include "torch/python_code.h"
#include "verify/python_help.h"
#include "verify/verify.h"

/* Each report, and each size that might excuse a guard, costs a proof. */
enum { LEAST_TRACED_SIZE = 2, MOST_REPORTED = 50, MOST_EXCUSES = 64 };

typedef struct auditor {
    const fxp_backend_check *check;
    fxp_program *program;
    bool exported;      /* the backend gets an archive of fxport's, where guards are assertion nodes */
    fxp_facts *settled; /* the guards that are enforced or reported */
    fxp_exprs sizes;    /* of all tensors, each once, if they are dynamic */
    size_t count;
} auditor;

static void list_sizes(auditor *a) {
    fxp_map listed = {0};
    FXP_EACH_NODE (node, a->program->graph) {
        const fxp_type *type = node->type;
        for (int axis = 0; type && type->kind == FXP_TYPE_TENSOR && axis < type->rank; axis++) {
            if (fxp_is_int(type->sizes[axis]) || fxp_map_find(&listed, type->sizes[axis])) continue;
            fxp_map_set(a->check->ctx, &listed, type->sizes[axis], node);
            FXP_PUSH(a->check->ctx, a->sizes, type->sizes[axis]);
        }
    }
}

static bool shares_symbol(const fxp_expr *e, const fxp_exprs *symbols) {
    for (size_t i = 0; i < symbols->count; i++)
        if (fxp_mentions(e, symbols->items[i])) return true;
    return false;
}

/* The model needs it too, or it fails only where a tensor has a size of 0 or 1. Tracing excludes those sizes
 * everywhere, and `edge-size` reports where they matter. */
static bool is_harmless(const auditor *a, const fxp_expr *condition) {
    fxp_sym *s = a->program->sym;
    const fxp_expr *least = fxp_int(s, LEAST_TRACED_SIZE);
    fxp_exprs symbols = {0};
    fxp_collect_symbols(s->ctx, condition, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim_site *site = fxp_site_of(a->program, symbols.items[i]);
        if (site && site->axis != FXP_NO_AXIS)
            condition = fxp_or(s, condition, fxp_lt(s, symbols.items[i], least));
    }
    if (fxp_binds_model(a->program, condition)) return true;
    for (size_t i = 0, tried = 0; i < a->sizes.count && tried < MOST_EXCUSES; i++) {
        const fxp_expr *size = a->sizes.items[i];
        if (!size->count || !shares_symbol(size, &symbols)) continue;
        tried++;
        if (fxp_binds_model(a->program, fxp_or(s, condition, fxp_lt(s, size, least)))) return true;
    }
    return false;
}

static const char *export_help(const auditor *a) {
    return a->program->archive && a->program->archive->lent
               ? "fxport.save and `fxport export` write guards as assertion nodes, which it keeps"
               : "`fxport export` writes guards as assertion nodes, which it keeps";
}

static void report(auditor *a, const fxp_guard *guard, const char *why, const char *help) {
    fxp_context *ctx = a->check->ctx;
    const fxp_expr *condition = guard->condition;
    if (a->count++ >= MOST_REPORTED) return;
    const fxp_advice advice = condition && fxp_is_from_pytorch(a->program)
                                  ? fxp_advise_on_guard(a->program, condition, NULL)
                                  : (fxp_advice){0};
    const char *message = fxp_format(
        ctx, "%s does not enforce %s, which %s: %s, so other sizes may give wrong numbers",
        a->check->backend->name,
        condition ? fxp_python_text(a->program, condition) : fxp_code_excerpt(ctx, guard->code),
        guard->kind == FXP_GUARD_TRACED ? "PyTorch assumed while tracing" : "the graph relies on", why);
    fxp_diagnostic *found =
        guard->node ? fxp_report_node(ctx, guard->node, FXP_ERROR, FXP_DROPPED_GUARD, "%s", message)
                    : fxp_error(ctx, FXP_DROPPED_GUARD, guard->place, "%s", message);
    if (advice.shown_by && !found->origin)
        found->origin = fxp_source_line_text(ctx, fxp_source_line_of(ctx, advice.shown_by));
    found->help = help ? help
                  : advice.help
                      ? advice.help
                      : "change the model so that it does not depend on this, or make the size static";
    if (condition) fxp_assume(a->settled, condition);
}

static void audit(auditor *a, const fxp_guard *guard, bool in_ranges) {
    const fxp_backend *backend = a->check->backend;
    const fxp_expr *condition = guard->condition;
    const bool keeps = backend->assertions == FXP_ASSERTIONS_KEPT;
    if (!condition) {
        report(a, guard, "it is Python code that no assertion can stand for", NULL);
        return;
    }
    if (keeps && !in_ranges && (a->exported || guard->kind == FXP_GUARD_ASSERTED)) {
        fxp_assume(a->settled, condition);
        return;
    }
    if (in_ranges && backend->checks_ranges) return;
    if (a->count < MOST_REPORTED && (fxp_proves(a->settled, condition) || is_harmless(a, condition))) return;
    if (!keeps)
        report(a, guard, "it discards guards and assertions", NULL);
    else if (in_ranges)
        report(a, guard, "that is now a dim's range, which it does not check", NULL);
    else
        report(a, guard, "it ignores guard code", export_help(a));
}

/* Those that a dim's range implies come last, since they often follow from another. */
static void audit_all(auditor *a) {
    const fxp_program *program = a->program;
    FXP_VEC(const fxp_guard *) guards = {0}, ranged = {0};
    for (size_t i = 0; i < program->derived_guards.count; i++) {
        const fxp_guard *guard = &program->derived_guards.items[i];
        if (!guard->on_data && (guard->kind == FXP_GUARD_ASSERTED || guard->decides))
            FXP_PUSH(program->ctx, guards, guard);
    }
    for (size_t i = 0; i < program->guards.count; i++)
        if (program->guards.items[i].kind == FXP_GUARD_TRACED)
            FXP_PUSH(program->ctx, guards, &program->guards.items[i]);
    fxp_facts *ranges = fxp_recorded_ranges(program);
    for (size_t i = 0; i < guards.count; i++) {
        if (guards.items[i]->condition && fxp_proves(ranges, guards.items[i]->condition))
            FXP_PUSH(program->ctx, ranged, guards.items[i]);
        else
            audit(a, guards.items[i], false);
    }
    for (size_t i = 0; i < ranged.count; i++) audit(a, ranged.items[i], true);
}

void fxp_check_backend_guards(const fxp_backend_check *check) {
    fxp_program *program = check->program;
    /* Each dynamic size is an error already. */
    if (check->backend->static_shapes) return;
    auditor a = {check, program, fxp_goes_by_export(program), .settled = fxp_facts_new(program->sym)};
    list_sizes(&a);
    audit_all(&a);
    if (a.count > MOST_REPORTED)
        fxp_error(check->ctx, FXP_DROPPED_GUARD, FXP_NOWHERE, "%s may drop up to %zu more guards",
                  check->backend->name, a.count - MOST_REPORTED);
    if (program->guards_left_out_by)
        fxp_warning(check->ctx, FXP_INCOMPLETE_INPUT, FXP_NOWHERE,
                    "cannot tell whether %s drops a guard: the input leaves out those that PyTorch assumed",
                    check->backend->name)
            ->help = "check the live program, or an archive that PyTorch 2.10 or later saved; or pass "
                     "--assume-complete";
}
