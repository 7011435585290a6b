/* Whether a backend takes one call: as it is, decomposed, or not at all. */
#include "backend/parts.h"

/* How closely a map names the overload: by "*", its namespace, its bare name or itself. 0 if it does not. */
static int closeness(fxp_context *ctx, const fxp_map *names, const char *op) {
    enum { BY_ANY = 1, BY_NAMESPACE, BY_STEM, BY_OVERLOAD };
    const char *first = strchr(op, '.'), *last = strrchr(op, '.');
    if (!names->count) return 0;
    if (fxp_map_find(names, op)) return BY_OVERLOAD;
    if (first != last && fxp_map_find(names, fxp_intern(ctx, op, (size_t)(last - op)))) return BY_STEM;
    if (first && fxp_map_find(names, fxp_name(ctx, fxp_format(ctx, "%.*s.*", (int)(first - op), op))))
        return BY_NAMESPACE;
    return fxp_map_find(names, fxp_name(ctx, "*")) ? BY_ANY : 0;
}

/* The nearest file that speaks of an overload decides, and within it the closer of `ops` and `without`. */
typedef struct entry {
    bool listed, excluded;
    const fxp_yaml *cases;
} entry;

static entry entry_for(fxp_context *ctx, const fxp_backend *backend, const char *op) {
    entry found = {0};
    for (; backend && !found.listed; backend = backend->base) {
        const int listed = closeness(ctx, &backend->ops, op),
                  excluded = closeness(ctx, &backend->without, op);
        if (!found.cases) found.cases = fxp_map_get(&backend->cases, op);
        found.excluded |= excluded && excluded >= listed;
        found.listed = listed && !found.excluded;
    }
    return found;
}

bool fxp_takes_as_it_is(fxp_context *ctx, const fxp_backend *backend, const char *op) {
    return entry_for(ctx, backend, op).listed;
}

/* Follows an overload that is treated as another, and changes `op` to that. */
static entry resolve(fxp_context *ctx, const fxp_backend *backend, const char **op) {
    entry found = entry_for(ctx, backend, *op);
    if (!found.cases || found.cases->kind != FXP_YAML_SCALAR) return found;
    *op = found.cases->text;
    found = entry_for(ctx, backend, *op);
    if (found.cases && found.cases->kind == FXP_YAML_SCALAR) found.cases = NULL;
    return found;
}

static const char *first_lacking(fxp_context *ctx, const fxp_backend *backend, const fxp_yaml *ops) {
    for (size_t i = 0; ops && i < ops->count; i++)
        if (!fxp_takes_as_it_is(ctx, backend, ops->items[i].value->text)) return ops->items[i].value->text;
    return NULL;
}

static fxp_support support_in_case(fxp_context *ctx, const fxp_backend *backend, const fxp_yaml *each,
                                   const char *op) {
    const fxp_yaml *when = fxp_yaml_get(each, "when"), *into = fxp_yaml_get(each, "into");
    const fxp_yaml *fails = fxp_yaml_get(each, "fails"), *unsure = fxp_yaml_get(each, "unsure");
    if (fails) return (fxp_support){FXP_REFUSED, when, fails->text};
    if (unsure) return (fxp_support){FXP_DOUBTFUL, when, unsure->text};
    if (!into)
        return (fxp_support){fxp_takes_as_it_is(ctx, backend, op) ? FXP_TAKEN : FXP_REFUSED, when, NULL};
    const char *lacking = first_lacking(ctx, backend, into);
    if (lacking)
        return (fxp_support){FXP_REFUSED, when,
                             lacking == op ? NULL : fxp_format(ctx, "it needs %s", lacking)};
    lacking = first_lacking(ctx, backend, fxp_yaml_get(each, "sometimes"));
    if (lacking)
        return (fxp_support){FXP_DOUBTFUL, when, fxp_format(ctx, "some such calls need %s", lacking)};
    return (fxp_support){.level = FXP_TAKEN};
}

static fxp_truth matches(fxp_context *ctx, const fxp_yaml *when, const fxp_node *call) {
    fxp_truth all = FXP_ALWAYS;
    for (size_t i = 0; when && i < when->count; i++) {
        const fxp_yaml *values = when->items[i].value;
        const char *value = fxp_fact_at(ctx, call, when->items[i].key->text);
        size_t k = 0;
        while (value && k < values->count && strcmp(values->items[k].value->text, value) != 0) k++;
        if (!value) all = FXP_UNDECIDED;
        if (value && k == values->count) return FXP_NEVER;
    }
    return all;
}

/* The first that fits, or NULL if none is known to. */
static const fxp_yaml *case_for(fxp_context *ctx, const fxp_yaml *cases, const fxp_node *call) {
    for (size_t i = 0; cases && i < cases->count; i++) {
        const fxp_truth fits = matches(ctx, fxp_yaml_get(cases->items[i].value, "when"), call);
        if (fits != FXP_NEVER) return fits == FXP_ALWAYS ? cases->items[i].value : NULL;
    }
    return NULL;
}

fxp_support fxp_support_of(fxp_context *ctx, const fxp_backend *backend, const fxp_node *call) {
    const char *op = call->target;
    const entry found = resolve(ctx, backend, &op);
    const fxp_yaml *chosen = case_for(ctx, found.cases, call);
    if (chosen) return support_in_case(ctx, backend, chosen, op);
    if (found.cases && !found.excluded)
        return (fxp_support){.level = FXP_DOUBTFUL, .reason = "no such call was tried"};
    if (found.listed) return (fxp_support){.level = FXP_TAKEN};
    return (fxp_support){FXP_REFUSED, NULL, op == call->target ? NULL : fxp_format(ctx, "it needs %s", op)};
}

bool fxp_takes_some_calls(fxp_context *ctx, const fxp_backend *backend, const char *op) {
    const entry found = resolve(ctx, backend, &op);
    for (size_t i = 0; found.cases && i < found.cases->count; i++)
        if (support_in_case(ctx, backend, found.cases->items[i].value, op).level == FXP_TAKEN) return true;
    return found.listed && !found.cases;
}

const fxp_yaml *fxp_decomposition_of(fxp_context *ctx, const fxp_backend *backend, const fxp_node *call) {
    const char *op = call->target;
    const fxp_yaml *chosen = case_for(ctx, resolve(ctx, backend, &op).cases, call);
    return chosen && fxp_yaml_get(chosen, "into") ? chosen : NULL;
}
