/* Reads Python form: what print(ep), print_readable() and print(ep.graph_module) print. */
#include "base/limits.h"
#include "text/read/graph_reader.h"

/* A class whose nested classes may still follow. */
typedef struct open_class {
    fxp_graph *graph;
    uint32_t indent;
    size_t next_node; /* no get_attr before this one lacks its subgraph */
} open_class;

typedef struct python_reader {
    fxp_graph_reader *r;
    fxp_scanner *sc;
    open_class classes[FXP_MAX_NESTING + 1];
    int depth;
    bool in_function;
    fxp_notes notes; /* from the last comment, for the nodes that follow */
    fxp_map notes_by_comment;
} python_reader;

/* source = path ":" digits " in " function ", code:" code */
static const char *stack_trace_of(fxp_context *ctx, const char *path, const char *end) {
    const char *in = path, *digits = NULL;
    for (; !digits && (in = fxp_span_find(in, end, " in ")) != NULL; in += strlen(" in ")) {
        const char *at = in;
        while (at > path && fxp_is_digit(at[-1])) at--;
        if (at < in && at > path && at[-1] == ':') digits = at;
    }
    if (!digits) return NULL;
    const char *code_mark = fxp_span_find(in, end, ", code:");
    const char *code = code_mark ? fxp_blanks_end(code_mark + strlen(", code:"), end) : end;
    return fxp_format(ctx, "File \"%.*s\", line %.*s, in %.*s%s%.*s", (int)(digits - 1 - path), path,
                      (int)(in - strlen(" in ") - digits), digits, (int)((code_mark ? code_mark : end) - in),
                      in, code < end ? "\n    " : "", (int)(end - code), code);
}

/* comment = "#" text? ("File: " source | "No stacktrace" text) */
static void read_comment(python_reader *p, const fxp_line *line) {
    fxp_context *ctx = p->sc->ctx;
    const char *file = fxp_span_find(line->at, line->end, "File: ");
    if (!file) {
        if (fxp_span_find(line->at, line->end, "No stacktrace")) p->notes = (fxp_notes){0};
        return;
    }
    const char *comment = fxp_intern(ctx, file, (size_t)(line->end - file));
    fxp_notes *notes = fxp_map_get(&p->notes_by_comment, comment);
    if (!notes) {
        const char *trace = stack_trace_of(ctx, file + strlen("File: "), line->end);
        notes = FXP_NEW(ctx, fxp_notes);
        if (trace) fxp_set_note(ctx, notes, "stack_trace", trace);
        fxp_map_set(ctx, &p->notes_by_comment, comment, notes);
    }
    p->notes = *notes;
}

/* Up to 2.4 a subgraph is printed under the name of its class, and in the order of its first use. */
static const char *next_unnamed_subgraph(open_class *parent, const char *class_name) {
    const fxp_graph *graph = parent->graph;
    while (parent->next_node < graph->nodes.count) {
        const fxp_node *node = graph->nodes.items[parent->next_node++];
        if (node->kind == FXP_GET_ATTR && !fxp_map_get(&graph->subgraphs_by_name, node->target))
            return node->target;
    }
    return class_name;
}

/* class = "class" (string | text) "(" ... */
static void read_class(python_reader *p, const fxp_line *line) {
    fxp_scanner *sc = p->sc;
    bool quoted = fxp_scan_peek(sc) == '"';
    const char *end = fxp_span_find(sc->at, sc->end, "(");
    const char *name = quoted ? fxp_scan_string(sc) : fxp_scan_until(sc, end ? end : sc->end);
    if (!name) fxp_unwind(sc->ctx, FXP_INVALID);
    while (p->depth && p->classes[p->depth].indent >= line->indent) p->depth--;
    open_class *parent = &p->classes[p->depth];
    if (!quoted && (strcmp(name, "GraphModule") == 0 || strcmp(name, "<lambda>") == 0))
        name = next_unnamed_subgraph(parent, name);
    p->r->graph = fxp_add_subgraph(sc->program, parent->graph, name, fxp_line_place(sc->source, line));
    p->classes[++p->depth] = (open_class){.graph = p->r->graph, .indent = line->indent};
    p->in_function = false;
}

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

