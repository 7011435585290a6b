/* Reads Python form: what print(ep), print_readable() and print(ep.module()) print. */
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

/* source = path ":" digits (" in " function)? ", code:" code; up to 2.2 there is no function */
static const char *stack_trace_of(fxp_context *ctx, const char *path, const char *end) {
    const char *code_mark = fxp_span_find(path, end, ", code:"), *place_end = code_mark ? code_mark : end;
    const char *colon = path, *digits_end = NULL;
    for (; (colon = fxp_span_find(colon, place_end, ":")) != NULL; colon++) {
        digits_end = fxp_digits_end(colon + 1, place_end);
        if (digits_end > colon + 1 &&
            (digits_end == code_mark || fxp_span_starts(digits_end, place_end, " in ")))
            break;
    }
    if (!colon) return NULL;
    const char *code = code_mark ? fxp_blanks_end(code_mark + strlen(", code:"), end) : end;
    return fxp_format(ctx, "File \"%.*s\", line %.*s%s%.*s%s%.*s", (int)(colon - path), path,
                      (int)(digits_end - colon - 1), colon + 1, digits_end < place_end ? "," : "",
                      (int)(place_end - digits_end), digits_end, code < end ? "\n    " : "",
                      (int)(end - code), code);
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

/* A weight has a type or, in the oldest text, a name such as _param_constant0. */
static bool may_be_subgraph(const fxp_node *node) {
    return node->kind == FXP_GET_ATTR && !(node->annotation && node->annotation->kind == FXP_TYPE_TENSOR) &&
           !strstr(node->target, "_constant") && !fxp_starts_with(node->target, FXP_DELEGATE_PREFIX);
}

/* Up to 2.4 a subgraph is printed under the name of its class, and in the order of its first use. */
static const char *next_unnamed_subgraph(open_class *parent, const char *class_name) {
    const fxp_graph *graph = parent->graph;
    while (parent->next_node < graph->nodes.count) {
        const fxp_node *node = graph->nodes.items[parent->next_node++];
        if (may_be_subgraph(node) && !fxp_map_get(&graph->subgraphs_by_name, node->target))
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

static void read_graph_line(python_reader *p) {
    fxp_graph_reader *r = p->r;
    if (!p->in_function) {
        /* Without the inputs every later line would be at fault. */
        if (!fxp_read_python_inputs(r)) fxp_unwind(p->sc->ctx, FXP_INVALID);
        p->in_function = true;
        p->notes = (fxp_notes){0};
    } else if (fxp_scan_word(p->sc, "return")) {
        fxp_read_return(r);
    } else {
        fxp_node *node = fxp_read_python_statement(r);
        if (node && !node->notes.count)
            node->notes = p->notes;
        else if (node && p->notes.count)
            fxp_set_note(p->sc->ctx, &node->notes, p->notes.items->key, p->notes.items->value);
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

/* The code that Inductor generates, which may follow in a log, calls operators too: `buf3 = torch.ops...`. */
static bool is_stray_statement(const fxp_line *line) {
    return fxp_starts_statement(line) && fxp_span_find(line->at, line->end, " = ") &&
           !(fxp_span_starts(line->at, line->end, "buf") && fxp_is_digit(line->at[strlen("buf")]));
}

/* 2.1 has the other spellings. A signature may also be printed by itself. */
static bool begin_signature(fxp_graph_reader *r, const fxp_line *line) {
    return begin_part(r, line, "Graph signature:") || begin_part(r, line, "Graph Signature:") ||
           (fxp_span_starts(line->at, line->end, "ExportGraphSignature(") && begin_part(r, line, ""));
}

static bool begin_ranges(fxp_graph_reader *r, const fxp_line *line) {
    return begin_part(r, line, "Range constraints:") || begin_part(r, line, "Symbol to range:");
}

static void read_line(python_reader *p, const fxp_line *line) {
    fxp_graph_reader *r = p->r;
    bool in_classes = !r->has_signature && !r->has_ranges;
    if (in_classes && is_class(line) && line->indent > p->classes[0].indent) {
        begin_part(r, line, "class ");
        read_class(p, line);
    } else if (!r->has_signature && begin_signature(r, line)) {
        r->has_signature = true;
        fxp_read_graph_signature(r);
    } else if (!r->has_ranges && begin_ranges(r, line)) {
        r->has_ranges = true;
        fxp_read_range_constraints(r);
    } else if (begin_part(r, line, "Equality constraints:")) {
        fxp_read_equality_constraints(r);
    } else if (r->has_ranges && fxp_span_is(line->at, line->end, "Spec:") && begin_part(r, line, "Spec:")) {
        read_trailing_spec(r);
    } else {
        fxp_begin_statement(r, line);
        if (r->graph)
            read_graph_line(p);
        else if (is_stray_statement(line))
            fxp_scan_fail(p->sc, "make the return the graph's last line", "this line comes after the return");
    }
}

/* program = "ExportedProgram:"? class? function statement* return subclass* signature? ranges? spec?
 * Other lines between and after those parts are taken for a log's. */
void fxp_read_python_form(fxp_graph_reader *r) {
    const fxp_line *line = r->start;
    python_reader p = {.r = r, .sc = &r->sc, .classes = {{.graph = r->graph}}};
    fxp_begin_statement(r, line);
    line += fxp_span_starts(line->at, line->end, "ExportedProgram:");
    line = fxp_next_content(line, r->sc.stop);
    if (line < r->sc.stop && is_class(line)) {
        r->shows_types = true;
        p.classes[0].indent = line++->indent;
    }
    for (; line < r->sc.stop; line++) {
        if (!fxp_has_content(line)) {
            read_comment(&p, line);
        } else if (!fxp_is_fence(line) && !fxp_continues_fault(r, line)) {
            read_line(&p, line);
            line = r->sc.line;
        }
    }
    fxp_end_graph(r);
}
