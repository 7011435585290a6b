/* Storing facts: a range where one says it all, a replacement for an equality, and otherwise the condition.
 */
#include <string.h>

#include "sym/knowledge.h"

/* Bounds the recursion through replacements. Union by height reaches it only with 2**24 symbols. */
enum { TALLEST_CHAIN = 24 };

fxp_facts *fxp_facts_new(fxp_sym *s) {
    fxp_facts *facts = FXP_NEW(s->ctx, fxp_facts);
    facts->sym = s;
    return facts;
}

fxp_facts fxp_extension_of(const fxp_facts *outer) {
    return (fxp_facts){.sym = outer->sym,
                       .outer = (fxp_facts *)outer, /* only its memos change */
                       .youngest = outer->youngest,
                       .contradictory = outer->contradictory,
                       .binds_wide_name = outer->binds_wide_name};
}

fxp_facts *fxp_facts_extend(const fxp_facts *outer) {
    fxp_facts *facts = fxp_facts_new(outer->sym);
    *facts = fxp_extension_of(outer);
    return facts;
}

const fxp_known *fxp_recall(const fxp_facts *facts, const fxp_expr *e) {
    static const fxp_known nothing = {.range = {FXP_NO_MIN, FXP_NO_MAX}};
    for (; facts; facts = facts->outer) {
        const fxp_known *known = fxp_map_get(&facts->known, e);
        if (known) return known;
    }
    return &nothing;
}

bool fxp_is_contradictory(const fxp_facts *facts) { return facts->contradictory; }

bool fxp_is_constrained(const fxp_facts *facts, const fxp_expr *symbol) {
    const fxp_known *known = fxp_recall(facts, symbol);
    return symbol->has_names || known->conditions || known->replacement || known->height;
}

/* Takes in (symbol + shift) % modulus == rest, if the condition is that. */
static bool add_residue(const fxp_expr *condition, const fxp_expr *symbol, int64_t *step,
                        int64_t *remainder) {
    enum { GREATEST_MODULUS = 1 << 16 };
    if (condition->kind != FXP_EXPR_ZERO || fxp_term_count(condition->args[0]) != 1) return false;
    const fxp_term term = fxp_term_at(condition->args[0], 0);
    if (term.coefficient != 1 || term.monomial->kind != FXP_EXPR_MOD) return false;
    const fxp_expr *dividend = term.monomial->args[0], *modulus = term.monomial->args[1];
    if (!fxp_is_int(modulus) || modulus->value > GREATEST_MODULUS || *step > GREATEST_MODULUS ||
        fxp_term_count(dividend) != 1 || fxp_term_at(dividend, 0).monomial != symbol ||
        fxp_term_at(dividend, 0).coefficient != 1)
        return false;
    const int64_t turns = modulus->value / fxp_gcd(modulus->value, *step);
    for (int64_t turn = 0; turn < turns; turn++, *remainder += *step) {
        if ((*remainder + fxp_constant_term(dividend)) % modulus->value !=
            -fxp_constant_term(condition->args[0]))
            continue;
        *step *= turns;
        return true;
    }
    return false;
}

bool fxp_is_only_residue(const fxp_facts *facts, const fxp_expr *symbol, int64_t *step, int64_t *remainder) {
    const fxp_known *known = fxp_recall(facts, symbol);
    *step = 1;
    *remainder = 0;
    bool plain = symbol->kind == FXP_EXPR_SYMBOL && !symbol->has_names && !known->replacement;
    for (const fxp_fact_list *fact = known->conditions; fact && plain; fact = fact->next)
        plain = add_residue(fact->condition, symbol, step, remainder);
    return plain;
}

fxp_known *fxp_learn_about(fxp_facts *facts, const fxp_expr *e) {
    fxp_known *known = fxp_map_get(&facts->known, e);
    if (!known) {
        known = fxp_copy(facts->sym->ctx, fxp_recall(facts, e), 1, sizeof *known);
        fxp_map_set(facts->sym->ctx, &facts->known, e, known);
    }
    facts->memos_are_stale = true;
    facts->epoch += fxp_map_find(&facts->sym->in_definitions, e) != NULL;
    return known;
}

static void forget_memos(fxp_facts *facts) {
    enum { MOST_KEPT_SLOTS = 1024 };
    fxp_map *memos = &facts->memos;
    if (memos->capacity > MOST_KEPT_SLOTS) {
        fxp_map_discard(facts->sym->ctx, memos);
    } else if (memos->count) {
        memset(memos->slots, 0, memos->capacity * sizeof *memos->slots);
        memos->count = 0;
    }
    facts->last_memo = NULL;
    facts->memos_are_stale = false;
}

