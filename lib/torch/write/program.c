/* The record's outer parts: signature, ranges, versions. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/write/record_writer.h"

fxp_record_writer *fxp_new_record_writer(fxp_program *program, const fxp_target *target,
                                         const fxp_lowered *lowered) {
    fxp_record_writer *w = FXP_NEW(program->ctx, fxp_record_writer);
    w->ctx = w->out.ctx = program->ctx;
    w->program = program;
    w->releases = target->releases;
    w->release = fxp_oldest_of(target->releases);
    w->lowered = lowered ? lowered : fxp_lower(program, target);
    if (!w->lowered) fxp_unwind(w->ctx, FXP_INVALID);
    w->sizes = fxp_new_size_writer(program, w->release);
    fxp_settle_call_structure(w);
    fxp_find_root_module(w);
    return w;
}

/* The member of InputSpec or OutputSpec, and the field in it that holds the target. */
typedef struct spec_form {
    char member[24], target_field[24];
} spec_form;

static void put_spec(fxp_record_writer *w, const spec_form *form, const fxp_step *step, const char *target) {
    fxp_putf(&w->out, "{\"%s\":{\"arg\":", form->member);
    fxp_put_torch_name(w, step);
    if (!*form->target_field) return;
    fxp_putf(&w->out, ",\"%s\":", form->target_field);
    fxp_put_quoted(&w->out, target ? target : "");
}

static void put_input_spec(fxp_record_writer *w, const fxp_step *step) {
    static const spec_form forms[FXP_INPUT_KIND_COUNT] = {
        [FXP_INPUT_PARAMETER] = {"parameter", "parameter_name"},
        [FXP_INPUT_BUFFER] = {"buffer", "buffer_name"},
        [FXP_INPUT_CONSTANT] = {"tensor_constant", "tensor_constant_name"},
        [FXP_INPUT_CUSTOM_OBJECT] = {"custom_obj", "custom_obj_name"},
        [FXP_INPUT_TOKEN] = {"token", ""}};
    const fxp_input_spec *input = step->node.input;
    if (input->kind != FXP_INPUT_USER) {
        put_spec(w, &forms[input->kind], step, input->target);
        if (input->kind == FXP_INPUT_BUFFER)
            fxp_put(&w->out, input->persistent ? ",\"persistent\":true" : ",\"persistent\":false");
    } else if (step->node.type) {
        fxp_put(&w->out, "{\"user_input\":{\"arg\":");
        fxp_put_torch_value(w, step);
    } else {
        fxp_putf(&w->out, "{\"constant_input\":{\"name\":\"%s\",\"value\":", step->node.name);
        fxp_put_torch_arg(w, input->value ? input->value : &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    }
    fxp_put(&w->out, "}}");
}

static void put_output_spec(fxp_record_writer *w, const fxp_lowered_output *output) {
    static const spec_form forms[FXP_OUTPUT_KIND_COUNT] = {
        [FXP_OUTPUT_BUFFER_MUTATION] = {"buffer_mutation", "buffer_name"},
        [FXP_OUTPUT_USER_INPUT_MUTATION] = {"user_input_mutation", "user_input_name"},
        [FXP_OUTPUT_PARAMETER_MUTATION] = {"parameter_mutation", "parameter_name"},
        [FXP_OUTPUT_LOSS] = {"loss_output", ""},
        [FXP_OUTPUT_GRADIENT_TO_PARAMETER] = {"gradient_to_parameter", "parameter_name"},
        [FXP_OUTPUT_GRADIENT_TO_USER_INPUT] = {"gradient_to_user_input", "user_input_name"},
        [FXP_OUTPUT_TOKEN] = {"token", ""}};
    if (output->spec.kind == FXP_OUTPUT_USER) {
        fxp_put(&w->out, "{\"user_output\":{\"arg\":");
        fxp_put_torch_arg(w, &output->value, NULL);
    } else {
        put_spec(w, &forms[output->spec.kind], fxp_step_of(&output->value), output->spec.target);
    }
    fxp_put(&w->out, "}}");
}

static void put_signature(fxp_record_writer *w) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    fxp_put(&w->out, "{\"input_specs\":[");
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_input_spec(w, graph->inputs.items[i]);
    }
    fxp_put(&w->out, "],\"output_specs\":[");
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_output_spec(w, &graph->outputs.items[i]);
    }
    fxp_put(&w->out, "]}");
}

