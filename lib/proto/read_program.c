/* Loads proto/model.pb: its version, then the graphs, the signature, the dims and the guards. */
#include <inttypes.h>

#include "base/limits.h"
#include "proto/loader.h"
#include "text/spec/spec.h"
#include "text/type_syntax.h"

static void accept_version(fxp_loader *l, fxp_archive *archive, uint32_t major, uint32_t minor) {
    archive->format_major = major;
    archive->format_minor = minor;
    if (!major) fxp_bad_record(l, "it states no format version");
    if (major == FXP_FORMAT_MAJOR) return;
    fxp_error(l->ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
              "the archive has format %" PRIu32 ".%" PRIu32 ", and fxport " FXP_VERSION " reads only %d.x",
              major, minor, FXP_FORMAT_MAJOR)
        ->help = "use a newer fxport";
    fxp_unwind(l->ctx, FXP_INVALID);
}

static const Fxport__Program *decode(fxp_loader *l, fxp_archive *archive) {
    const Fxport__Program *record = fxp_read_message(archive->proto_record, &fxport__program__descriptor);
    if (record) {
        accept_version(l, archive, record->major, record->minor);
        fxp_note_unknown_fields(archive, archive->proto_record, &record->base);
        return record;
    }
    /* Another major version need not be this message at all. */
    const Fxport__Version *version = fxp_read_message(archive->proto_record, &fxport__version__descriptor);
    if (version) accept_version(l, archive, version->major, version->minor);
    fxp_bad_record(l, "it is not a well-formed protobuf record");
}

static void check_columns(fxp_loader *l) {
    const Fxport__Nodes *nodes = l->record->nodes;
    const Fxport__Arguments *args = l->record->arguments;
    const Fxport__Notes *notes = l->record->notes;
    if (!nodes || !args || !notes || !l->record->n_graphs) fxp_bad_record(l, "a table is missing");
    size_t count = nodes->n_kinds;
    if (count > FXP_MAX_NODES) fxp_record_past_limit(l, "the number of nodes", FXP_MAX_NODES);
    if (nodes->n_names != count || nodes->n_targets != count || nodes->n_types != count ||
        nodes->n_argument_counts != count || nodes->n_note_counts != count ||
        args->n_keywords != args->n_kinds || args->n_values != args->n_kinds ||
        notes->n_values != notes->n_keys)
        fxp_bad_record(l, "the columns of a table differ in length");
}

static void load_program_notes(fxp_loader *l) {
    fxp_notes notes = l->program->notes = fxp_load_notes(l, l->record->note_count);
    fxp_map seen = {0};
    for (size_t i = 0; i < notes.count; i++)
        if (fxp_map_insert(l->ctx, &seen, notes.items[i].key)->index++)
            fxp_bad_record(l, "the note '%s' is given twice", notes.items[i].key);
    l->program->call = fxp_read_call_structure(l->ctx, &notes);
}

static void load_input(fxp_loader *l, fxp_input_spec *input, const Fxport__Input *row) {
    input->kind = fxp_from_wire(l->archive, FXP_WIRE_INPUT_KIND, row->kind);
    input->persistent = input->kind != FXP_INPUT_BUFFER || !row->transient;
    if (fxp_takes_weight(input)) input->target = fxp_required_row(l, &l->strings, row->target);
    if (row->has_value && input->kind != FXP_INPUT_USER) fxp_bad_record(l, "only a user's input has a value");
    if (row->has_value) input->value = fxp_load_args(l, NULL, 1, 1);
}

static void load_signature(fxp_loader *l) {
    const Fxport__Program *record = l->record;
    const fxp_graph *graph = l->program->graph;
    l->part = NULL;
    if (record->n_inputs != graph->placeholders.count)
        fxp_bad_record(l, "it lists %zu inputs for %zu placeholders", record->n_inputs,
                       graph->placeholders.count);
    if (record->n_outputs && record->n_outputs != graph->output->arg_count)
        fxp_bad_record(l, "it lists %zu outputs for %" PRIu32 " returned values", record->n_outputs,
                       graph->output->arg_count);
    l->part = "input";
    for (l->row = 0; l->row < record->n_inputs; l->row++)
        load_input(l, graph->placeholders.items[l->row]->input, record->inputs[l->row]);
    l->part = "output";
    for (l->row = 0; l->row < record->n_outputs; l->row++) {
        const Fxport__Output *row = record->outputs[l->row];
        fxp_output_spec output = {.kind = fxp_from_wire(l->archive, FXP_WIRE_OUTPUT_KIND, row->kind)};
        if (output.kind != FXP_OUTPUT_USER && output.kind != FXP_OUTPUT_LOSS &&
            output.kind != FXP_OUTPUT_TOKEN)
            output.target = fxp_required_row(l, &l->strings, row->target);
        FXP_PUSH(l->ctx, l->program->outputs, output);
    }
}

