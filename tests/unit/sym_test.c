/* Seeded property tests: the normal form and the prover against brute-force evaluation. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "../protect.h"
#include "sym/evaluate.h"
#include "sym/facts.h"
#include "sym/size_syntax.h"

enum { SYMBOLS = 3, SIDE = 7, POINTS = SIDE * SIDE * SIDE };

/* An expression, and its value at each point of a box as computed without the algebra. */
typedef struct sample {
    const fxp_expr *expr;
    int64_t at[POINTS];
} sample;

typedef struct trial {
    fxp_sym *sym;
    uint64_t random;
    const fxp_expr *symbols[SYMBOLS];
    int64_t lows[SYMBOLS];
    fxp_facts *facts;
    bool allowed[POINTS];
    void (*property)(struct trial *);
    size_t true_claims, proved_claims;
} trial;

static int64_t below(trial *t, int64_t bound) {
    t->random = t->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(t->random >> 33) % bound;
}

static int64_t coordinate(const trial *t, int point, int symbol) {
    for (int i = 0; i < symbol; i++) point /= SIDE;
    return t->lows[symbol] + point % SIDE;
}

static int64_t floor_of(int64_t a, int64_t b) { return (int64_t)floorl((long double)a / (long double)b); }

static sample random_condition(trial *t, int depth);

static sample random_leaf(trial *t) {
    const int symbol = (int)below(t, SYMBOLS + 1);
    const int64_t constant = below(t, 13) - 4;
    sample leaf = {symbol < SYMBOLS ? t->symbols[symbol] : fxp_int(t->sym, constant), {0}};
    for (int p = 0; p < POINTS; p++) leaf.at[p] = symbol < SYMBOLS ? coordinate(t, p, symbol) : constant;
    return leaf;
}

static sample random_integer(trial *t, int depth);

/* Never 0: a constant of either sign, or 1 more than a magnitude. */
static sample random_divisor(trial *t, int depth) {
    const int64_t constant = below(t, 5) ? below(t, 8) + 1 : -below(t, 4) - 1;
    const bool symbolic = !below(t, 4);
    sample divisor = random_integer(t, depth / 2);
    divisor.expr =
        symbolic ? fxp_add_int(t->sym, fxp_abs(t->sym, divisor.expr), 1) : fxp_int(t->sym, constant);
    for (int p = 0; p < POINTS; p++) divisor.at[p] = symbolic ? llabs(divisor.at[p]) + 1 : constant;
    return divisor;
}

#define COMBINE(expression, value)                                                                           \
    result.expr = (expression);                                                                              \
    for (int p = 0; p < POINTS; p++) {                                                                       \
        const int64_t x = a.at[p], y = b.at[p];                                                              \
        result.at[p] = (int64_t)(value);                                                                     \
    }                                                                                                        \
    return result

static sample random_quotient(trial *t, int depth) {
    fxp_sym *s = t->sym;
    const sample a = random_integer(t, depth - 1), b = random_divisor(t, depth);
    const fxp_expr *ratio = fxp_truediv(s, a.expr, b.expr);
    sample result;
    switch (below(t, 9)) {
    case 0: COMBINE(fxp_to_int(s, FXP_EXPR_TRUNC, ratio), x / y);
    case 1: COMBINE(fxp_to_int(s, FXP_EXPR_CEIL, ratio), -floor_of(-x, y));
    case 2: COMBINE(fxp_to_int(s, FXP_EXPR_ROUND, ratio), nearbyint((double)x / (double)y));
    case 3:
        COMBINE(fxp_to_int(s, FXP_EXPR_FLOOR, fxp_mul(s, ratio, fxp_float(s, 1.5))),
                floor((double)x / (double)y * 1.5));
    case 4:
    case 5: COMBINE(fxp_mod(s, a.expr, b.expr), x - y * floor_of(x, y));
    default: COMBINE(fxp_floordiv(s, a.expr, b.expr), floor_of(x, y));
    }
}

