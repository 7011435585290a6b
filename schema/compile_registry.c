/* Compiles the registry's YAML to C: compile_registry FILE... > registry_rows.c
 *
 * A file that holds a map gives signatures; one that holds a list gives operators their rules or traits,
 * or declares the words that rules read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/map.h"
#include "base/text.h"
#include "registry/rows.h"

typedef struct assignment {
    const char *name, *rule, *words;
} assignment;

typedef struct row {
    const char *name, *stem, *signature; /* the stem is the name without its overload */
    unsigned releases, traits;
    size_t order;
} row;

typedef struct compiler {
    fxp_context *ctx;
    char **paths;
    const char *path;
    yaml_parser_t parser;
    yaml_document_t document;
    FXP_VEC(row) rows;
    FXP_VEC(assignment *) assignments;
    fxp_map assignments_by_name, rows_by_name, offsets;
    fxp_map words_by_rule;
    fxp_map traits_by_name; /* -> .index */
    FXP_VEC(const char *) names_with_traits;
    fxp_buffer text;
    size_t text_size;
} compiler;

static yaml_node_t *expect(compiler *c, int index, yaml_node_type_t type) {
    yaml_node_t *node = yaml_document_get_node(&c->document, index);
    if (!node || node->type != type)
        fxp_give_up(c->ctx, FXP_MISUSE, "%s:%zu: unexpected structure", c->path,
                    node ? node->start_mark.line + 1 : 0);
    return node;
}

static const char *scalar(compiler *c, int index) {
    return fxp_name(c->ctx, (const char *)expect(c, index, YAML_SCALAR_NODE)->data.scalar.value);
}

static size_t items(compiler *c, int index, const int **first) {
    const yaml_node_t *list = expect(c, index, YAML_SEQUENCE_NODE);
    *first = list->data.sequence.items.start;
    return (size_t)(list->data.sequence.items.top - *first);
}

static size_t pairs(compiler *c, int index, const yaml_node_pair_t **first) {
    const yaml_node_t *map = expect(c, index, YAML_MAPPING_NODE);
    *first = map->data.mapping.pairs.start;
    return (size_t)(map->data.mapping.pairs.top - *first);
}

static unsigned release_mask(compiler *c, const char *text) {
    unsigned mask = 0;
    for (unsigned release = 0; release < FXP_RELEASE_COUNT; release++)
        if (strcmp(text, "all") == 0 || fxp_lists_word(text, fxp_release_name(release)))
            mask |= 1U << release;
    if (!mask && strcmp(text, "none") != 0)
        fxp_give_up(c->ctx, FXP_MISUSE, "%s: no such release: %s", c->path, text);
    return mask;
}

static unsigned traits_in(const char *words) {
    /* In the order of fxp_trait. */
    static const char *const names[] = {
        "core",  "inplace_view", "composite",  "fresh",        "combines",
        "casts", "shares",       "one_to_one", "reads_layout", "updates_statistics"};
    unsigned traits = 0;
    for (size_t i = 0; i < FXP_COUNT(names); i++) traits |= (unsigned)fxp_lists_word(words, names[i]) << i;
    return traits;
}

static void add_row(compiler *c, const char *name, const char *releases, const char *signature,
                    const char *tags) {
    const char *problem = "a name needs a namespace", *dot = strrchr(name, '.');
    if (!dot || !fxp_parse_signature(c->ctx, signature, &problem))
        fxp_give_up(c->ctx, FXP_MISUSE, "%s: %s%s: %s", c->path, name, signature, problem);
    const char *stem = fxp_intern(c->ctx, name, (size_t)(dot - name));
    FXP_PUSH(c->ctx, c->rows,
             (row){name, stem, signature, release_mask(c, releases), traits_in(tags), c->rows.count});
}

static void read_signatures(compiler *c) {
    const yaml_node_pair_t *operators;
    for (size_t i = 0, count = pairs(c, 1, &operators); i < count; i++) {
        const int *variants, *fields;
        for (size_t j = 0, variant_count = items(c, operators[i].value, &variants); j < variant_count; j++) {
            size_t field_count = items(c, variants[j], &fields);
            if (field_count < 2) fxp_give_up(c->ctx, FXP_MISUSE, "%s: a signature is missing", c->path);
            add_row(c, scalar(c, operators[i].key), scalar(c, fields[0]), scalar(c, fields[1]),
                    field_count > 2 ? scalar(c, fields[2]) : "");
        }
    }
}