static const fxp_tree *noted_tree(const fxp_record_writer *w, const char *key) {
    return fxp_parse_tree(w->ctx, fxp_find_note(&w->program->notes, key));
}

/* Writes a note that is an object whose members are all of one kind, or else the default. */
static void put_noted_object(fxp_record_writer *w, const char *field, const char *key, fxp_tree_kind members,
                             const char *otherwise) {
    const fxp_tree *tree = noted_tree(w, key);
    bool fits = tree && tree->kind == FXP_TREE_OBJECT;
    for (size_t i = 0; fits && i < tree->children.count; i++) fits = tree->children.items[i]->kind == members;
    fxp_putf(&w->out, ",\"%s\":", field);
    if (fits)
        fxp_put_tree(&w->out, tree);
    else
        fxp_put(&w->out, otherwise);
}

static bool has_tokens(const fxp_lowered_graph *graph) {
    return graph->outputs.count && graph->outputs.items[0].spec.kind == FXP_OUTPUT_TOKEN;
}

static void put_verifiers(fxp_record_writer *w) {
    const char *dialects = fxp_find_note(&w->program->notes, FXP_NOTE_VERIFIERS);
    if (!fxp_release_has(w->release, FXP_HAS_VERIFIERS)) {
        bool known = dialects && !strchr(dialects, ',') && strcmp(dialects, "TRAINING") != 0;
        fxp_put(&w->out, ",\"dialect\":");
        fxp_put_quoted(&w->out, known ? dialects : "ATEN");
        return;
    }
    /* Only TRAINING allows in-place operators, and only ATEN has its tokens removed before a run. */
    if (!dialects) dialects = has_tokens(w->lowered->graph) ? "ATEN" : "TRAINING";
    if (w->lowered->mutates && strcmp(dialects, "ATEN") == 0) dialects = "TRAINING";
    fxp_put(&w->out, ",\"verifiers\":[");
    for (const char *at = dialects; *at;) {
        size_t length = strcspn(at, ",");
        if (at != dialects) fxp_put_char(&w->out, ',');
        fxp_put_quoted(&w->out, fxp_intern(w->ctx, at, length));
        at += length + (at[length] == ',');
    }
    const char *version = fxp_find_note(&w->program->notes, FXP_NOTE_TORCH_VERSION);
    fxp_put(&w->out, "],\"torch_version\":");
    fxp_put_quoted(&w->out, version ? version : fxp_format(w->ctx, "%s.0", fxp_release_name(w->release)));
}

void fxp_write_torch_record(fxp_record_writer *w, const fxp_sink *sink) {
    fxp_schema_version version = fxp_schema_of(w->release);
    w->sink = sink;
    fxp_putf(&w->out,
             "{\"schema_version\":{\"major\":%d,\"minor\":%d},\"graph_module\":{\"graph\":", version.major,
             version.minor);
    fxp_put_torch_graph(w, w->lowered->graph);
    fxp_put(&w->out, ",\"signature\":");
    put_signature(w);
    fxp_put(&w->out, ",\"module_call_graph\":");
    fxp_put_module_calls(w);
    if (fxp_release_has(w->release, FXP_HAS_MODULE_METADATA))
        put_noted_object(w, "metadata", FXP_NOTE_MODULE_METADATA, FXP_TREE_STRING, "{}");
    if (fxp_release_has(w->release, FXP_HAS_NAMEDTUPLE_FIELDS))
        put_noted_object(w, "treespec_namedtuple_fields", FXP_NOTE_NAMEDTUPLE_FIELDS, FXP_TREE_OBJECT, "{}");
    fxp_put_char(&w->out, '}');
    put_noted_object(w, "opset_version", FXP_NOTE_OPSET_VERSION, FXP_TREE_NUMBER, "{\"aten\":10}");
    fxp_put(&w->out, ",\"range_constraints\":");
    fxp_put_ranges(&w->sizes, &w->out);
    put_verifiers(w);
    if (fxp_release_has(w->release, FXP_HAS_GUARDS_CODE)) fxp_put_guards_code(w);
    fxp_put_char(&w->out, '}');
    fxp_flush(&w->out, sink);
}