static sample random_integer(trial *t, int depth) {
    if (depth <= 0 || !below(t, 6)) return random_leaf(t);
    if (!below(t, 4)) return random_quotient(t, depth);
    fxp_sym *s = t->sym;
    const sample a = random_integer(t, depth - 1), b = random_integer(t, depth - 1);
    sample result;
    switch (below(t, 12)) {
    case 0: COMBINE(fxp_min(s, a.expr, b.expr), x < y ? x : y);
    case 1: COMBINE(fxp_max(s, a.expr, b.expr), x > y ? x : y);
    case 2: COMBINE(fxp_abs(s, fxp_sub(s, a.expr, b.expr)), llabs(x - y));
    case 3: COMBINE(fxp_bitwise(s, FXP_EXPR_BIT_AND, a.expr, b.expr), x & y);
    case 4: {
        const sample condition = random_condition(t, depth - 2);
        COMBINE(fxp_choice(s, condition.expr, a.expr, b.expr), condition.at[p] ? x : y);
    }
    case 5:
    case 6: COMBINE(fxp_mul(s, a.expr, b.expr), x * y);
    case 7:
    case 8: COMBINE(fxp_sub(s, a.expr, b.expr), x - y);
    default: COMBINE(fxp_add(s, a.expr, b.expr), x + y);
    }
}

static sample random_condition(trial *t, int depth) {
    fxp_sym *s = t->sym;
    const bool connects = depth > 0 && !below(t, 5);
    const sample a = connects ? random_condition(t, depth - 1) : random_integer(t, depth);
    const sample b = connects ? random_condition(t, depth - 1) : random_integer(t, depth - 1);
    sample result;
    switch (connects ? below(t, 2) : 2 + below(t, 5)) {
    case 0: COMBINE(fxp_and(s, a.expr, b.expr), x && y);
    case 1: COMBINE(fxp_or(s, fxp_not(s, a.expr), b.expr), !x || y);
    case 2: COMBINE(fxp_eq(s, a.expr, b.expr), x == y);
    case 3: COMBINE(fxp_ne(s, a.expr, b.expr), x != y);
    case 4: COMBINE(fxp_lt(s, a.expr, b.expr), x < y);
    case 5: COMBINE(fxp_le(s, fxp_truediv(s, a.expr, fxp_int(s, 3)), b.expr), (double)x / 3 <= (double)y);
    default: COMBINE(fxp_ge(s, a.expr, b.expr), x >= y);
    }
}

static int64_t value_at(const trial *t, const fxp_expr *e, int point) {
    int64_t sizes[SYMBOLS];
    for (int i = 0; i < SYMBOLS; i++) sizes[i] = coordinate(t, point, i);
    const fxp_value value = fxp_evaluate(e, &(fxp_assignment){t->symbols, sizes, SYMBOLS, NULL});
    if (!value.valid) fail_msg("%s has no value", fxp_expr_text(t->sym->ctx, e));
    return value.integer;
}

static void assert_agrees(const trial *t, const fxp_expr *e, const sample *wanted) {
    for (int p = 0; p < POINTS; p++)
        if (t->allowed[p] && value_at(t, e, p) != wanted->at[p])
            fail_msg("%s differs from %s at point %d", fxp_expr_text(t->sym->ctx, e),
                     fxp_expr_text(t->sym->ctx, wanted->expr), p);
}

/* Bounds the box, on both sides or only from below, and assumes up to two conditions that some point meets.
 */
static void assume_some_facts(trial *t, bool bounded) {
    for (int i = 0; i < SYMBOLS; i++)
        fxp_assume_range(t->facts, t->symbols[i],
                         (fxp_range){t->lows[i], bounded ? t->lows[i] + SIDE - 1 : FXP_NO_MAX});
    for (int64_t left = below(t, 3); left; left--) {
        const sample fact = random_condition(t, 2);
        bool possible = false;
        for (int p = 0; p < POINTS; p++) possible |= t->allowed[p] && fact.at[p];
        if (!possible) continue;
        for (int p = 0; p < POINTS; p++) t->allowed[p] &= fact.at[p] != 0;
        fxp_assume(t->facts, fact.expr);
    }
}

static void run_trial(void *state) {
    trial *t = state;
    t->sym = fxp_sym_new(t->sym->ctx);
    t->facts = fxp_facts_new(t->sym);
    for (int i = 0; i < SYMBOLS; i++) {
        t->symbols[i] = fxp_symbol(t->sym, (const char[]){(char)('a' + i), '\0'});
        t->lows[i] = below(t, 8) - 3;
    }
    memset(t->allowed, true, sizeof t->allowed);
    t->property(t);
}

