/* The spec lines that make a guard hold: tighter ranges, a multiple, a tie between dims, or else a promise.
 */
#include "verify/long_sizes.h"

enum { MOST_REWRITTEN_INPUTS = 64 };

const char *fxp_dim_line(fxp_context *ctx, const fxp_dim *dim, fxp_range range) {
    fxp_buffer line = {.ctx = ctx};
    fxp_putf(&line, "%s: {min: %lld", dim->symbol->name, (long long)range.min);
    if (range.max != FXP_NO_MAX) fxp_putf(&line, ", max: %lld", (long long)range.max);
    if (dim->has_example && dim->example >= range.min && dim->example <= range.max)
        fxp_putf(&line, ", example: %lld", (long long)dim->example);
    fxp_put(&line, dim->kind == FXP_DIM_AUTO ? ", auto: true}" : "}");
    return line.bytes;
}

static bool type_mentions(const fxp_type *type, const fxp_expr *symbol) {
    for (int i = 0; type && i < type->rank; i++)
        if (fxp_mentions(type->sizes[i], symbol)) return true;
    return type && type->value && fxp_mentions(type->value, symbol);
}

/* The inputs whose types change under the replacements. False if one is more than a user's plain type. */
static bool put_inputs(fxp_buffer *out, fxp_program *program, const fxp_exprs *symbols,
                       const fxp_map *replacements) {
    const fxp_graph *graph = program->graph;
    size_t written = 0;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        bool changes = false;
        for (size_t j = 0; j < symbols->count; j++)
            changes |= fxp_map_get(replacements, symbols->items[j]) &&
                       type_mentions(node->annotation, symbols->items[j]);
        if (!changes) continue;
        if (node->input->kind != FXP_INPUT_USER || node->annotation->strides ||
            written == MOST_REWRITTEN_INPUTS)
            return false;
        fxp_putf(out, "%s\n    %s: ", written++ ? "" : "\n  inputs:", node->name);
        fxp_put_type(out, fxp_substitute_type(program->sym, node->annotation, replacements));
        if (node->annotation->device) fxp_put(out, node->annotation->device);
    }
    return true;
}

/* A new dim k, so that `dim` is step*k + remainder. */
static fxp_dim quotient_dim(fxp_program *program, const fxp_dim *dim, fxp_allowed allowed, bool may_be_k) {
    fxp_dim quotient = *dim;
    const char *name = may_be_k ? "k" : fxp_format(program->ctx, "k_%s", dim->symbol->name);
    while (fxp_find_dim(program, fxp_symbol(program->sym, name)))
        name = fxp_format(program->ctx, "%s_%s", name, dim->symbol->name);
    quotient.symbol = fxp_symbol(program->sym, name);
    quotient.range = fxp_quotient_range(allowed);
    quotient.example = (dim->example - allowed.remainder) / allowed.step;
    return quotient;
}

static bool is_promised_of(const fxp_program *program, const fxp_expr *symbol) {
    return fxp_is_constrained(program->declared_facts, symbol);
}

static const char *help_by_ranges(fxp_program *program, const fxp_expr *condition, const fxp_exprs *symbols) {
    fxp_sym *s = program->sym;
    fxp_facts *narrowed = fxp_facts_extend(program->declared_facts);
    fxp_buffer help = {.ctx = program->ctx};
    fxp_map multiples = {0};
    for (size_t i = 0; i < symbols->count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols->items[i]);
        if (!dim) return NULL;
        fxp_allowed allowed = fxp_allowed_under(program->facts, s, dim->symbol);
        if (is_promised_of(program, dim->symbol) || allowed.range.min < 0)
            allowed = (fxp_allowed){allowed.range, .step = 1};
        if (!fxp_is_narrower(allowed, (fxp_allowed){dim->range, .step = 1})) continue;
        fxp_assume(narrowed, fxp_allowed_condition(s, dim->symbol, allowed));
        fxp_dim written = *dim;
        written.range = allowed.range;
        if (allowed.step > 1) {
            written = quotient_dim(program, dim, allowed, program->dims.count == 1);
            fxp_map_set(program->ctx, &multiples, dim->symbol,
                        fxp_add_int(s, fxp_mul_int(s, written.symbol, allowed.step), allowed.remainder));
        }
        fxp_putf(&help, "%s\n    %s", help.length ? "" : "write in the spec\n  dims:",
                 fxp_dim_line(program->ctx, &written, written.range));
    }
    if (!help.length || !fxp_proves(narrowed, condition)) return NULL;
    return !multiples.count || put_inputs(&help, program, symbols, &multiples) ? help.bytes : NULL;
}

/* What `symbol` could be written as so that the condition holds: its solution, or another of the dims. */
static const fxp_expr *tie_for(fxp_program *program, const fxp_expr *condition, const fxp_exprs *symbols,
                               const fxp_expr *symbol) {
    fxp_sym *s = program->sym;
    const fxp_expr *value =
        condition->kind == FXP_EXPR_ZERO ? fxp_solve_for(s, condition->args[0], symbol) : NULL;
    if (value) return fxp_proves(program->declared_facts, fxp_ge(s, value, s->zero)) ? value : NULL;
    if (symbols->count != 2) return NULL;
    value = symbols->items[symbols->items[0] == symbol];
    const bool forced = fxp_proves(program->facts, fxp_eq(s, symbol, value));
    return forced && fxp_proves(program->declared_facts, fxp_replace(s, condition, symbol, value)) ? value
                                                                                                   : NULL;
}

static bool is_declared_later(const fxp_program *program, const fxp_expr *a, const fxp_expr *b) {
    const fxp_dim *first = fxp_find_dim(program, a), *second = fxp_find_dim(program, b);
    return first && second && first->place.line > second->place.line;
}

static const char *help_by_tie(fxp_program *program, const fxp_expr *condition, const fxp_exprs *symbols) {
    const fxp_expr *tied = NULL, *value = NULL;
    for (size_t i = 0; i < symbols->count; i++) {
        const fxp_expr *symbol = symbols->items[i];
        if (is_promised_of(program, symbol) || (tied && !is_declared_later(program, symbol, tied))) continue;
        const fxp_expr *found = tie_for(program, condition, symbols, symbol);
        if (!found) continue;
        tied = symbol;
        value = found;
    }
    if (!tied) return NULL;
    fxp_map replacements = {0};
    fxp_map_set(program->ctx, &replacements, tied, value);
    fxp_buffer help = {.ctx = program->ctx};
    fxp_putf(&help, "tie %s to %s: write in the spec", tied->name, fxp_expr_text(program->ctx, value));
    return put_inputs(&help, program, symbols, &replacements) ? help.bytes : NULL;
}

const char *fxp_guard_help(fxp_program *program, const fxp_expr *condition) {
    enum { MOST_DIMS = 8 };
    fxp_exprs symbols = {0};
    fxp_collect_symbols(program->ctx, condition, &symbols);
    const char *help = symbols.count <= MOST_DIMS ? help_by_ranges(program, condition, &symbols) : NULL;
    if (!help && symbols.count > 1 && symbols.count <= MOST_DIMS)
        help = help_by_tie(program, condition, &symbols);
    return help ? help : fxp_promise_help(program->sym, "promise it:", condition);
}
