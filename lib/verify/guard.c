/* Making a guard: find sizes that break it, see what it does to its dims, and assume it from then on. */
#include <string.h>

#include "sym/scratch.h"
#include "verify/python_help.h"

/* Guards over more dims than this are not examined dim by dim. */
enum { MOST_EXAMINED_DIMS = 4, MOST_SHOWN_DIMS = 12 };

static fxp_exprs symbols_of(fxp_verifier *v, const fxp_expr *e) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(v->ctx, e, &symbols);
    return symbols;
}

static bool is_data(const fxp_verifier *v, const fxp_expr *symbol) {
    return fxp_data_dim_in(v, symbol) != NULL;
}

fxp_facts *fxp_facts_without_edges(fxp_verifier *v, const fxp_expr *e) {
    const fxp_exprs symbols = symbols_of(v, fxp_simplify(v->facts, e));
    fxp_facts *inner = NULL;
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_expr *symbol = symbols.items[i], *ordinary = fxp_ge(v->sym, symbol, fxp_int(v->sym, 2));
        if (is_data(v, symbol) || fxp_bounds(v->facts, symbol).min < 0) continue;
        if (fxp_prove(inner ? inner : v->facts, ordinary) != FXP_UNDECIDED) continue;
        if (!inner) inner = fxp_facts_extend(v->facts);
        fxp_assume(inner, ordinary);
    }
    return inner;
}

const fxp_expr *fxp_at_examples(fxp_verifier *v, const fxp_expr *e, bool invent) {
    const fxp_exprs symbols = symbols_of(v, e);
    fxp_map sizes = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_expr *symbol = symbols.items[i];
        const fxp_dim *dim = fxp_find_dim(v->program, symbol);
        const bool has_example = dim && dim->has_example;
        if (!has_example && !invent) return NULL;
        /* Large, and different for each name, so that no comparison holds by chance. */
        int64_t size = has_example
                           ? dim->example
                           : 1009 + (int64_t)(fxp_hash_bytes(symbol->name, strlen(symbol->name)) % 997);
        const fxp_range range = fxp_bounds(v->facts, symbol);
        if (!has_example) size = size < range.min ? range.min : size > range.max ? range.max : size;
        fxp_map_set(v->ctx, &sizes, symbol,
                    symbol->sort == FXP_SORT_FLOAT ? fxp_float(v->sym, (double)size) : fxp_int(v->sym, size));
    }
    return fxp_substitute(v->sym, e, &sizes);
}

/* A dim that an earlier guard ties to the witness's dims is part of it, though simplifying has removed it. */
static void add_tied_dims(fxp_verifier *v, fxp_facts *facts, fxp_point *point) {
    for (size_t i = 0; i < v->program->dims.count && i < MOST_SHOWN_DIMS; i++) {
        const fxp_expr *symbol = v->program->dims.items[i]->symbol, *tie = fxp_simplify(facts, symbol);
        const fxp_expr *size = fxp_substitute(v->sym, tie, &point->values);
        if (fxp_is_int(tie) || !fxp_is_int(size) || fxp_map_get(&point->values, symbol)) continue;
        FXP_PUSH(v->ctx, point->symbols, symbol);
        fxp_map_set(v->ctx, &point->values, symbol, size);
    }
}

const char *fxp_point_text(fxp_verifier *v, const fxp_point *point, const fxp_expr *condition) {
    fxp_buffer text = {.ctx = v->ctx};
    for (size_t i = 0, shown = 0; i < point->symbols.count && shown < MOST_SHOWN_DIMS; i++) {
        const fxp_expr *symbol = point->symbols.items[i];
        if (is_data(v, symbol) && !fxp_mentions(condition, symbol)) continue;
        fxp_putf(&text, "%s%s=", shown++ ? ", " : "", symbol->name);
        fxp_put_expr(&text, fxp_map_get(&point->values, symbol));
    }
    return fxp_buffer_text(&text);
}

static const char *witness_text(fxp_verifier *v, fxp_facts *facts, const fxp_expr *condition) {
    fxp_point point;
    if (!facts || !condition || !fxp_find_witness(facts, condition, &point)) return NULL;
    add_tied_dims(v, facts, &point);
    return fxp_point_text(v, &point, condition);
}

/* Sizes of 2 or more come first, because 0 and 1 often work by another path. */
static const char *counterexample(fxp_verifier *v, const fxp_expr *condition, const fxp_expr *breaks) {
    const fxp_expr *broken = fxp_not(v->sym, condition);
    fxp_facts *inner = fxp_facts_without_edges(v, condition);
    if (breaks) breaks = fxp_and(v->sym, breaks, broken);
    const char *text = witness_text(v, inner, breaks);
    if (!text) text = witness_text(v, v->facts, breaks);
    if (!text) text = witness_text(v, inner, broken);
    return text ? text : witness_text(v, v->facts, broken);
}

