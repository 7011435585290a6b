/* The graph signature of print(ep): a line for each entry, up to 2.6 one repr of them all, and in 2.1 a map
 * for each kind. */
#include "text/read/graph_reader.h"

typedef struct entry {
    fxp_place place;
    const char *name, *kind, *target;
    bool transient;
    const fxp_arg *value;
} entry;

typedef struct signature_reader {
    fxp_graph_reader *r;
    fxp_scanner *sc;
    fxp_program *program;
    fxp_map listed; /* placeholders */
    bool in_outputs, has_mutations;
    bool by_maps;   /* as 2.1 has it */
    fxp_map mapped; /* the entries of its outputs, by name */
} signature_reader;

const char *fxp_torch_input_kind_word(fxp_input_kind kind) {
    static const char words[FXP_INPUT_KIND_COUNT][16] = {"USER_INPUT",      "PARAMETER",  "BUFFER",
                                                         "CONSTANT_TENSOR", "CUSTOM_OBJ", "TOKEN"};
    return words[kind];
}

const char *fxp_torch_output_kind_word(fxp_output_kind kind) {
    static const char words[FXP_OUTPUT_KIND_COUNT][24] = {
        "USER_OUTPUT", "BUFFER_MUTATION",       "USER_INPUT_MUTATION",    "PARAMETER_MUTATION",
        "LOSS_OUTPUT", "GRADIENT_TO_PARAMETER", "GRADIENT_TO_USER_INPUT", "TOKEN"};
    return words[kind];
}

static bool add_input(signature_reader *g, const entry *e, fxp_input_kind kind) {
    fxp_context *ctx = g->program->ctx;
    const fxp_graph *graph = g->program->graph;
    fxp_node *node = e->name ? fxp_map_get(&graph->nodes_by_name, e->name) : NULL;
    /* Up to 2.3 a constant input has no name here. */
    if (!e->name && e->value && g->listed.count < graph->placeholders.count)
        node = graph->placeholders.items[g->listed.count];
    if (!node || node->kind != FXP_PLACEHOLDER || fxp_map_get(&g->listed, node)) {
        fxp_error(ctx, FXP_SYNTAX, e->place, "the signature lists '%s' %s", e->name ? e->name : "",
                  node && node->kind == FXP_PLACEHOLDER ? "twice"
                                                        : "as an input, and the graph has none of that name");
        return false;
    }
    if (!e->target && kind != FXP_INPUT_USER && kind != FXP_INPUT_TOKEN) {
        fxp_error(ctx, FXP_SYNTAX, e->place, "the signature gives no target for '%s'", node->name);
        return false;
    }
    fxp_map_set(ctx, &g->listed, node, node);
    if (e->name) node->name = e->name; /* of an input's two names, the signature has the graph's own */
    node->input->kind = kind;
    node->input->target = kind == FXP_INPUT_USER ? NULL : e->target;
    node->input->persistent = !e->transient || kind != FXP_INPUT_BUFFER;
    node->input->value = kind == FXP_INPUT_USER && !node->annotation ? e->value : NULL;
    return true;
}

/* The kind says whether an entry is an input, but for a token, which is one until all inputs are listed. */
static bool add_entry(signature_reader *g, const entry *e) {
    bool inputs_done = g->in_outputs || g->listed.count == g->program->graph->placeholders.count;
    for (fxp_input_kind kind = FXP_INPUT_USER; kind < FXP_INPUT_KIND_COUNT; kind++)
        if (strcmp(e->kind, fxp_torch_input_kind_word(kind)) == 0 &&
            !(kind == FXP_INPUT_TOKEN && inputs_done))
            return add_input(g, e, kind);
    for (fxp_output_kind kind = FXP_OUTPUT_USER; kind < FXP_OUTPUT_KIND_COUNT; kind++) {
        if (strcmp(e->kind, fxp_torch_output_kind_word(kind)) != 0) continue;
        FXP_PUSH(g->program->ctx, g->program->outputs, (fxp_output_spec){kind, e->target, e->place});
        g->in_outputs = true;
        g->has_mutations |= kind != FXP_OUTPUT_USER;
        return true;
    }
    fxp_error(g->program->ctx, FXP_SYNTAX, e->place, "'%s' is not a kind of input or output", e->kind);
    return false;
}

static bool scan_persistence(fxp_scanner *sc, entry *e) {
    e->transient = fxp_scan_word(sc, "False");
    return e->transient || fxp_scan_word(sc, "True") || fxp_scan_word(sc, "None") ||
           fxp_scan_expected(sc, "True or False");
}

/* PyTorch puts a target between single quotes and escapes nothing in it. */
static const char *scan_line_target(fxp_scanner *sc) {
    const char *close = sc->end;
    while (close > sc->at && close[-1] != '\'') close--;
    if (fxp_scan_peek(sc) != '\'' || close <= sc->at + 1) return fxp_scan_string(sc);
    sc->at++;
    const char *target = fxp_scan_until(sc, close - 1);
    sc->at = close;
    return target;
}

