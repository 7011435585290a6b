/* Whether the graph and its specs, taken together, say all that the verifier needs. */
#include "text/print/parts.h"
#include "text/spec/spec.h"
#include "text/type_syntax.h"

typedef FXP_VEC(fxp_node *) nodes;

static fxp_map operands_of_calls(fxp_context *ctx, const fxp_graph *graph) {
    fxp_map used = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind == FXP_CALL) fxp_mark_operands(ctx, &used, node->args, node->arg_count);
    }
    return used;
}

/* torch.export names a weight's placeholder by its kind and its target. */
static fxp_input_kind likely_kind(const fxp_node *node) {
    if (node->input->kind != FXP_INPUT_USER || !node->name[0] || node->name[1] != '_')
        return node->input->kind;
    switch (node->name[0]) {
    case 'p': return FXP_INPUT_PARAMETER;
    case 'b': return FXP_INPUT_BUFFER;
    case 'c': return FXP_INPUT_CONSTANT;
    default: return FXP_INPUT_USER;
    }
}

static void put_blank_entry(fxp_buffer *out, const fxp_node *node, bool is_used) {
    fxp_input_kind kind = likely_kind(node);
    fxp_put_yaml_key(out, node->name);
    if (kind == FXP_INPUT_USER) {
        fxp_put(out, is_used ? "f32[?]" : "f32[?]  # or, for a constant, {value: 3}");
        return;
    }
    fxp_putf(out, "{type: \"f32[?]\", kind: %s, target: ", fxp_input_kind_name(kind));
    fxp_put_yaml_text(out, node->input->target ? node->input->target : node->name + strlen("p_"));
    fxp_put_char(out, '}');
}

static void report_no_spec(fxp_program *program, const nodes *untyped, const fxp_map *used) {
    fxp_buffer help = {.ctx = program->ctx};
    fxp_put(
        &help,
        "give print(ep), which shows the types; or fill in this spec, and put it before the graph or give "
        "it with --spec:\n---\ndims:\n  n: {min: 2}  # for a size that varies\ninputs:\n");
    for (size_t i = 0; i < untyped->count; i++) {
        fxp_put(&help, "  ");
        put_blank_entry(&help, untyped->items[i], fxp_map_find(used, untyped->items[i]));
        fxp_put_char(&help, '\n');
    }
    fxp_put(&help, "---");
    const fxp_node *first = untyped->items[0];
    fxp_report_node(program->ctx, first, FXP_ERROR, FXP_BAD_SPEC,
                    "there is no spec to give the type of '%s'%s", first->name,
                    untyped->count > 1 ? fxp_format(program->ctx, " and of %zu more", untyped->count - 1)
                                       : "")
        ->help = fxp_buffer_text(&help);
}

static void report_untyped(fxp_program *program, const fxp_node *node, bool is_used) {
    fxp_buffer help = {.ctx = program->ctx};
    fxp_put(&help, "fill in this entry under inputs: ");
    put_blank_entry(&help, node, is_used);
    fxp_report_node(program->ctx, node, FXP_ERROR, FXP_BAD_SPEC, "the spec gives no type for the input '%s'",
                    node->name)
        ->help = fxp_buffer_text(&help);
}

static bool lacks_type(const fxp_node *node) {
    return !node->annotation && !node->broken && !node->input->value &&
           node->input->kind != FXP_INPUT_CUSTOM_OBJECT && node->input->kind != FXP_INPUT_TOKEN;
}

void fxp_check_inputs_typed(fxp_spec_reader *r, bool constants_untyped) {
    fxp_program *program = r->program;
    const fxp_graph *graph = program->graph;
    nodes untyped = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++)
        if (lacks_type(graph->placeholders.items[i]))
            FXP_PUSH(program->ctx, untyped, graph->placeholders.items[i]);
    if (!untyped.count) return;
    fxp_map used = operands_of_calls(program->ctx, graph);
    size_t kept = 0;
    for (size_t i = 0; i < untyped.count; i++) {
        fxp_node *node = untyped.items[i];
        bool is_used = fxp_map_find(&used, node) != NULL;
        if (!is_used && node->input->kind == FXP_INPUT_USER &&
            (constants_untyped || fxp_map_find(&r->listed, node)))
            continue;
        node->broken = true;
        untyped.items[kept++] = node;
        if (r->any && !r->unreadable) report_untyped(program, node, is_used);
    }
    untyped.count = kept;
    if (kept && !r->any) report_no_spec(program, &untyped, &used);
}

static void report_undeclared(fxp_program *program, const char *name, fxp_place place) {
    fxp_context *ctx = program->ctx;
    fxp_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; fxp_may_suggest(ctx) && i < program->dims.count; i++)
        fxp_consider(&suggestion, program->dims.items[i]->symbol->name);
    const char *declaration = fxp_format(ctx, "declare it under dims: %s: {min: 2}", name);
    fxp_error(ctx, FXP_UNDEFINED_NAME, place, "the dim '%s' is not declared", name)->help =
        suggestion.best ? fxp_format(ctx, "did you mean '%s'? If not, %s", suggestion.best, declaration)
                        : declaration;
}

