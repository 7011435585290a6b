/* The greatest of many levels of memory, as a short list of those that may be it. */
#include "base/limits.h"
#include "report/cost/parts.h"
#include "sym/terms.h"

/* Proofs only shorten a formula, so they get little time. */
enum { MOST_PROOFS = 64 };

static bool is_never_negative(fxp_cost_types *types, const fxp_expr *monomial) {
    const fxp_map_slot *known = fxp_map_find(&types->never_negative, monomial);
    if (known) return known->index;
    const bool never = fxp_bounds(types->program->facts, monomial).min >= 0;
    fxp_map_insert(types->program->ctx, &types->never_negative, monomial)->index = never;
    return never;
}

static bool covers_terms_of(fxp_cost_types *types, const fxp_expr *high, const fxp_expr *low,
                            const fxp_expr *listed) {
    for (size_t i = 0; i < fxp_term_count(listed); i++) {
        const fxp_expr *monomial = fxp_term_at(listed, i).monomial;
        const int64_t more = fxp_coefficient_of(high, monomial), less = fxp_coefficient_of(low, monomial);
        if (more < less || (more > less && !is_never_negative(types, monomial))) return false;
    }
    return true;
}

static bool covers(fxp_cost_types *types, const fxp_expr *high, const fxp_expr *low) {
    return high == low || (fxp_constant_term(high) >= fxp_constant_term(low) &&
                           covers_terms_of(types, high, low, low) && covers_terms_of(types, high, low, high));
}

void fxp_raise_peak(fxp_cost_types *types, fxp_exprs *peak, const fxp_expr *level) {
    for (size_t i = peak->count; i-- > 0;)
        if (covers(types, peak->items[i], level)) return;
    size_t kept = 0;
    for (size_t i = 0; i < peak->count; i++)
        if (!covers(types, level, peak->items[i])) peak->items[kept++] = peak->items[i];
    peak->count = kept;
    if (kept == FXP_MAX_PEAK_LEVELS)
        fxp_fatal(types->program->ctx, FXP_LIMIT, FXP_NOWHERE,
                  "the peak of memory is the greatest of more than %d formulas; give the sizes with --dim",
                  FXP_MAX_PEAK_LEVELS);
    FXP_PUSH(types->program->ctx, *peak, level);
}

void fxp_thin_peak(fxp_cost_types *types, const fxp_cost *cost, fxp_exprs *peak) {
    fxp_sym *s = types->program->sym;
    for (size_t first = 0, proofs = 0; first < peak->count; first++) {
        size_t best = first;
        for (size_t i = first + 1; i < peak->count; i++)
            if (fxp_cost_at_sample(cost, peak->items[i]) > fxp_cost_at_sample(cost, peak->items[best]))
                best = i;
        const fxp_expr *high = peak->items[best];
        peak->items[best] = peak->items[first];
        peak->items[first] = high;
        size_t kept = first + 1;
        for (size_t i = kept; i < peak->count; i++)
            if (proofs++ >= MOST_PROOFS || !fxp_proves(types->facts, fxp_ge(s, high, peak->items[i])))
                peak->items[kept++] = peak->items[i];
        peak->count = kept;
        if (proofs >= MOST_PROOFS) return;
    }
}