/* entry line = name? ":" kind ("target=" target)? ("persistent=" boolean)? */
static bool scan_entry_line(signature_reader *g) {
    fxp_scanner *sc = g->sc;
    entry e = {.place = fxp_scan_place(sc)};
    if (fxp_scan_peek(sc) != ':' && (e.name = fxp_scan_name(sc)) == NULL) return false;
    if (!fxp_scan_expect(sc, ':') || (e.kind = fxp_scan_name(sc)) == NULL) return false;
    if (fxp_scan_word(sc, "target") &&
        (!fxp_scan_expect(sc, '=') || (e.target = scan_line_target(sc)) == NULL))
        return false;
    if (fxp_scan_word(sc, "persistent") && !(fxp_scan_expect(sc, '=') && scan_persistence(sc, &e)))
        return false;
    return fxp_scan_expect_end(sc) && add_entry(g, &e);
}

static bool is_complete(const signature_reader *g) {
    const fxp_graph *graph = g->program->graph;
    return g->listed.count == graph->placeholders.count &&
           (graph->output->broken || g->program->outputs.count == graph->output->arg_count);
}

static bool is_entry_line(const fxp_line *line) {
    const char *name_end =
        *line->at == '"' ? fxp_quoted_end(line->at, line->end) : fxp_name_end(line->at, line->end);
    if (!name_end || !fxp_span_starts(name_end, line->end, ": ")) return false;
    const char *kind = name_end + strlen(": "), *at = kind;
    while (at < line->end && ((*at >= 'A' && *at <= 'Z') || *at == '_')) at++;
    return at > kind && (at == line->end || fxp_span_starts(at, line->end, " target="));
}

static bool scan_entry_lines(signature_reader *g) {
    bool whole = true;
    for (const fxp_line *line = g->sc->line + 1; line < g->sc->stop; line++) {
        if (!fxp_has_content(line)) continue;
        if (fxp_span_starts(line->at, line->end, "Range constraints:")) break;
        if (!is_entry_line(line) && (is_complete(g) || !whole)) break;
        fxp_begin_statement(g->r, line);
        whole &= scan_entry_line(g);
    }
    return whole;
}

static bool scan_record(signature_reader *g, entry *e);

/* kind = "<" name "." name ":" digits ">" */
static bool scan_kind(fxp_scanner *sc, entry *e) {
    if (!fxp_scan_expect(sc, '<') || !fxp_scan_name(sc) || !fxp_scan_expect(sc, '.')) return false;
    e->kind = fxp_scan_name(sc);
    if (!e->kind || !fxp_scan_expect(sc, ':')) return false;
    while (fxp_is_digit(fxp_scan_peek(sc))) sc->at++;
    return fxp_scan_expect(sc, '>');
}

/* entries = "[" (record ("," record)*)? "]" */
static bool scan_entries(signature_reader *g) {
    size_t count = 0;
    if (!fxp_scan_expect(g->sc, '[')) return false;
    while (fxp_scan_more(g->sc, ']', &count)) {
        entry e = {.place = fxp_scan_place(g->sc), .kind = ""};
        if (!scan_record(g, &e) || !add_entry(g, &e)) return false;
    }
    return count != FXP_SCAN_FAULT;
}

static bool scan_constant(signature_reader *g, entry *e) {
    static const fxp_graph no_values;
    fxp_arg_reader *args = &g->r->args;
    args->graph = &no_values;
    if (!fxp_scan_arg(args) || args->undefined) return false;
    e->value = fxp_take_args(args, 1);
    return true;
}

/* map = "{" (string ":" string ("," string ":" string)*)? "}", from the names of values to their targets */
static bool scan_map(signature_reader *g, const char *kind, bool of_inputs) {
    fxp_scanner *sc = g->sc;
    size_t count = 0;
    g->by_maps = true;
    if (!fxp_scan_expect(sc, '{')) return false;
    while (fxp_scan_more(sc, '}', &count)) {
        entry e = {.place = fxp_scan_place(sc), .kind = kind};
        e.name = fxp_scan_string(sc);
        e.target = e.name && fxp_scan_expect(sc, ':') ? fxp_scan_string(sc) : NULL;
        if (!e.target || (of_inputs && !add_entry(g, &e))) return false;
        if (!of_inputs) fxp_map_set(sc->ctx, &g->mapped, e.name, fxp_copy(sc->ctx, &e, 1, sizeof e));
    }
    return count != FXP_SCAN_FAULT;
}

static bool scan_loss(signature_reader *g) {
    entry e = {.place = fxp_scan_place(g->sc), .kind = "LOSS_OUTPUT"};
    e.name = fxp_scan_string(g->sc);
    if (e.name) fxp_map_set(g->sc->ctx, &g->mapped, e.name, fxp_copy(g->sc->ctx, &e, 1, sizeof e));
    return e.name != NULL;
}

