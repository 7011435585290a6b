/* One program's lines without a log's prefixes, and the spec before them. */
#include "text/read/dump.h"

#include "text/spec/spec.h"

enum { LONGEST_PREFIX = 512 };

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

static bool is_node_form(const fxp_dump_site *site) {
    return *site->start.at == 'g' || *site->start.at == '%';
}

/* The lines from `first` to the site's end, with `*start` at its first words. A logger may prefix every line
 * or only the first, so the model of a prefix is a later line's. Lines that are left blank are dropped. */
static fxp_lines without_prefixes(fxp_context *ctx, const fxp_dump_site *site, const fxp_line *first,
                                  const fxp_line **start) {
    *start = site->start.line;
    if (site->start.at == site->start.line->at) return (fxp_lines){NULL, first, site->stop};
    const fxp_match body = fxp_search_lines(site->start.line, site->stop,
                                            is_node_form(site) ? fxp_find_node : fxp_find_function);
    const bool prefixed = body.line && body.at > body.line->at && body.at - body.line->at <= LONGEST_PREFIX;
    fxp_line *const lines = FXP_NEW_ARRAY(ctx, fxp_line, (size_t)(site->stop - first));
    fxp_line *kept = lines;
    for (const fxp_line *line = first; line < site->stop; line++) {
        *kept = *line;
        const char *end = prefixed ? prefix_end(body.line->at, body.at, line) : NULL;
        if (end && (line != site->start.line || end <= site->start.at)) fxp_start_line_at(kept, end);
        if (line == site->start.line) {
            if (site->start.at > kept->at) fxp_start_line_at(kept, site->start.at);
            *start = kept;
        }
        kept += kept->at < kept->end;
    }
    return (fxp_lines){NULL, lines, kept};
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

fxp_lines fxp_dump_lines(fxp_context *ctx, fxp_source *source, const fxp_dump_site *site) {
    const fxp_line *start;
    const fxp_line *stop = without_prefixes(ctx, site, site->start.line, &start).stop;
    return (fxp_lines){source, start, stop};
}

fxp_dump fxp_open_dump(fxp_context *ctx, fxp_source *source, const fxp_dump_site *site) {
    const fxp_line *start;
    const fxp_lines all = without_prefixes(ctx, site, site->before, &start);
    return (fxp_dump){.form = is_node_form(site) ? FXP_FORM_NODE : FXP_FORM_PYTHON,
                      .front_matter =
                          find_front_matter(ctx, (fxp_lines){source, all.first, start}, is_node_form(site)),
                      .graph = {source, start, all.stop}};
}
