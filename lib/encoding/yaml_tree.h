/* A YAML document as a tree whose nodes know their places. Faults are reported as `bad-spec`. */
#ifndef FXP_ENCODING_YAML_TREE_H
#define FXP_ENCODING_YAML_TREE_H

#include "encoding/lines.h"

typedef enum fxp_yaml_kind { FXP_YAML_SCALAR, FXP_YAML_LIST, FXP_YAML_MAP } fxp_yaml_kind;

typedef struct fxp_yaml fxp_yaml;

typedef struct fxp_yaml_item {
    const fxp_yaml *key; /* in a map a scalar, unlike every other key; NULL in a list */
    const fxp_yaml *value;
} fxp_yaml_item;

struct fxp_yaml {
    fxp_yaml_kind kind;
    bool plain;       /* a scalar without quotes, which may be a number, a boolean or null */
    const char *text; /* of a scalar: interned, UTF-8 */
    fxp_yaml_item *items;
    size_t count;
    fxp_place place;
};

/* NULL after a fault. An empty document is a null scalar. Too many aliases or levels are a fatal `limit`. */
const fxp_yaml *fxp_read_yaml(fxp_context *ctx, fxp_source *source);
/* The tree is allocated from `tree`, which may be a scratch context; its texts are names of `ctx`. */
const fxp_yaml *fxp_read_yaml_lines(fxp_context *ctx, fxp_context *tree, fxp_lines lines);
/* The lines of a file of YAML, without a Markdown fence around them. */
fxp_lines fxp_yaml_lines_of(fxp_context *ctx, fxp_source *source);

bool fxp_yaml_is_null(const fxp_yaml *node);
/* The value under `key`, or NULL. */
const fxp_yaml *fxp_yaml_get(const fxp_yaml *map, const char *key);

/* The rest report a fault and return false. `what` names the node in the message, such as "'dims'". */

/* Null passes for an empty list or map, and not for a scalar. */
bool fxp_yaml_expect(fxp_context *ctx, const fxp_yaml *node, fxp_yaml_kind kind, const char *what);
/* A map with no keys but these. The array of keys, like that of choices, ends in NULL. */
bool fxp_yaml_expect_keys(fxp_context *ctx, const fxp_yaml *node, const char *const *keys, const char *what);
bool fxp_yaml_choice(fxp_context *ctx, const fxp_yaml *node, const char *const *choices, const char *what,
                     size_t *index);
bool fxp_yaml_int(fxp_context *ctx, const fxp_yaml *node, const char *what, int64_t *value);
bool fxp_yaml_bool(fxp_context *ctx, const fxp_yaml *node, const char *what, bool *value);

#endif
