/* Reading a backend's file, and those that it extends. */
#include "backend/parts.h"
#include "base/input.h"
#include "base/limits.h"
#include "registry/registry.h"

enum { MOST_BASES = 16 };

typedef struct reader {
    fxp_context *ctx;
    fxp_program *program;
    bool built_in; /* so its names are canonical, and a test has judged its cases */
    fxp_map stems; /* of the registry's operators, listed when first needed */
} reader;

static const char *without_overload(fxp_context *ctx, const char *name) {
    return fxp_intern(ctx, name, (size_t)(strrchr(name, '.') - name));
}

static bool is_known(reader *r, const char *name) {
    if (fxp_find_op(r->program, name) || fxp_ends_with(name, ".*")) return true;
    for (size_t i = r->stems.count ? 0 : fxp_op_count(r->program); i-- > 0;) {
        const char *op = fxp_op_name_at(r->program, i);
        fxp_map_set(r->ctx, &r->stems, without_overload(r->ctx, op), op);
    }
    return fxp_map_find(&r->stems, name);
}

/* name = "*" | namespace ".*" | (namespace ("." | "::"))? word ("." overload)?
 * A mistyped aten name is reported with `severity`. NULL after an error. */
static const char *read_name(reader *r, const fxp_yaml *node, fxp_severity severity) {
    if (!fxp_yaml_expect(r->ctx, node, FXP_YAML_SCALAR, "an operator")) return NULL;
    if (r->built_in || strcmp(node->text, "*") == 0) return node->text;
    const char *colons = strstr(node->text, "::"), *text = node->text;
    if (colons) text = fxp_format(r->ctx, "%.*s.%s", (int)(colons - text), text, colons + 2);
    if (!strchr(text, '.')) text = fxp_format(r->ctx, "aten.%s", text);
    const char *name = fxp_canonical_target(r->program, text, strlen(text));
    if (fxp_ends_with(name, ".default") && !fxp_ends_with(text, "default"))
        name = without_overload(r->ctx, name);
    if (!*node->text || strpbrk(name, " ,(")) {
        fxp_error(r->ctx, FXP_BAD_SPEC, node->place, "'%s' is not the name of an operator", node->text)
            ->help = "write aten.add for every overload, or aten.add.Tensor for one";
        return NULL;
    }
    if (fxp_starts_with(name, "aten.") && !is_known(r, name))
        fxp_report(r->ctx, severity, FXP_BAD_SPEC, node->place, "there is no operator %s", name)->help =
            fxp_suggest_op(r->program, fxp_canonical_target(r->program, text, strlen(text)));
    return name;
}

static const fxp_yaml *list_under(reader *r, const fxp_yaml *map, const char *key) {
    const fxp_yaml *list = fxp_yaml_get(map, key);
    return list && fxp_yaml_expect(r->ctx, list, FXP_YAML_LIST, fxp_format(r->ctx, "'%s'", key)) ? list
                                                                                                 : NULL;
}

static void read_names(reader *r, const fxp_yaml *list, fxp_severity severity, fxp_map *names) {
    for (size_t i = 0; list && i < list->count; i++) {
        const char *name = read_name(r, list->items[i].value, severity);
        if (name) fxp_map_set(r->ctx, names, name, name);
    }
}

static void require_overload(reader *r, const fxp_yaml *node) {
    const char *name = read_name(r, node, FXP_ERROR);
    if (name && (name != node->text || fxp_canonical_target(r->program, name, strlen(name)) != name))
        fxp_error(r->ctx, FXP_BAD_SPEC, node->place, "under 'cases' an overload is written in full")->help =
            "as in aten.relu.default";
}

static void check_when(reader *r, const fxp_yaml *when, const fxp_op *op) {
    if (!when || !fxp_yaml_expect(r->ctx, when, FXP_YAML_MAP, "'when'")) return;
    for (size_t i = 0; i < when->count; i++) {
        const fxp_yaml *fact = when->items[i].key, *values = list_under(r, when, fact->text);
        if (op && !fxp_is_fact(r->ctx, op, fact->text))
            fxp_error(r->ctx, FXP_BAD_SPEC, fact->place, "'%s' is no fact about a call of %s", fact->text,
                      op->name)
                ->help = fxp_format(r->ctx, "its signature is %s", op->signature->text);
        for (size_t k = 0; values && k < values->count; k++)
            fxp_yaml_expect(r->ctx, values->items[k].value, FXP_YAML_SCALAR, "a value");
    }
}

