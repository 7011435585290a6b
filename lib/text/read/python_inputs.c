/* The inputs of a graph in Python form: the parameters of its forward, or what those are flattened to. */
#include "text/read/graph_reader.h"

#define FLATTEN "fx_pytree.tree_flatten_spec"

/* After a fault in a type in quotes, the parameters that follow can still be read. */
static bool scan_parameter_type(fxp_graph_reader *r, fxp_node *node) {
    fxp_scanner *sc = &r->sc;
    const char *end = fxp_scan_peek(sc) == '"' ? fxp_quoted_end(sc->at, sc->end) : NULL;
    fxp_scanner before = *sc;
    if (!r->graph->parent) node->input->place = fxp_scan_place(sc);
    if (fxp_scan_annotation(r, &node->annotation)) return true;
    node->broken = true;
    node->annotation = NULL;
    *sc = before;
    if (end) sc->at = end;
    return end != NULL;
}

/* parameter = name (":" annotation)? ("=" value)? */
static bool scan_parameter(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    fxp_place place = fxp_scan_place(sc);
    (void)fxp_scan_char(sc, '%');
    const char *name = fxp_scan_name(sc);
    if (!name) return false;
    fxp_node *node = fxp_add_node(sc->program, r->graph, FXP_PLACEHOLDER, name, place);
    if (fxp_scan_char(sc, ':') && !scan_parameter_type(r, node)) return false;
    return !fxp_scan_char(sc, '=') || fxp_scan_arg(&r->args);
}

/* function = "def" "forward" "(" "self" ("," parameter)* ")" ("->" text)? ":" */
static bool scan_function(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    size_t count = 1;
    if (!fxp_scan_word(sc, "def") || !fxp_scan_word(sc, "forward") || !fxp_scan_char(sc, '(') ||
        !fxp_scan_word(sc, "self"))
        return fxp_scan_expected(sc, "'def forward(self, ...):'");
    while (fxp_scan_more(sc, ')', &count))
        if (!scan_parameter(r)) return false;
    if (count == FXP_SCAN_FAULT) return false;
    return fxp_scan_char(sc, '-') ? fxp_scan_expect(sc, '>')
                                  : fxp_scan_expect(sc, ':') && fxp_scan_expect_end(sc);
}

/* Lines that only state types may come before the one that flattens. NULL if there is none. */
static const fxp_line *find_flattening(const fxp_scanner *sc) {
    for (const fxp_line *line = sc->line; (line = fxp_next_content(line + 1, sc->stop)) < sc->stop;) {
        if (fxp_span_find(line->at, line->end, "= " FLATTEN "(")) return line;
        if (fxp_span_find(line->at, line->end, " = ") ||
            !fxp_span_starts(fxp_name_end(line->at, line->end), line->end, ":"))
            break;
    }
    return NULL;
}

/* declarations = (name ":" annotation ";"?)+ */
static bool scan_declarations(fxp_graph_reader *r, fxp_map *declared) {
    fxp_scanner *sc = &r->sc;
    while (fxp_scan_peek(sc)) {
        fxp_node *typed = FXP_NEW(sc->ctx, fxp_node);
        const char *name = fxp_scan_name(sc);
        if (!name || !fxp_scan_expect(sc, ':')) return false;
        typed->place = fxp_scan_place(sc);
        if (!fxp_scan_annotation(r, &typed->annotation)) return false;
        fxp_map_set(sc->ctx, declared, name, typed);
        (void)fxp_scan_char(sc, ';');
    }
    return true;
}

/* flattening = (name (":" annotation)? ",")* "=" "fx_pytree.tree_flatten_spec(" text ")" */
static bool scan_flattening(fxp_graph_reader *r, const fxp_map *declared) {
    fxp_scanner *sc = &r->sc;
    while (!fxp_scan_char(sc, '=')) {
        const fxp_place place = fxp_scan_place(sc);
        const char *name = fxp_scan_name(sc);
        if (!name) return false;
        fxp_node *node = fxp_add_node(sc->program, r->graph, FXP_PLACEHOLDER, name, place);
        const fxp_node *typed = fxp_map_get(declared, name);
        if (typed) node->annotation = typed->annotation;
        if (typed && !r->graph->parent) node->input->place = typed->place;
        if (fxp_scan_char(sc, ':') && !scan_parameter_type(r, node)) return false;
        if (fxp_scan_peek(sc) != '=' && !fxp_scan_expect(sc, ',')) return false;
    }
    return fxp_span_ends(sc->at, sc->end, "_in_spec)") ||
           fxp_scan_expected(sc, "a call that ends in self._in_spec)");
}

static void forget_parameters(fxp_graph_reader *r) {
    r->sc.program->node_count -= (uint32_t)r->graph->nodes.count;
    r->graph->nodes.count = r->graph->placeholders.count = 0;
    r->graph->nodes_by_name = (fxp_map){0};
}

bool fxp_read_python_inputs(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    if (!scan_function(r)) return false;
    const fxp_line *flattening = find_flattening(sc);
    if (!flattening) return true;
    forget_parameters(r);
    r->is_unlifted |= !r->graph->parent;
    fxp_map declared = {0};
    for (const fxp_line *line; (line = fxp_next_content(sc->line + 1, sc->stop)) < flattening;) {
        fxp_begin_statement(r, line);
        if (!scan_declarations(r, &declared)) return false;
    }
    fxp_begin_statement(r, flattening);
    return scan_flattening(r, &declared);
}
