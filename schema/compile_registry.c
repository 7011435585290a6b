/* Compiles the registry's YAML to C: compile_registry FILE... > registry_rows.c
 *
 * A file that holds a map gives signatures; one that holds a list gives operators their rules, traits or
 * counts of operations, or declares the words that rules read. */
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "generator.h"
#include "registry/rows.h"

typedef struct assignment {
    const char *name, *rule, *words;
    fxp_place place;
} assignment;

typedef struct row {
    const char *name, *stem, *signature; /* the stem is the name without its overload */
    unsigned releases, traits;
    size_t order;
} row;

typedef FXP_VEC(const char *) operator_names;

typedef struct compiler {
    fxp_context *ctx;
    FXP_VEC(row) rows;
    FXP_VEC(assignment *) assignments;
    fxp_map assignments_by_name, rows_by_name, offsets;
    fxp_map words_by_rule;
    fxp_map traits_by_name; /* -> .index */
    fxp_map flops_by_name;
    operator_names described; /* with a trait or a count */
    fxp_buffer text;
    size_t text_size;
} compiler;

static unsigned traits_in(const char *words) {
    /* In the order of fxp_trait. */
    static const char *const names[] = {
        "core",          "inplace_view", "composite",  "fresh",         "combines",
        "casts",         "shares",       "one_to_one", "needs_strides", "updates_statistics",
        "reads_strides", "reshapes",     "compacts",   "hands_back"};
    unsigned traits = 0;
    for (size_t i = 0; i < FXP_COUNT(names); i++) traits |= (unsigned)fxp_lists_word(words, names[i]) << i;
    return traits;
}

static void add_row(compiler *c, const fxp_yaml *name, unsigned releases, const fxp_yaml *signature,
                    const char *tags) {
    const char *problem = "a name needs a namespace", *dot = strrchr(name->text, '.');
    if (!dot || !fxp_parse_signature(c->ctx, scalar(c->ctx, signature), &problem))
        fxp_fatal(c->ctx, FXP_BAD_SPEC, signature->place, "%s: %s", name->text, problem);
    const char *stem = fxp_intern(c->ctx, name->text, (size_t)(dot - name->text));
    FXP_PUSH(c->ctx, c->rows,
             (row){name->text, stem, signature->text, releases, traits_in(tags), c->rows.count});
}

#define NAME(name, ...) name,
static const char *const releases[] = {FXP_RELEASES(NAME) NULL};

static void read_signatures(compiler *c, const fxp_yaml *operators) {
    for (size_t i = 0; i < operators->count; i++) {
        const fxp_yaml *variants = expect(c->ctx, operators->items[i].value, FXP_YAML_LIST);
        for (size_t k = 0; k < variants->count; k++) {
            const fxp_yaml *fields = expect(c->ctx, variants->items[k].value, FXP_YAML_LIST);
            if (fields->count < 2) fxp_fatal(c->ctx, FXP_BAD_SPEC, fields->place, "a signature is missing");
            add_row(c, operators->items[i].key, release_set(c->ctx, fields->items[0].value, releases),
                    fields->items[1].value, fields->count > 2 ? scalar(c->ctx, fields->items[2].value) : "");
        }
    }
}

/* The names under a key, after a prefix. */
static operator_names names_in(compiler *c, const fxp_yaml *entry, const char *key, const char *prefix) {
    const fxp_yaml *list = fxp_yaml_get(entry, key);
    operator_names names = {0};
    for (size_t i = 0; list && i < expect(c->ctx, list, FXP_YAML_LIST)->count; i++)
        FXP_PUSH(c->ctx, names,
                 fxp_name(c->ctx, fxp_format(c->ctx, "%s%s", prefix, scalar(c->ctx, list->items[i].value))));
    return names;
}