static void check_case(reader *r, const fxp_yaml *each, const fxp_op *op) {
    static const char *const keys[] = {"when", "into", "sometimes", "fails", "unsure", NULL};
    if (!fxp_yaml_expect_keys(r->ctx, each, keys, "a case")) return;
    check_when(r, fxp_yaml_get(each, "when"), op);
    const fxp_yaml *lists[] = {list_under(r, each, "into"), list_under(r, each, "sometimes")};
    const fxp_yaml *reasons[] = {fxp_yaml_get(each, "fails"), fxp_yaml_get(each, "unsure")};
    for (size_t i = 0; i < FXP_COUNT(lists); i++) {
        for (size_t k = 0; lists[i] && k < lists[i]->count; k++)
            require_overload(r, lists[i]->items[k].value);
        if (reasons[i]) fxp_yaml_expect(r->ctx, reasons[i], FXP_YAML_SCALAR, "a reason");
    }
}

/* cases = "{" (overload ":" (overload | "[" case* "]"))* "}" */
static void read_cases(reader *r, const fxp_yaml *cases, fxp_backend *backend) {
    if (!cases || !fxp_yaml_expect(r->ctx, cases, FXP_YAML_MAP, "'cases'")) return;
    for (size_t i = 0; i < cases->count; i++) {
        const fxp_yaml *name = cases->items[i].key, *entry = cases->items[i].value;
        fxp_map_set(r->ctx, &backend->cases, name->text, entry);
        if (r->built_in) continue;
        require_overload(r, name);
        if (entry->kind == FXP_YAML_SCALAR)
            require_overload(r, entry);
        else if (fxp_yaml_expect(r->ctx, entry, FXP_YAML_LIST, "an operator's cases"))
            for (size_t k = 0; k < entry->count; k++)
                check_case(r, entry->items[k].value, fxp_find_op(r->program, name->text));
    }
}

static unsigned read_dtypes(reader *r, const fxp_yaml *list) {
    unsigned dtypes = 0;
    for (size_t i = 0; i < list->count; i++) {
        const fxp_yaml *item = list->items[i].value;
        if (!fxp_yaml_expect(r->ctx, item, FXP_YAML_SCALAR, "a dtype")) continue;
        const char *text = item->text + (fxp_starts_with(item->text, "torch.") ? strlen("torch.") : 0);
        fxp_dtype dtype = fxp_dtype_by_abbreviation(text, strlen(text));
        if (!dtype) dtype = fxp_dtype_by_name(text, strlen(text));
        if (!dtype)
            fxp_error(r->ctx, FXP_BAD_SPEC, item->place, "there is no dtype '%s'", item->text)->help =
                "write it as f32, i64 or b8, or as float32, int64 or bool";
        dtypes |= 1U << dtype;
    }
    return dtypes;
}

static void read_switch(reader *r, const fxp_yaml *root, const char *key, bool *value) {
    const fxp_yaml *node = fxp_yaml_get(root, key);
    if (node) fxp_yaml_bool(r->ctx, node, fxp_format(r->ctx, "'%s'", key), value);
}

static void read_limits(reader *r, const fxp_yaml *root, fxp_backend *backend) {
    static const char *const fates[] = {"kept", "ignored", "removed", NULL};
    const fxp_yaml *dtypes = list_under(r, root, "dtypes"), *rank = fxp_yaml_get(root, "max_rank");
    const fxp_yaml *assertions = fxp_yaml_get(root, "assertions");
    size_t fate = 0;
    if (dtypes) backend->dtypes = read_dtypes(r, dtypes);
    if (rank && fxp_yaml_int(r->ctx, rank, "'max_rank'", &backend->max_rank) && backend->max_rank < 0)
        fxp_error(r->ctx, FXP_BAD_SPEC, rank->place, "'max_rank' cannot be negative");
    read_switch(r, root, "static_shapes", &backend->static_shapes);
    read_switch(r, root, "bounded_shapes", &backend->bounded_shapes);
    read_switch(r, root, "checks_ranges", &backend->checks_ranges);
    read_switch(r, root, "prunes", &backend->prunes);
    read_switch(r, root, "needs_examples", &backend->needs_examples);
    if (assertions && fxp_yaml_choice(r->ctx, assertions, fates, "'assertions'", &fate))
        backend->assertions = (fxp_assertions)fate;
}

