#include "text/read/failed_export.h"

#include "sym/size_syntax.h"
#include "text/scanner.h"

#define UNHINTED " (unhinted: "

static bool is_statement(const fxp_line *line) {
    const char *name_end = fxp_name_end(line->at, line->end);
    return name_end > line->at &&
           (fxp_span_starts(name_end, line->end, ": \"") || fxp_span_starts(name_end, line->end, " = "));
}

const fxp_line *fxp_partial_graph_end(fxp_lines lines) {
    const fxp_line *function = lines.first + (fxp_find_class(lines.first) != NULL);
    if (function == lines.stop || fxp_find_function(function) != function->at) return NULL;
    const fxp_line *end = function + 1;
    for (const fxp_line *line = end; (line = fxp_next_content(line, lines.stop)) < lines.stop; end = ++line) {
        if (fxp_span_starts_word(line->at, line->end, "return")) return NULL;
        if (line->indent <= function->indent && !is_statement(line) && *line->at != ')') break;
    }
    /* If statements go on, the line before them was only wrapped. */
    for (const fxp_line *line = end; line < lines.stop; line++)
        if (fxp_starts_statement(line) && fxp_releases_values(line)) return NULL;
    return end;
}

static const char *find_expression(const fxp_line *line) {
    const char *at = fxp_span_find(line->at, line->end, UNHINTED);
    return at && fxp_span_find(line->at, at, "data-dependent") ? at + strlen(UNHINTED) : NULL;
}

fxp_match fxp_find_export_failure(fxp_lines lines) {
    return fxp_search_lines(lines.first, lines.stop, find_expression);
}

static const char *closing_bracket(const char *at, const char *end) {
    while ((at = fxp_item_end(at, end)) < end && *at == ',') at++;
    return at;
}

static bool asks_for_number(fxp_match failure) {
    return fxp_span_find(failure.line->at, failure.at, "specialized integer") != NULL;
}

/* frame = 'File "' path '", line ' digits ..., and its code on the next line. The model's last one asked. */
static const char *find_asking_line(fxp_context *ctx, fxp_lines lines) {
    for (const fxp_line *line = lines.stop; line-- > lines.first;) {
        const char *path = fxp_span_find(line->at, line->end, "File \"");
        const char *end = path ? fxp_span_find(path, line->end, "\", line ") : NULL;
        if (!end || fxp_span_find(path, end, "/torch/") || fxp_span_find(path, end, "\\torch\\") ||
            fxp_span_is(path, end, "File \"<string>") || fxp_span_starts(path, end, "File \"<eval_with_key>"))
            continue;
        const char *digits = end + strlen("\", line ");
        const fxp_line *next = line + 1 < lines.stop ? line + 1 : line;
        /* A prefix such as [rank0]: stands before the code as it does before the frame. */
        const size_t prefix = (size_t)(path - line->at);
        const char *code =
            (size_t)(next->end - next->at) > prefix ? fxp_blanks_end(next->at + prefix, next->end) : NULL;
        const bool has_code = code && code > next->at ? true : next->indent > line->indent;
        path += strlen("File \"");
        return fxp_format(ctx, "%.*s:%.*s%s%.*s", (int)(end - path), path,
                          (int)(fxp_digits_end(digits, line->end) - digits), digits,
                          has_code && code ? ": " : "", has_code && code ? (int)(next->end - code) : 0,
                          code ? code : "");
    }
    return NULL;
}

/* NULL unless it is a size in which a data-dependent symbol stands. */
static const fxp_expr *read_question(fxp_program *program, const char *at, const char *end) {
    fxp_size_reader reader = {.sym = program->sym, .in = {at, closing_bracket(at, end)}};
    const fxp_expr *asked = fxp_read_size(&reader);
    fxp_exprs symbols = {0};
    if (asked) fxp_collect_symbols(program->ctx, asked, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        if (fxp_is_data_name(symbols.items[i]->name)) return asked;
    return NULL;
}

const fxp_question *fxp_read_export_failure(fxp_program *program, fxp_lines lines, const fxp_line *end) {
    const fxp_lines after = {lines.source, end, lines.stop};
    const fxp_match failure = fxp_find_export_failure(after);
    fxp_question question = {0};
    if (failure.line) {
        question.asked = read_question(program, failure.at, failure.line->end);
        question.asked_at = find_asking_line(program->ctx, after);
        if (!question.asked) fxp_refuse_export_failure(program->ctx, lines);
    } else if (!fxp_find_class(lines.first)) { /* a graph that has its class was only cut short */
        const char *type = fxp_span_find(end[-1].at, end[-1].end, ": \"Sym(");
        if (type) question.asked = read_question(program, type + strlen(": \"Sym("), end[-1].end);
    }
    return question.asked ? fxp_copy(program->ctx, &question, 1, sizeof question) : NULL;
}

/* Under strict=True, Dynamo stops at an `if` on a tensor before it has a symbol for the answer. */
static const char *find_branch_on_tensor(const fxp_line *line) {
    const char *at = fxp_span_find(line->at, line->end, "Unsupported: Data-dependent branching");
    return at ? at : fxp_span_find(line->at, line->end, "UserError: Dynamic control flow is not supported");
}

static void refuse_branch_on_tensor(fxp_context *ctx, fxp_lines lines) {
    const fxp_line *line = fxp_search_lines(lines.first, lines.stop, find_branch_on_tensor).line;
    if (!line) return;
    fxp_diagnostic *error =
        fxp_error(ctx, FXP_DATA_DEPENDENT, fxp_line_place(lines.source, line),
                  "export stopped where the model branches on a tensor's values, which only a run can tell");
    error->origin = find_asking_line(ctx, lines);
    error->help = "branch with torch.cond(condition, if_true, if_false, operands), or compute both and "
                  "choose with torch.where";
    fxp_unwind(ctx, FXP_INVALID);
}

void fxp_refuse_export_failure(fxp_context *ctx, fxp_lines lines) {
    const fxp_match failure = fxp_find_export_failure(lines);
    if (!failure.line) {
        refuse_branch_on_tensor(ctx, lines);
        return;
    }
    const char *asked =
        fxp_intern(ctx, failure.at, (size_t)(closing_bracket(failure.at, failure.line->end) - failure.at));
    fxp_diagnostic *error = fxp_error(ctx, FXP_DATA_DEPENDENT, fxp_line_place(lines.source, failure.line),
                                      "export stopped where the model asks %s %s, which only a run can tell",
                                      asks_for_number(failure) ? "for the value of" : "whether", asked);
    error->origin = find_asking_line(ctx, lines);
    error->help =
        "state the answer before that line with torch._check, or keep both cases with torch.cond; to learn "
        "which call makes the value, give all that torch.export.export(..., strict=False) of PyTorch 2.8 or "
        "later prints";
    fxp_unwind(ctx, FXP_INVALID);
}
