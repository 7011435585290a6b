#include "text/spec/spec.h"

#include <inttypes.h>

#include "sym/size_syntax.h"
#include "text/type_syntax.h"

static const char *const spec_keys[] = {"dims",
                                        "inputs",
                                        "outputs",
                                        "guards",
                                        "traced_guards",
                                        "guards_left_out_by",
                                        "constants_unknown",
                                        "strides_unknown",
                                        "notes",
                                        NULL};

bool fxp_is_spec_key(const char *at, const char *end) {
    for (const char *const *key = spec_keys; *key; key++)
        if (fxp_span_is(at, end, *key)) return true;
    return false;
}

fxp_range fxp_stated_range(fxp_range range) {
    const int64_t far = INT64_C(1) << 62;
    return (fxp_range){range.min < -far ? FXP_NO_MIN : range.min, range.max > far ? FXP_NO_MAX : range.max};
}

fxp_scanner fxp_scan_scalar(fxp_program *program, const fxp_yaml *scalar) {
    fxp_place place = scalar->place;
    place.column += !scalar->plain;
    return fxp_scan_text(program, scalar->text, place, FXP_BAD_SPEC);
}

void fxp_check_dim_range(fxp_context *ctx, fxp_dim *dim) {
    if (dim->range.min <= dim->range.max) return;
    fxp_error(ctx, FXP_BAD_SPEC, dim->place,
              "'%s' can have no size: its min, %" PRId64 ", is above its max, %" PRId64, dim->symbol->name,
              dim->range.min, dim->range.max)
        ->help = "lower min or raise max";
    dim->range.max = FXP_NO_MAX;
    dim->kind = FXP_DIM_AUTO;
}

/* Null, or infinity as YAML, Python or PyTorch writes it. */
static bool is_no_bound(const fxp_yaml *value, int64_t none) {
    static const char words[][8] = {".inf", "inf", "oo", "int_oo"};
    if (!value->plain) return false;
    bool negative = *value->text == '-';
    for (size_t i = 0; i < FXP_COUNT(words); i++)
        if (strcmp(value->text + negative, words[i]) == 0) return negative == (none < 0);
    return fxp_yaml_is_null(value) || strcmp(value->text, "None") == 0;
}

static bool read_bound(fxp_context *ctx, const fxp_yaml *entry, const char *key, int64_t none,
                       int64_t *bound) {
    const fxp_yaml *value = fxp_yaml_get(entry, key);
    if (!value) return true;
    if (!is_no_bound(value, none)) return fxp_yaml_int(ctx, value, key, bound);
    *bound = none;
    return true;
}

static bool read_flag(fxp_context *ctx, const fxp_yaml *map, const char *key, bool *flag) {
    const fxp_yaml *value = fxp_yaml_get(map, key);
    return !value || fxp_yaml_bool(ctx, value, key, flag);
}

/* Stating a bound promises it, unless the entry says `auto`. */
static bool read_dim_kind(fxp_context *ctx, const fxp_yaml *entry, fxp_dim *dim) {
    bool automatic = dim->kind == FXP_DIM_AUTO && !fxp_yaml_get(entry, "min") && !fxp_yaml_get(entry, "max");
    if (!read_flag(ctx, entry, "auto", &automatic)) return false;
    bool data = dim->kind == FXP_DIM_DATA && !automatic;
    if (!read_flag(ctx, entry, "data", &data)) return false;
    dim->kind = data ? FXP_DIM_DATA : automatic ? FXP_DIM_AUTO : FXP_DIM_DECLARED;
    return true;
}

/* An example from an earlier source gives way to a new range. A traced one may lie outside its range. */
static void read_example(fxp_context *ctx, const fxp_yaml *entry, fxp_dim *dim) {
    const fxp_yaml *value = fxp_yaml_get(entry, "example");
    if (value)
        dim->has_example = !fxp_yaml_is_null(value) && fxp_yaml_int(ctx, value, "example", &dim->example);
    if (!dim->has_example || (dim->example >= dim->range.min && dim->example <= dim->range.max)) return;
    if (value && dim->kind != FXP_DIM_DECLARED) return;
    if (value)
        fxp_error(ctx, FXP_BAD_SPEC, value->place, "the example of '%s' lies outside its range",
                  dim->symbol->name)
            ->help = "change the example, or leave it out";
    dim->has_example = false;
    dim->example = 0;
}

