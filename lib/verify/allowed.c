/* The sizes that a dim may really take, found by bisecting with the prover. */
#include "sym/scratch.h"
#include "sym/terms.h"
#include "verify/verifier.h"

/* A bound is looked for only this far out; beyond it a size counts as unbounded. */
#define FAR (INT64_C(1) << 39)

/* The greatest k for which `e >= k` can be proved, given that `from` is one. */
static int64_t greatest_lower_bound(fxp_facts *facts, fxp_sym *s, const fxp_expr *e, int64_t from) {
    int64_t step = 1;
    for (; step <= FAR && fxp_proves(facts, fxp_ge(s, e, fxp_int(s, from + step))); step *= 2) from += step;
    for (step /= 2; step; step /= 2)
        if (fxp_proves(facts, fxp_ge(s, e, fxp_int(s, from + step)))) from += step;
    return from;
}

static int64_t tightened_min(fxp_facts *facts, fxp_sym *s, const fxp_expr *e, int64_t known) {
    if (known > -FAR) return known >= FAR ? known : greatest_lower_bound(facts, s, e, known);
    /* A proof about a square or a cube overflows far out, so the nearer horizons come first. */
    static const int64_t horizons[] = {INT64_C(1) << 14, INT64_C(1) << 24, FAR};
    for (size_t i = 0; i < FXP_COUNT(horizons); i++)
        if (fxp_proves(facts, fxp_gt(s, e, fxp_int(s, -horizons[i]))))
            return greatest_lower_bound(facts, s, e, -horizons[i]);
    return known;
}

static fxp_allowed bisect(fxp_facts *facts, fxp_sym *s, const fxp_expr *e) {
    fxp_allowed allowed = {fxp_bounds(facts, e), .step = 1};
    fxp_range *range = &allowed.range;
    range->min = tightened_min(facts, s, e, range->min);
    range->max = -tightened_min(facts, s, fxp_neg(s, e), -range->max);
    if (range->min >= range->max || range->min <= -FAR || range->min >= FAR) return allowed;
    const fxp_expr *least = fxp_int(s, range->min);
    if (!fxp_proves(facts, fxp_ne(s, e, fxp_add_int(s, least, 1)))) return allowed;
    fxp_facts *above = fxp_facts_extend(facts);
    fxp_assume(above, fxp_gt(s, e, least));
    const int64_t step = greatest_lower_bound(above, s, e, range->min + 1) - range->min;
    if (fxp_proves(facts, fxp_eq(s, fxp_mod(s, fxp_sub(s, e, least), fxp_int(s, step)), s->zero))) {
        allowed.step = step;
        allowed.remainder = fxp_mod(s, least, fxp_int(s, step))->value;
    }
    return allowed;
}

typedef struct question {
    const fxp_expr *size;
    fxp_allowed answer;
} question;

static void bisect_in_scratch(fxp_sym *s, fxp_facts *facts, void *state) {
    question *asked = state;
    asked->answer = bisect(facts, s, asked->size);
}

/* The commonest guard, that a dim is a multiple, needs no search. */
static bool round_to_residue(const fxp_facts *facts, const fxp_expr *e, fxp_allowed *allowed) {
    fxp_allowed rounded = *allowed;
    fxp_range *range = &rounded.range;
    if (range->min <= -FAR || range->min >= FAR ||
        !fxp_is_only_residue(facts, e, &rounded.step, &rounded.remainder))
        return false;
    range->min += fxp_floor_remainder(rounded.remainder - range->min, rounded.step);
    if (range->max != FXP_NO_MAX)
        range->max -= fxp_floor_remainder(range->max - rounded.remainder, rounded.step);
    if (range->min >= range->max) return false;
    *allowed = rounded;
    return true;
}

fxp_allowed fxp_allowed_under(fxp_facts *facts, fxp_sym *s, const fxp_expr *e) {
    question asked = {e, {fxp_bounds(facts, e), .step = 1}};
    const bool is_free = e->kind == FXP_EXPR_SYMBOL && !fxp_is_constrained(facts, e);
    if (asked.answer.range.min < asked.answer.range.max && !is_free &&
        !round_to_residue(facts, e, &asked.answer))
        fxp_in_scratch(s, facts, bisect_in_scratch, &asked);
    return asked.answer;
}

