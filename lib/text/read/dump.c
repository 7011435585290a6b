#include "text/read/dump.h"

#include "base/characters.h"
#include "text/spec/spec.h"

#define MODULE_BASE "(torch.nn.Module):"

enum { LONGEST_PREFIX = 512 };

/* Where `words` stand at the end of the line, or before a comment that ends it. */
static const char *find_last_words(const fxp_line *line, const char *words) {
    for (const char *at = line->at; (at = fxp_span_find(at, line->end, words)) != NULL; at++) {
        const char *rest = fxp_blanks_end(at + strlen(words), line->end);
        if ((rest == line->end || *rest == '#') && (at == line->at || !fxp_continues_name(at[-1]))) return at;
    }
    return NULL;
}

static const char *find_title(const fxp_line *line) {
    const char *at = find_last_words(line, "graph():");
    if (at && at - line->at >= 4 && fxp_span_starts(at - 4, at, "def ")) return NULL;
    return at ? at : find_last_words(line, "ExportedProgram:");
}

static const char *find_class(const fxp_line *line) {
    return fxp_span_ends(line->at, line->end, MODULE_BASE) ? fxp_span_find(line->at, line->end, "class ")
                                                           : NULL;
}

static const char *find_function(const fxp_line *line) {
    return fxp_span_find(line->at, line->end, "def forward(");
}

/* The start of a line of node form. */
static const char *find_node(const fxp_line *line) {
    const char *at = fxp_span_find(line->at, line->end, "[target=");
    if (!at) at = fxp_span_find(line->at, line->end, "= placeholder");
    while (at && at > line->at && !(at[0] == '%' && fxp_starts_name(at[1]) && !fxp_continues_name(at[-1])))
        at--;
    return at && *at == '%' ? at : NULL;
}

const char *fxp_program_heading(const fxp_line *line) {
    const char *at = find_title(line);
    if (at) return at;
    /* A model's own source may be quoted beside its dump, and has other names and no types in quotes. */
    at = find_class(line);
    if (at &&
        (fxp_span_starts(at, line->end, "class GraphModule(") || fxp_span_starts(at, line->end, "class <")))
        return at;
    /* A notebook echoes the string that print_readable() returns, with \n for its line breaks. */
    at = find_function(line);
    return at && fxp_span_find(at, line->end, ": \"") && !fxp_span_find(line->at, at, "\\n") ? at : NULL;
}

typedef const char *line_search(const fxp_line *line);

typedef struct match {
    fxp_line *line; /* NULL if there is none */
    const char *at;
} match;

static match search(fxp_line *line, const fxp_line *stop, line_search *find) {
    for (; line < stop; line++) {
        const char *at = fxp_has_content(line) ? find(line) : NULL;
        if (at) return (match){line, at};
    }
    return (match){0};
}

static const char *find_operator(const fxp_line *line) {
    return fxp_span_find(line->at, line->end, "= torch.ops.");
}

/* print(ep.graph_module) has neither title nor class: it is the last forward before an operator is called. */
static match find_bare_function(fxp_line *first, fxp_line *stop) {
    fxp_line *line = search(first, stop, find_operator).line;
    for (line = line ? line : stop; line > first; line--)
        if (fxp_has_content(line - 1) && find_function(line - 1) &&
            !fxp_span_find(line[-1].at, line[-1].end, "\\n"))
            return (match){line - 1, find_function(line - 1)};
    return (match){0};
}

static match find_start(fxp_line *first, fxp_line *stop) {
    match start = search(first, stop, fxp_program_heading);
    if (!start.line) start = search(first, stop, find_node);
    if (!start.line) start = find_bare_function(first, stop);
    bool is_function = start.at && fxp_span_starts(start.at, start.line->end, "def ");
    if (is_function && start.line > first && find_class(start.line - 1))
        return (match){start.line - 1, find_class(start.line - 1)};
    return start;
}

static _Noreturn void report_no_graph(fxp_context *ctx, fxp_source *source) {
    static const struct {
        const char *sign, *help;
    } likenesses[] = {
        {"Module):\\n",
         "this is a string's repr, with \\n for its line breaks; print(ep) writes the text itself"},
        {"graph():\\n",
         "this is a string's repr, with \\n for its line breaks; print(ep.graph) writes the text itself"},
        {"opcode  ", "this is the table of print_tabular(), which leaves too much out; give print(ep)"},
        {"graph(%", "this is a TorchScript graph; give print(torch.export.export(model, args))"},
        {"\"graph_module\"", "this is the JSON from inside a .pt2 archive; give the archive itself"},
        {"version https://git-lfs",
         "this is a Git LFS pointer; `git lfs pull` fetches the file that it stands for"},
        {"inputs:", "this looks like a spec; give it with --spec, and the graph as the input"}};
    const char *help =
        "give what print(ep) prints, what print(ep.graph) prints with a spec, or a .pt2 archive";
    for (size_t i = FXP_COUNT(likenesses); i--;)
        if (fxp_span_find(source->text, source->text + source->length, likenesses[i].sign))
            help = likenesses[i].help;
    fxp_error(ctx, FXP_SYNTAX, (fxp_place){.source = source},
              source->length ? "the input holds no graph" : "the input is empty")
        ->help = help;
    fxp_unwind(ctx, FXP_INVALID);
}