static void assign(compiler *c, const char *name, assignment rule) {
    if (fxp_map_get(&c->assignments_by_name, name))
        fxp_fatal(c->ctx, FXP_BAD_SPEC, rule.place, "%s already has a rule", name);
    rule.name = name;
    assignment *kept = fxp_copy(c->ctx, &rule, 1, sizeof rule);
    fxp_map_set(c->ctx, &c->assignments_by_name, name, kept);
    FXP_PUSH(c->ctx, c->assignments, kept);
}

/* `ops` are aten's and `targets` are written in full; `signatures` also adds the operators, to all releases
 * or to `releases`. */
static void read_rule(compiler *c, const fxp_yaml *entry) {
    const fxp_yaml *words = fxp_yaml_get(entry, "with"), *signatures = fxp_yaml_get(entry, "signatures");
    const assignment rule = {.rule = scalar(c->ctx, fxp_yaml_get(entry, "rule")),
                             .words = words ? scalar(c->ctx, words) : "",
                             .place = entry->place};
    const operator_names ops = names_in(c, entry, "ops", "aten."),
                         targets = names_in(c, entry, "targets", "");
    for (size_t i = 0; i < ops.count; i++) assign(c, ops.items[i], rule);
    for (size_t i = 0; i < targets.count; i++) assign(c, targets.items[i], rule);
    const fxp_yaml *listed = fxp_yaml_get(entry, "releases");
    const unsigned having = listed ? release_set(c->ctx, listed, releases) : FXP_ALL_RELEASES;
    for (size_t i = 0; signatures && i < expect(c->ctx, signatures, FXP_YAML_MAP)->count; i++) {
        add_row(c, signatures->items[i].key, having, signatures->items[i].value, "");
        assign(c, signatures->items[i].key->text, rule);
    }
}

static void read_trait(compiler *c, const fxp_yaml *entry, const fxp_yaml *word) {
    const unsigned trait = traits_in(scalar(c->ctx, word));
    if (!trait) fxp_fatal(c->ctx, FXP_BAD_SPEC, word->place, "there is no trait '%s'", word->text);
    const operator_names ops = names_in(c, entry, "ops", "aten.");
    for (size_t i = 0; i < ops.count; i++) {
        fxp_map_insert(c->ctx, &c->traits_by_name, ops.items[i])->index |= trait;
        FXP_PUSH(c->ctx, c->described, ops.items[i]);
    }
}

static void read_flops(compiler *c, const fxp_yaml *entry, const fxp_yaml *count) {
    const operator_names lists[] = {names_in(c, entry, "ops", "aten."), names_in(c, entry, "targets", "")};
    for (size_t k = 0; k < FXP_COUNT(lists); k++) {
        for (size_t i = 0; i < lists[k].count; i++) {
            if (fxp_map_get(&c->flops_by_name, lists[k].items[i]))
                fxp_fatal(c->ctx, FXP_BAD_SPEC, count->place, "%s already has a count", lists[k].items[i]);
            fxp_map_set(c->ctx, &c->flops_by_name, lists[k].items[i], scalar(c->ctx, count));
            FXP_PUSH(c->ctx, c->described, lists[k].items[i]);
        }
    }
}

static void read_entry(compiler *c, const fxp_yaml *entry) {
    static const char *const keys[] = {"rule",  "with",  "ops",   "targets",  "signatures", "trait",
                                       "words", "rules", "flops", "releases", NULL};
    if (!fxp_yaml_expect_keys(c->ctx, entry, keys, "an entry")) fxp_unwind(c->ctx, FXP_INVALID);
    const fxp_yaml *trait = fxp_yaml_get(entry, "trait"), *words = fxp_yaml_get(entry, "words"),
                   *flops = fxp_yaml_get(entry, "flops");
    const operator_names rules = names_in(c, entry, "rules", "");
    for (size_t i = 0; i < rules.count; i++)
        fxp_map_set(c->ctx, &c->words_by_rule, rules.items[i], scalar(c->ctx, words));
    if (trait) read_trait(c, entry, trait);
    if (flops) read_flops(c, entry, flops);
    if (!trait && !words && !flops) read_rule(c, entry);
}