static void read_dim(const fxp_spec_reader *r, const fxp_yaml *key, const fxp_yaml *entry) {
    static const char *const keys[] = {"min", "max", "example", "auto", "data", NULL};
    fxp_program *program = r->program;
    fxp_context *ctx = program->ctx;
    if (!fxp_is_symbol_name(key->text)) {
        fxp_error(ctx, FXP_BAD_SPEC, key->place, "'%s' cannot be the name of a dim", key->text)->help =
            "use letters, digits and _, as in seq_len; a size such as 2*n + 1 goes in an input's type";
        return;
    }
    bool is_new = !fxp_find_dim(program, fxp_symbol(program->sym, key->text));
    fxp_dim *dim = fxp_declare_dim(program, key->text, key->place);
    dim->place = key->place;
    if (is_new && fxp_is_data_name(key->text)) dim->kind = FXP_DIM_DATA;
    bool whole = fxp_yaml_expect_keys(ctx, entry, keys, fxp_format(r->scratch, "the dim '%s'", key->text));
    if (entry->kind != FXP_YAML_MAP && !whole)
        ctx->diagnostics.items[ctx->diagnostics.count - 1]->help =
            fxp_format(ctx, "write %s: {min: 1, max: 64}", key->text);
    whole &= read_bound(ctx, entry, "min", FXP_NO_MIN, &dim->range.min);
    whole &= read_bound(ctx, entry, "max", FXP_NO_MAX, &dim->range.max);
    whole &= read_dim_kind(ctx, entry, dim);
    /* What a faulty entry promises is unknown, so no guard on it is a further error. */
    if (!whole) dim->kind = FXP_DIM_AUTO;
    dim->range = fxp_stated_range(dim->range);
    fxp_check_dim_range(ctx, dim);
    read_example(ctx, entry, dim);
}

static void read_dims(fxp_spec_reader *r, const fxp_yaml *dims) {
    if (!fxp_yaml_expect(r->program->ctx, dims, FXP_YAML_MAP, "dims")) {
        r->unreadable = true;
        return;
    }
    for (size_t i = 0; i < dims->count; i++) read_dim(r, dims->items[i].key, dims->items[i].value);
}

/* An entry is a kind, or a map with the kind and its target. */
static bool read_output(fxp_context *ctx, const fxp_yaml *entry, fxp_output_spec *output) {
    static const char *const keys[] = {"kind", "target", NULL};
    const char *kinds[FXP_OUTPUT_KIND_COUNT + 1] = {0};
    for (fxp_output_kind kind = FXP_OUTPUT_USER; kind < FXP_OUTPUT_KIND_COUNT; kind++)
        kinds[kind] = fxp_output_kind_name(kind);
    bool bare = entry->kind == FXP_YAML_SCALAR;
    if (!bare && !fxp_yaml_expect_keys(ctx, entry, keys, "an output")) return false;
    const fxp_yaml *kind = bare ? entry : fxp_yaml_get(entry, "kind"),
                   *target = fxp_yaml_get(entry, "target");
    size_t index = FXP_OUTPUT_USER;
    if (kind && !fxp_yaml_choice(ctx, kind, kinds, "an output's kind", &index)) return false;
    if (target && !fxp_yaml_expect(ctx, target, FXP_YAML_SCALAR, "target")) return false;
    *output = (fxp_output_spec){(fxp_output_kind)index, target ? target->text : NULL, entry->place};
    if (target || index == FXP_OUTPUT_USER || index == FXP_OUTPUT_LOSS || index == FXP_OUTPUT_TOKEN)
        return true;
    fxp_error(ctx, FXP_BAD_SPEC, entry->place, "a %s needs a target", kinds[index])->help =
        fxp_format(ctx, "write {kind: %s, target: NAME}", kinds[index]);
    return false;
}

