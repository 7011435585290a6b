#include "report/contract.h"

#include "base/characters.h"
#include "graph/dim_names.h"
#include "sym/terms.h"
#include "torch/lower/lower.h"

/* Trying size 1 takes a walk over the graph for each dim. */
enum { MOST_TRIED_AT_ONE = 32, LONGEST_PERIOD = 1 << 16 };
#define FARTHEST (INT64_C(1) << 39)

typedef struct drafter {
    fxp_program *program;
    fxp_contract contract;
    fxp_map variables;
    FXP_VEC(fxp_dim_size) ones; /* the dims that take size 1 */
} drafter;

static bool is_only_on(const fxp_expr *e, const fxp_expr *symbol) {
    bool only = e->kind != FXP_EXPR_SYMBOL || e == symbol;
    for (size_t i = 0; i < e->count && only; i++) only = is_only_on(e->args[i], symbol);
    return only;
}

/* The guards on this dim alone that these sizes may break. */
static fxp_exprs broken_within(fxp_program *program, const fxp_expr *symbol, fxp_allowed sizes) {
    fxp_facts *facts = fxp_facts_new(program->sym);
    fxp_assume(facts, fxp_allowed_condition(program->sym, symbol, sizes));
    fxp_exprs broken = {0};
    for (const fxp_guard_list *on = fxp_guards_on(program, symbol); on; on = on->next)
        if (is_only_on(on->guard->condition, symbol) && !fxp_proves(facts, on->guard->condition))
            FXP_PUSH(program->ctx, broken, on->guard->condition);
    return broken;
}

static int64_t common_period(const fxp_expr *e, int64_t period) {
    for (size_t i = 0; i < e->count; i++) period = common_period(e->args[i], period);
    const int64_t modulus = e->kind == FXP_EXPR_MOD && fxp_is_int(e->args[1]) ? e->args[1]->value : 1;
    if (modulus < 2 || modulus > LONGEST_PERIOD) return period;
    const int64_t both = period / fxp_gcd(period, modulus) * modulus;
    return both <= LONGEST_PERIOD ? both : period;
}

/* Moves one end of `sizes` toward `limit` for as long as no guard breaks. */
static void widen(fxp_program *program, const fxp_expr *symbol, fxp_allowed *sizes, int64_t *end,
                  int64_t limit) {
    const int64_t start = *end, direction = limit < start ? -1 : 1;
    *end = limit;
    if (limit == FXP_NO_MAX && !broken_within(program, symbol, *sizes).count) return;
    const int64_t room = ((limit == FXP_NO_MAX ? start + FARTHEST : limit) - start) * direction / sizes->step;
    int64_t good = 0, bad = room + 1;
    while (bad - good > 1) {
        const int64_t steps = good + (bad - good) / 2;
        *end = start + direction * steps * sizes->step;
        *(broken_within(program, symbol, *sizes).count ? &bad : &good) = steps;
    }
    *end = start + direction * good * sizes->step;
}

/* A Dim has no holes, and PyTorch refuses one that a guard cuts into; so keep to the run around the example.
 */
static fxp_allowed without_holes(drafter *d, const fxp_dim *dim, fxp_allowed allowed) {
    fxp_program *program = d->program;
    const fxp_exprs broken = broken_within(program, dim->symbol, allowed);
    if (!broken.count) return allowed;
    const bool example_fits =
        dim->has_example && dim->example >= allowed.range.min && dim->example <= allowed.range.max;
    const int64_t centre = example_fits ? dim->example : allowed.range.min;
    fxp_allowed sizes = {{centre, centre}, .step = allowed.step};
    for (size_t i = 0; i < broken.count; i++) {
        sizes.step = common_period(broken.items[i], sizes.step);
        FXP_PUSH(program->ctx, d->contract.narrowed_by, broken.items[i]);
    }
    if (centre < 0 || centre >= FARTHEST) return allowed;
    /* PyTorch fixes a Dim whose example is 0 or 1. */
    if (centre / sizes.step < 2) sizes.step = allowed.step;
    sizes.remainder = centre % sizes.step;
    widen(program, dim->symbol, &sizes, &sizes.range.max, allowed.range.max);
    widen(program, dim->symbol, &sizes, &sizes.range.min, allowed.range.min);
    return sizes;
}

static bool has_varying_modulus(const fxp_expr *e) {
    bool found = e->kind == FXP_EXPR_MOD && !fxp_is_constant(e->args[1]);
    for (size_t i = 0; i < e->count && !found; i++) found = has_varying_modulus(e->args[i]);
    return found;
}