/* Whatever the maps do not name is the user's. */
static bool add_unmapped(signature_reader *g, fxp_place place) {
    const fxp_graph *graph = g->program->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++)
        fxp_map_insert(g->sc->ctx, &g->listed, graph->placeholders.items[i]);
    for (size_t i = 0; i < graph->output->arg_count; i++) {
        const fxp_arg *returned = &graph->output->args[i];
        const char *name = returned->kind == FXP_ARG_NODE && returned->node ? returned->node->name : NULL;
        const entry *e = name ? fxp_map_get(&g->mapped, name) : NULL;
        if (e) fxp_map_set(g->sc->ctx, &g->mapped, name, NULL); /* the user may be given the same value */
        if (!add_entry(g, e ? e : &(entry){.place = place, .kind = "USER_OUTPUT"})) return false;
    }
    return true;
}

/* A value that is passed over may go on over several lines. */
static void skip_value(fxp_scanner *sc) {
    const int depth = sc->depth;
    for (char next; (next = fxp_scan_peek(sc)) != '\0' && (sc->depth > depth || !strchr(",)]}", next));) {
        const char *quoted_end = next == '"' || next == '\'' ? fxp_quoted_end(sc->at, sc->end) : NULL;
        if (quoted_end)
            sc->at = quoted_end;
        else
            (void)fxp_scan_char(sc, next);
    }
}

static bool scan_field(signature_reader *g, const char *field, entry *e) {
    fxp_scanner *sc = g->sc;
    static const struct {
        char field[28], kind[24];
    } maps[] = {{"inputs_to_parameters", "PARAMETER"},
                {"inputs_to_buffers", "BUFFER"},
                {"buffers_to_mutate", "BUFFER_MUTATION"},
                {"gradients_to_parameters", "GRADIENT_TO_PARAMETER"},
                {"gradients_to_user_inputs", "GRADIENT_TO_USER_INPUT"}};
    for (size_t i = 0; i < FXP_COUNT(maps); i++)
        if (strcmp(field, maps[i].field) == 0)
            return scan_map(g, maps[i].kind, fxp_starts_with(field, "inputs_"));
    if (strcmp(field, "backward_signature") == 0) return fxp_scan_word(sc, "None") || scan_record(g, e);
    if (strcmp(field, "loss_output") == 0) return scan_loss(g);
    if (fxp_ends_with(field, "put_specs")) return scan_entries(g);
    if (strcmp(field, "kind") == 0) return scan_kind(sc, e);
    if (strcmp(field, "arg") == 0) return scan_record(g, e);
    if (strcmp(field, "persistent") == 0) return scan_persistence(sc, e);
    if (strcmp(field, "value") == 0) return scan_constant(g, e);
    if (strcmp(field, "name") == 0) return (e->name = fxp_scan_string(sc)) != NULL;
    if (strcmp(field, "target") == 0)
        return fxp_scan_word(sc, "None") || (e->target = fxp_scan_string(sc)) != NULL;
    skip_value(sc);
    return true;
}

/* record = name "(" (name "=" field ("," name "=" field)*)? ")" */
static bool scan_record(signature_reader *g, entry *e) {
    fxp_scanner *sc = g->sc;
    size_t count = 0;
    if (!fxp_scan_name(sc) || !fxp_scan_expect(sc, '(') || !fxp_scan_check_depth(sc, sc->depth)) return false;
    while (fxp_scan_more(sc, ')', &count)) {
        const char *field = fxp_scan_name(sc);
        if (!field || !fxp_scan_expect(sc, '=') || !scan_field(g, field, e)) return false;
    }
    return count != FXP_SCAN_FAULT;
}

void fxp_read_graph_signature(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    signature_reader g = {.r = r, .sc = sc, .program = sc->program};
    fxp_place place = fxp_line_place(sc->source, sc->first);
    const fxp_line *next = fxp_next_content(sc->line + 1, sc->stop);
    if (!fxp_scan_peek(sc) && next < sc->stop &&
        fxp_span_starts(next->at, next->end, "ExportGraphSignature("))
        fxp_begin_statement(r, next);
    bool whole =
        fxp_scan_peek(sc) ? scan_record(&g, &(entry){0}) && fxp_scan_expect_end(sc) : scan_entry_lines(&g);
    if (whole && g.by_maps) whole = add_unmapped(&g, place);
    const fxp_graph *graph = g.program->graph;
    if (whole && !is_complete(&g))
        fxp_error(sc->ctx, FXP_SYNTAX, place,
                  "the signature lists %zu of the graph's %zu inputs, and %zu of its %u outputs",
                  g.listed.count, graph->placeholders.count, g.program->outputs.count,
                  graph->output->arg_count)
            ->help = "give each input and each returned value a line; if the text was copied, see that the "
                     "copy is whole";
    if (!g.has_mutations || !whole || !is_complete(&g) || graph->output->broken) g.program->outputs.count = 0;
}
