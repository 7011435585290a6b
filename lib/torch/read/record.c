/* Reads what stands around the graph in PyTorch's record: version, signature, ranges and call structure. */
#include "torch/read/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "graph/note_keys.h"
#include "torch/read/weight_lists.h"

/* Schema 5.1 is PyTorch 2.3's, and 8.20 is 2.14's. */
#define OLDEST fxp_schema_of(0)
#define NEWEST fxp_schema_of(FXP_NEWEST_RELEASE)
#define UNBOUNDED (INT64_C(1) << 62)

static void set_note(const fxp_torch_record *record, const char *key, const char *value) {
    fxp_set_note(record->json.ctx, &record->sizes.program->notes, key, value);
}

/* Keeps an array or object as a note, unless it is empty. */
static void keep_tree(const fxp_torch_record *record, const char *key, const fxp_tree *tree) {
    if (fxp_tree_count(tree)) set_note(record, key, fxp_tree_text(record->json.ctx, tree));
}

static const fxp_tree *read_tree_of(fxp_json_reader *json, char opening) {
    if (fxp_json_peek(json) != opening)
        fxp_json_fail(json, "expected %s", opening == '[' ? "an array" : "an object");
    return fxp_read_tree(json);
}

static const fxp_tree *read_strings(fxp_json_reader *json, char opening) {
    const fxp_tree *tree = read_tree_of(json, opening);
    for (size_t i = 0; i < fxp_tree_count(tree); i++)
        if (!fxp_tree_string(fxp_tree_item(tree, i)))
            fxp_json_fail(json, "expected only strings before here");
    return tree;
}

/* The user's inputs and outputs are arguments of any kind; the others are names. */
static fxp_torch_spec read_spec_fields(fxp_torch_record *record, int kind, bool of_user) {
    enum { ARG, NAME, PERSISTENT };
    static const fxp_json_shape shape = {"an entry of the signature",
                                         0,
                                         {"arg", "name", "persistent", "parameter_name", "buffer_name",
                                          "tensor_constant_name", "custom_obj_name", "user_input_name"}};
    fxp_json_reader *json = &record->json;
    fxp_torch_spec spec = {.kind = kind, .persistent = true};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field == ARG) {
            fxp_torch_graph none = {.depth = FXP_MAX_NESTING};
            fxp_torch_arg arg = of_user ? fxp_read_torch_arg(record, &none) : fxp_read_torch_name(json);
            if (arg.form == FXP_TORCH_VALUE) spec.name = arg.name;
        } else if (object.field == PERSISTENT) {
            spec.persistent = fxp_json_bool(json);
        } else {
            if (object.field != NAME && spec.target) fxp_json_fail(json, "%s has two targets", shape.what);
            *(object.field == NAME ? &spec.name : &spec.target) = fxp_json_string(json);
        }
    }
    fxp_json_end_union(json);
    if (spec.name && *spec.name) fxp_audit_torch_name(record, "a value", spec.name);
    return spec;
}

static fxp_torch_spec with_target_if(const fxp_json_reader *json, fxp_torch_spec spec, bool needed) {
    if (needed && !spec.target) fxp_json_fail(json, "an entry of the signature names no target");
    if (!needed) spec.target = NULL;
    return spec;
}

static fxp_torch_spec read_input_spec(fxp_torch_record *record) {
    /* In the order of fxp_input_kind. A constant input is the user's too. */
    static const fxp_json_shape shape = {
        "an input",
        0,
        {"user_input", "parameter", "buffer", "tensor_constant", "custom_obj", "token", "constant_input"}};
    int kind = fxp_json_begin_union(&record->json, &shape) % FXP_INPUT_KIND_COUNT;
    return with_target_if(&record->json, read_spec_fields(record, kind, kind == FXP_INPUT_USER),
                          kind != FXP_INPUT_USER && kind != FXP_INPUT_TOKEN);
}