/* Without each Min and Max that intervals decide. */
static const fxp_expr *without_clamps(fxp_facts *range, fxp_sym *s, const fxp_expr *e) {
    const fxp_expr *result = e;
    for (size_t i = 0; i < e->count; i++)
        result = fxp_replace(s, result, e->args[i], without_clamps(range, s, e->args[i]));
    if (result->kind != FXP_EXPR_MIN && result->kind != FXP_EXPR_MAX) return result;
    const fxp_range a = fxp_bounds(range, result->args[0]), b = fxp_bounds(range, result->args[1]);
    return a.max <= b.min   ? result->args[result->kind == FXP_EXPR_MAX]
           : b.max <= a.min ? result->args[result->kind == FXP_EXPR_MIN]
                            : result;
}

/* By intervals alone, as far as PyTorch's own reasoning goes. */
static bool is_evident(fxp_sym *s, fxp_facts *range, const fxp_expr *condition) {
    const fxp_expr *const *args = condition->args;
    if (condition->kind == FXP_EXPR_BOOL) return condition->value;
    if (condition->kind == FXP_EXPR_AND)
        return is_evident(s, range, args[0]) && is_evident(s, range, args[1]);
    if (condition->kind == FXP_EXPR_OR) return is_evident(s, range, args[0]) || is_evident(s, range, args[1]);
    if (condition->count != 1 || args[0]->sort != FXP_SORT_INT) return fxp_proves(range, condition);
    const fxp_range values = fxp_bounds(range, without_clamps(range, s, args[0]));
    return condition->kind == FXP_EXPR_NONNEGATIVE ? values.min >= 0
           : condition->kind == FXP_EXPR_NONZERO   ? values.min > 0 || values.max < 0
                                                   : !values.min && !values.max;
}

/* PyTorch refuses a named Dim for any guard on it alone that it cannot see to hold. It counts from the least
 * size, which settles polynomials, and takes a remainder by a size to be anything below that size. */
static const fxp_expr *first_unevident(fxp_program *program, const fxp_expr *symbol, fxp_allowed sizes) {
    fxp_sym *s = program->sym;
    fxp_range steps = fxp_quotient_range(sizes);
    if (steps.min < 2 && steps.max > 2) steps.min = 2;
    const fxp_expr *size = fxp_add_int(s, fxp_mul_int(s, symbol, sizes.step), sizes.remainder);
    fxp_facts *range = fxp_facts_new(s);
    fxp_assume_range(range, symbol,
                     (fxp_range){0, steps.max == FXP_NO_MAX ? FXP_NO_MAX : steps.max - steps.min});
    const fxp_expr *first = NULL;
    for (const fxp_guard_list *on = fxp_guards_on(program, symbol); on; on = on->next) {
        const fxp_expr *condition = on->guard->condition;
        if (on->guard->kind != FXP_GUARD_TRACED || !is_only_on(condition, symbol)) continue;
        const fxp_expr *in_steps = fxp_replace(s, condition, symbol, size);
        if (has_varying_modulus(in_steps) ||
            !is_evident(s, range, fxp_replace(s, in_steps, symbol, fxp_add_int(s, symbol, steps.min))))
            first = condition;
    }
    return first;
}

static bool is_as_recorded(fxp_program *program, const fxp_type *found, const fxp_type *recorded,
                           const fxp_map *one) {
    if (!found || !recorded || recorded->kind != FXP_TYPE_TENSOR) return true;
    bool same = found->rank == recorded->rank;
    for (int axis = 0; same && axis < found->rank; axis++) {
        const fxp_expr *expected = fxp_substitute(program->sym, recorded->sizes[axis], one);
        same = expected == found->sizes[axis] || !fxp_is_int(expected) || !fxp_is_int(found->sizes[axis]);
    }
    return same;
}

static bool runs_as_recorded(fxp_program *program, const fxp_dim_size *ones, size_t count) {
    const fxp_type *const *volatile types = NULL;
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, types = fxp_types_at(program, ones, count));
    fxp_map numbers = {0};
    if (!types || found.error_count || !fxp_bind_sizes(program, ones, count, &numbers)) return false;
    FXP_EACH_NODE (node, program->graph)
        if (!is_as_recorded(program, types[node->id], node->type, &numbers)) return false;
    return true;
}

/* PyTorch records 2 as the least size of any dim that it chose, and 1 is a batch that people want. A mask may
 * have that size only together with its ids. */
static bool takes_one(drafter *d, const fxp_dim *dim) {
    FXP_PUSH(d->program->ctx, d->ones, (fxp_dim_size){dim->symbol->name, 1});
    const size_t count = d->ones.count;
    const bool runs = runs_as_recorded(d->program, &d->ones.items[count - 1], 1) ||
                      (count > 1 && runs_as_recorded(d->program, d->ones.items, count));
    d->ones.count -= !runs;
    return runs;
}