void fxp_trim_memos(fxp_facts *facts) {
    enum { MOST_MEMOS = 8192 };
    facts->memos_are_stale |= facts->memos.count > MOST_MEMOS;
}

fxp_memo *fxp_memo_of(fxp_facts *facts, const fxp_expr *e) {
    if (facts->memos_are_stale) forget_memos(facts);
    fxp_map_slot *slot = fxp_map_insert(facts->sym->ctx, &facts->memos, e);
    if (slot->value) return slot->value;
    fxp_memo **unused = facts->last_memo ? &facts->last_memo->next : &facts->first_memo;
    if (!*unused) *unused = FXP_NEW(facts->sym->ctx, fxp_memo);
    **unused = (fxp_memo){.next = (*unused)->next};
    return slot->value = facts->last_memo = *unused;
}

void fxp_introduce(fxp_facts *facts, const fxp_expr *symbol) {
    fxp_learn_about(facts, symbol)->age = ++facts->youngest;
}

void fxp_set_example(fxp_facts *facts, const fxp_expr *symbol, int64_t example) {
    fxp_known *known = fxp_learn_about(facts, symbol);
    known->has_example = true;
    known->example = example;
}

const fxp_expr *fxp_within(fxp_sym *s, const fxp_expr *e, fxp_range range) {
    return fxp_and(s, fxp_ge(s, e, fxp_int(s, range.min)), fxp_le(s, e, fxp_int(s, range.max)));
}

void fxp_assume_range(fxp_facts *facts, const fxp_expr *symbol, fxp_range range) {
    if (fxp_recall(facts, symbol)->replacement) {
        fxp_assume(facts, fxp_within(facts->sym, symbol, range));
        return;
    }
    fxp_range *known = &fxp_learn_about(facts, symbol)->range;
    if (range.min > known->min) known->min = range.min;
    if (range.max < known->max) known->max = range.max;
    facts->contradictory |= known->min > known->max;
}

const fxp_expr *fxp_as_range(fxp_facts *facts, const fxp_expr *condition, fxp_range *range) {
    const fxp_expr_kind kind = condition->kind;
    if (kind != FXP_EXPR_NONNEGATIVE && kind != FXP_EXPR_ZERO && kind != FXP_EXPR_NONZERO) return NULL;
    const fxp_affine affine = fxp_affine_of(facts->sym, condition->args[0]);
    const int64_t root = affine.scale > 0 ? -affine.offset : affine.offset; /* the scale is 1 or -1 */
    if (root <= FXP_NO_MIN + 1 || root >= FXP_NO_MAX - 1) return NULL;
    if (kind == FXP_EXPR_NONZERO) {
        *range = fxp_bounds(facts, affine.part);
        if (range->min != root && range->max != root) return NULL;
        *range = range->min == root ? (fxp_range){root + 1, FXP_NO_MAX} : (fxp_range){FXP_NO_MIN, root - 1};
    } else if (kind == FXP_EXPR_ZERO) {
        *range = (fxp_range){root, root};
    } else {
        *range = affine.scale > 0 ? (fxp_range){root, FXP_NO_MAX} : (fxp_range){FXP_NO_MIN, root};
    }
    return affine.part;
}

/* Of the symbols that `zero` can be solved for: the youngest, then the one that ends the shortest chain. */
static const fxp_expr *symbol_to_replace(fxp_facts *facts, const fxp_expr *zero, const fxp_exprs *symbols) {
    size_t youngest = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        size_t age = fxp_recall(facts, symbols->items[i])->age;
        if (age > youngest) youngest = age;
    }
    const fxp_expr *best = NULL;
    int lowest = TALLEST_CHAIN + 1;
    for (size_t i = symbols->count; i-- > 0;) {
        const fxp_expr *symbol = symbols->items[i];
        const fxp_known *known = fxp_recall(facts, symbol);
        if (known->age < youngest || known->height >= lowest) continue;
        if (zero->has_names && (symbol->has_names || fxp_map_find(&facts->sym->in_definitions, symbol)))
            continue;
        if (!fxp_solve_for(facts->sym, zero, symbol)) continue;
        best = symbol;
        lowest = known->height;
    }
    return best;
}

