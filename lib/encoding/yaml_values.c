/* Takes typed values out of a YAML tree. */
#include "encoding/yaml_tree.h"

#include <string.h>

#include "base/number_syntax.h"
#include "base/text.h"

static const char *const *find_word(const char *const *words, const char *text) {
    for (; *words; words++)
        if (strcmp(*words, text) == 0) return words;
    return NULL;
}

static bool is_plain_word(const fxp_yaml *node, const char *const *words) {
    return node->plain && find_word(words, node->text);
}

bool fxp_yaml_is_null(const fxp_yaml *node) {
    static const char *const words[] = {"", "~", "null", "Null", "NULL", NULL};
    return is_plain_word(node, words);
}

const fxp_yaml *fxp_yaml_get(const fxp_yaml *map, const char *key) {
    for (size_t i = 0; map->kind == FXP_YAML_MAP && i < map->count; i++)
        if (strcmp(map->items[i].key->text, key) == 0) return map->items[i].value;
    return NULL;
}

static fxp_diagnostic *report_unfit(fxp_context *ctx, const fxp_yaml *node, const char *what,
                                    const char *wanted) {
    const char *found = node->kind == FXP_YAML_MAP    ? "a map"
                        : node->kind == FXP_YAML_LIST ? "a list"
                        : fxp_yaml_is_null(node)      ? "nothing"
                                                      : fxp_format(ctx, "'%s'", node->text);
    return fxp_error(ctx, FXP_BAD_SPEC, node->place, "%s must be %s, not %s", what, wanted, found);
}

bool fxp_yaml_expect(fxp_context *ctx, const fxp_yaml *node, fxp_yaml_kind kind, const char *what) {
    static const char *const kinds[] = {
        [FXP_YAML_SCALAR] = "text", [FXP_YAML_LIST] = "a list", [FXP_YAML_MAP] = "a map"};
    if (fxp_yaml_is_null(node) ? kind != FXP_YAML_SCALAR : node->kind == kind) return true;
    fxp_diagnostic *fault = report_unfit(ctx, node, what, kinds[kind]);
    if (kind == FXP_YAML_MAP && node->plain && strchr(node->text, ':'))
        fault->help = "YAML needs a space after a key's colon";
    return false;
}

/* "a, b or c" */
static const char *list_words(fxp_context *ctx, const char *const *words) {
    fxp_buffer out = {.ctx = ctx};
    for (const char *const *word = words; *word; word++)
        fxp_putf(&out, "%s%s", word == words ? "" : word[1] ? ", " : " or ", *word);
    return fxp_buffer_text(&out);
}

/* A word that starts as the text does is a likely meaning too: "max" for "maximum". */
static const char *suggest_word(fxp_context *ctx, const char *text, const char *const *words) {
    fxp_suggestion suggestion = {.wanted = text};
    for (const char *const *word = words; *word; word++) fxp_consider(&suggestion, *word);
    for (const char *const *word = words; *word && !suggestion.best; word++)
        if (strncmp(text, *word, 3) == 0) suggestion.best = *word;
    return suggestion.best ? fxp_format(ctx, "did you mean '%s'?", suggestion.best) : NULL;
}

bool fxp_yaml_expect_keys(fxp_context *ctx, const fxp_yaml *node, const char *const *keys, const char *what) {
    if (!fxp_yaml_expect(ctx, node, FXP_YAML_MAP, what)) return false;
    bool known = true;
    for (size_t i = 0; i < node->count; i++) {
        const fxp_yaml *key = node->items[i].key;
        if (find_word(keys, key->text)) continue;
        const char *help = strchr(key->text, ':') ? "YAML needs a space after a key's colon"
                                                  : suggest_word(ctx, key->text, keys);
        fxp_error(ctx, FXP_BAD_SPEC, key->place, "%s has no key '%s'", what, key->text)->help =
            help ? help : fxp_format(ctx, "use %s", list_words(ctx, keys));
        known = false;
    }
    return known;
}

bool fxp_yaml_choice(fxp_context *ctx, const fxp_yaml *node, const char *const *choices, const char *what,
                     size_t *index) {
    const char *const *found = node->text ? find_word(choices, node->text) : NULL;
    if (found)
        *index = (size_t)(found - choices);
    else
        report_unfit(ctx, node, what, list_words(ctx, choices))->help =
            node->text ? suggest_word(ctx, node->text, choices) : NULL;
    return found != NULL;
}

bool fxp_yaml_int(fxp_context *ctx, const fxp_yaml *node, const char *what, int64_t *value) {
    const char *text = node->text ? node->text : "";
    fxp_number number = fxp_read_number(ctx, text, text + strlen(text));
    if (number.kind == FXP_NUMBER_INT && !*number.end) {
        *value = number.integer;
        return true;
    }
    if (number.kind == FXP_NUMBER_TOO_LARGE)
        fxp_error(ctx, FXP_LIMIT, node->place, "%s does not fit in 64 bits", what);
    else
        report_unfit(ctx, node, what, "a whole number");
    return false;
}

bool fxp_yaml_bool(fxp_context *ctx, const fxp_yaml *node, const char *what, bool *value) {
    static const char *const yes[] = {"true", "True", "TRUE", "yes", NULL};
    static const char *const no[] = {"false", "False", "FALSE", "no", NULL};
    if (!is_plain_word(node, yes) && !is_plain_word(node, no)) {
        report_unfit(ctx, node, what, "true or false");
        return false;
    }
    *value = is_plain_word(node, yes);
    return true;
}
