/* The largest size of one dim at which weights, inputs and peak fit in so many bytes. */
#include "graph/dim_names.h"
#include "report/cost/parts.h"
#include "sym/evaluate.h"
#include "sym/names.h"
#include "sym/terms.h"
#include "verify/verifier.h"

/* Memory may dip as a size grows, as where it is padded, and guards may leave holes; so many sizes are tried.
 */
enum { SIZES_TRIED_ABOVE = 1 << 10, SIZES_TRIED_BELOW = 1 << 20, MOST_ROUNDS = 16 };

typedef struct search {
    fxp_program *program;
    const fxp_expr *dim;
    fxp_range range;
    fxp_map followers; /* another dim -> its size in terms of `dim` */
    fxp_exprs needs;   /* each must be within the bytes */
    fxp_exprs guards;
    int64_t bytes;
    int64_t size;     /* the one being tried */
    fxp_exprs names;  /* the named sizes in all of the above */
    fxp_value *named; /* their values at `size`, by index */
    int64_t most_tries;
} search;

static fxp_value value_of(search *s, const fxp_expr *e) {
    return fxp_evaluate(e, &(fxp_assignment){&s->dim, &s->size, 1, s->named});
}

static void move_to(search *s, int64_t size) {
    s->size = size;
    for (size_t i = 0; i < s->names.count; i++) {
        const fxp_definition *definition = s->names.items[i]->definition;
        s->named[definition->index] = value_of(s, definition->value);
    }
}

static bool fits_at(search *s, int64_t size) {
    move_to(s, size);
    for (size_t i = 0; i < s->needs.count; i++) {
        const fxp_value need = value_of(s, s->needs.items[i]);
        if (!need.valid || need.integer > s->bytes) return false;
    }
    return true;
}

static bool is_allowed(search *s, int64_t size) {
    move_to(s, size);
    for (size_t i = 0; i < s->guards.count; i++) {
        const fxp_value holds = value_of(s, s->guards.items[i]);
        if (!holds.valid || !holds.integer) return false;
    }
    return true;
}

static void prepare_tries(search *s) {
    fxp_glossary used = {.sym = s->program->sym};
    for (size_t i = 0; i < s->needs.count; i++) fxp_list_names_of_size(&used, s->needs.items[i]);
    for (size_t i = 0; i < s->guards.count; i++) fxp_list_names_of_size(&used, s->guards.items[i]);
    s->names = used.names;
    s->named = FXP_NEW_ARRAY(s->program->ctx, fxp_value, used.sym->names.count);
    s->most_tries = SIZES_TRIED_ABOVE + SIZES_TRIED_BELOW / (int64_t)(1 + used.names.count);
}

static fxp_exprs needs_of(const fxp_cost *cost) {
    fxp_sym *sym = cost->program->sym;
    const fxp_expr *given = fxp_add(sym, cost->total.weight_bytes, cost->total.input_bytes);
    fxp_exprs needs = {0};
    for (size_t i = 0; i < cost->total.peak.count; i++)
        FXP_PUSH(sym->ctx, needs, fxp_add(sym, given, cost->total.peak.items[i]));
    return needs;
}

static fxp_exprs symbols_in(fxp_context *ctx, const fxp_exprs *amounts) {
    fxp_exprs symbols = {0};
    for (size_t i = 0; i < amounts->count; i++) fxp_collect_symbols(ctx, amounts->items[i], &symbols);
    return symbols;
}

/* A minimum of 2 is only an assumption of tracing. */
static fxp_range range_of(const fxp_dim *dim) {
    fxp_range range = dim->range;
    if (range.min < 1 || (dim->kind == FXP_DIM_AUTO && range.min == 2))
        range.min = range.max < 1 ? range.max : 1;
    return range;
}

static fxp_exprs guards_at(const fxp_cost *cost) {
    fxp_program *program = cost->program;
    fxp_exprs conditions = {0};
    for (size_t i = 0; i < program->guards.count + program->derived_guards.count; i++) {
        const fxp_guard *guard = i < program->guards.count
                                     ? &program->guards.items[i]
                                     : &program->derived_guards.items[i - program->guards.count];
        if (guard->condition && !guard->on_data)
            FXP_PUSH(program->ctx, conditions,
                     fxp_substitute(program->sym, guard->condition, &cost->numbers));
    }
    return conditions;
}

