#include "text/read/graph_reader.h"

#include "registry/registry.h"
#include "text/read/dump.h"
#include "text/type_syntax.h"

void fxp_begin_statement(fxp_graph_reader *r, const fxp_line *line) {
    fxp_scan_statement(&r->sc, line);
    r->args.graph = r->graph;
    r->args.words = FXP_WORDS_ARE_NAMES;
    r->args.levels = 0;
    r->args.undefined = 0;
    r->args.pending.count = 0;
    r->after_fault = false;
}

/* A string such as "cuda:0" that is given for a Device is that device. */
static void find_devices(fxp_program *program, fxp_node *node) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
        fxp_arg *arg = &node->args[i];
        if (arg->kind != FXP_ARG_STRING || !*arg->text) continue;
        if (*fxp_device_end(arg->text, arg->text + strlen(arg->text))) continue;
        const fxp_op *op = fxp_find_op(program, node->target);
        if (!op || !op->signature) return;
        size_t index = arg->keyword ? (size_t)fxp_param_index(op->signature, arg->keyword) : i;
        if (index < op->signature->param_count && op->signature->params[index].kind == FXP_PARAM_DEVICE)
            arg->kind = FXP_ARG_DEVICE;
    }
}

fxp_node *fxp_end_statement(fxp_graph_reader *r, const fxp_statement *statement, bool whole) {
    fxp_scanner *sc = &r->sc;
    r->after_fault = !whole;
    if (!statement->name) return NULL;
    fxp_node *node = fxp_add_node(sc->program, r->graph, statement->kind, statement->name,
                                  fxp_line_place(sc->source, sc->first));
    node->broken = !whole || r->args.undefined;
    if (node->kind == FXP_CALL || node->kind == FXP_GET_ATTR)
        node->target = statement->target ? statement->target : fxp_name(sc->ctx, "?");
    if (!whole) return node;
    node->annotation = statement->annotation;
    node->arg_count = (uint32_t)r->args.pending.count;
    node->args = fxp_take_args(&r->args, node->arg_count);
    if (node->kind == FXP_CALL) find_devices(sc->program, node);
    if (node->kind == FXP_GET_ATTR) FXP_PUSH(sc->ctx, r->attributes, (fxp_attribute){node, r->graph});
    return node;
}

/* "%name =" or "name:" */
static bool defines_name(const fxp_line *line) {
    const char *name = line->at + (*line->at == '%'), *name_end = fxp_name_end(name, line->end);
    const char *next = fxp_blanks_end(name_end, line->end);
    return name_end > name && next < line->end && (*next == ':' || (*next == '=' && name > line->at));
}

bool fxp_continues_fault(const fxp_graph_reader *r, const fxp_line *line) {
    return r->after_fault && r->sc.depth > 0 && !defines_name(line) &&
           !fxp_span_starts_word(line->at, line->end, "return") &&
           (line->indent > r->sc.first->indent || strchr(")]}", *line->at));
}

/* Parses the type once for each spelling. `stop` is where it is likely to end, or NULL. */
static bool scan_cached_type(fxp_graph_reader *r, const char *stop, const fxp_type **type) {
    fxp_scanner *sc = &r->sc;
    const char *text = stop ? fxp_intern(sc->ctx, sc->at, (size_t)(stop - sc->at)) : NULL;
    *type = text ? fxp_map_get(&r->types, text) : NULL;
    if (*type) {
        sc->at = stop;
        return true;
    }
    *type = fxp_scan_type(sc);
    if (!*type) return false;
    if (sc->unmodelled && *sc->unmodelled)
        *type = NULL;
    else if (text && fxp_blanks_end(sc->at, sc->end) == fxp_blanks_end(stop, sc->end))
        fxp_map_set(sc->ctx, &r->types, text, *type);
    return true;
}

/* annotation = python type? (quote type quote)? | type */
bool fxp_scan_annotation(fxp_graph_reader *r, const fxp_type **type) {
    fxp_scanner *sc = &r->sc;
    bool quoted = fxp_scan_peek(sc) == '"' || fxp_scan_peek(sc) == '\'';
    if (!quoted && fxp_scan_sees_type(sc))
        return scan_cached_type(r, sc->depth ? NULL : fxp_span_find(sc->at, sc->end, " = "), type);
    if (!quoted) {
        sc->at = fxp_dotted_name_end(sc->at, sc->end);
        if (fxp_span_starts(sc->at, sc->end, "[") && !fxp_span_starts(sc->at, sc->end, "[num_users=")) {
            do sc->at = fxp_item_end(sc->at + 1, sc->end);
            while (sc->at < sc->end && *sc->at == ',');
            sc->at += sc->at < sc->end;
        }
        if (fxp_scan_peek(sc) != '"') return true;
    }
    char quote = *sc->at++;
    return scan_cached_type(r, memchr(sc->at, quote, (size_t)(sc->end - sc->at)), type) &&
           fxp_scan_expect(sc, quote);
}