/* SYM_TRIALS multiplies the number of trials, for a longer run. */
static trial run_trials(void (*property)(trial *), long count) {
    const char *times = getenv("SYM_TRIALS");
    trial t = {.property = property};
    for (long seed = 0; seed < count * (times ? strtol(times, NULL, 10) : 1); seed++) {
        fxp_context *ctx = fxp_context_new(NULL);
        t.sym = &(fxp_sym){.ctx = ctx};
        t.random = (uint64_t)seed * UINT64_C(0x9E3779B97F4A7C15);
        assert_int_equal(protect(ctx, run_trial, &t), FXP_OK);
        fxp_context_free(ctx);
    }
    t.sym = NULL;
    return t;
}

static const fxp_expr *parsed(fxp_sym *s, const char *text) {
    fxp_size_reader reader = {.sym = s, .in = fxp_cursor_over(text)};
    const fxp_expr *e = fxp_read_size(&reader);
    if (!e || reader.in.at != reader.in.end) fail_msg("cannot read %s", text);
    return e;
}

static void normal_form_property(trial *t) {
    const sample made = below(t, 3) ? random_integer(t, 4) : random_condition(t, 3);
    assert_agrees(t, made.expr, &made);
    const char *text = fxp_expr_text(t->sym->ctx, made.expr);
    assert_string_equal(fxp_expr_text(t->sym->ctx, parsed(t->sym, text)), text);
    const int point = (int)below(t, POINTS);
    fxp_map sizes = {0};
    for (int i = 0; i < SYMBOLS; i++)
        fxp_map_set(t->sym->ctx, &sizes, t->symbols[i], fxp_int(t->sym, coordinate(t, point, i)));
    const fxp_expr *folded = fxp_substitute(t->sym, made.expr, &sizes);
    assert_true(fxp_is_constant(folded));
    assert_int_equal(folded->value, made.at[point]);
}

static void bounds_and_simplify_property(trial *t) {
    assume_some_facts(t, below(t, 2));
    const sample made = random_integer(t, 3);
    assert_agrees(t, fxp_simplify(t->facts, made.expr), &made);
    const fxp_range range = fxp_bounds(t->facts, made.expr);
    for (int p = 0; p < POINTS; p++)
        assert_true(!t->allowed[p] || (range.min <= made.at[p] && made.at[p] <= range.max));
}

static void check_claim(trial *t, const sample *claim, bool bounded) {
    bool sometimes = false, always = true;
    for (int p = 0; p < POINTS; p++) {
        sometimes |= t->allowed[p] && claim->at[p];
        always &= !t->allowed[p] || claim->at[p];
    }
    const fxp_truth truth = fxp_prove(t->facts, claim->expr);
    if ((truth == FXP_ALWAYS && !always) || (truth == FXP_NEVER && sometimes))
        fail_msg("wrongly decided: %s", fxp_expr_text(t->sym->ctx, claim->expr));
    fxp_point witness;
    const bool found = fxp_find_witness(t->facts, claim->expr, &witness);
    if (!bounded) return;
    if (found && !sometimes)
        fail_msg("a witness outside the facts: %s", fxp_expr_text(t->sym->ctx, claim->expr));
    t->true_claims++;
    t->proved_claims += always ? truth == FXP_ALWAYS : sometimes ? found : truth == FXP_NEVER;
}

static void prover_property(trial *t) {
    const bool bounded = below(t, 2);
    assume_some_facts(t, bounded);
    sample claim = random_condition(t, 3);
    check_claim(t, &claim, bounded);
    /* Claims at the very edge of what is true are the ones that a slip would get wrong. */
    const sample made = random_integer(t, 3);
    int64_t least = INT64_MAX;
    for (int p = 0; p < POINTS; p++)
        if (t->allowed[p] && made.at[p] < least) least = made.at[p];
    for (int64_t bound = least; bound <= least + 1 && least != INT64_MAX; bound++) {
        claim.expr = fxp_ge(t->sym, made.expr, fxp_int(t->sym, bound));
        for (int p = 0; p < POINTS; p++) claim.at[p] = made.at[p] >= bound;
        check_claim(t, &claim, bounded);
    }
}

static void normal_form_keeps_the_value_and_reads_back(void **state) {
    (void)state;
    run_trials(normal_form_property, 2000);
}

static void bounds_hold_and_simplifying_keeps_the_value(void **state) {
    (void)state;
    run_trials(bounds_and_simplify_property, 1500);
}

