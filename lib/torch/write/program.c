/* The record's outer parts: signature, ranges, versions. */
#include <string.h>

#include "graph/note_keys.h"
#include "registry/dialects.h"
#include "torch/write/record_writer.h"

fxp_record_writer *fxp_new_sizeless_writer(fxp_program *program, const fxp_target *target,
                                           const fxp_lowered *lowered) {
    fxp_record_writer *w = FXP_NEW(program->ctx, fxp_record_writer);
    w->ctx = w->out.ctx = program->ctx;
    w->json = (fxp_json_writer){.out = &w->out, .compact = true};
    w->program = program;
    w->releases = target->releases;
    w->release = fxp_oldest_of(target->releases);
    w->lowered = lowered ? lowered : fxp_lower(program, target);
    if (!w->lowered) fxp_unwind(w->ctx, FXP_INVALID);
    fxp_settle_call_structure(w);
    return w;
}

fxp_record_writer *fxp_new_record_writer(fxp_program *program, const fxp_target *target,
                                         const fxp_lowered *lowered) {
    fxp_record_writer *w = fxp_new_sizeless_writer(program, target, lowered);
    w->sizes = fxp_new_size_writer(program, w->release);
    w->forward.in.text = fxp_dump_treespec(w->ctx, &w->forward.in);
    w->forward.out.text = fxp_dump_treespec(w->ctx, &w->forward.out);
    fxp_find_root_module(w);
    return w;
}

/* Starts an InputSpec or an OutputSpec, up to the value of `field` in its member. */
static void begin_spec(fxp_record_writer *w, const char *member, const char *field) {
    fxp_json_open(&w->json, NULL, '{');
    fxp_json_open(&w->json, member, '{');
    fxp_json_put(&w->json, field);
}

static void end_spec(fxp_record_writer *w) {
    fxp_json_close(&w->json, '}');
    fxp_json_close(&w->json, '}');
}

static void put_input_spec(fxp_record_writer *w, const fxp_step *step) {
    static const char members[FXP_INPUT_KIND_COUNT][16] = {"user_input",      "parameter",  "buffer",
                                                           "tensor_constant", "custom_obj", "token"};
    const fxp_input_spec *input = step->node.input;
    const char *member = members[input->kind];
    if (input->kind != FXP_INPUT_USER) {
        begin_spec(w, member, "arg");
        fxp_put_torch_name(w, step);
        if (input->kind != FXP_INPUT_TOKEN)
            fxp_json_put_text(&w->json, fxp_format(w->ctx, "%s_name", member), input->target);
        if (input->kind == FXP_INPUT_BUFFER) fxp_json_put_bool(&w->json, "persistent", input->persistent);
    } else if (step->node.type) {
        begin_spec(w, member, "arg");
        fxp_put_torch_value(w, step);
    } else {
        begin_spec(w, "constant_input", "name");
        fxp_put_quoted(&w->out, step->node.name);
        fxp_json_put(&w->json, "value");
        fxp_put_torch_arg(w, input->value ? input->value : &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    }
    end_spec(w);
}

static void put_output_spec(fxp_record_writer *w, const fxp_lowered_output *output) {
    static const char target_fields[FXP_OUTPUT_KIND_COUNT][16] = {
        [FXP_OUTPUT_BUFFER_MUTATION] = "buffer_name",
        [FXP_OUTPUT_USER_INPUT_MUTATION] = "user_input_name",
        [FXP_OUTPUT_PARAMETER_MUTATION] = "parameter_name",
        [FXP_OUTPUT_GRADIENT_TO_PARAMETER] = "parameter_name",
        [FXP_OUTPUT_GRADIENT_TO_USER_INPUT] = "user_input_name"};
    const fxp_output_spec *spec = &output->spec;
    begin_spec(w, fxp_output_kind_name(spec->kind), "arg");
    if (spec->kind == FXP_OUTPUT_USER)
        fxp_put_torch_arg(w, &output->value, NULL);
    else
        fxp_put_torch_name(w, fxp_step_of(&output->value));
    if (*target_fields[spec->kind])
        fxp_json_put_text(&w->json, target_fields[spec->kind], spec->target ? spec->target : "");
    end_spec(w);
}

static void put_signature(fxp_record_writer *w) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    fxp_json_open(&w->json, "signature", '{');
    fxp_json_open(&w->json, "input_specs", '[');
    for (size_t i = 0; i < graph->inputs.count; i++) put_input_spec(w, graph->inputs.items[i]);
    fxp_json_close(&w->json, ']');
    fxp_json_open(&w->json, "output_specs", '[');
    for (size_t i = 0; i < graph->outputs.count; i++) put_output_spec(w, &graph->outputs.items[i]);
    fxp_json_close(&w->json, ']');
    fxp_json_close(&w->json, '}');
}