static void assign(compiler *c, const char *name, assignment rule) {
    if (fxp_map_get(&c->assignments_by_name, name))
        fxp_give_up(c->ctx, FXP_MISUSE, "%s: %s already has a rule", c->path, name);
    rule.name = name;
    assignment *kept = fxp_copy(c->ctx, &rule, 1, sizeof rule);
    fxp_map_set(c->ctx, &c->assignments_by_name, name, kept);
    FXP_PUSH(c->ctx, c->assignments, kept);
}

/* `ops` are aten's and `targets` are written in full; `signatures` also adds the operators. */
static void read_rule(compiler *c, int index) {
    const yaml_node_pair_t *fields, *signatures;
    const size_t field_count = pairs(c, index, &fields);
    assignment rule = {.words = ""};
    for (size_t i = 0; i < field_count; i++) {
        const char *key = scalar(c, fields[i].key);
        const int *names;
        if (strcmp(key, "rule") == 0) {
            rule.rule = scalar(c, fields[i].value);
        } else if (strcmp(key, "with") == 0) {
            rule.words = scalar(c, fields[i].value);
        } else if (rule.rule && (strcmp(key, "ops") == 0 || strcmp(key, "targets") == 0)) {
            for (size_t j = 0, count = items(c, fields[i].value, &names); j < count; j++)
                assign(c,
                       fxp_name(c->ctx,
                                fxp_format(c->ctx, "%s%s", *key == 'o' ? "aten." : "", scalar(c, names[j]))),
                       rule);
        } else if (rule.rule && strcmp(key, "signatures") == 0) {
            for (size_t j = 0, count = pairs(c, fields[i].value, &signatures); j < count; j++) {
                add_row(c, scalar(c, signatures[j].key), "all", scalar(c, signatures[j].value), "");
                assign(c, scalar(c, signatures[j].key), rule);
            }
        } else {
            fxp_give_up(c->ctx, FXP_MISUSE, "%s: unexpected key %s; `rule` and `with` come first", c->path,
                        key);
        }
    }
}

static bool read_trait(compiler *c, int index) {
    const yaml_node_pair_t *fields;
    const int *names;
    if (pairs(c, index, &fields) != 2 || strcmp(scalar(c, fields[0].key), "trait") != 0) return false;
    const unsigned trait = traits_in(scalar(c, fields[0].value));
    if (!trait) fxp_give_up(c->ctx, FXP_MISUSE, "%s: no such trait: %s", c->path, scalar(c, fields[0].value));
    for (size_t i = 0, count = items(c, fields[1].value, &names); i < count; i++) {
        const char *name = fxp_name(c->ctx, fxp_format(c->ctx, "aten.%s", scalar(c, names[i])));
        fxp_map_insert(c->ctx, &c->traits_by_name, name)->index |= trait;
        FXP_PUSH(c->ctx, c->names_with_traits, name);
    }
    return true;
}

static bool read_words(compiler *c, int index) {
    const yaml_node_pair_t *fields;
    const int *names;
    if (pairs(c, index, &fields) != 2 || strcmp(scalar(c, fields[0].key), "words") != 0) return false;
    for (size_t i = 0, count = items(c, fields[1].value, &names); i < count; i++)
        fxp_map_set(c->ctx, &c->words_by_rule, scalar(c, names[i]), scalar(c, fields[0].value));
    return true;
}

static bool is_declared(compiler *c, const char *word, const char *declared) {
    const char *value = strchr(word, '='),
               *kernel = word + (fxp_starts_with(word, "cuda_") ? strlen("cuda_") : 0);
    if (value)
        return value[1] && !value[1 + strspn(value + 1, "0123456789")] &&
               fxp_lists_word(declared, fxp_format(c->ctx, "%.*s=N", (int)(value - word), word));
    if (fxp_lists_word(declared, "OPERATOR"))
        return fxp_map_get(&c->rows_by_name, fxp_name(c->ctx, fxp_format(c->ctx, "aten.%s", word))) != NULL;
    return (fxp_lists_word(declared, "KERNELS") &&
            fxp_lists_word("any bool int wide half float complex float8", kernel)) ||
           (strcmp(word, "KERNELS") != 0 && fxp_lists_word(declared, word));
}