/* Where a guard ties one more dim to the solved one, or holds it above, that dim takes the least size that it
 * may: a mask has as many rows as the ids. */
static bool find_follower(search *s, const fxp_expr *guard, fxp_expr_kind kind) {
    fxp_sym *sym = s->program->sym;
    guard = fxp_substitute(sym, guard, &s->followers);
    if (guard->kind != kind) return false;
    fxp_exprs symbols = {0};
    fxp_collect_symbols(sym->ctx, guard, &symbols);
    if (symbols.count != 2 || !fxp_mentions(guard, s->dim)) return false;
    const fxp_expr *other = symbols.items[symbols.items[0] == s->dim],
                   *size = fxp_solve_for(sym, guard->args[0], other);
    const fxp_dim *dim = fxp_find_dim(s->program, other);
    if (!size || !dim || (kind != FXP_EXPR_ZERO && fxp_sub(sym, other, size) != guard->args[0])) return false;
    const fxp_expr *least = fxp_int(sym, range_of(dim).min);
    if (kind != FXP_EXPR_ZERO) size = fxp_max(sym, size, least);
    fxp_map_set(sym->ctx, &s->followers, other, size);
    FXP_PUSH(sym->ctx, s->guards, fxp_ge(sym, size, least));
    if (dim->range.max != FXP_NO_MAX)
        FXP_PUSH(sym->ctx, s->guards, fxp_le(sym, size, fxp_int(sym, dim->range.max)));
    return true;
}

static void take_guards(search *s, const fxp_cost *cost) {
    fxp_sym *sym = s->program->sym;
    const fxp_exprs all = guards_at(cost);
    bool found = true;
    for (int round = 0; found && round < MOST_ROUNDS; round++) {
        found = false;
        for (size_t i = 0; i < all.count; i++) found |= find_follower(s, all.items[i], FXP_EXPR_ZERO);
        for (size_t i = 0; i < all.count && !found; i++)
            found = find_follower(s, all.items[i], FXP_EXPR_NONNEGATIVE);
    }
    for (size_t i = 0; i < all.count; i++) {
        const fxp_expr *guard = fxp_substitute(sym, all.items[i], &s->followers);
        fxp_exprs symbols = {0};
        fxp_collect_symbols(sym->ctx, guard, &symbols);
        if (guard == sym->no || (symbols.count == 1 && symbols.items[0] == s->dim))
            FXP_PUSH(sym->ctx, s->guards, guard);
    }
    fxp_facts *facts = fxp_facts_new(sym);
    fxp_assume_range(facts, s->dim, s->range);
    for (size_t i = 0; i < s->guards.count; i++) fxp_assume(facts, s->guards.items[i]);
    const fxp_range known = fxp_allowed_under(facts, sym, s->dim).range;
    if (known.min <= known.max && known.min >= s->range.min && known.max <= s->range.max) s->range = known;
}

static _Noreturn void ask_for_sizes(fxp_program *program, const fxp_exprs *open, const fxp_expr *solved) {
    fxp_buffer names = {.ctx = program->ctx};
    for (size_t i = 0; i < open->count; i++) {
        const fxp_expr *symbol = open->items[i];
        const fxp_dim_site *site = fxp_is_generated_name(symbol->name) ? fxp_site_of(program, symbol) : NULL;
        if (symbol == solved) continue;
        fxp_put(&names, names.length ? ", " : "");
        if (site && site->axis != FXP_NO_AXIS)
            fxp_putf(&names, "%s:%d", site->input->name, site->axis);
        else
            fxp_put(&names, site ? site->input->name : symbol->name);
    }
    fxp_give_up(program->ctx, FXP_MISUSE,
                solved
                    ? "what fits depends on %s too; give each a size with --dim"
                    : "what fits depends on %s; name one with --solve, and give the others a size with --dim",
                fxp_buffer_text(&names));
}

/* False if no size fits. */
static bool find_largest(search *s, int64_t *largest) {
    int64_t low = s->range.min, high = s->range.max;
    if (fits_at(s, high)) low = high;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (fits_at(s, middle))
            low = middle;
        else
            high = middle - 1;
    }
    int64_t size = s->range.max - low > SIZES_TRIED_ABOVE ? low + SIZES_TRIED_ABOVE : s->range.max;
    for (; size >= s->range.min && low - size < s->most_tries; size--) {
        *largest = size;
        if (is_allowed(s, size) && fits_at(s, size)) return true;
    }
    return false;
}

