/* Making steps, and refusing to. */
#include <string.h>

#include "torch/lower/scope.h"

static void add_results(fxp_scope *scope, fxp_step *step) {
    const fxp_type *type = step->node.type;
    step->results = FXP_NEW_ARRAY(scope->all->ctx, fxp_step *, type->count);
    for (size_t i = 0; i < type->count; i++) step->results[i] = fxp_new_step(scope, FXP_CALL, type->items[i]);
}

fxp_step *fxp_new_step(fxp_scope *scope, fxp_node_kind kind, const fxp_type *type) {
    fxp_step *step = FXP_NEW(scope->all->ctx, fxp_step);
    step->node.kind = kind;
    step->node.type = type;
    if (type && type->kind == FXP_TYPE_TUPLE) add_results(scope, step);
    scope->out->weight++;
    return step;
}

fxp_step_facts *fxp_facts_of(fxp_scope *scope, fxp_step *step) {
    if (!step->facts) step->facts = FXP_NEW(scope->all->ctx, fxp_step_facts);
    return step->facts;
}

/* "aten.sym_size.int" and "operator.mul" give "sym_size" and "mul". */
static const char *stem_of(fxp_context *ctx, const char *target) {
    const char *dot = strchr(target, '.'), *word = dot ? dot + 1 : target;
    return fxp_intern(ctx, word, strcspn(word, "."));
}

fxp_step *fxp_add_call(fxp_scope *scope, const char *target, const fxp_type *type, const fxp_arg *args,
                       size_t count) {
    fxp_context *ctx = scope->all->ctx;
    fxp_step *step = fxp_new_step(scope, FXP_CALL, type);
    fxp_node *node = &step->node;
    node->target = fxp_name(ctx, target);
    node->op = fxp_find_op(scope->all->program, node->target);
    node->name = fxp_fresh_name(scope, stem_of(ctx, target));
    node->args = fxp_copy(ctx, args, count, sizeof *args);
    node->arg_count = step->positional_count = (uint32_t)count;
    node->notes = scope->at->kind == FXP_CALL ? scope->at->notes : (fxp_notes){0};
    step->style = fxp_starts_with(target, "aten.") ? FXP_STYLE_SCHEMA : FXP_STYLE_SIZE;
    const fxp_signature *signature = node->op ? node->op->signature : NULL;
    for (size_t i = 0; i < count; i++)
        node->args[i].keyword = signature && i < signature->param_count ? signature->params[i].name : NULL;
    FXP_PUSH(ctx, scope->out->calls, step);
    return step;
}

static void refuse(fxp_scope *scope, const char *help, const char *message) {
    if (scope->refused == scope->at) return;
    scope->refused = scope->at;
    scope->all->refused = true;
    fxp_report_node(scope->all->ctx, scope->at, FXP_ERROR, FXP_UNSERIALIZABLE, "%s", message)->help = help;
}

void fxp_refuse(fxp_scope *scope, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(scope->all->ctx, format, arguments);
    va_end(arguments);
    refuse(scope, help, message);
}

fxp_arg fxp_refused_value(fxp_scope *scope, const fxp_node *node) {
    fxp_step *step = fxp_new_step(scope, FXP_CALL, node->type);
    step->node.name = node->name;
    return fxp_step_arg(step);
}

static const char *other_target(const fxp_scope *scope, unsigned releases) {
    if (!releases) return "no PyTorch release can; --target fxport writes fxport's record alone";
    const unsigned later = releases & fxp_since(scope->all->oldest);
    const char *name = fxp_release_name(fxp_oldest_of(later ? later : releases));
    return fxp_format(scope->all->ctx, "PyTorch %s can: pass --target torch-%s", name, name);
}

bool fxp_need(fxp_scope *scope, unsigned releases, const char *format, ...) {
    if (fxp_target_has(scope, releases)) return true;
    va_list arguments;
    va_start(arguments, format);
    const char *what = fxp_vformat(scope->all->ctx, format, arguments);
    va_end(arguments);
    fxp_refuse(scope, other_target(scope, releases), "PyTorch %s cannot load %s",
               fxp_release_name(fxp_oldest_of(scope->all->releases & ~releases)), what);
    return false;
}

void fxp_need_dtype(fxp_scope *scope, fxp_dtype dtype) {
    if (scope->all->dtype_judged[dtype]) return;
    unsigned releases = fxp_dtype_releases(dtype);
    scope->all->dtype_judged[dtype] = fxp_target_has(scope, releases) || scope->refused != scope->at;
    fxp_need(scope, releases, "the dtype %s", fxp_dtype_info_of(dtype)->name);
}