/* ep.module() flattens its inputs on its first line, or after a line of their types. */
static void refuse_unlifted_module(fxp_scanner *sc) {
    const fxp_line *last = sc->line + (sc->line + 1 < sc->stop);
    if (!fxp_span_find(sc->at, last->end, "= fx_pytree.tree_flatten_spec(")) return;
    fxp_scan_fail(sc, "give print(ep), which has the weights as inputs",
                  "this is the text of ep.module(), and not of the exported program");
    fxp_unwind(sc->ctx, FXP_INVALID);
}

static void read_graph_line(python_reader *p) {
    fxp_graph_reader *r = p->r;
    if (!p->in_function) {
        /* Without the inputs every later line would be at fault. */
        if (!scan_function(r)) fxp_unwind(p->sc->ctx, FXP_INVALID);
        p->in_function = true;
        p->notes = (fxp_notes){0};
    } else if (fxp_scan_word(p->sc, "return")) {
        fxp_read_return(r);
    } else {
        if (r->graph->nodes.count == r->graph->placeholders.count) refuse_unlifted_module(p->sc);
        fxp_node *node = fxp_read_python_statement(r);
        if (node) node->notes = p->notes;
    }
}

/* spec = "Spec:" line*, which are indented further */
static void read_trailing_spec(fxp_graph_reader *r) {
    const fxp_line *first = r->sc.first + 1, *stop = first;
    while (stop < r->sc.stop && (stop->indent > r->sc.first->indent || !fxp_has_content(stop))) stop++;
    r->trailing_spec = (fxp_lines){r->sc.source, first, stop};
    r->sc.line = stop - 1;
}

static bool begin_part(fxp_graph_reader *r, const fxp_line *line, const char *heading) {
    if (!fxp_span_starts(line->at, line->end, heading)) return false;
    fxp_end_graph(r);
    fxp_begin_statement(r, line);
    r->sc.at += strlen(heading);
    return true;
}

static bool is_class(const fxp_line *line) {
    return fxp_span_starts(line->at, line->end, "class ") &&
           fxp_span_find(line->at, line->end, "(torch.nn.Module)");
}

static bool is_statement(const fxp_line *line) {
    const char *name_end = fxp_name_end(line->at, line->end);
    return (fxp_span_starts(name_end, line->end, ": \"") || fxp_span_starts(name_end, line->end, " = ")) &&
           fxp_span_find(name_end, line->end, " = torch.ops.");
}

/* False at the start of another program. */
static bool read_line(python_reader *p, const fxp_line *line) {
    fxp_graph_reader *r = p->r;
    bool in_classes = !r->has_signature && !r->has_ranges;
    if (in_classes && is_class(line) && line->indent > p->classes[0].indent) {
        begin_part(r, line, "class ");
        read_class(p, line);
    } else if (!r->has_signature && begin_part(r, line, "Graph signature:")) {
        r->has_signature = true;
        fxp_read_graph_signature(r);
    } else if (!r->has_ranges && begin_part(r, line, "Range constraints:")) {
        r->has_ranges = true;
        fxp_read_range_constraints(r);
    } else if (r->has_ranges && fxp_span_is(line->at, line->end, "Spec:") && begin_part(r, line, "Spec:")) {
        read_trailing_spec(r);
    } else if (r->graph) {
        fxp_begin_statement(r, line);
        read_graph_line(p);
    } else {
        fxp_begin_statement(r, line);
        if (fxp_meets_second_program(r, line)) return false;
        if (is_statement(line))
            fxp_scan_fail(p->sc, "make the return the graph's last line", "this line comes after the return");
    }
    return true;
}

/* program = "ExportedProgram:"? class? function statement* return subclass* signature? ranges? spec?
 * Other lines between and after those parts are taken for a log's. */
void fxp_read_python_form(fxp_graph_reader *r) {
    const fxp_line *line = r->start;
    python_reader p = {.r = r, .sc = &r->sc, .classes = {{.graph = r->graph}}};
    fxp_begin_statement(r, line);
    line += fxp_span_starts(line->at, line->end, "ExportedProgram:");
    while (line < r->sc.stop && !fxp_has_content(line)) line++;
    if (line < r->sc.stop && is_class(line)) {
        r->shows_types = true;
        p.classes[0].indent = line++->indent;
    }
    for (; line < r->sc.stop; line++) {
        if (!fxp_has_content(line)) {
            read_comment(&p, line);
        } else if (!fxp_continues_fault(r, line)) {
            if (!read_line(&p, line)) break;
            line = r->sc.line;
        }
    }
    fxp_end_graph(r);
    fxp_restore_float_digits(r->sc.program);
    fxp_declare_input_symbols(r->sc.program);
}