static fxp_torch_spec read_output_spec(fxp_torch_record *record) {
    /* In the order of fxp_output_kind. */
    static const fxp_json_shape shape = {"an output",
                                         0,
                                         {"user_output", "buffer_mutation", "user_input_mutation",
                                          "parameter_mutation", "loss_output", "gradient_to_parameter",
                                          "gradient_to_user_input", "token"}};
    int kind = fxp_json_begin_union(&record->json, &shape);
    return with_target_if(&record->json, read_spec_fields(record, kind, kind == FXP_OUTPUT_USER),
                          kind != FXP_OUTPUT_USER && kind != FXP_OUTPUT_LOSS && kind != FXP_OUTPUT_TOKEN);
}

static void read_signature(fxp_torch_record *record) {
    static const fxp_json_shape shape = {"the signature", 2, {"input_specs", "output_specs"}};
    fxp_json_reader *json = &record->json;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        for (size_t i = 0; fxp_json_item(json, i); i++) {
            if (object.field == 0)
                FXP_PUSH(json->ctx, record->input_specs, read_input_spec(record));
            else
                FXP_PUSH(json->ctx, record->output_specs, read_output_spec(record));
        }
    }
}

static void keep_root_signature(fxp_torch_record *record, const fxp_tree *signature) {
    const char *in_spec = fxp_tree_string(fxp_tree_member(signature, "in_spec"));
    const char *out_spec = fxp_tree_string(fxp_tree_member(signature, "out_spec"));
    if (!in_spec || !out_spec)
        fxp_json_fail(&record->json, "the root module lacks an in_spec or an out_spec");
    set_note(record, FXP_NOTE_IN_SPEC, in_spec);
    set_note(record, FXP_NOTE_OUT_SPEC, out_spec);
    keep_tree(record, FXP_NOTE_FORWARD_ARG_NAMES, fxp_tree_member(signature, "forward_arg_names"));
    for (size_t i = 0; i < fxp_tree_count(signature); i++) {
        const fxp_tree *field = fxp_tree_item(signature, i);
        if (fxp_lists_word("inputs outputs in_spec out_spec forward_arg_names", field->key)) continue;
        bool empty =
            field->kind == FXP_TREE_NULL || (field->kind >= FXP_TREE_ARRAY && !fxp_tree_count(field));
        fxp_json_note_skipped(&record->json, (fxp_skipped_field){field->key, "the root's signature", empty});
    }
}

/* call = {"fqn": string, "signature"?: object | null} */
static void read_module_calls(fxp_torch_record *record) {
    static const fxp_json_shape shape = {"an entry of module_call_graph", 1, {"fqn", "signature"}};
    fxp_json_reader *json = &record->json;
    fxp_buffer calls = {.ctx = json->ctx};
    for (size_t i = 0; fxp_json_item(json, i); i++) {
        const char *name = "";
        const fxp_tree *signature = NULL;
        for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
            if (object.field == 0)
                name = fxp_json_string(json);
            else if (!fxp_json_accept_null(json))
                signature = read_tree_of(json, '{');
        }
        if (i == 0) {
            if (*name) fxp_json_fail(json, "module_call_graph does not start with the root module");
            if (signature) keep_root_signature(record, signature);
            continue;
        }
        fxp_put(&calls, calls.length ? ", " : "[");
        if (signature) fxp_put(&calls, "{\"fqn\": ");
        fxp_put_quoted(&calls, name);
        if (signature) fxp_putf(&calls, ", \"signature\": %s}", fxp_tree_text(json->ctx, signature));
    }
    if (!calls.length) return;
    fxp_put_char(&calls, ']');
    set_note(record, FXP_NOTE_MODULE_CALLS, calls.bytes);
}

