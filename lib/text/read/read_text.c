/* Reads the graph, and then lays the specs over it: its own, and last the one that was given apart. */
#include <string.h>

#include "base/limits.h"
#include "text/read/dump.h"
#include "text/read/graph_reader.h"
#include "text/spec/spec.h"
#include "text/text_forms.h"

static void warn_of_missing_ranges(fxp_program *program, fxp_place place) {
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        if (dim->place.source != place.source || dim->place.line < place.line) continue;
        fxp_warning(
            program->ctx, FXP_BAD_SPEC, place,
            "the text has no range constraints, so dims such as '%s' are taken to have no upper bound",
            dim->symbol->name)
            ->help = "give the whole of print(ep), or give the dims' ranges with --spec";
        return;
    }
}

/* Counts the lines that define something, so that the answer comes before their nodes have filled memory. */
static void refuse_too_many_nodes(fxp_context *ctx, const fxp_source *text) {
    const char *end = text->text + text->length;
    size_t definitions = 0;
    for (const char *at = text->text;
         text->length > FXP_MAX_NODES && (at = memchr(at, '=', (size_t)(end - at)));) {
        const char *line = at;
        while (line > text->text && line[-1] != '\n') line--;
        definitions += line[strspn(line, " \t")] != '#';
        at = memchr(at, '\n', (size_t)(end - at));
        if (!at) break;
    }
    if (definitions > FXP_MAX_NODES)
        fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "the program has more than %d nodes", FXP_MAX_NODES);
}

/* print(ep) does not say which parameters are frozen, and most are not. */
static void assume_gradients(const fxp_spec_reader *specs) {
    const fxp_graph *graph = specs->program->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        fxp_node *node = graph->placeholders.items[i];
        if (!fxp_could_learn(node) || node->annotation->requires_grad ||
            fxp_map_find(&specs->gradient_stated, node))
            continue;
        fxp_type *type = fxp_copy(specs->program->ctx, node->annotation, 1, sizeof *type);
        type->requires_grad = node->input->gradient_assumed = true;
        node->annotation = type;
    }
}

static void finish_specs(fxp_spec_reader *specs) {
    fxp_check_dims_declared(specs);
    specs->program->constants_unknown &= fxp_unknown_constant(specs->program) != NULL;
}

void fxp_read_text(fxp_program *program, fxp_source *text, fxp_source *spec) {
    fxp_context *ctx = program->ctx;
    refuse_too_many_nodes(ctx, text);
    fxp_dump dump = fxp_find_dump(ctx, text);
    bool python = dump.form == FXP_FORM_PYTHON;
    fxp_graph_reader reader = {.sc = fxp_new_scanner(program, dump.graph, FXP_SYNTAX),
                               .start = dump.graph.first,
                               .graph = program->graph};
    reader.args.sc = &reader.sc;
    program->form = dump.form;
    program->strides_unknown = program->constants_unknown = python;
    (python ? fxp_read_python_form : fxp_read_node_form)(&reader);
    fxp_link_attributes(&reader);

    /* A spec that puts a number in a dim's place does not make the dim's guards known. */
    const bool was_dynamic = fxp_has_dynamic_input(program);
    fxp_spec_reader specs = {.program = program};
    if (dump.front_matter.first) fxp_lay_spec(&specs, fxp_read_yaml_lines(ctx, dump.front_matter), python);
    if (reader.trailing_spec.first)
        fxp_lay_spec(&specs, fxp_read_yaml_lines(ctx, reader.trailing_spec), true);
    if (spec) fxp_lay_spec(&specs, fxp_read_yaml(ctx, spec), true);
    fxp_check_inputs_typed(&specs, reader.shows_types);
    finish_specs(&specs);
    if (python) assume_gradients(&specs);
    if (python && !specs.states_guards && (was_dynamic || fxp_has_dynamic_input(program)))
        program->guards_left_out_by = FXP_LEFT_OUT_BY_PRINT;

    fxp_place start = fxp_line_place(text, dump.graph.first);
    if (python && !reader.has_signature && !ctx->error_count) fxp_check_signature_known(&specs, start);
    if (python && !reader.has_ranges && !ctx->error_count) warn_of_missing_ranges(program, start);
}

void fxp_apply_spec(fxp_program *program, fxp_source *spec) {
    fxp_spec_reader specs = {.program = program};
    fxp_lay_spec(&specs, fxp_read_yaml(program->ctx, spec), true);
    finish_specs(&specs);
}