/* Where the line's prefix ends, if it is like `model` but for its numbers and the blanks that align them. */
static const char *prefix_end(const char *model, const char *model_end, const fxp_line *line) {
    const char *at = line->at;
    while ((model = fxp_blanks_end(model, model_end)) < model_end) {
        at = fxp_blanks_end(at, line->end);
        if (at == line->end || (fxp_is_digit(*model) ? !fxp_is_digit(*at) : *at != *model)) return NULL;
        at = fxp_is_digit(*model) ? fxp_digits_end(at, line->end) : at + 1;
        model = fxp_is_digit(*model) ? fxp_digits_end(model, model_end) : model + 1;
    }
    return at;
}

/* A logger may prefix every line or only the first, so the model of a prefix is a later line's.
 * Lines that are left blank are dropped. Gives the new `stop`, and keeps `start` on its line. */
static fxp_line *strip_prefixes(fxp_line *first, fxp_line *stop, match *start, bool node_form) {
    match body = search(start->line, stop, node_form ? find_node : find_function);
    if (start->at == start->line->at || !body.line || body.at == body.line->at ||
        body.at - body.line->at > LONGEST_PREFIX)
        return stop;
    const char *model = body.line->at;
    const fxp_line *start_line = start->line;
    fxp_line *kept = first;
    for (fxp_line *line = first; line < stop; line++) {
        const char *end = prefix_end(model, body.at, line);
        if (line == start_line) start->line = kept;
        if (end && (line != start_line || end <= start->at)) fxp_start_line_at(line, end);
        if (line->at < line->end) *kept++ = *line;
    }
    return kept;
}

static bool is_rule(const fxp_line *line) {
    if (!fxp_span_starts(line->at, line->end, "---")) return false;
    const char *rest = fxp_blanks_end(line->at + strlen("---"), line->end);
    return rest == line->end || *rest == '#';
}

static const fxp_line *rule_before(const fxp_line *first, const fxp_line *line) {
    while (line > first)
        if (is_rule(--line)) return line;
    return NULL;
}

static const fxp_line *first_content(const fxp_line *line, const fxp_line *stop) {
    while (line < stop && !fxp_has_content(line)) line++;
    return line;
}

static bool starts_spec(const fxp_line *line, const fxp_line *stop) {
    line = first_content(line, stop);
    if (line == stop) return false;
    const char *end = fxp_name_end(line->at, line->end);
    return fxp_span_starts(end, line->end, ":") && fxp_is_spec_key(line->at, end);
}

/* Logs and Markdown have `---` lines too. What lies between the last two is the spec if it starts like one,
 * or if node form follows at once. */
static fxp_lines find_front_matter(fxp_context *ctx, fxp_lines before, bool node_form) {
    const fxp_line *close = rule_before(before.first, before.stop);
    if (!close) return (fxp_lines){0};
    if (starts_spec(close + 1, before.stop)) {
        fxp_error(ctx, FXP_BAD_SPEC, fxp_line_place(before.source, close),
                  "the spec that starts here is never closed")
            ->help = "put a line with --- between the spec and the graph";
        return (fxp_lines){before.source, close + 1, before.stop};
    }
    const fxp_line *open = rule_before(before.first, close), *first = open ? open + 1 : before.first;
    bool adjacent = open && node_form && first_content(close + 1, before.stop) == before.stop;
    return adjacent || starts_spec(first, close) ? (fxp_lines){before.source, first, close} : (fxp_lines){0};
}

static fxp_dump dump_from(fxp_context *ctx, fxp_source *source, fxp_line *first, fxp_line *stop,
                          match start) {
    bool node_form = *start.at == 'g' || *start.at == '%';
    stop = strip_prefixes(first, stop, &start, node_form);
    if (start.at > start.line->at) fxp_start_line_at(start.line, start.at);
    return (fxp_dump){.form = node_form ? FXP_FORM_NODE : FXP_FORM_PYTHON,
                      .front_matter =
                          find_front_matter(ctx, (fxp_lines){source, first, start.line}, node_form),
                      .graph = {source, start.line, stop}};
}

fxp_dump fxp_find_dump(fxp_context *ctx, fxp_source *source) {
    size_t count;
    fxp_line *first = fxp_split_lines(ctx, source, &count);
    match start = find_start(first, first + count);
    if (!start.line || !start.at) report_no_graph(ctx, source);
    return dump_from(ctx, source, first, first + count, start);
}

fxp_sign fxp_look_for_dump(fxp_context *ctx, fxp_source *source) {
    size_t count;
    fxp_line *first = fxp_split_lines(ctx, source, &count);
    match start = find_start(first, first + count);
    if (!start.line || !start.at) return FXP_SIGN_NONE;
    bool has_heading = search(start.line, first + count, fxp_program_heading).line != NULL;
    fxp_dump dump = dump_from(ctx, source, first, first + count, start);
    if (dump.front_matter.first || (has_heading && dump.form == FXP_FORM_PYTHON)) return FXP_SIGN_PROGRAM;
    return has_heading ? FXP_SIGN_GRAPH : FXP_SIGN_FRAGMENT;
}