static void read_outputs(fxp_program *program, const fxp_yaml *outputs) {
    fxp_context *ctx = program->ctx;
    if (!fxp_yaml_expect(ctx, outputs, FXP_YAML_LIST, "outputs")) return;
    const fxp_node *returned = program->graph->output;
    bool whole = !returned->broken;
    program->outputs.count = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        fxp_output_spec output = {0};
        whole &= read_output(ctx, outputs->items[i].value, &output);
        FXP_PUSH(ctx, program->outputs, output);
    }
    if (whole && outputs->count && outputs->count != returned->arg_count) {
        fxp_error(ctx, FXP_BAD_SPEC, outputs->place, "the spec lists %zu output%s, and the graph returns %u",
                  outputs->count, outputs->count == 1 ? "" : "s", returned->arg_count)
            ->help = "give each returned value an entry, such as {kind: user_output}";
        whole = false;
    }
    if (!whole) program->outputs.count = 0;
}

static const fxp_expr *read_condition(fxp_program *program, const fxp_yaml *text, fxp_guard_kind kind) {
    if (!fxp_yaml_expect(program->ctx, text, FXP_YAML_SCALAR, "a guard")) return NULL;
    fxp_scanner sc = fxp_scan_scalar(program, text), start = sc;
    const fxp_expr *condition = fxp_scan_size(&sc);
    if (!condition) return NULL;
    if (fxp_scan_peek(&sc) == '=')
        fxp_scan_fail(&sc, "compare with ==", "a guard cannot assign");
    else if (!fxp_scan_expect_end(&sc))
        return NULL;
    else if (condition->sort != FXP_SORT_BOOL)
        fxp_scan_fail(&start, "write a comparison, such as n % 8 == 0",
                      "the guard is a number, and not a condition");
    else if (kind == FXP_GUARD_PROMISED && condition == program->sym->no)
        fxp_scan_fail(&start, NULL, "the guard is never true");
    else
        return condition;
    return NULL;
}

/* A traced guard may also be a map, with the Python `code` that PyTorch recorded. */
static bool read_guard(fxp_program *program, const fxp_yaml *entry, fxp_guard *guard) {
    static const char *const keys[] = {"condition", "code", NULL};
    if (guard->kind == FXP_GUARD_TRACED && entry->kind == FXP_YAML_MAP && entry->count) {
        if (!fxp_yaml_expect_keys(program->ctx, entry, keys, "a traced guard")) return false;
        const fxp_yaml *code = fxp_yaml_get(entry, "code");
        if (code && !fxp_yaml_expect(program->ctx, code, FXP_YAML_SCALAR, "code")) return false;
        guard->code = code ? code->text : NULL;
        entry = fxp_yaml_get(entry, "condition");
        if (!entry) return true;
    }
    guard->condition = read_condition(program, entry, guard->kind);
    return guard->condition != NULL;
}

static void read_guards(fxp_program *program, const fxp_yaml *guards, fxp_guard_kind kind) {
    if (!guards || !fxp_yaml_expect(program->ctx, guards, FXP_YAML_LIST, "guards")) return;
    for (size_t i = 0; i < guards->count; i++) {
        fxp_guard guard = {.kind = kind, .place = guards->items[i].value->place};
        if (read_guard(program, guards->items[i].value, &guard))
            FXP_PUSH(program->ctx, program->guards, guard);
    }
}

/* Promised guards come first, as they do in a printed spec. */
static void order_guards(fxp_program *program) {
    size_t count = program->guards.count;
    if (!count) return;
    const fxp_guard *guards = fxp_copy(program->ctx, program->guards.items, count, sizeof *guards);
    program->guards.count = 0;
    for (fxp_guard_kind kind = FXP_GUARD_PROMISED; kind <= FXP_GUARD_TRACED; kind++)
        for (size_t i = 0; i < count; i++)
            if (guards[i].kind == kind) program->guards.items[program->guards.count++] = guards[i];
}

