#include "encoding/json_tree.h"

#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "encoding/json_write.h"

static const char *number_text(fxp_context *ctx, fxp_json_number number) {
    fxp_buffer text = {.ctx = ctx};
    if (number.is_integer)
        fxp_put_int(&text, number.integer);
    else if (isfinite(number.real))
        fxp_put_double(&text, number.real);
    else
        fxp_put(&text, isnan(number.real) ? "NaN" : number.real < 0 ? "-Infinity" : "Infinity");
    return fxp_intern(ctx, text.bytes, text.length);
}

static const fxp_tree *read_tree(fxp_json_reader *json, const char *key, int depth) {
    fxp_context *ctx = json->ctx;
    if (depth > FXP_MAX_NESTING)
        fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "%s is nested more than %d deep", json->name, FXP_MAX_NESTING);
    fxp_tree *tree = FXP_NEW(ctx, fxp_tree);
    tree->key = key;
    char first = fxp_json_peek(json);
    if (first == '[') {
        tree->kind = FXP_TREE_ARRAY;
        while (fxp_json_item(json, tree->children.count))
            FXP_PUSH(ctx, tree->children, read_tree(json, NULL, depth + 1));
    } else if (first == '{') {
        tree->kind = FXP_TREE_OBJECT;
        while ((key = fxp_json_key(json, tree->children.count)) != NULL)
            FXP_PUSH(ctx, tree->children, read_tree(json, key, depth + 1));
    } else if (first == '"') {
        tree->kind = FXP_TREE_STRING;
        tree->text = fxp_json_string(json);
    } else if (first == 't' || first == 'f') {
        tree->kind = FXP_TREE_BOOL;
        tree->text = fxp_name(ctx, fxp_json_bool(json) ? "true" : "false");
    } else if (fxp_json_accept_null(json)) {
        tree->text = fxp_name(ctx, "null");
    } else {
        tree->kind = FXP_TREE_NUMBER;
        tree->text = number_text(ctx, fxp_json_any_number(json));
    }
    return tree;
}

const fxp_tree *fxp_read_tree(fxp_json_reader *json) { return read_tree(json, NULL, 0); }

static bool read_whole_tree(fxp_json_reader *json, const fxp_tree **tree) {
    fxp_aside found;
    FXP_ASIDE(json->ctx, &found, *tree = fxp_read_tree(json); fxp_json_finish(json));
    return !found.cut_short;
}

const fxp_tree *fxp_parse_tree(fxp_context *ctx, const char *text) {
    if (!text) return NULL;
    fxp_json_reader json = fxp_json_of_text(ctx, "", text, strlen(text));
    const fxp_tree *tree = NULL;
    return read_whole_tree(&json, &tree) ? tree : NULL;
}

static void put_tree(fxp_json_writer *json, const char *key, const fxp_tree *tree) {
    if (tree->text) {
        (tree->kind == FXP_TREE_STRING ? fxp_put_quoted : fxp_put)(fxp_json_put(json, key), tree->text);
        return;
    }
    fxp_json_open(json, key, tree->kind == FXP_TREE_ARRAY ? '[' : '{');
    for (size_t i = 0; i < tree->children.count; i++)
        put_tree(json, tree->children.items[i]->key, tree->children.items[i]);
    fxp_json_close(json, tree->kind == FXP_TREE_ARRAY ? ']' : '}');
}

void fxp_put_tree(fxp_buffer *out, const fxp_tree *tree) {
    put_tree(&(fxp_json_writer){.out = out}, NULL, tree);
}

const char *fxp_tree_text(fxp_context *ctx, const fxp_tree *tree) {
    fxp_buffer text = {.ctx = ctx};
    fxp_put_tree(&text, tree);
    return fxp_buffer_text(&text);
}

const fxp_tree *fxp_tree_member(const fxp_tree *object, const char *key) {
    if (!object || object->kind != FXP_TREE_OBJECT) return NULL;
    for (size_t i = object->children.count; i--;)
        if (strcmp(object->children.items[i]->key, key) == 0) return object->children.items[i];
    return NULL;
}

const fxp_tree *fxp_tree_item(const fxp_tree *array, size_t index) {
    return index < fxp_tree_count(array) ? array->children.items[index] : NULL;
}

size_t fxp_tree_count(const fxp_tree *tree) { return tree ? tree->children.count : 0; }

const char *fxp_tree_string(const fxp_tree *tree) {
    return tree && tree->kind == FXP_TREE_STRING ? tree->text : NULL;
}