static bool claim_variable(drafter *d, const char *name) {
    const char *interned = fxp_name(d->program->ctx, name);
    if (!fxp_is_ascii_name(name, false) || !fxp_is_usable_name(name) ||
        fxp_map_get(&d->variables, interned) ||
        fxp_lists_word("Dim dynamic_shapes torch pytree collections", name))
        return false;
    fxp_map_set(d->program->ctx, &d->variables, interned, interned);
    return true;
}

static const char *variable_for(drafter *d, const fxp_dim_site *site, const fxp_stated_dim *stated) {
    fxp_context *ctx = d->program->ctx;
    const int64_t factor = site->scale * stated->sizes.step;
    const char *own = stated->symbol->name;
    const char *word =
        fxp_is_generated_name(own) || !fxp_is_ascii_name(own, false) ? fxp_word_for_site(ctx, site) : own;
    if (stated->sizes.step > 1 || (word != own && factor > 1))
        word = factor == 2 ? fxp_format(ctx, "half_%s", word)
                           : fxp_format(ctx, "%s_by_%lld", word, (long long)factor);
    if (claim_variable(d, word)) return word;
    const char *name = fxp_format(ctx, "%s_%s", site->input->name, word);
    for (size_t number = d->contract.dims.count; !claim_variable(d, name); number++)
        name = fxp_format(ctx, "%s_%zu", word, number);
    return name;
}

static void state_dim(drafter *d, const fxp_expr *symbol) {
    fxp_program *program = d->program;
    const fxp_dim *dim = fxp_find_dim(program, symbol);
    const fxp_dim_site *site = fxp_site_of(program, symbol);
    if (!dim || !site || site->axis == FXP_NO_AXIS || fxp_map_get(&d->contract.by_symbol, symbol)) return;
    fxp_stated_dim *stated = FXP_NEW(program->ctx, fxp_stated_dim);
    *stated = (fxp_stated_dim){symbol, .sizes = fxp_allowed_sizes(program, dim)};
    fxp_range *range = &stated->sizes.range;
    if (range->min < 0) range->min = stated->sizes.remainder;
    const fxp_allowed allowed = stated->sizes;
    const size_t narrowings = d->contract.narrowed_by.count;
    stated->sizes = without_holes(d, dim, allowed);
    if (range->min < range->max) {
        stated->variable = variable_for(d, site, stated);
        stated->unevident = first_unevident(program, symbol, stated->sizes);
    }
    if (stated->unevident) { /* a dim without a name may have holes */
        stated->sizes = allowed;
        d->contract.narrowed_by.count = narrowings;
    }
    if (stated->variable && range->min == 2 && stated->sizes.step == 1 && !program->guards_left_out_by &&
        d->contract.dims.count < MOST_TRIED_AT_ONE && takes_one(d, dim))
        range->min = 1;
    FXP_PUSH(program->ctx, d->contract.dims, stated);
    fxp_map_set(program->ctx, &d->contract.by_symbol, symbol, stated);
}

const fxp_expr *fxp_size_to_state(fxp_program *program, const fxp_expr *size) {
    const fxp_expr *tied = fxp_simplify(program->facts, size);
    const fxp_affine affine = fxp_affine_of(program->sym, tied);
    const bool can_be_said = fxp_is_int(tied) || (affine.scale > 0 && fxp_site_of(program, affine.part));
    return can_be_said ? tied : size;
}

static void note_unstated(drafter *d, fxp_facts *stated, const fxp_guard *guards, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_expr *condition = guards[i].condition;
        if (!condition || guards[i].on_data || fxp_proves(stated, condition)) continue;
        FXP_PUSH(d->program->ctx, d->contract.unstated, condition);
        fxp_assume(stated, condition);
    }
}

fxp_contract fxp_find_contract(fxp_program *program) {
    drafter d = {.program = program};
    fxp_sym *s = program->sym;
    fxp_facts *stated = fxp_facts_new(s);
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *input = program->graph->placeholders.items[i];
        const fxp_type *type = input->input->kind == FXP_INPUT_USER ? input->annotation : NULL;
        for (int axis = 0; type && axis < type->rank; axis++) {
            const fxp_expr *size = fxp_size_to_state(program, type->sizes[axis]);
            if (!fxp_is_int(size)) state_dim(&d, fxp_affine_of(s, size).part);
            fxp_assume(stated, fxp_eq(s, size, type->sizes[axis]));
        }
    }
    for (size_t i = 0; i < d.contract.dims.count; i++)
        fxp_assume(stated, fxp_allowed_condition(s, d.contract.dims.items[i]->symbol,
                                                 d.contract.dims.items[i]->sizes));
    note_unstated(&d, stated, program->guards.items, program->guards.count);
    note_unstated(&d, stated, program->derived_guards.items, program->derived_guards.count);
    return d.contract;
}