static bool is_declared(compiler *c, const char *word, const char *declared) {
    const char *value = strchr(word, '='),
               *kernel = word + (fxp_starts_with(word, "cuda_") ? strlen("cuda_") : 0);
    if (fxp_lists_word(declared, "PARAMETERS")) return true;
    if (value)
        return value[1] && !value[1 + strspn(value + 1, "0123456789")] &&
               fxp_lists_word(declared, fxp_format(c->ctx, "%.*s=N", (int)(value - word), word));
    if (fxp_lists_word(declared, "OPERATOR"))
        return fxp_map_get(&c->rows_by_name, fxp_name(c->ctx, fxp_format(c->ctx, "aten.%s", word))) != NULL;
    return (fxp_lists_word(declared, "KERNELS") &&
            fxp_lists_word("any bool int wide half float complex c32 float8", kernel)) ||
           (strcmp(word, "KERNELS") != 0 && fxp_lists_word(declared, word));
}

static void check_assignment(compiler *c, const assignment *a) {
    if (!fxp_map_get(&c->rows_by_name, a->name))
        fxp_fatal(c->ctx, FXP_BAD_SPEC, a->place, "a rule is given for %s, which is no operator", a->name);
    const char *declared = fxp_map_get(&c->words_by_rule, a->rule);
    for (const char *at = a->words; *at; at += strspn(at, " ")) {
        const char *word = fxp_intern(c->ctx, at, strcspn(at, " "));
        if (!declared || !is_declared(c, word, declared))
            fxp_fatal(c->ctx, FXP_BAD_SPEC, a->place, "%s is given the word '%s', but the rule %s reads: %s",
                      a->name, word, a->rule, declared ? declared : "none");
        at += strlen(word);
    }
}

static unsigned traits_of(compiler *c, const char *name) {
    return (unsigned)fxp_map_insert(c->ctx, &c->traits_by_name, name)->index;
}

static const char *flops_of(compiler *c, const row *r) {
    const char *count = fxp_map_get(&c->flops_by_name, r->name);
    if (!count) count = fxp_map_get(&c->flops_by_name, r->stem);
    if (!count && fxp_ends_with(r->stem, "_"))
        count = fxp_map_get(&c->flops_by_name, fxp_intern(c->ctx, r->stem, strlen(r->stem) - 1));
    return count ? count : "";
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

static void compile(compiler *c) {
    if (!c->rows.items) fxp_give_up(c->ctx, FXP_MISUSE, "no file gives signatures");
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
        const size_t words = offset_of(c, rule ? rule->words : ""), flops = offset_of(c, flops_of(c, r));
        printf("    {%zu, %zu, %zu, %zu, %zu, %u, %u},\n", offset_of(c, r->name), signature, rule_name, words,
               flops, r->releases, r->traits | traits_of(c, r->name) | traits_of(c, r->stem));
    }
    printf("};\nconst char fxp_row_text[] =\n%s;\n", fxp_buffer_text(&c->text));
    for (size_t i = 0; i < c->assignments.count; i++) check_assignment(c, c->assignments.items[i]);
    for (size_t i = 0; i < c->described.count; i++)
        if (!fxp_map_get(&c->rows_by_name, c->described.items[i]))
            fxp_give_up(c->ctx, FXP_MISUSE, "a trait or a count is given to %s, which is no operator",
                        c->described.items[i]);
}

static void generate(fxp_context *ctx, const fxp_yaml **files, size_t count) {
    compiler c = {.ctx = ctx, .text = {.ctx = ctx}};
    for (size_t i = 0; i < count; i++) {
        if (files[i]->kind == FXP_YAML_MAP) read_signatures(&c, files[i]);
        for (size_t k = 0; files[i]->kind == FXP_YAML_LIST && k < files[i]->count; k++)
            read_entry(&c, files[i]->items[k].value);
    }
    compile(&c);
}

int main(int argc, char **argv) { return run_generator(argc, argv, generate); }