static void read_notes(fxp_program *program, const fxp_yaml *map) {
    fxp_context *ctx = program->ctx;
    if (!fxp_yaml_expect(ctx, map, FXP_YAML_MAP, "notes")) return;
    FXP_VEC(fxp_note) notes = {0};
    fxp_map replaced = {0};
    for (size_t i = 0; i < map->count; i++) fxp_map_insert(ctx, &replaced, map->items[i].key->text);
    for (size_t i = 0; i < program->notes.count; i++)
        if (!fxp_map_find(&replaced, program->notes.items[i].key))
            FXP_PUSH(ctx, notes, program->notes.items[i]);
    for (const fxp_yaml_item *item = map->items; item && item < map->items + map->count; item++)
        if (fxp_yaml_expect(ctx, item->value, FXP_YAML_SCALAR, "a note"))
            FXP_PUSH(ctx, notes, (fxp_note){item->key->text, item->value->text});
    program->notes = (fxp_notes){notes.items, notes.count};
    program->call = fxp_read_call_structure(ctx, &program->notes);
}

/* A list of the traced guards is taken to be whole, unless the same spec says otherwise. */
static void read_omissions(fxp_spec_reader *r, const fxp_yaml *spec) {
    fxp_program *program = r->program;
    const char *names[FXP_OMISSION_COUNT + 1] = {0};
    for (fxp_omission omission = FXP_LEFT_OUT_BY_NOTHING; omission < FXP_OMISSION_COUNT; omission++)
        names[omission] = fxp_omission_name(omission);
    const fxp_yaml *stated = fxp_yaml_get(spec, "guards_left_out_by"),
                   *listed = fxp_yaml_get(spec, "traced_guards");
    size_t omission = FXP_LEFT_OUT_BY_NOTHING;
    if (stated) fxp_yaml_choice(program->ctx, stated, names, "guards_left_out_by", &omission);
    if (stated || (listed && listed->kind == FXP_YAML_LIST)) {
        program->guards_left_out_by = (fxp_omission)omission;
        r->states_guards = true;
    }
    read_flag(program->ctx, spec, "constants_unknown", &program->constants_unknown);
    read_flag(program->ctx, spec, "strides_unknown", &program->strides_unknown);
}

static void lay_tree(fxp_spec_reader *r, const fxp_yaml *spec, bool overrides) {
    fxp_program *program = r->program;
    r->any = true;
    /* An unknown key may be a misspelling of `dims` or `inputs`. */
    if (!spec || !fxp_yaml_expect_keys(program->ctx, spec, spec_keys, "the spec")) r->unreadable = true;
    if (!spec) return;
    const fxp_yaml *dims = fxp_yaml_get(spec, "dims"), *inputs = fxp_yaml_get(spec, "inputs");
    const fxp_yaml *outputs = fxp_yaml_get(spec, "outputs"), *notes = fxp_yaml_get(spec, "notes");
    if (dims) read_dims(r, dims);
    if (inputs) fxp_lay_inputs(r, inputs, overrides);
    if (outputs) read_outputs(program, outputs);
    if (notes) read_notes(program, notes);
    read_guards(program, fxp_yaml_get(spec, "guards"), FXP_GUARD_PROMISED);
    read_guards(program, fxp_yaml_get(spec, "traced_guards"), FXP_GUARD_TRACED);
    order_guards(program);
    read_omissions(r, spec);
}

typedef struct layer {
    fxp_spec_reader *reader;
    fxp_lines yaml;
    bool overrides;
} layer;

static void read_and_lay(fxp_context *scratch, void *state) {
    const layer *spec = state;
    spec->reader->scratch = scratch;
    lay_tree(spec->reader, fxp_read_yaml_lines(spec->reader->program->ctx, scratch, spec->yaml),
             spec->overrides);
}

/* The tree is larger than what it describes, so it is not kept. */
void fxp_lay_spec(fxp_spec_reader *r, fxp_lines yaml, bool overrides) {
    fxp_with_scratch(r->program->ctx, read_and_lay, &(layer){r, yaml, overrides});
}