static void check_assignment(compiler *c, const assignment *a) {
    if (!fxp_map_get(&c->rows_by_name, a->name))
        fxp_give_up(c->ctx, FXP_MISUSE, "a rule is given for %s, which is no operator", a->name);
    const char *declared = fxp_map_get(&c->words_by_rule, a->rule);
    for (const char *at = a->words; *at; at += strspn(at, " ")) {
        const char *word = fxp_intern(c->ctx, at, strcspn(at, " "));
        if (!declared || !is_declared(c, word, declared))
            fxp_give_up(c->ctx, FXP_MISUSE, "%s is given the word '%s', but the rule %s reads: %s", a->name,
                        word, a->rule, declared ? declared : "none");
        at += strlen(word);
    }
}

static unsigned traits_of(compiler *c, const char *name) {
    return (unsigned)fxp_map_insert(c->ctx, &c->traits_by_name, name)->index;
}

static void read_file(compiler *c) {
    FILE *file = fopen(c->path, "rb");
    if (!file || !yaml_parser_initialize(&c->parser))
        fxp_give_up(c->ctx, FXP_IO_ERROR, "cannot read %s", c->path);
    yaml_parser_set_input_file(&c->parser, file);
    if (!yaml_parser_load(&c->parser, &c->document))
        fxp_give_up(c->ctx, FXP_MISUSE, "%s:%zu: %s", c->path, c->parser.problem_mark.line + 1,
                    c->parser.problem);
    const yaml_node_t *root = yaml_document_get_root_node(&c->document);
    const int *rules;
    if (root && root->type == YAML_MAPPING_NODE)
        read_signatures(c);
    else
        for (size_t i = 0, count = items(c, 1, &rules); i < count; i++)
            if (!read_trait(c, rules[i]) && !read_words(c, rules[i])) read_rule(c, rules[i]);
    yaml_document_delete(&c->document);
    yaml_parser_delete(&c->parser);
    (void)fclose(file);
}

static int by_name(const void *left, const void *right) {
    const row *a = left, *b = right;
    return a->name != b->name ? strcmp(a->name, b->name) : (a->order > b->order) - (a->order < b->order);
}

/* The names and types of the parameters, without those that an out= variant adds. */
static const char *inputs_of(compiler *c, const row *r, bool *has_out) {
    const char *problem;
    const fxp_signature *signature = fxp_parse_signature(c->ctx, r->signature, &problem);
    fxp_buffer inputs = {.ctx = c->ctx};
    *has_out = false;
    for (size_t i = 0; i < signature->param_count; i++) {
        const fxp_param *param = &signature->params[i];
        const bool is_out = param->keyword_only && param->written;
        *has_out |= is_out;
        if (!is_out &&
            !(param->keyword_only && fxp_lists_word("dtype layout device pin_memory", param->name)))
            fxp_putf(&inputs, "%s:%d%d ", param->name, param->kind, param->is_list);
    }
    return fxp_name(c->ctx, fxp_buffer_text(&inputs));
}

static const assignment *rule_of(compiler *c, const row *r);

/* The rule of the overload of `stem` that takes the same inputs and has no out=. */
static const assignment *rule_of_twin(compiler *c, const row *r, const char *stem) {
    bool has_out;
    const char *inputs = inputs_of(c, r, &has_out);
    for (const row *twin = fxp_map_get(&c->rows_by_name, stem); twin && twin->stem == stem; twin++)
        if (twin->name != r->name && inputs_of(c, twin, &has_out) == inputs && !has_out)
            return rule_of(c, twin);
    return NULL;
}