static void read_graph_module(fxp_torch_record *record) {
    enum { GRAPH, SIGNATURE, MODULE_CALLS, METADATA, NAMEDTUPLES };
    static const fxp_json_shape shape = {
        "the graph module",
        3,
        {"graph", "signature", "module_call_graph", "metadata", "treespec_namedtuple_fields"}};
    fxp_json_reader *json = &record->json;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field >= METADATA)
            fxp_note_field(record, shape.keys[object.field],
                           object.field == METADATA ? FXP_HAS_MODULE_METADATA : FXP_HAS_NAMEDTUPLE_FIELDS);
        switch (object.field) {
        case GRAPH: fxp_read_torch_graph(record, &record->graph); break;
        case SIGNATURE: read_signature(record); break;
        case MODULE_CALLS: read_module_calls(record); break;
        case METADATA: keep_tree(record, FXP_NOTE_MODULE_METADATA, read_strings(json, '{')); break;
        default: keep_tree(record, FXP_NOTE_NAMEDTUPLE_FIELDS, read_tree_of(json, '{'));
        }
    }
}

/* range = {"min_val": number | null, "max_val": number | null} */
static fxp_range read_range(fxp_json_reader *json) {
    static const fxp_json_shape shape = {"a range", 2, {"min_val", "max_val"}};
    fxp_range range = {FXP_NO_MIN, FXP_NO_MAX};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (fxp_json_accept_null(json)) continue;
        int64_t bound = fxp_json_any_number(json).integer;
        if (bound > -UNBOUNDED && bound < UNBOUNDED) *(object.field == 0 ? &range.min : &range.max) = bound;
    }
    if (range.min > range.max) fxp_json_fail(json, "a range is empty");
    return range;
}

static void read_ranges(fxp_torch_record *record) {
    for (const char *key; (key = fxp_json_key(&record->json, record->ranges.count)) != NULL;)
        FXP_PUSH(record->json.ctx, record->ranges, (fxp_torch_range){key, read_range(&record->json)});
}

/* version = int | {"major": int, "minor": int} */
static void read_version(fxp_torch_record *record) {
    static const fxp_json_shape shape = {"the schema's version", 2, {"major", "minor"}};
    fxp_json_reader *json = &record->json;
    if (fxp_json_peek(json) != '{')
        record->major = fxp_json_int(json);
    else
        for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);)
            *(object.field == 0 ? &record->major : &record->minor) = fxp_json_int(json);
    record->has_version = true;
}

static void read_verifiers(fxp_torch_record *record) {
    const fxp_tree *names = read_strings(&record->json, '[');
    fxp_buffer list = {.ctx = record->json.ctx};
    for (size_t i = 0; i < fxp_tree_count(names); i++)
        fxp_putf(&list, "%s%s", i ? "," : "", fxp_tree_item(names, i)->text);
    if (list.length) set_note(record, FXP_NOTE_VERIFIERS, list.bytes);
}

static int compare_notes(const void *a, const void *b) {
    return strcmp(((const fxp_note *)a)->key, ((const fxp_note *)b)->key);
}

static void read_record(fxp_torch_record *record) {
    enum { GRAPH_MODULE, OPSET, RANGES, VERSION, VERIFIERS, TORCH_VERSION, GUARDS, DIALECT };
    static const fxp_json_shape shape = {"the record",
                                         4,
                                         {"graph_module", "opset_version", "range_constraints",
                                          "schema_version", "verifiers", "torch_version", "guards_code",
                                          "dialect"}};
    fxp_json_reader *json = &record->json;
    const char *dialect = "";
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field >= VERIFIERS && object.field <= GUARDS)
            fxp_note_field(record, shape.keys[object.field],
                           object.field == GUARDS ? FXP_HAS_GUARDS_CODE : FXP_HAS_VERIFIERS);
        switch (object.field) {
        case GRAPH_MODULE: read_graph_module(record); break;
        case OPSET: keep_tree(record, FXP_NOTE_OPSET_VERSION, read_tree_of(json, '{')); break;
        case RANGES: read_ranges(record); break;
        case VERSION: read_version(record); break;
        case VERIFIERS: read_verifiers(record); break;
        case TORCH_VERSION: record->torch_version = fxp_json_string(json); break;
        case GUARDS: record->guards_code = read_strings(json, '['); break;
        default: dialect = fxp_json_string(json);
        }
    }
    fxp_json_finish(json);
    if (*dialect && !fxp_find_note(&record->sizes.program->notes, FXP_NOTE_VERIFIERS))
        set_note(record, FXP_NOTE_VERIFIERS, dialect);
    if (record->torch_version) set_note(record, FXP_NOTE_TORCH_VERSION, record->torch_version);
    keep_tree(record, FXP_NOTE_GUARDS_CODE, record->guards_code);
    /* So that the order of the record's keys leaves no trace. */
    fxp_notes *notes = &record->sizes.program->notes;
    if (notes->count) qsort(notes->items, notes->count, sizeof *notes->items, compare_notes);
}