const fxp_expr *fxp_allowed_condition(fxp_sym *s, const fxp_expr *e, fxp_allowed allowed) {
    const fxp_expr *min = fxp_int(s, allowed.range.min), *max = fxp_int(s, allowed.range.max);
    const fxp_expr *within =
        min == max ? fxp_eq(s, e, min) : fxp_and(s, fxp_ge(s, e, min), fxp_le(s, e, max));
    return fxp_and(s, within,
                   fxp_eq(s, fxp_mod(s, e, fxp_int(s, allowed.step)), fxp_int(s, allowed.remainder)));
}

bool fxp_is_narrower(fxp_allowed allowed, fxp_allowed than) {
    return allowed.range.min > than.range.min || allowed.range.max < than.range.max ||
           allowed.step > than.step;
}

static void add_to_lists(fxp_context *ctx, fxp_map *by_symbol, const fxp_guard *guard, const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++) add_to_lists(ctx, by_symbol, guard, e->args[i]);
    if (e->kind != FXP_EXPR_SYMBOL) return;
    fxp_map_slot *slot = fxp_map_insert(ctx, by_symbol, e);
    const fxp_guard_list *list = slot->constant;
    if (!list || list->guard != guard)
        slot->constant = fxp_copy(ctx, &(fxp_guard_list){guard, list}, 1, sizeof *list);
}

void fxp_index_guard(fxp_context *ctx, fxp_map *by_symbol, const fxp_guard *guard) {
    if (guard->condition && !guard->on_data) add_to_lists(ctx, by_symbol, guard, guard->condition);
}

const fxp_guard_list *fxp_guards_on(fxp_program *program, const fxp_expr *symbol) {
    fxp_map *index = &program->guards_by_symbol;
    if (!index->count) {
        fxp_map_set(program->ctx, index, program, NULL); /* so that it is built once */
        for (size_t i = 0; i < program->guards.count; i++)
            fxp_index_guard(program->ctx, index, &program->guards.items[i]);
        for (size_t i = 0; i < program->derived_guards.count; i++)
            fxp_index_guard(program->ctx, index, &program->derived_guards.items[i]);
    }
    return fxp_map_get(index, symbol);
}

fxp_range fxp_quotient_range(fxp_allowed allowed) {
    const fxp_range range = allowed.range;
    return (fxp_range){(range.min - allowed.remainder) / allowed.step,
                       range.max == FXP_NO_MAX ? FXP_NO_MAX : (range.max - allowed.remainder) / allowed.step};
}

fxp_allowed fxp_allowed_sizes(fxp_program *program, const fxp_dim *dim) {
    if (dim->kind == FXP_DIM_DATA || dim->symbol->sort != FXP_SORT_INT)
        return (fxp_allowed){dim->range, .step = 1};
    fxp_sym *s = program->sym;
    fxp_allowed allowed = fxp_allowed_under(program->facts, s, dim->symbol);
    allowed.exact = true;
    if (!fxp_is_constrained(program->facts, dim->symbol)) return allowed;
    fxp_facts *alone = fxp_facts_new(s);
    fxp_assume(alone, fxp_allowed_condition(s, dim->symbol, allowed));
    for (const fxp_guard_list *on = fxp_guards_on(program, dim->symbol); on && allowed.exact; on = on->next)
        allowed.exact = fxp_proves(alone, on->guard->condition);
    return allowed;
}

const char *fxp_allowed_text(fxp_context *ctx, fxp_allowed allowed) {
    const long long min = allowed.range.min, max = allowed.range.max, step = allowed.step;
    if (min == max) return fxp_format(ctx, "%lld", min);
    if (min != FXP_NO_MIN && max != FXP_NO_MAX && max - step == min)
        return fxp_format(ctx, "%lld or %lld", min, max);
    const char *span = max == FXP_NO_MAX
                           ? (min == FXP_NO_MIN ? "any integer" : fxp_format(ctx, "at least %lld", min))
                       : min == FXP_NO_MIN ? fxp_format(ctx, "at most %lld", max)
                                           : fxp_format(ctx, "from %lld to %lld", min, max);
    if (step == 1) return span;
    if (!allowed.remainder) return fxp_format(ctx, "a multiple of %lld, %s", step, span);
    return fxp_format(ctx, "%lld more than a multiple of %lld, %s", (long long)allowed.remainder, step, span);
}