static const assignment *rule_of(compiler *c, const row *r) {
    const assignment *own = fxp_map_get(&c->assignments_by_name, r->name);
    bool has_out;
    inputs_of(c, r, &has_out);
    const assignment *inherited = !own && has_out ? rule_of_twin(c, r, r->stem) : NULL;
    if (inherited) return inherited;
    if (!own) own = fxp_map_get(&c->assignments_by_name, r->stem);
    if (own) return own;
    size_t suffix = fxp_ends_with(r->stem, "_copy")
                        ? strlen("_copy")
                        : fxp_ends_with(r->stem, "_") && !fxp_ends_with(r->stem, "__");
    if (!suffix) return NULL;
    const char *base = fxp_intern(c->ctx, r->stem, strlen(r->stem) - suffix);
    inherited = rule_of_twin(c, r, base);
    if (inherited) return inherited;
    const row *namesake = fxp_map_get(
        &c->rows_by_name, fxp_name(c->ctx, fxp_format(c->ctx, "%s%s", base, r->name + strlen(r->stem))));
    return namesake ? rule_of(c, namesake) : NULL;
}

static size_t offset_of(compiler *c, const char *text) {
    text = fxp_name(c->ctx, text);
    const fxp_map_slot *known = fxp_map_find(&c->offsets, text);
    if (known) return known->index;
    const size_t offset = c->text_size;
    fxp_map_insert(c->ctx, &c->offsets, text)->index = offset;
    fxp_put(&c->text, "    \"");
    for (const char *at = text; *at; at++) fxp_putf(&c->text, strchr("\"\\?", *at) ? "\\%c" : "%c", *at);
    fxp_put(&c->text, "\\0\"\n");
    c->text_size += strlen(text) + 1;
    return offset;
}

static void compile(void *state) {
    compiler *c = state;
    for (char **path = c->paths; *path; path++) {
        c->path = *path;
        read_file(c);
    }
    if (!c->rows.items) fxp_give_up(c->ctx, FXP_MISUSE, "usage: compile_registry FILE...");
    qsort(c->rows.items, c->rows.count, sizeof(row), by_name);
    const size_t count = c->rows.count;
    FXP_PUSH(c->ctx, c->rows, (row){0}); /* ends the last run of one stem */
    for (size_t i = count; i--;) {
        fxp_map_set(c->ctx, &c->rows_by_name, c->rows.items[i].name, &c->rows.items[i]);
        fxp_map_set(c->ctx, &c->rows_by_name, c->rows.items[i].stem, &c->rows.items[i]);
    }
    offset_of(c, "");
    for (size_t i = 0; i < count; i++)
        offset_of(c, c->rows.items[i].name); /* together, for the binary search */
    printf(
        "#include \"registry/rows.h\"\n\nconst size_t fxp_row_count = %zu;\nconst fxp_row fxp_rows[] = {\n",
        count);
    for (size_t i = 0; i < count; i++) {
        const row *r = &c->rows.items[i];
        const assignment *rule = rule_of(c, r);
        const size_t signature = offset_of(c, r->signature), rule_name = offset_of(c, rule ? rule->rule : "");
        const size_t words = offset_of(c, rule ? rule->words : "");
        printf("    {%zu, %zu, %zu, %zu, %u, %u},\n", offset_of(c, r->name), signature, rule_name, words,
               r->releases, r->traits | traits_of(c, r->name) | traits_of(c, r->stem));
    }
    printf("};\nconst char fxp_row_text[] =\n%s;\n", fxp_buffer_text(&c->text));
    for (size_t i = 0; i < c->assignments.count; i++) check_assignment(c, c->assignments.items[i]);
    for (size_t i = 0; i < c->names_with_traits.count; i++)
        if (!fxp_map_get(&c->rows_by_name, c->names_with_traits.items[i]))
            fxp_give_up(c->ctx, FXP_MISUSE, "a trait is given to %s, which is no operator",
                        c->names_with_traits.items[i]);
}

int main(int argc, char **argv) {
    fxp_context *ctx = fxp_context_new(NULL);
    if (!ctx || argc < 1) return EXIT_FAILURE;
    compiler c = {.ctx = ctx, .paths = argv + 1, .text = {.ctx = ctx}};
    const bool failed = fxp_protect(ctx, compile, &c) != FXP_OK || fflush(stdout) != 0;
    if (failed)
        (void)fprintf(stderr, "compile_registry: %s\n", ctx->failure ? ctx->failure : "cannot finish");
    fxp_context_free(ctx);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
