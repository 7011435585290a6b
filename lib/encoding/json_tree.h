/* JSON as a tree, for the small parts of a record that are kept or looked at whole. */
#ifndef FXP_ENCODING_JSON_TREE_H
#define FXP_ENCODING_JSON_TREE_H

#include "encoding/json_read.h"

typedef enum fxp_tree_kind {
    FXP_TREE_NULL,
    FXP_TREE_BOOL,
    FXP_TREE_NUMBER,
    FXP_TREE_STRING,
    FXP_TREE_ARRAY,
    FXP_TREE_OBJECT
} fxp_tree_kind;

typedef struct fxp_tree fxp_tree;
struct fxp_tree {
    fxp_tree_kind kind;
    const char *key;  /* in its parent, if that is an object */
    const char *text; /* interned: a string's content, or how a number, a bool or null is written */
    FXP_VEC(const fxp_tree *) children;
};

const fxp_tree *fxp_read_tree(fxp_json_reader *json);
/* NULL if the text is NULL or is not JSON. It reports nothing. */
const fxp_tree *fxp_parse_tree(fxp_context *ctx, const char *text);
/* On one line, spaced as Python spaces it. */
void fxp_put_tree(fxp_buffer *out, const fxp_tree *tree);
const char *fxp_tree_text(fxp_context *ctx, const fxp_tree *tree);

/* These take NULL and trees of any kind, and give NULL or 0 for what is not there.
 * Of equal keys the last counts, as in Python. */
const fxp_tree *fxp_tree_member(const fxp_tree *object, const char *key);
const fxp_tree *fxp_tree_item(const fxp_tree *array, size_t index);
size_t fxp_tree_count(const fxp_tree *tree);
const char *fxp_tree_string(const fxp_tree *tree);

#endif
