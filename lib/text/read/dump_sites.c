/* Where each program of a text starts. */
#include "text/read/dump.h"
#include "text/read/failed_export.h"

typedef struct finder {
    fxp_context *ctx;
    fxp_dumps *dumps;
    const fxp_line *first, *stop;
    uint32_t nested_indent;    /* a class that is indented so far is a subgraph; 0 where none can follow */
    const fxp_line *signature; /* of the last program, if it has one: all before it is that program's */
    bool has_heading;          /* the first program has a title, a class of FX's or types */
} finder;

static uint32_t indent_at(fxp_match match) {
    const char *at = match.at;
    while (at > match.line->at && fxp_is_blank(at[-1])) at--;
    return match.at == match.line->at ? match.line->indent : (uint32_t)(match.at - at);
}

/* Under a log's prefix a blank line or a fence is not known for one, so this looks back a little. */
static fxp_match just_before(const finder *f, const fxp_line *line, fxp_line_search *find) {
    while (line > f->first && (!fxp_has_content(line - 1) || fxp_span_find(line[-1].at, line[-1].end, "```")))
        line--;
    /* Where two processes wrote over each other, a line may look like the start of two programs. */
    const size_t count = f->dumps->sites.count;
    const bool is_taken = count && line <= f->dumps->sites.items[count - 1].start.line + 1;
    return line > f->first && !is_taken ? fxp_search_lines(line - 1, line, find) : (fxp_match){0};
}

/* TORCH_LOGS has "===== Forward graph 0 =====" on the line before a graph. */
static const char *title_before(const finder *f, const fxp_line *line) {
    static const char open[] = "===== ";
    if (line-- == f->first || !fxp_span_ends(line->at, line->end, "=====")) return NULL;
    const char *end = line->end;
    while (end > line->at && (end[-1] == '=' || end[-1] == ' ')) end--;
    const char *at = fxp_span_find(line->at, end, open);
    return at ? fxp_intern(f->ctx, at + strlen(open), (size_t)(end - at) - strlen(open)) : NULL;
}

static void add_site(finder *f, fxp_match start, bool has_heading) {
    const size_t count = f->dumps->sites.count;
    fxp_dump_site *last = count ? &f->dumps->sites.items[count - 1] : NULL;
    if (last) last->stop = start.line;
    if (!last) f->has_heading = has_heading;
    const fxp_dump_site site = {last ? last->start.line + 1 : f->first, start, f->stop,
                                title_before(f, start.line)};
    FXP_PUSH(f->ctx, f->dumps->sites, site);
}

static bool has_body_of_fx(const finder *f, const fxp_line *function) {
    for (const fxp_line *line = function + 1; line < f->stop; line++) {
        if (!fxp_has_content(line) || fxp_span_find(line->at, line->end, ", code:")) continue;
        if (fxp_releases_values(line)) return true;
        if (fxp_span_find(line->at, line->end, "def ")) break;
    }
    return false;
}

static const fxp_line *find_own_signature(const finder *f, const fxp_line *line) {
    for (; line < f->stop && !fxp_find_program_title(line); line++)
        if (*line->at == 'G' && (fxp_span_starts(line->at, line->end, "Graph signature:") ||
                                 fxp_span_starts(line->at, line->end, "Graph Signature:")))
            return line;
    return NULL;
}

/* The class stands beside a forward whose start is cut off or damaged. Its graph is no program. */
static bool is_orphan(const finder *f, fxp_match class) {
    enum { STEP = 4 };
    if (f->dumps->sites.count || class.line == f->first || class.at != class.line->at) return false;
    const fxp_line *last = class.line - 1;
    return class.line->indent && last->indent == class.line->indent + STEP &&
           fxp_span_starts_word(last->at, last->end, "return");
}

/* A model's own source may be quoted beside its dump, and has other names and no types in quotes. */
static void consider_function(finder *f, fxp_match function) {
    const fxp_match class = just_before(f, function.line, fxp_find_class);
    const fxp_match title = just_before(f, class.line ? class.line : function.line, fxp_find_program_title);
    if (!title.line && f->signature && function.line < f->signature) return;
    if (class.line && !f->nested_indent && is_orphan(f, class)) f->nested_indent = class.line->indent;
    if (!title.line && class.line && f->nested_indent && indent_at(class) >= f->nested_indent) return;
    const bool has_heading =
        title.line || fxp_span_find(function.at, function.line->end, ": \"") ||
        (class.line && (fxp_span_starts(class.at, class.line->end, "class GraphModule(") ||
                        fxp_span_starts(class.at, class.line->end, "class <")));
    if (!has_heading && !has_body_of_fx(f, function.line)) return;
    add_site(f, title.line ? title : class.line ? class : function, has_heading);
    f->signature = title.line ? find_own_signature(f, function.line) : NULL;
    f->nested_indent = indent_at(function) > 1 ? indent_at(function) : 0;
}

static void find_sites(finder *f) {
    for (const fxp_line *line = f->first; line < f->stop; line++) {
        if (!fxp_has_content(line) || fxp_span_ends(line->at, line->end, "= None") ||
            (*line->at == '%' && line->end[-1] != ':'))
            continue;
        const char *title = fxp_find_node_title(line), *function = title ? NULL : fxp_find_function(line);
        if (title) add_site(f, (fxp_match){line, title}, true);
        if (function) consider_function(f, (fxp_match){line, function});
        if (title || (!function && fxp_span_find(line->at, line->end, "Range constraints:")))
            f->nested_indent = 0;
    }
}