/* Writes a note that is an object whose members are all of one kind, or else the default. */
static void put_noted_object(fxp_record_writer *w, const char *field, const char *key, fxp_tree_kind members,
                             const char *otherwise) {
    const fxp_tree *tree = fxp_noted_tree(w->ctx, &w->program->notes, key);
    bool fits = tree && tree->kind == FXP_TREE_OBJECT;
    for (size_t i = 0; fits && i < tree->children.count; i++) fits = tree->children.items[i]->kind == members;
    fxp_put(fxp_json_put(&w->json, field), fits ? fxp_tree_text(w->ctx, tree) : otherwise);
}

static bool has_tokens(const fxp_lowered_graph *graph) {
    return graph->outputs.count && graph->outputs.items[0].spec.kind == FXP_OUTPUT_TOKEN;
}

static void put_verifiers(fxp_record_writer *w) {
    const char *dialects = fxp_find_note(&w->program->notes, FXP_NOTE_VERIFIERS);
    if (dialects && fxp_is_executorch_verifier(dialects))
        dialects = NULL; /* the calls are written as ATen's */
    if (!fxp_release_has(w->release, FXP_HAS_VERIFIERS)) {
        bool known = dialects && !strchr(dialects, ',') && strcmp(dialects, "TRAINING") != 0;
        fxp_json_put_text(&w->json, "dialect", known ? dialects : "ATEN");
        return;
    }
    /* Only TRAINING allows in-place operators, and only ATEN has its tokens removed before a run. */
    if (!dialects) dialects = has_tokens(w->lowered->graph) ? "ATEN" : "TRAINING";
    if (w->lowered->mutates && strcmp(dialects, "ATEN") == 0) dialects = "TRAINING";
    fxp_json_open(&w->json, "verifiers", '[');
    for (const char *at = dialects; *at;) {
        size_t length = strcspn(at, ",");
        fxp_json_put_text(&w->json, NULL, fxp_intern(w->ctx, at, length));
        at += length + (at[length] == ',');
    }
    const char *version = fxp_find_note(&w->program->notes, FXP_NOTE_TORCH_VERSION);
    fxp_json_close(&w->json, ']');
    fxp_json_put_text(&w->json, "torch_version",
                      version ? version : fxp_format(w->ctx, "%s.0", fxp_release_name(w->release)));
}

void fxp_write_torch_record(fxp_record_writer *w, const fxp_sink *sink) {
    fxp_schema_version version = fxp_schema_of(w->release);
    w->sink = sink;
    fxp_json_open(&w->json, NULL, '{');
    fxp_putf(fxp_json_put(&w->json, "schema_version"), "{\"major\":%d,\"minor\":%d}", version.major,
             version.minor);
    fxp_json_open(&w->json, "graph_module", '{');
    fxp_json_put(&w->json, "graph");
    fxp_put_torch_graph(w, w->lowered->graph);
    put_signature(w);
    fxp_put_module_calls(w);
    if (fxp_release_has(w->release, FXP_HAS_MODULE_METADATA))
        put_noted_object(w, "metadata", FXP_NOTE_MODULE_METADATA, FXP_TREE_STRING, "{}");
    if (fxp_release_has(w->release, FXP_HAS_NAMEDTUPLE_FIELDS))
        put_noted_object(w, "treespec_namedtuple_fields", FXP_NOTE_NAMEDTUPLE_FIELDS, FXP_TREE_OBJECT, "{}");
    fxp_json_close(&w->json, '}');
    put_noted_object(w, "opset_version", FXP_NOTE_OPSET_VERSION, FXP_TREE_NUMBER, "{\"aten\":10}");
    fxp_put_ranges(&w->sizes, fxp_json_put(&w->json, "range_constraints"));
    put_verifiers(w);
    if (fxp_release_has(w->release, FXP_HAS_GUARDS_CODE)) fxp_put_guards_code(w);
    fxp_json_close(&w->json, '}');
    fxp_flush(&w->out, sink);
}