void fxp_warn_of_edge(fxp_verifier *v, const fxp_node *node, const fxp_expr *condition,
                      const char *consequence) {
    condition = fxp_simplify(v->facts, condition);
    if (v->at_sizes || fxp_map_get(&v->edge_warnings, condition)) return;
    fxp_map_set(v->ctx, &v->edge_warnings, condition, condition);
    const char *sizes = witness_text(v, v->facts, fxp_not(v->sym, condition));
    fxp_buffer help = {.ctx = v->ctx};
    const bool in_python = fxp_wants_python_help(v->program, condition);
    fxp_put(&help, in_python ? "if those sizes never occur, declare"
                             : "if those sizes never occur, write in the spec\n  dims:");
    const size_t start = help.length;
    const fxp_exprs symbols = symbols_of(v, condition);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(v->program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA || dim->range.min >= 2 || dim->range.max < 2) continue;
        const fxp_expr *nonempty = fxp_ge(v->sym, dim->symbol, v->sym->one);
        const bool one_will_do = fxp_proves(v->facts, fxp_or(v->sym, fxp_not(v->sym, nonempty), condition));
        const fxp_range range = {one_will_do ? 1 : 2, dim->range.max};
        if (in_python)
            fxp_putf(&help, "%s %s", help.length > start ? " and" : "",
                     fxp_declaration_text(v->program, dim->symbol, (fxp_allowed){range, .step = 1}));
        else
            fxp_putf(&help, "\n    %s", fxp_dim_line(v->ctx, dim, range));
    }
    const char *of_data =
        "PyTorch up to 2.8 takes a count that it finds in the data to be 2 or more; if it can be "
        "less, and the model reads this size, export with a later release";
    fxp_report_node(v->ctx, node, FXP_WARNING, FXP_EDGE_SIZE, "%s; the shape is not the recorded one at %s",
                    consequence, sizes ? sizes : "sizes of 0 or 1")
        ->help = fxp_data_dim_in(v, condition) ? of_data : help.bytes;
}

/* What is found out about a new guard. It is worked out in scratch, so it holds no new expression. */
typedef struct inquiry {
    const fxp_verifier *verifier;
    fxp_finding *finding;
    const fxp_expr *breaks;
    bool only_bounds;
    fxp_allowed bounds;
} inquiry;

/* A guard on one dim that only moves the ends of its range is better said that way. */
static void try_as_bounds(fxp_verifier *v, inquiry *q, const fxp_expr *symbol, fxp_allowed before,
                          fxp_allowed after) {
    const fxp_range moved = {after.range.min > before.range.min ? after.range.min : FXP_NO_MIN,
                             after.range.max < before.range.max ? after.range.max : FXP_NO_MAX};
    q->bounds = (fxp_allowed){after.range.min == after.range.max ? after.range : moved, .step = 1};
    const fxp_expr *outside = fxp_not(v->sym, fxp_allowed_condition(v->sym, symbol, q->bounds));
    q->only_bounds = fxp_proves(v->facts, fxp_or(v->sym, outside, q->finding->guard.condition));
}

static void examine_dims(fxp_verifier *v, inquiry *q) {
    fxp_finding *finding = q->finding;
    fxp_facts *guarded = fxp_facts_extend(v->facts);
    fxp_assume(guarded, finding->guard.condition);
    bool all_declared = true;
    for (size_t i = 0; i < finding->symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(v->program, finding->symbols.items[i]);
        const bool declared = dim && dim->kind == FXP_DIM_DECLARED;
        all_declared &= declared;
        if (!dim || finding->symbols.count > MOST_EXAMINED_DIMS) continue;
        const fxp_allowed before = fxp_allowed_under(v->facts, v->sym, dim->symbol),
                          after = fxp_allowed_under(guarded, v->sym, dim->symbol);
        if (!fxp_is_narrower(after, before)) continue;
        finding->breaks_promise |= declared;
        if (after.range.min == after.range.max) finding->pinned = dim;
        if (finding->symbols.count == 1) try_as_bounds(v, q, dim->symbol, before, after);
    }
    finding->breaks_promise |= all_declared;
}

static void inquire(fxp_sym *s, fxp_facts *facts, void *state) {
    inquiry *q = state;
    fxp_verifier scratch = *q->verifier;
    scratch.ctx = s->ctx;
    scratch.sym = s;
    scratch.facts = facts;
    const char *sizes = counterexample(&scratch, q->finding->as_given, q->breaks);
    if (sizes) q->finding->counterexample = fxp_copy(q->verifier->ctx, sizes, strlen(sizes) + 1, 1);
    examine_dims(&scratch, q);
}

void fxp_add_guard(fxp_verifier *v, fxp_guard guard, const fxp_expr *breaks) {
    fxp_finding finding = {.guard = guard, .as_given = guard.condition};
    finding.guard.condition = fxp_simplify(v->facts, guard.condition);
    if (!v->at_sizes) {
        finding.symbols = symbols_of(v, finding.guard.condition);
        finding.guard.on_data = fxp_data_dim_in(v, finding.guard.condition) != NULL;
        inquiry q = {v, &finding, .breaks = breaks};
        if (!finding.guard.on_data) fxp_in_scratch(v->sym, v->facts, inquire, &q);
        if (q.only_bounds)
            finding.guard.condition = fxp_allowed_condition(v->sym, finding.symbols.items[0], q.bounds);
    }
    fxp_assume(v->facts, finding.guard.condition);
    if (v->path != v->sym->yes) {
        finding.guard.condition = fxp_or(v->sym, fxp_not(v->sym, v->path), finding.guard.condition);
        finding.symbols = symbols_of(v, finding.guard.condition);
        finding.guard.on_data = fxp_data_dim_in(v, finding.guard.condition) != NULL;
        finding.pinned = NULL;
    }
    FXP_PUSH(v->ctx, v->findings, finding);
}