/* A script may show what it prints in comments, and then its own lines are no part of that. */
static void find_commented_sites(finder *f) {
    FXP_VEC(fxp_line) lines = {0};
    for (const fxp_line *line = f->first; line < f->stop; line++) {
        fxp_line inner = *line;
        if (!fxp_has_content(line)) fxp_start_line_at(&inner, line->at + 1);
        if (!fxp_has_content(line) && inner.at < inner.end) FXP_PUSH(f->ctx, lines, inner);
    }
    if (!lines.count) return;
    finder within = {f->ctx, f->dumps, lines.items, lines.items + lines.count, 0, NULL, false};
    find_sites(&within);
    f->has_heading = within.has_heading;
}

static const char *find_operator(const fxp_line *line) {
    return fxp_span_find(line->at, line->end, "= torch.ops.");
}

/* A title or a class of FX's that no forward follows. */
static const char *find_stray_heading(const fxp_line *line) {
    const char *at = fxp_find_program_title(line);
    if (at && !fxp_span_ends(line->at, at, "-> ") && !fxp_span_ends(line->at, at, ".")) return at;
    at = fxp_find_class(line);
    return at && fxp_span_starts(at, line->end, "class GraphModule(") ? at : NULL;
}

/* A forward that was written by hand: the last one before an operator is called. */
static fxp_match find_plain_function(const finder *f) {
    const fxp_line *line = fxp_search_lines(f->first, f->stop, find_operator).line;
    for (line = line ? line : f->stop; line > f->first; line--) {
        const fxp_match function = fxp_search_lines(line - 1, line, fxp_find_function);
        const fxp_match class = function.line ? just_before(f, function.line, fxp_find_class) : function;
        if (function.line) return class.line ? class : function;
    }
    return (fxp_match){0};
}

static bool have_same_text(const fxp_line *a, const fxp_line *b) {
    return a->end - a->at == b->end - b->at && memcmp(a->at, b->at, (size_t)(a->end - a->at)) == 0;
}

/* print(module.print_readable()) writes the same lines twice, and a failed export its partial graph. */
static bool is_repeated_by(fxp_lines earlier, fxp_lines later) {
    if (!have_same_text(earlier.first, later.first)) return false;
    if (fxp_partial_graph_end(earlier) && fxp_partial_graph_end(later) &&
        !fxp_find_export_failure(earlier).line)
        return true;
    if (later.stop - later.first < earlier.stop - earlier.first) return false;
    for (; earlier.first < earlier.stop; earlier.first++, later.first++)
        if (!have_same_text(earlier.first, later.first)) return false;
    return true;
}

/* The later one stays, since a traceback or a signature may follow it. */
static void drop_copies(fxp_context *ctx, fxp_dumps *dumps) {
    fxp_dump_site *sites = dumps->sites.items;
    fxp_lines earlier = {0};
    size_t kept = 0;
    for (size_t i = 0; i < dumps->sites.count; i++) {
        const fxp_lines lines = fxp_dump_lines(ctx, NULL, &sites[i]);
        if (kept && is_repeated_by(earlier, lines)) sites[i].before = sites[--kept].before;
        sites[kept++] = sites[i];
        earlier = lines;
    }
    dumps->sites.count = kept;
}

static finder find_all(fxp_context *ctx, fxp_source *source) {
    const fxp_line_list lines = fxp_split_lines(ctx, source);
    const fxp_line *first = lines.items;
    finder f = {ctx, FXP_NEW(ctx, fxp_dumps), first, first + lines.count, 0, NULL, false};
    f.dumps->lines = lines;
    find_sites(&f);
    const fxp_match node =
        f.dumps->sites.count ? (fxp_match){0} : fxp_search_lines(first, f.stop, fxp_find_node);
    if (node.line) add_site(&f, node, false);
    if (!f.dumps->sites.count) find_commented_sites(&f);
    if (!f.dumps->sites.count) {
        const fxp_match heading = fxp_search_lines(first, f.stop, find_stray_heading);
        const fxp_match start = heading.line ? heading : find_plain_function(&f);
        if (start.line) add_site(&f, start, heading.line != NULL);
    }
    if (f.dumps->sites.count > 1) {
        drop_copies(ctx, f.dumps);
        fxp_index_lines(ctx, source); /* once, and not for each graph that has a diagnostic */
    }
    f.dumps->source = *source;
    return f;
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

const fxp_dumps *fxp_find_dumps(fxp_context *ctx, fxp_source *source) {
    const finder f = find_all(ctx, source);
    if (f.dumps->sites.count) return f.dumps;
    fxp_refuse_export_failure(ctx, (fxp_lines){source, f.first, f.stop});
    report_no_graph(ctx, source);
}

fxp_sign fxp_look_for_dump(fxp_context *ctx, fxp_source *source) {
    const finder f = find_all(ctx, source);
    if (!f.dumps->sites.count) return FXP_SIGN_NONE;
    const fxp_dump dump = fxp_open_dump(ctx, source, f.dumps->sites.items);
    if (dump.front_matter.first || (f.has_heading && dump.form == FXP_FORM_PYTHON)) return FXP_SIGN_PROGRAM;
    return f.has_heading ? FXP_SIGN_GRAPH : FXP_SIGN_FRAGMENT;
}
