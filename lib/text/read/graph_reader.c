#include "text/read/graph_reader.h"

#include "graph/note_keys.h"
#include "registry/registry.h"
#include "text/type_syntax.h"

void fxp_begin_statement(fxp_graph_reader *r, const fxp_line *line) {
    fxp_scan_statement(&r->sc, line);
    r->args.graph = r->graph;
    r->args.words = FXP_WORDS_ARE_NAMES;
    r->args.levels = 0;
    r->args.reads_bound = false;
    r->args.undefined = 0;
    r->args.dictionaries = 0;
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

/* Up to 2.1 a size is read with no overload named. */
static void find_overload(fxp_context *ctx, fxp_node *node) {
    if (node->arg_count != 2 || !fxp_starts_with(node->target, "aten.sym_s")) return;
    if (strcmp(node->target, "aten.sym_size.default") == 0) node->target = fxp_name(ctx, "aten.sym_size.int");
    if (strcmp(node->target, "aten.sym_stride.default") == 0)
        node->target = fxp_name(ctx, "aten.sym_stride.int");
}

static void note_dictionaries(fxp_context *ctx, fxp_node *node, uint64_t which) {
    fxp_buffer names = {.ctx = ctx};
    for (uint32_t i = 0; which && i < node->arg_count; i++, which >>= 1) {
        const char *keyword = node->args[i].keyword;
        if (which & 1)
            fxp_putf(&names, "%s%s", names.length ? "," : "", keyword ? keyword : fxp_format(ctx, "%u", i));
    }
    if (names.length) fxp_set_note(ctx, &node->notes, FXP_NOTE_DICTIONARIES, names.bytes);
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
    if (node->kind == FXP_CALL) {
        find_overload(sc->ctx, node);
        find_devices(sc->program, node);
        if (r->args.dictionaries && fxp_starts_with(node->target, "higher_order."))
            note_dictionaries(sc->ctx, node, r->args.dictionaries);
    }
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

/* Text in quotes keeps its no-break spaces, but in a type they are blanks. */
static bool scan_type_from_page(fxp_scanner *sc, const char *stop, const fxp_type **type) {
    char *text = fxp_copy(sc->ctx, sc->at, (size_t)(stop - sc->at) + 1, 1);
    text[stop - sc->at] = '\0';
    for (char *at = text; (at = strstr(at, FXP_NO_BREAK_SPACE)) != NULL;)
        memset(at, ' ', strlen(FXP_NO_BREAK_SPACE));
    fxp_scanner within = fxp_scan_text(sc->program, text, fxp_scan_place(sc), sc->code);
    *type = fxp_scan_type(&within);
    sc->at = stop;
    return *type && fxp_scan_expect_end(&within);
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
    const char *stop = memchr(sc->at, quote, (size_t)(sc->end - sc->at));
    const bool from_page = stop && fxp_span_find(sc->at, stop, FXP_NO_BREAK_SPACE);
    return (from_page ? scan_type_from_page(sc, stop, type) : scan_cached_type(r, stop, type)) &&
           fxp_scan_expect(sc, quote);
}

/* values = sequence | value ("," value)* ","? */
static bool scan_values(fxp_graph_reader *r, bool one) {
    fxp_arg_reader *args = &r->args;
    if (fxp_scan_peek(&r->sc) == '{')
        return fxp_scan_fail(&r->sc, "return a tuple of the values",
                             "an exported graph cannot return a dict");
    if (!fxp_scan_arg(args)) return false;
    if (!one && fxp_scan_peek(&r->sc) == ',') {
        while (fxp_scan_char(&r->sc, ',') && fxp_scan_peek(&r->sc))
            if (!fxp_scan_arg(args)) return false;
    } else if (fxp_is_sequence(&args->pending.items[0])) {
        fxp_arg all = args->pending.items[--args->pending.count];
        r->graph->return_style = all.kind == FXP_ARG_LIST ? FXP_RETURN_LIST : FXP_RETURN_TUPLE;
        for (size_t i = 0; i < all.count; i++) FXP_PUSH(r->sc.ctx, args->pending, all.items[i]);
    } else {
        r->graph->return_style = FXP_RETURN_SINGLE;
    }
    return true;
}

/* returned = values | "pytree.tree_unflatten(" sequence ", self._out_spec)" */
static bool scan_returned(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    if (!fxp_scan_word(sc, "pytree.tree_unflatten")) return scan_values(r, false) && fxp_scan_expect_end(sc);
    if (!fxp_scan_expect(sc, '(') || !scan_values(r, true) || !fxp_scan_expect(sc, ',')) return false;
    r->graph->return_style = FXP_RETURN_TUPLE;
    return (fxp_scan_word(sc, "self._out_spec") || fxp_scan_expected(sc, "self._out_spec")) &&
           fxp_scan_expect(sc, ')') && fxp_scan_expect_end(sc);
}

static void add_output(fxp_graph_reader *r, bool whole) {
    fxp_end_statement(r, &(fxp_statement){.kind = FXP_OUTPUT, .name = fxp_name(r->sc.ctx, "output")}, whole);
    r->graph = NULL;
}

void fxp_read_return(fxp_graph_reader *r) { add_output(r, scan_returned(r)); }

void fxp_end_graph(fxp_graph_reader *r) {
    if (!r->graph) return;
    if (!r->after_fault && !r->is_partial)
        fxp_error(r->sc.ctx, FXP_SYNTAX, fxp_line_place(r->sc.source, r->sc.line),
                  "the graph ends here, without a return")
            ->help = "end it with a line such as `return (x,)`; if it was copied, see that the copy is whole";
    add_output(r, false);
}
