/* Reading fxport.yaml. */
#include "api/check.h"
#include "backend/backend.h"
#include "encoding/yaml_tree.h"

typedef struct reader {
    fxp_context *ctx;
    fxp_project *project;
    fxp_place place; /* of what is being read, and so of a fault */
} reader;

/* These follow the settings, and stand only at the top. */
enum { KEY_INPUTS = FXP_SETTING_COUNT, KEY_EXCLUDE, KEY_PATHS, KEY_COUNT };

static const char *key_name(int key) {
    static const char names[][8] = {"inputs", "exclude", "paths"};
    return key < KEY_INPUTS ? fxp_setting_name((fxp_setting)key) : names[key - KEY_INPUTS];
}

/* A key with nothing after it. */
static bool is_empty(const fxp_yaml *node) { return node->kind == FXP_YAML_SCALAR && !*node->text; }

static void expect(reader *r, const fxp_yaml *node, bool fits, const char *wanted) {
    r->place = node->place;
    if (!fits) fxp_give_up(r->ctx, FXP_MISUSE, "expected %s", wanted);
}

static const char *wanted_for(int key) {
    switch (key) {
    case FXP_TARGETS: return "a target, such as torch-2.6";
    case FXP_BACKENDS: return "a backend, such as onnx, or a path";
    case FXP_DYNAMIC: return "NAME:AXIS with no space, such as x:0";
    case FXP_ALLOW:
    case FXP_DENY: return "a code, such as edge-size";
    case FXP_OPS:
    case KEY_INPUTS: return "a path";
    case FXP_SPEC: return "one path";
    case FXP_GRAPH: return "a graph's number or name";
    case KEY_EXCLUDE: return "a pattern";
    default: return "true or false";
    }
}

static void read_item(reader *r, const fxp_yaml *item, int key, fxp_settings *layer) {
    expect(r, item, item->kind == FXP_YAML_SCALAR && *item->text, wanted_for(key));
    const char *text = item->text;
    if (key == FXP_OPS || key == FXP_SPEC || key == KEY_INPUTS ||
        (key == FXP_BACKENDS && fxp_is_backend_file(text)))
        text = fxp_join_path(r->ctx, r->project->folder, strcmp(text, "-") == 0 ? "./-" : text);
    if (key == KEY_INPUTS)
        FXP_PUSH(r->ctx, r->project->inputs, text);
    else if (key == KEY_EXCLUDE)
        FXP_PUSH(r->ctx, r->project->excluded, fxp_split_path(r->ctx, text));
    else
        fxp_add_setting(r->ctx, layer, (fxp_setting)key, text);
}

/* value = item | "[" item* "]" */
static void read_value(reader *r, const fxp_yaml *value, int key, fxp_settings *layer) {
    bool is_list = key < FXP_SPEC || key >= KEY_INPUTS;
    if (is_empty(value) && (is_list || key == FXP_SPEC)) return;
    if (!is_list || value->kind != FXP_YAML_LIST) read_item(r, value, key, layer);
    for (size_t i = 0; i < value->count; i++) read_item(r, value->items[i].value, key, layer);
}

static int read_key(reader *r, const fxp_yaml *name, int key_count) {
    fxp_suggestion nearest = {.wanted = name->text};
    for (int key = 0; key < key_count; key++) {
        if (strcmp(key_name(key), name->text) == 0) return key;
        fxp_consider(&nearest, key_name(key));
    }
    r->place = name->place;
    if (nearest.best)
        fxp_give_up(r->ctx, FXP_MISUSE, "unknown key '%s'; did you mean '%s'?", name->text, nearest.best);
    fxp_buffer keys = {.ctx = r->ctx};
    for (int key = 0; key < key_count; key++) fxp_putf(&keys, "%s%s", key ? ", " : "", key_name(key));
    fxp_give_up(r->ctx, FXP_MISUSE, "unknown key '%s'; the keys here are %s", name->text, keys.bytes);
}

static void read_paths(reader *r, const fxp_yaml *paths);

/* settings = "{" (key ":" value)* "}" */
static void read_settings(reader *r, const fxp_yaml *map, int key_count, fxp_settings *layer) {
    expect(r, map, map->kind == FXP_YAML_MAP || is_empty(map), "keys such as 'targets:'");
    for (size_t i = 0; i < map->count; i++) {
        int key = read_key(r, map->items[i].key, key_count);
        if (key == KEY_PATHS)
            read_paths(r, map->items[i].value);
        else
            read_value(r, map->items[i].value, key, layer);
    }
    r->place = map->place;
    fxp_refuse_contradiction(r->ctx, layer);
}

/* paths = "{" (pattern ":" settings)* "}" */
static void read_paths(reader *r, const fxp_yaml *paths) {
    expect(r, paths, paths->kind == FXP_YAML_MAP || is_empty(paths),
           "patterns, each with its settings below it");
    for (size_t i = 0; i < paths->count; i++) {
        fxp_path_rule rule = fxp_new_path_rule(r->ctx, r->project, paths->items[i].key->text);
        rule.line = paths->items[i].key->place.line;
        read_settings(r, paths->items[i].value, KEY_INPUTS, &rule.layer);
        FXP_PUSH(r->ctx, r->project->rules, rule);
    }
}

static void read_file(reader *r) {
    const char *path = strcmp(r->project->path, "-") == 0 ? "./-" : r->project->path;
    const fxp_yaml *root = fxp_read_yaml(r->ctx, fxp_read_source(r->ctx, fxp_open_input(r->ctx, path)));
    if (r->ctx->error_count) fxp_unwind(r->ctx, FXP_INVALID);
    read_settings(r, root, KEY_COUNT, &r->project->common);
}

static fxp_status try_file(reader *r) {
    fxp_status status;
    FXP_TRY(r->ctx, status, read_file(r));
    return status;
}

void fxp_read_project(fxp_context *ctx, fxp_project *project, const char *path) {
    const char *slash = strrchr(path, '/');
    project->path = fxp_name(ctx, path);
    project->folder = slash ? fxp_intern(ctx, path, (size_t)(slash - path) + (slash == path)) : ".";
    project->real_folder = fxp_real_path(ctx, project->folder);
    reader r = {.ctx = ctx, .project = project};
    fxp_status status = try_file(&r);
    if (status == FXP_OK) return;
    if (status != FXP_INVALID && status != FXP_MISUSE) fxp_unwind(ctx, status);
    const char *problem = ctx->failure, *advice = "";
    if (status == FXP_INVALID) {
        const fxp_diagnostic *fault = ctx->diagnostics.items[0];
        problem = fault->message;
        r.place = fault->place;
        const char *star = fault->quoted_line ? strchr(fault->quoted_line, '*') : NULL;
        if (star && star - fault->quoted_line < r.place.column)
            advice = "; quote a pattern that starts with *";
    }
    fxp_give_up(ctx, FXP_IO_ERROR, "%s:%u:%u: %s%s", path, r.place.line, r.place.column, problem, advice);
}