static bool assume_by_replacing(fxp_facts *facts, const fxp_expr *zero, const fxp_exprs *symbols) {
    const fxp_expr *symbol = symbol_to_replace(facts, zero, symbols);
    if (!symbol) return false;
    fxp_known *known = fxp_learn_about(facts, symbol);
    known->replacement = fxp_solve_for(facts->sym, zero, symbol);
    for (size_t i = 0; i < symbols->count; i++) {
        fxp_known *other = fxp_learn_about(facts, symbols->items[i]);
        if (other != known && other->height <= known->height) other->height = known->height + 1;
    }
    /* What was known of the symbol now binds its replacement. */
    fxp_assume(facts, fxp_within(facts->sym, known->replacement, known->range));
    for (const fxp_fact_list *fact = known->conditions; fact; fact = fact->next)
        fxp_assume(facts, fact->condition);
    return true;
}

/* Min(a, b) >= k and Max(a, b) <= k say the same of both operands. */
static void assume_of_operands(fxp_facts *facts, const fxp_expr *part, fxp_range range) {
    fxp_sym *s = facts->sym;
    if (part->kind == FXP_EXPR_MIN || part->kind == FXP_EXPR_MAX) {
        *(part->kind == FXP_EXPR_MIN ? &range.max : &range.min) =
            part->kind == FXP_EXPR_MIN ? FXP_NO_MAX : FXP_NO_MIN;
        fxp_assume(facts,
                   fxp_and(s, fxp_within(s, part->args[0], range), fxp_within(s, part->args[1], range)));
    }
}

static void assume_simplified(fxp_facts *facts, const fxp_expr *condition) {
    fxp_sym *s = facts->sym;
    fxp_range range;
    const fxp_expr *part = fxp_as_range(facts, condition, &range);
    if (part && part->kind == FXP_EXPR_SYMBOL && !part->has_names) {
        fxp_assume_range(facts, part, range);
        return;
    }
    if (part && condition->kind == FXP_EXPR_ZERO && part->kind == FXP_EXPR_FLOORDIV &&
        fxp_is_int(part->args[1])) {
        const fxp_expr *bounded = fxp_within(s, part, range); /* which the normal form says of the dividend */
        if (!fxp_is_invalid(bounded) && !fxp_mentions(bounded, part)) {
            fxp_assume(facts, bounded);
            return;
        }
    }
    fxp_exprs symbols = {0};
    fxp_collect_symbols(s->ctx, condition, &symbols);
    if (condition->kind == FXP_EXPR_ZERO && assume_by_replacing(facts, condition->args[0], &symbols)) return;
    if (part) assume_of_operands(facts, part, range);
    for (size_t i = 0; i < symbols.count; i++) facts->binds_wide_name |= symbols.items[i]->has_names;
    const size_t epoch = facts->epoch;
    fxp_collect_leaves(s->ctx, condition, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        fxp_known *known = fxp_learn_about(facts, symbols.items[i]);
        known->conditions =
            fxp_copy(s->ctx, &(fxp_fact_list){condition, known->conditions}, 1, sizeof(fxp_fact_list));
    }
    facts->epoch = epoch; /* no range has changed */
    fxp_map_set(s->ctx, &facts->settled, condition, s->yes);
    const fxp_expr *negation = condition->kind == FXP_EXPR_OR ? s->invalid : fxp_not(s, condition);
    if (!fxp_is_invalid(negation)) fxp_map_set(s->ctx, &facts->settled, negation, s->no);
    facts->memos_are_stale = true;
    if (part) fxp_assume_range(facts, part, range);
}

void fxp_assume(fxp_facts *facts, const fxp_expr *condition) {
    if (condition->kind != FXP_EXPR_AND) condition = fxp_simplify(facts, fxp_to_bool(facts->sym, condition));
    if (condition->kind == FXP_EXPR_AND) {
        fxp_assume(facts, condition->args[0]);
        fxp_assume(facts, condition->args[1]);
    } else if (condition == facts->sym->no) {
        facts->contradictory = true;
        facts->memos_are_stale = true;
    } else if (condition != facts->sym->yes && !fxp_is_invalid(condition)) {
        assume_simplified(facts, condition);
        /* So that a total that was added up step by step meets the same total made at once. */
        const fxp_expr *joined =
            condition->kind == FXP_EXPR_ZERO ? fxp_with_sums_joined(facts->sym, condition->args[0]) : NULL;
        if (joined) fxp_assume(facts, fxp_eq(facts->sym, joined, facts->sym->zero));
    }
}
