/* PyTorch turns the graph into Python source, so a name must be one that Python and the loader both keep. */
#include <string.h>

#include "base/characters.h"
#include "torch/lower/scope.h"

/* Each list has a space before and after every word. */
static const char keywords[] =
    " False None True and as assert async await break class continue def del elif else except finally for "
    "from global if import in is lambda nonlocal not or pass raise return try while with yield __debug__ ";
/* What the generated code itself uses. */
static const char globals[] = " self torch device inf nan math pytree fx_pytree NoneType getattr ";
/* An input may hide these, but the loader would rename any other value. */
static const char builtins[] =
    " abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile "
    "complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format "
    "frozenset "
    "globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max "
    "memoryview min next object oct open ord pow print property quit range repr reversed round set setattr "
    "slice sorted staticmethod str sum super tuple type vars zip Ellipsis Exception NotImplemented Warning ";

enum { FOR_INPUTS_ONLY = 1, FOR_NOTHING };

static void list_words(fxp_lowering *all, const char *words, size_t use) {
    for (const char *at = words + 1; *at; at += strcspn(at, " ") + 1)
        fxp_map_insert(all->ctx, &all->builtins, fxp_intern(all->ctx, at, strcspn(at, " ")))->index = use;
}

void fxp_list_builtins(fxp_lowering *all) {
    list_words(all, keywords, FOR_NOTHING);
    list_words(all, globals, FOR_NOTHING);
    list_words(all, builtins, FOR_INPUTS_ONLY);
}

static bool is_word_character(char c) { return fxp_continues_name(c) && !(c & 0x80); }

static bool is_identifier(const char *text) {
    const char *at = text;
    while (is_word_character(*at)) at++;
    return !*at && *text > '9';
}

bool fxp_is_usable_name(const char *text) {
    if (!is_identifier(text)) return false;
    size_t length = strlen(text);
    for (const char *at = keywords; (at = strstr(at, text)) != NULL; at++)
        if (at[-1] == ' ' && at[length] == ' ') return false;
    return true;
}

bool fxp_is_quotable(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\'' || *at == '\\') return false;
    return true;
}

/* The length of "add" in "add_12". */
static size_t stem_length(const char *name) {
    const char *end = name + strlen(name), *digits = end;
    while (digits > name && fxp_is_digit(digits[-1])) digits--;
    return (size_t)((digits < end && digits > name && digits[-1] == '_' ? digits - 1 : end) - name);
}

static const char *identifier_from(fxp_context *ctx, const char *text, size_t length) {
    fxp_buffer out = {.ctx = ctx};
    if (!length || !is_word_character(text[0]) || text[0] <= '9') fxp_put_char(&out, '_');
    for (size_t i = 0; i < length; i++)
        fxp_put_char(&out, (char)(is_word_character(text[i]) ? text[i] : '_'));
    return fxp_intern(ctx, out.bytes, out.length);
}

void fxp_leave_name_to_loader(fxp_scope *scope, const char *stem) {
    fxp_context *ctx = scope->all->ctx;
    fxp_map_insert(ctx, &scope->loader_stems, identifier_from(ctx, stem, stem_length(stem)));
}

const char *fxp_fresh_name(fxp_scope *scope, const char *stem) {
    fxp_context *ctx = scope->all->ctx;
    stem = is_identifier(stem) ? fxp_name(ctx, stem) : identifier_from(ctx, stem, strlen(stem));
    while (fxp_map_find(&scope->loader_stems, stem)) stem = fxp_name(ctx, fxp_format(ctx, "%s_value", stem));
    for (;;) {
        size_t number = ++fxp_map_insert(ctx, &scope->counters, stem)->index;
        const char *name = fxp_name(ctx, fxp_format(ctx, "%s_%zu", stem, number));
        if (!fxp_map_get(&scope->graph->nodes_by_name, name) &&
            !fxp_map_get(&scope->graph->subgraphs_by_name, name))
            return name;
    }
}

static bool loader_keeps(const fxp_scope *scope, const fxp_node *node) {
    const char *name = node->name;
    const fxp_map_slot *builtin = fxp_map_find(&scope->all->builtins, name);
    if (builtin && (builtin->index == FOR_NOTHING || node->kind != FXP_PLACEHOLDER)) return false;
    if (!is_identifier(name)) return false;
    size_t stem = stem_length(name);
    if (name[stem] && name[stem + 1] == '0' && name[stem + 2]) return false; /* 2.4 reads x_01 as x_1 */
    return !scope->loader_stems.count ||
           !fxp_map_find(&scope->loader_stems, fxp_intern(scope->all->ctx, name, stem));
}

const char *fxp_value_name(fxp_scope *scope, const fxp_node *node) {
    return !scope->inlining && loader_keeps(scope, node) ? node->name : fxp_fresh_name(scope, node->name);
}

const char *fxp_subgraph_name(fxp_scope *scope, const char *name) {
    /* No attribute that a module has of its own ends in a digit. */
    if (scope->inlining || !is_identifier(name) || !fxp_is_digit(name[strlen(name) - 1]))
        name = fxp_fresh_name(scope, name);
    fxp_leave_name_to_loader(scope, name);
    return name;
}
