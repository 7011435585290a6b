/* Reports each operator that a backend does not take, once, with what to write instead. */
#include "backend/parts.h"
#include "registry/registry.h"
#include "torch/lower/lower.h"

/* The calls of one operator that share an answer. */
typedef struct finding {
    const fxp_node *first;
    fxp_support support;
    size_t count;
} finding;

typedef struct reporter {
    const fxp_backend_check *check;
    /* Read when first needed. */
    const fxp_yaml *replacements;
    const fxp_backend *core;
} reporter;

static const char *replacement_for(reporter *r, const char *op) {
    fxp_context *ctx = r->check->ctx;
    if (!r->replacements) r->replacements = fxp_read_yaml(ctx, fxp_built_in_file(ctx, "replacements"));
    const fxp_yaml *entry = fxp_yaml_get(r->replacements, op),
                   *uses = entry ? fxp_yaml_get(entry, "uses") : NULL;
    if (!uses) return NULL;
    for (size_t i = 0; i < uses->count; i++)
        if (!fxp_takes_some_calls(ctx, r->check->backend, uses->items[i].value->text)) return NULL;
    return fxp_format(ctx, "for `%s` write `%s`", fxp_yaml_get(entry, "for")->text,
                      fxp_yaml_get(entry, "write")->text);
}

/* Lists the operators on tensors among `ops`. Returns whether the backend takes them all. */
static bool put_parts(const fxp_backend_check *check, const fxp_yaml *ops, fxp_buffer *parts) {
    for (size_t i = 0; ops && i < ops->count; i++) {
        const char *op = ops->items[i].value->text;
        if (!fxp_starts_with(op, "aten.") || fxp_starts_with(op, "aten.sym_")) continue;
        if (!fxp_takes_as_it_is(check->ctx, check->backend, op)) return false;
        fxp_putf(parts, "%s%s", parts->length ? ", " : "", op);
    }
    return true;
}

/* For a backend that is given the graph as it stands. */
static const char *decomposition_for(reporter *r, const fxp_node *call) {
    const fxp_backend_check *check = r->check;
    if (check->backend->prunes) return NULL;
    if (!r->core) r->core = fxp_read_backend(check->program, "core-aten");
    const fxp_yaml *chosen = fxp_decomposition_of(check->ctx, r->core, call);
    if (!chosen) return NULL;
    const fxp_yaml *sometimes = fxp_yaml_get(chosen, "sometimes");
    fxp_buffer parts = {.ctx = check->ctx};
    if (!put_parts(check, fxp_yaml_get(chosen, "into"), &parts)) return NULL;
    const size_t certain = parts.length;
    if (!put_parts(check, sometimes, &parts) || !parts.length) return NULL;
    return fxp_format(check->ctx, "ep.run_decompositions() turns it into %s%s",
                      parts.length > certain ? "some of " : "", parts.bytes);
}

static const char *help_for(reporter *r, const finding *found) {
    const fxp_node *call = found->first;
    if (found->support.level == FXP_DOUBTFUL) return "only a conversion will tell";
    if (fxp_is_choice_of_literals(call) && !fxp_goes_by_export(r->check->program))
        return "if this is from torch._check(flag.item()), `fxport export` writes an archive that does "
               "without it";
    const char *help = replacement_for(r, call->target);
    if (!help) help = decomposition_for(r, call);
    if (help || (call->op && !call->op->custom)) return help;
    return "if you supply it yourself, list it under `ops` in a backend file of your own, which can extend "
           "another";
}

/* NULL for what goes without saying. */
static const char *fact_in_words(fxp_context *ctx, const char *fact, const char *value) {
    if (fxp_ends_with(fact, ".dynamic")) {
        const char *sizes = strcmp(value, "none") == 0   ? "static sizes"
                            : strcmp(value, "last") == 0 ? "a dynamic last size"
                                                         : "dynamic sizes";
        if (fxp_starts_with(fact, "any.")) return sizes;
        return fxp_format(ctx, "%s in %.*s", sizes, (int)strcspn(fact, "."), fact);
    }
    if (!fxp_starts_with(fact, "any.")) return fxp_format(ctx, "%s=%s", fact, value);
    if (strcmp(fact, "any.axis") == 0) return fxp_format(ctx, "a %s size along dim", value);
    if (strcmp(value, "true") != 0) return NULL;
    if (strcmp(fact, "any.lone") == 0) return "a single piece";
    return strcmp(fact, "any.empty") == 0 ? "an empty tensor" : "complex values";
}

static void report(reporter *r, const finding *found) {
    fxp_context *ctx = r->check->ctx;
    const fxp_support *support = &found->support;
    const bool refused = support->level == FXP_REFUSED;
    fxp_buffer text = {.ctx = ctx};
    fxp_putf(&text, refused ? "%s does not take %s" : "cannot tell whether %s takes %s",
             r->check->backend->name, found->first->target);
    for (size_t i = 0, shown = 0; support->when && i < support->when->count; i++) {
        const char *fact = support->when->items[i].key->text;
        const char *words = fact_in_words(ctx, fact, fxp_fact_at(ctx, found->first, fact));
        if (words) fxp_putf(&text, "%s %s", shown++ ? "," : " with", words);
    }
    fxp_putf(&text, " (%zu call%s)", found->count, fxp_plural(found->count));
    if (support->reason) fxp_putf(&text, ": %s", support->reason);
    const char *help = help_for(r, found);
    fxp_report_node(ctx, found->first, refused ? FXP_ERROR : FXP_WARNING,
                    refused ? FXP_UNSUPPORTED_OP : FXP_UNCERTAIN_OP, "%s", text.bytes)
        ->help = help;
}

void fxp_check_backend_ops(const fxp_backend_check *check) {
    fxp_context *ctx = check->ctx;
    FXP_VEC(finding *) findings = {0};
    fxp_map by_target[FXP_REFUSED + 1] = {0};
    FXP_EACH_NODE (node, check->program->graph) {
        if (node->kind != FXP_CALL || !node->target || !check->reaches[node->id]) continue;
        if (fxp_is_getitem(node) || fxp_is_assertion(node)) continue;
        const fxp_support support = fxp_support_of(ctx, check->backend, node);
        if (support.level == FXP_TAKEN) continue;
        finding *found = fxp_map_get(&by_target[support.level], node->target);
        if (!found) {
            found = fxp_copy(ctx, &(finding){node, support, 0}, 1, sizeof *found);
            fxp_map_set(ctx, &by_target[support.level], node->target, found);
            FXP_PUSH(ctx, findings, found);
        }
        found->count++;
    }
    reporter r = {.check = check};
    for (size_t i = 0; i < findings.count; i++) report(&r, findings.items[i]);
}