static void load_dim(fxp_loader *l, const Fxport__Dim *row) {
    fxp_dim *dim = fxp_declare_dim(l->program, fxp_required_symbol(l, row->name)->name, FXP_NOWHERE);
    if (l->program->dims.count != l->row + 1) fxp_bad_record(l, "'%s' is listed twice", dim->symbol->name);
    if (row->min > row->max) fxp_bad_record(l, "the range of '%s' is empty", dim->symbol->name);
    dim->kind = fxp_from_wire(l->archive, FXP_WIRE_DIM_KIND, row->kind);
    dim->range = fxp_stated_range((fxp_range){row->min, row->max});
    dim->has_example = row->has_example;
    dim->example = row->has_example ? row->example : 0;
    /* PyTorch traces at sizes 0 and 1 too, below the minimum that it records. */
    if (dim->has_example && dim->kind == FXP_DIM_DECLARED &&
        (row->example < row->min || row->example > row->max))
        fxp_bad_record(l, "the example of '%s' lies outside its range", dim->symbol->name);
}

static void require_declared(fxp_loader *l, fxp_exprs *symbols, bool may_be_data) {
    for (size_t i = 0; i < symbols->count; i++) {
        const fxp_expr *symbol = symbols->items[i];
        if (!fxp_find_dim(l->program, symbol) && !(may_be_data && fxp_is_data_name(symbol->name)))
            fxp_bad_record(l, "the dim '%s' is not listed", symbol->name);
    }
    symbols->count = 0;
}

static void check_dims_listed(fxp_loader *l) {
    const fxp_program *program = l->program;
    fxp_exprs symbols = {0};
    l->part = "input";
    for (l->row = 0; l->row < program->graph->placeholders.count; l->row++) {
        fxp_collect_stated_symbols(l->ctx, program->graph->placeholders.items[l->row]->annotation, &symbols);
        require_declared(l, &symbols, false);
    }
    l->part = "guard";
    for (l->row = 0; l->row < program->guards.count; l->row++) {
        const fxp_expr *condition = program->guards.items[l->row].condition;
        if (condition) fxp_collect_symbols(l->ctx, condition, &symbols);
        require_declared(l, &symbols, true);
    }
}

static void load_guard(fxp_loader *l, const Fxport__Guard *row) {
    fxp_guard guard = {.kind = fxp_from_wire(l->archive, FXP_WIRE_GUARD_KIND, row->kind)};
    if (guard.kind == FXP_GUARD_TRACED) guard.code = fxp_optional_row(l, &l->strings, row->code);
    if (row->condition || !guard.code) guard.condition = fxp_required_row(l, &l->exprs, row->condition);
    if (guard.condition && guard.condition->sort != FXP_SORT_BOOL) fxp_bad_record(l, "it is not a condition");
    if (row->node > l->next_node)
        fxp_bad_record(l, "it refers to node %" PRIu32 " of %zu", row->node, l->next_node);
    /* What was derived earns no trust: the verifier derives it again. */
    if (guard.kind == FXP_GUARD_PROMISED || guard.kind == FXP_GUARD_TRACED)
        FXP_PUSH(l->ctx, l->program->guards, guard);
}

static void read_record(fxp_program *program, fxp_archive *archive) {
    fxp_loader loader = {.ctx = program->ctx, .program = program, .archive = archive}, *l = &loader;
    const Fxport__Program *record = l->record = decode(l, archive);
    check_columns(l);
    fxp_load_tables(l);
    l->part = NULL;
    program->strides_unknown = record->strides_unknown;
    load_program_notes(l);
    fxp_load_graphs(l);
    load_signature(l);
    program->guards_left_out_by = fxp_from_wire(archive, FXP_WIRE_OMISSION, record->guards_left_out_by);
    program->constants_unknown = record->constants_unknown && fxp_unknown_constant(program);
    l->part = "dim";
    for (l->row = 0; l->row < record->n_dims; l->row++) load_dim(l, record->dims[l->row]);
    l->part = "guard";
    for (l->row = 0; l->row < record->n_guards; l->row++) load_guard(l, record->guards[l->row]);
    check_dims_listed(l);

    l->part = NULL;
    if (l->next_node != record->nodes->n_kinds || l->next_arg != record->arguments->n_kinds ||
        l->next_real != record->arguments->n_reals || l->next_note != record->notes->n_keys)
        fxp_bad_record(l, "it has nodes, arguments or notes that belong to nothing");
}

/* The graph's builders go on after a name that is defined twice. */
void fxp_read_record(fxp_program *program, fxp_archive *archive) {
    FXP_JUDGE(program->ctx, read_record(program, archive));
}