static void read_version_alone(fxp_torch_record *record) {
    static const fxp_json_shape shape = {"the record", 0, {"schema_version"}};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(&record->json, &object);)
        read_version(record);
    fxp_json_finish(&record->json);
}

/* PyTorch takes 0.0 for the current schema. */
static bool has_supported_major(const fxp_torch_record *record) {
    return (record->major >= OLDEST.major && record->major <= NEWEST.major) ||
           (!record->major && !record->minor);
}

static _Noreturn void refuse_version(const fxp_torch_record *record, const char *detail) {
    fxp_context *ctx = record->json.ctx;
    fxp_error(ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
              "%s has schema %" PRId64 ".%" PRId64
              ", and fxport reads schemas %d to %d.%d (PyTorch 2.3 to %s)%s",
              record->json.name, record->major, record->minor, OLDEST.major, NEWEST.major, NEWEST.minor,
              fxp_release_name(FXP_NEWEST_RELEASE), detail)
        ->help = record->major < OLDEST.major ? "export the model again with PyTorch 2.4 or later"
                                              : "use a newer fxport, or give this one the text of print(ep)";
    fxp_unwind(ctx, FXP_INVALID);
}

static bool can_read_version(fxp_torch_record *record) {
    fxp_aside found;
    FXP_ASIDE(record->json.ctx, &found, read_version_alone(record));
    return !found.cut_short && record->has_version;
}

/* The version comes last, so a record of another schema fails before saying so. After a failure this asks for
 * it. */
static void read_or_explain(fxp_torch_record *record, fxp_zip_entry *entry) {
    fxp_context *ctx = record->json.ctx;
    fxp_aside found;
    FXP_ASIDE(ctx, &found, read_record(record));
    if (found.cut_short) {
        fxp_torch_record again = {.json = fxp_json_of_entry(entry)};
        const bool known = can_read_version(&again);
        if (known && again.major == NEWEST.major && again.minor > NEWEST.minor && record->json.met_unknown)
            refuse_version(&again, fxp_format(ctx, ": %s",
                                              found.diagnostics.items[found.diagnostics.count - 1]->message));
        if (known && !has_supported_major(&again)) refuse_version(&again, "");
    }
    fxp_adopt(ctx, &found, FXP_NOTE);
}

fxp_torch_record *fxp_read_torch_json(fxp_program *program, fxp_archive *archive, fxp_zip_entry *entry) {
    fxp_context *ctx = program->ctx;
    fxp_torch_record *record = FXP_NEW(ctx, fxp_torch_record);
    record->json = fxp_json_of_entry(entry);
    record->sizes = (fxp_size_table){.program = program, .archive = archive, .entry = entry->name};
    read_or_explain(record, entry);
    if (!has_supported_major(record)) refuse_version(record, "");
    archive->newer_schema = record->major == NEWEST.major && record->minor > NEWEST.minor;
    fxp_note_skipped_fields(archive, &record->json);
    program->call = fxp_read_call_structure(ctx, &program->notes);
    archive->as_written = record;
    return record;
}