/* Each undeclared symbol is reported once. A guard may speak of a data-dependent size that has no range. */
static bool are_declared(fxp_spec_reader *r, const fxp_exprs *symbols, fxp_place place, bool in_guard,
                         fxp_map *reported) {
    bool declared = true;
    for (size_t i = 0; i < symbols->count; i++) {
        const fxp_expr *symbol = symbols->items[i];
        if (fxp_find_dim(r->program, symbol) || (in_guard && fxp_is_data_name(symbol->name))) continue;
        if (!r->unreadable && !fxp_map_find(reported, symbol))
            report_undeclared(r->program, symbol->name, place);
        fxp_map_insert(r->program->ctx, reported, symbol);
        declared = false;
    }
    return declared;
}

/* A spec that could not be read may have declared any of them. */
static void excuse_symbols(fxp_program *program, const fxp_graph *graph, fxp_exprs *symbols) {
    FXP_EACH_NODE (node, graph) {
        symbols->count = 0;
        fxp_collect_stated_symbols(program->ctx, node->annotation, symbols);
        for (size_t k = 0; k < symbols->count; k++)
            if (!fxp_find_dim(program, symbols->items[k]))
                fxp_declare_dim(program, symbols->items[k]->name, node->place)->kind = FXP_DIM_DATA;
    }
}

static void mark_stated_symbols(fxp_context *ctx, const fxp_graph *graph, fxp_exprs *symbols,
                                fxp_map *stated) {
    FXP_EACH_NODE (node, graph) {
        symbols->count = 0;
        fxp_collect_stated_symbols(ctx, node->annotation, symbols);
        for (size_t k = 0; k < symbols->count; k++) fxp_map_insert(ctx, stated, symbols->items[k]);
    }
}

/* The symbols of types, and those that a guard relates to one of them. */
static fxp_map used_symbols(const fxp_program *program) {
    fxp_map used = {0};
    fxp_exprs symbols = {0};
    mark_stated_symbols(program->ctx, program->graph, &symbols, &used);
    for (size_t i = 0; i < program->guards.count; i++) {
        const fxp_expr *condition = program->guards.items[i].condition;
        symbols.count = 0;
        if (condition) fxp_collect_symbols(program->ctx, condition, &symbols);
        bool related = false;
        for (size_t k = 0; k < symbols.count; k++) related |= fxp_map_find(&used, symbols.items[k]) != NULL;
        for (size_t k = 0; related && k < symbols.count; k++)
            fxp_map_insert(program->ctx, &used, symbols.items[k]);
    }
    return used;
}

/* Of a spec that was given apart. A graph with types of its own has its own names for dims, so there a range
 * for another name is lost. Node form may take all its types from the spec, and have a dim to spare. */
static void report_idle_dims(const fxp_program *program) {
    fxp_map used = {0};
    bool has_own_types = program->form != FXP_FORM_NODE, looked = false;
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        if (!dim->place.source || dim->place.source->name == program->path) continue;
        if (dim->kind == FXP_DIM_DATA && !has_own_types) continue;
        if (!looked) used = used_symbols(program);
        looked = true;
        if (fxp_map_find(&used, dim->symbol)) continue;
        const char *name = dim->symbol->name;
        fxp_report(program->ctx, has_own_types ? FXP_ERROR : FXP_WARNING, FXP_BAD_SPEC, dim->place,
                   "the graph has no dim '%s', so this entry limits nothing", name)
            ->help = fxp_format(
            program->ctx, "use it in an input's type under inputs, as in x: f32[%s, 3]; or remove it", name);
    }
}

void fxp_check_dims_declared(fxp_spec_reader *r) {
    fxp_program *program = r->program;
    fxp_map reported = {0};
    fxp_exprs symbols = {0};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        fxp_node *node = program->graph->placeholders.items[i];
        symbols.count = 0;
        fxp_collect_stated_symbols(program->ctx, node->annotation, &symbols);
        node->broken |= !are_declared(r, &symbols, node->input->place, false, &reported);
    }
    size_t kept = 0;
    for (size_t i = 0; i < program->guards.count; i++) {
        fxp_guard guard = program->guards.items[i];
        symbols.count = 0;
        if (guard.condition) fxp_collect_symbols(program->ctx, guard.condition, &symbols);
        if (are_declared(r, &symbols, guard.place, true, &reported)) program->guards.items[kept++] = guard;
    }
    program->guards.count = kept;
    if (r->unreadable) excuse_symbols(program, program->graph, &symbols);
    if (r->any && !program->ctx->error_count) report_idle_dims(program);
}

void fxp_check_signature_known(const fxp_spec_reader *r, fxp_place place) {
    const fxp_graph *graph = r->program->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (node->broken || likely_kind(node) == node->input->kind || fxp_map_find(&r->listed, node))
            continue;
        fxp_warning(r->program->ctx, FXP_BAD_SPEC, place,
                    "the text has no graph signature, so weights such as '%s' are taken for a user's inputs",
                    node->name)
            ->help = "give the whole of print(ep), or give each weight's kind and target with --spec";
        return;
    }
}
