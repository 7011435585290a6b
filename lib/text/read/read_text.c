/* Reads the graph, and then lays the specs over it: its own, and last the one that was given apart. */
#include <string.h>

#include "base/limits.h"
#include "text/read/failed_export.h"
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

/* One reading of a graph's lines, with the program as it left it. */
typedef struct attempt {
    fxp_graph_reader reader;
    fxp_program program;
    fxp_aside found;
} attempt;

static void read_lines(fxp_graph_reader *r) {
    fxp_program *program = r->sc.program;
    (program->form == FXP_FORM_PYTHON ? fxp_read_python_form : fxp_read_node_form)(r);
    fxp_link_attributes(r);
    if (program->form != FXP_FORM_PYTHON) return;
    fxp_restore_float_digits(program);
    fxp_declare_input_symbols(program);
}

static void read_aside(attempt *a) { FXP_ASIDE(a->reader.sc.ctx, &a->found, read_lines(&a->reader)); }

/* Reads into a graph of its own, and leaves the program as it was. */
static attempt *try_reading(fxp_program *program, fxp_lines lines) {
    const fxp_line *partial_end = program->form == FXP_FORM_PYTHON ? fxp_partial_graph_end(lines) : NULL;
    const fxp_program empty = *program;
    attempt *a = FXP_NEW(program->ctx, attempt);
    program->graph = FXP_NEW(program->ctx, fxp_graph);
    if (partial_end) program->unfinished = fxp_read_export_failure(program, lines, partial_end);
    if (program->unfinished) lines.stop = partial_end;
    a->reader = (fxp_graph_reader){.sc = fxp_new_scanner(program, lines, FXP_SYNTAX),
                                   .start = lines.first,
                                   .graph = program->graph,
                                   .is_partial = program->unfinished != NULL};
    a->reader.args.sc = &a->reader.sc;
    read_aside(a);
    a->program = *program;
    *program = empty;
    return a;
}

static bool has_syntax_error(const attempt *a) {
    for (size_t i = 0; i < a->found.diagnostics.count; i++)
        if (a->found.diagnostics.items[i]->code == FXP_SYNTAX) return true;
    return false;
}

/* Lines are taken to have been wrapped only if joining them leaves no fault at all. */
static const fxp_graph_reader *read_graph(fxp_program *program, fxp_lines lines) {
    const attempt *chosen = try_reading(program, lines);
    for (int within_words = 1; within_words >= 0 && has_syntax_error(chosen); within_words--) {
        const fxp_lines joined = fxp_unwrap_lines(program->ctx, lines, program->form, within_words);
        if (joined.stop - joined.first == lines.stop - lines.first) continue;
        const attempt *again = try_reading(program, joined);
        if (!again->found.error_count) chosen = again;
    }
    *program = chosen->program;
    fxp_adopt(program->ctx, &chosen->found, FXP_WARNING);
    return &chosen->reader;
}

const fxp_dumps *fxp_find_programs(fxp_context *ctx, fxp_source *text) {
    refuse_too_many_nodes(ctx, text);
    return fxp_find_dumps(ctx, text);
}

void fxp_read_text(fxp_program *program, const fxp_dumps *dumps, size_t index, fxp_source *spec) {
    fxp_context *ctx = program->ctx;
    fxp_source *text = fxp_copy(ctx, &dumps->source, 1, sizeof *text);
    const fxp_dump dump = fxp_open_dump(ctx, text, &dumps->sites.items[index]);
    const bool python = dump.form == FXP_FORM_PYTHON;
    program->form = dump.form;
    program->strides_unknown = program->constants_unknown = python;
    fxp_require_aten(program, &dump);
    const fxp_graph_reader reader = *read_graph(program, dump.graph);

    /* A spec that puts a number in a dim's place does not make the dim's guards known. */
    const bool was_dynamic = fxp_has_dynamic_input(program);
    fxp_spec_reader specs = {.program = program};
    if (dump.front_matter.first) fxp_lay_spec(&specs, dump.front_matter, python);
    if (reader.trailing_spec.first) fxp_lay_spec(&specs, reader.trailing_spec, true);
    if (spec) fxp_lay_spec(&specs, fxp_yaml_lines_of(ctx, spec), true);
    fxp_check_inputs_typed(&specs, reader.shows_types || reader.is_partial);
    finish_specs(&specs);
    if (python) assume_gradients(&specs);
    if (python && !specs.states_guards && (was_dynamic || fxp_has_dynamic_input(program)))
        program->guards_left_out_by = FXP_LEFT_OUT_BY_PRINT;

    fxp_place start = fxp_line_place(text, dump.graph.first);
    if (python && !reader.is_partial && !ctx->error_count) {
        if (!reader.has_signature && !reader.is_unlifted) fxp_check_signature_known(&specs, start);
        if (!reader.has_ranges) warn_of_missing_ranges(program, start);
    }
    fxp_map_discard(ctx, &specs.listed);
}

void fxp_apply_spec(fxp_program *program, fxp_source *spec) {
    fxp_spec_reader specs = {.program = program};
    fxp_lay_spec(&specs, fxp_yaml_lines_of(program->ctx, spec), true);
    finish_specs(&specs);
}