static const fxp_backend *read_backend(fxp_program *program, const char *name, int depth);

/* A path is relative to the file that names it. */
static const fxp_backend *read_base(reader *r, const fxp_yaml *node, const char *path, int depth) {
    if (!fxp_yaml_expect(r->ctx, node, FXP_YAML_SCALAR, "'extends'")) return NULL;
    const char *name = node->text, *slash = strrchr(path, '/');
    if (depth == MOST_BASES) {
        fxp_error(r->ctx, FXP_BAD_SPEC, node->place, "'extends' leads in a circle, or through over %d files",
                  MOST_BASES);
        return NULL;
    }
    fxp_status named;
    FXP_TRY(r->ctx, named, fxp_require_backend_name(r->ctx, node->text));
    if (named == FXP_MISUSE) fxp_fatal(r->ctx, FXP_BAD_SPEC, node->place, "%s", r->ctx->failure);
    if (named != FXP_OK) fxp_unwind(r->ctx, named);
    if (slash && fxp_is_backend_file(name) && *name != '/')
        name = fxp_format(r->ctx, "%.*s/%s", (int)(slash - path), path, name);
    return read_backend(r->program, name, depth + 1);
}

static const fxp_backend *read_backend(fxp_program *program, const char *name, int depth) {
    static const char *const keys[] = {"name",           "version",       "extends",    "ops",
                                       "without",        "dtypes",        "max_rank",   "static_shapes",
                                       "bounded_shapes", "checks_ranges", "assertions", "prunes",
                                       "needs_examples", "cases",         NULL};
    fxp_context *ctx = program->ctx;
    reader r = {.ctx = ctx, .program = program, .built_in = !fxp_is_backend_file(name)};
    const fxp_yaml *root = fxp_read_yaml(ctx, r.built_in ? fxp_built_in_file(ctx, name)
                                                         : fxp_read_source(ctx, fxp_open_input(ctx, name)));
    if (!root || !fxp_yaml_expect_keys(ctx, root, keys, "a backend")) return NULL;
    const fxp_yaml *title = fxp_yaml_get(root, "name"), *extends = fxp_yaml_get(root, "extends");
    const fxp_backend *base = extends ? read_base(&r, extends, name, depth) : NULL;
    if (!extends && !fxp_yaml_get(root, "ops"))
        fxp_error(ctx, FXP_BAD_SPEC, root->place, "a backend needs 'ops' or 'extends'")->help =
            "`ops: [\"*\"]` takes every operator";

    fxp_backend *backend = FXP_NEW(ctx, fxp_backend);
    *backend =
        base ? *base
             : (fxp_backend){.dtypes = ~0U, .max_rank = FXP_MAX_RANK, .assertions = FXP_ASSERTIONS_REMOVED};
    backend->base = base;
    backend->ops = backend->without = backend->cases = (fxp_map){0};
    backend->name = title && fxp_yaml_expect(ctx, title, FXP_YAML_SCALAR, "'name'") ? title->text : name;
    read_names(&r, list_under(&r, root, "ops"), FXP_WARNING, &backend->ops);
    read_names(&r, list_under(&r, root, "without"), FXP_ERROR, &backend->without);
    read_limits(&r, root, backend);
    read_cases(&r, fxp_yaml_get(root, "cases"), backend);
    return backend;
}

const fxp_backend *fxp_read_backend(fxp_program *program, const char *name) {
    const fxp_backend **backend = FXP_NEW(program->ctx, const fxp_backend *);
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, *backend = read_backend(program, fxp_name(program->ctx, name), 0));
    return fxp_adopt(program->ctx, &found, FXP_WARNING) ? *backend : NULL;
}