static void prover_is_sound_and_decides_nearly_all_in_a_box(void **state) {
    (void)state;
    const trial t = run_trials(prover_property, 1000);
    assert_in_range(t.proved_claims * 100, t.true_claims * 99, t.true_claims * 100);
}

static void decide_known_claims(void *context) {
    static const struct {
        const char *fact, *claim;
        fxp_truth truth;
    } claims[] = {
        {"True", "n//2 + (n + 1)//2 == n", FXP_ALWAYS},
        {"True", "((n - 1)//2 - 1)//2 + 1 == (n + 1)//4", FXP_ALWAYS},
        {"True", "n*m >= n + m", FXP_ALWAYS},
        {"True", "n*(n + 1) % 2 == 0", FXP_ALWAYS},
        {"True", "Min(n, m) + Max(n, m) == n + m", FXP_ALWAYS},
        {"True", "(n + (7 - n % 7) % 7) % 7 == 0", FXP_ALWAYS},
        {"True", "m*(n//m) <= n", FXP_ALWAYS},
        {"True", "(m*n + m - 1)//m == n", FXP_ALWAYS},
        {"True", "n*n == 2*n*n", FXP_NEVER},
        {"True", "n*n == 1000003", FXP_NEVER},
        {"True", "n*m == 1000001", FXP_UNDECIDED},
        {"n % 8 == 0", "24*m*(n//8) == 3*n*m", FXP_ALWAYS},
        {"n % 8 == 0", "n % 4 == 0", FXP_ALWAYS},
        {"n % 4 == 0", "n % 8 == 0", FXP_UNDECIDED},
        {"n <= m", "Min(n, m + 1) == n", FXP_ALWAYS},
        {"n == 2*m", "n % 2 == 1", FXP_NEVER},
        {"trunc(n/2) == 14", "n >= 28 and n <= 29", FXP_ALWAYS},
    };
    for (size_t i = 0; i < FXP_COUNT(claims); i++) {
        fxp_sym *s = fxp_sym_new(context);
        fxp_facts *facts = fxp_facts_new(s);
        fxp_assume(facts, parsed(s, "n >= 2 and m >= 2"));
        fxp_assume(facts, parsed(s, claims[i].fact));
        if (fxp_prove(facts, parsed(s, claims[i].claim)) != claims[i].truth)
            fail_msg("misjudged: %s", claims[i].claim);
    }
}

static void overflow_cases(void *context) {
    fxp_sym *s = fxp_sym_new(context);
    const fxp_expr *n = fxp_symbol(s, "n"), *largest = fxp_int(s, INT64_MAX),
                   *smallest = fxp_int(s, INT64_MIN);
    const fxp_expr *invalid[] = {fxp_add_int(s, largest, 1),
                                 fxp_neg(s, smallest),
                                 fxp_mul_int(s, fxp_mul(s, n, largest), 2),
                                 fxp_floordiv(s, smallest, fxp_int(s, -1)),
                                 fxp_mod(s, n, s->zero),
                                 fxp_pow(s, n, largest),
                                 fxp_lshift(s, s->one, fxp_int(s, 63)),
                                 fxp_to_int(s, FXP_EXPR_TRUNC, fxp_float(s, 1e19)),
                                 fxp_min(s, n, s->invalid),
                                 fxp_ge(s, s->invalid, n)};
    for (size_t i = 0; i < FXP_COUNT(invalid); i++) assert_ptr_equal(invalid[i], s->invalid);
    assert_int_equal(fxp_prove(fxp_facts_new(s), s->invalid), FXP_UNDECIDED);
}

static void in_a_context(void (*body)(void *context)) {
    fxp_context *ctx = fxp_context_new(NULL);
    assert_int_equal(protect(ctx, body, ctx), FXP_OK);
    fxp_context_free(ctx);
}

static void prover_decides_claims_over_unbounded_dims(void **state) {
    (void)state;
    in_a_context(decide_known_claims);
}

static void overflow_gives_the_invalid_expression(void **state) {
    (void)state;
    in_a_context(overflow_cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normal_form_keeps_the_value_and_reads_back),
        cmocka_unit_test(bounds_hold_and_simplifying_keeps_the_value),
        cmocka_unit_test(prover_is_sound_and_decides_nearly_all_in_a_box),
        cmocka_unit_test(prover_decides_claims_over_unbounded_dims),
        cmocka_unit_test(overflow_gives_the_invalid_expression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