static int64_t find_least(search *s) {
    for (int64_t size = s->range.min; size < s->range.max && size - s->range.min < s->most_tries; size++)
        if (is_allowed(s, size)) return size;
    return s->range.min;
}

static const fxp_cost *cost_at(search *s, const fxp_dim_size *sizes, size_t count, int64_t size) {
    fxp_program *program = s->program;
    FXP_VEC(fxp_dim_size) all = {0};
    move_to(s, size);
    for (size_t i = 0; i < count; i++) FXP_PUSH(program->ctx, all, sizes[i]);
    FXP_PUSH(program->ctx, all, (fxp_dim_size){s->dim->name, size});
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_expr *symbol = program->dims.items[i]->symbol,
                       *follows = fxp_map_get(&s->followers, symbol);
        if (follows) FXP_PUSH(program->ctx, all, (fxp_dim_size){symbol->name, value_of(s, follows).integer});
    }
    return fxp_find_cost(program, all.items, all.count);
}

static bool fits(const fxp_cost *cost, int64_t bytes) {
    const fxp_exprs needs = needs_of(cost);
    return fxp_peak_at_sample(cost, &needs) <= bytes;
}

static const fxp_expr *dim_to_solve(const fxp_cost *cost, const char *name, const fxp_expr *size) {
    fxp_context *ctx = cost->program->ctx;
    size = fxp_substitute(cost->program->sym, size, &cost->numbers);
    if (fxp_is_int(size))
        fxp_give_up(ctx, FXP_MISUSE, "there is nothing to solve: %s is fixed at %lld", name,
                    (long long)size->value);
    if (fxp_term_count(size) != 1 || fxp_term_at(size, 0).coefficient < 0 ||
        fxp_term_at(size, 0).monomial->kind != FXP_EXPR_SYMBOL)
        fxp_give_up(ctx, FXP_MISUSE, "%s is %s; solve for one dim of that", name, fxp_expr_text(ctx, size));
    return fxp_term_at(size, 0).monomial;
}

fxp_fit fxp_find_fit(fxp_program *program, const fxp_dim_size *sizes, size_t count, const char *solve,
                     int64_t bytes) {
    fxp_context *ctx = program->ctx;
    fxp_fit fit = {bytes, .solved = solve ? fxp_size_named(program, solve) : NULL,
                   .cost = fxp_find_cost(program, sizes, count)};
    search s = {program, .needs = needs_of(fit.cost), .bytes = bytes};
    fxp_exprs open = symbols_in(ctx, &s.needs);
    if (!solve && !open.count) {
        fit.fits = fits(fit.cost, bytes);
        return fit;
    }
    if (!solve && (open.count > 1 || fxp_data_dim_named(program, open.items[0]->name)))
        ask_for_sizes(program, &open, NULL);
    if (!solve) fit.solved = open.items[0];
    s.dim = dim_to_solve(fit.cost, solve, fit.solved);
    s.range = range_of(fxp_find_dim(program, s.dim));
    take_guards(&s, fit.cost);
    for (size_t i = 0; i < s.needs.count; i++)
        s.needs.items[i] = fxp_substitute(program->sym, s.needs.items[i], &s.followers);
    open = symbols_in(ctx, &s.needs);
    if (open.count > 1 || (open.count && open.items[0] != s.dim)) ask_for_sizes(program, &open, s.dim);

    prepare_tries(&s);
    int64_t size = 0;
    const bool found = find_largest(&s, &size);
    const bool endless = found && s.range.max == FXP_NO_MAX && s.range.max - size < SIZES_TRIED_BELOW;
    if (!found || endless) size = find_least(&s);
    /* At size 1 a copy may turn into a view, so the last word is that of the numbers. */
    fit.cost = cost_at(&s, sizes, count, size);
    fit.fits = endless || fits(fit.cost, bytes);
    fit.has_largest = fit.fits && !endless;
    fit.largest = fxp_substitute(program->sym, fit.solved, &fit.cost->numbers)->value;
    return fit;
}