/* returned = sequence | value ("," value)* ","? */
static bool scan_returned(fxp_graph_reader *r) {
    fxp_arg_reader *args = &r->args;
    if (fxp_scan_peek(&r->sc) == '{')
        return fxp_scan_fail(&r->sc, "return a tuple of the values",
                             "an exported graph cannot return a dict");
    if (!fxp_scan_arg(args)) return false;
    if (fxp_scan_peek(&r->sc) == ',') {
        while (fxp_scan_char(&r->sc, ',') && fxp_scan_peek(&r->sc))
            if (!fxp_scan_arg(args)) return false;
    } else if (fxp_is_sequence(&args->pending.items[0])) {
        fxp_arg all = args->pending.items[--args->pending.count];
        r->graph->return_style = all.kind == FXP_ARG_LIST ? FXP_RETURN_LIST : FXP_RETURN_TUPLE;
        for (size_t i = 0; i < all.count; i++) FXP_PUSH(r->sc.ctx, args->pending, all.items[i]);
    } else {
        r->graph->return_style = FXP_RETURN_SINGLE;
    }
    return fxp_scan_expect_end(&r->sc);
}

static void add_output(fxp_graph_reader *r, bool whole) {
    fxp_end_statement(r, &(fxp_statement){.kind = FXP_OUTPUT, .name = fxp_name(r->sc.ctx, "output")}, whole);
    r->graph = NULL;
}

void fxp_read_return(fxp_graph_reader *r) { add_output(r, scan_returned(r)); }

void fxp_end_graph(fxp_graph_reader *r) {
    if (!r->graph) return;
    if (!r->after_fault)
        fxp_error(r->sc.ctx, FXP_SYNTAX, fxp_line_place(r->sc.source, r->sc.line),
                  "the graph ends here, without a return")
            ->help = "end it with a line such as `return (x,)`; if it was copied, see that the copy is whole";
    add_output(r, false);
}

/* print(module.print_readable()) writes the same lines twice. */
static bool repeats_program(const fxp_graph_reader *r, const fxp_line *line) {
    ptrdiff_t count = line - r->start;
    if (r->sc.stop - line < count) return false;
    for (const fxp_line *first = r->start, *again = line; first < line; first++, again++)
        if (first->end - first->at != again->end - again->at ||
            memcmp(first->at, again->at, (size_t)(first->end - first->at)) != 0)
            return false;
    return true;
}

bool fxp_meets_second_program(fxp_graph_reader *r, const fxp_line *line) {
    if (!fxp_program_heading(line)) return false;
    if (repeats_program(r, line)) {
        for (line += line - r->start;
             line < r->sc.stop && !(fxp_has_content(line) && fxp_program_heading(line));)
            line++;
        if (line == r->sc.stop) return true;
    }
    fxp_error(r->sc.ctx, FXP_SYNTAX, fxp_line_place(r->sc.source, line), "a second program starts here")
        ->help = "keep one program in each file";
    return true;
}

void fxp_link_attributes(fxp_graph_reader *r) {
    bool node_form = r->sc.program->form == FXP_FORM_NODE;
    for (size_t i = 0; i < r->attributes.count; i++) {
        fxp_node *node = r->attributes.items[i].node;
        const fxp_graph *graph = r->attributes.items[i].graph;
        node->subgraph = fxp_map_get(&graph->subgraphs_by_name, node->target);
        if (node->subgraph) continue;
        node->broken = true;
        if (graph->parent && node->annotation && node->annotation->kind == FXP_TYPE_TENSOR) {
            fxp_report_node(r->sc.ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME,
                            "'%s' is a tensor that the subgraph holds itself, which no archive can store",
                            node->target)
                ->help = "make the tensor outside the branch or loop, and pass it as an operand";
            continue;
        }
        fxp_report_node(r->sc.ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME, "the text has no subgraph '%s'",
                        node->target)
            ->help =
            node_form ? "print(ep.graph) leaves subgraphs out, so give print(ep); or add the subgraph after "
                        "this one, under a line `graph NAME():`"
                      : "give print(ep): it shows subgraphs, and has weights as inputs and not as attributes";
    }
}
