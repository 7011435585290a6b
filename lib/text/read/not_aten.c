/* Tells the graphs that FX has above the level of ATen, which would get an error on nearly every line. */
#include "registry/dialects.h"
#include "text/read/dump.h"
#include "text/read/failed_export.h"

typedef struct tally {
    fxp_program *program;
    size_t operators, others;
    bool of_dynamo;
    const fxp_line *first; /* of the others */
    const char *what;
} tally;

static void count_other(tally *t, const fxp_line *line, const char *kind, const char *at, const char *end) {
    if (t->others++) return;
    t->first = line;
    t->what = fxp_format(t->program->ctx, "%s %.*s", kind, (int)(end - at), at);
}

/* Of the functions with a dotted name. Any other is a custom operator, or a fault of its own. */
static void count_function(tally *t, const fxp_line *line, const char *at, const char *end,
                           bool may_be_method) {
    if (fxp_span_starts(at, end, "torch.ops.") || fxp_span_starts(at, end, "executorch")) {
        t->operators += !fxp_span_starts(at, end, "torch.ops.higher_order.");
        return;
    }
    const char *dot = fxp_span_find(at, end, ".");
    if (!dot || fxp_span_find(at, dot, "pytree") || fxp_span_is(at, dot, "math")) return;
    const char *target = fxp_canonical_target(t->program, at, (size_t)(end - at));
    if (fxp_find_op(t->program, target) || fxp_span_is(at, dot, "aten"))
        t->operators += fxp_starts_with(target, "aten.");
    else if (fxp_span_is(at, dot, "torch"))
        count_other(t, line, "the function", at, end);
    else if (may_be_method && !fxp_span_find(dot + 1, end, "."))
        count_other(t, line, "the method", dot + 1, end);
}

static void count_call(tally *t, const fxp_line *line, const char *kind, const char *at, const char *end) {
    if (!fxp_span_is(at, end, FXP_GUARDS_MODULE)) count_other(t, line, kind, at, end);
}

/* Dynamo names an input after where it was found: L['x'] is L_x_. */
static bool is_source_name(const char *at, const char *end) {
    return fxp_span_starts(at, end, "L_") && end[-1] == '_';
}

static bool gives_tensor(const fxp_line *line) {
    const char *type = fxp_name_end(line->at, line->end);
    return fxp_span_starts(type, line->end, ": \"") && !fxp_span_starts(type, line->end, ": \"Sym(");
}

static void count_statement(tally *t, const fxp_line *line) {
    const char *at = fxp_starts_name(*line->at) ? fxp_span_find(line->at, line->end, " = ") : NULL;
    if (!at) return;
    at += strlen(" = ");
    const char *end = fxp_dotted_name_end(at, line->end);
    const char *sign = fxp_blanks_end(end, line->end), *sign_end = fxp_span_find(sign, line->end, " ");
    if (t->of_dynamo && sign > end && sign_end && gives_tensor(line))
        count_other(t, line, "Python's operator", sign, sign_end);
    else if (!fxp_span_starts(end, line->end, "("))
        t->of_dynamo |= end == line->end && is_source_name(at, end);
    else if (fxp_span_starts(at, end, "self."))
        count_call(t, line, "the module", at + strlen("self."), end);
    else
        count_function(t, line, at, end, true);
}

static void count_node(tally *t, const fxp_line *line) {
    const char *bracket = *line->at == '%' ? fxp_span_find(line->at, line->end, "[target=") : NULL;
    const char *end = bracket ? fxp_span_find(bracket, line->end, "]") : NULL;
    if (!end) return;
    const char *at = bracket + strlen("[target=");
    if (fxp_span_ends(line->at, bracket, "call_function")) count_function(t, line, at, end, false);
    if (fxp_span_ends(line->at, bracket, "call_method")) count_other(t, line, "the method", at, end);
    if (fxp_span_ends(line->at, bracket, "call_module")) count_call(t, line, "the module", at, end);
    if (fxp_span_ends(line->at, bracket, "placeholder")) t->of_dynamo |= is_source_name(at, end);
}

void fxp_require_aten(fxp_program *program, const fxp_dump *dump) {
    tally t = {.program = program};
    for (const fxp_line *line = dump->graph.first; line < dump->graph.stop; line++) {
        if (fxp_span_starts_word(line->at, line->end, "return")) break;
        (dump->form == FXP_FORM_NODE ? count_node : count_statement)(&t, line);
    }
    /* A few such calls among operators are faults of their own lines. */
    if (t.of_dynamo ? !t.others && t.operators : t.others <= t.operators) return;
    if (fxp_partial_graph_end(dump->graph)) {
        if (!t.of_dynamo && fxp_find_export_failure(dump->graph).line) return;
        fxp_refuse_export_failure(program->ctx, dump->graph);
    }
    fxp_error(program->ctx, FXP_SYNTAX,
              fxp_line_place(dump->graph.source, t.first ? t.first : dump->graph.first),
              "this is %s, and not a graph of ATen operators%s%s",
              t.of_dynamo ? "a graph that Dynamo captured" : "a graph such as torch.fx.symbolic_trace makes",
              t.what ? ": it calls " : "", t.what ? t.what : "")
        ->help = t.of_dynamo
                     ? "give print(torch.export.export(model, args)), or what torch.compile logs under "
                       "TORCH_LOGS=aot_graphs"
                     : "give print(torch.export.export(model, args))";
    fxp_unwind(program->ctx, FXP_INVALID);
}
