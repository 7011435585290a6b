/* Guessing a solution: the examples, then one symbol at a time, then seeded random sizes. */
#include <string.h>

#include "sym/knowledge.h"

enum { MOST_CANDIDATES = 48, SINGLY_VARIED_SYMBOLS = 8, RANDOM_TRIES = 48 };

typedef struct candidates {
    int64_t sizes[MOST_CANDIDATES];
    size_t count;
} candidates;

bool fxp_is_solution(fxp_problem *problem) {
    for (size_t i = 0; i < problem->symbols.count; i++)
        if (problem->sizes[i] < problem->ranges[i].min || problem->sizes[i] > problem->ranges[i].max)
            return false;
    const fxp_assignment at = {problem->symbols.items, problem->sizes, problem->symbols.count,
                               problem->named};
    for (size_t i = 0; i < problem->names.count; i++) {
        const fxp_definition *definition = problem->names.items[i]->definition;
        problem->named[definition->index] = fxp_evaluate(definition->value, &at);
        problem->sym->revisited_weight += definition->value->weight;
    }
    for (size_t i = 0; i < problem->conditions.count; i++) {
        fxp_value value = fxp_evaluate(problem->conditions.items[i], &at);
        if (!value.valid || !value.integer) return false;
    }
    return true;
}

/* Adds `sign` to the leaning of each symbol that `e` grows with, and takes it from those that it falls with.
 */
static void lean(const fxp_problem *problem, const fxp_expr *e, int sign, int *leanings) {
    for (size_t i = 0; e->kind == FXP_EXPR_SYMBOL && i < problem->symbols.count; i++)
        if (problem->symbols.items[i] == e) leanings[i] += sign;
    for (size_t i = 0; i < e->count; i++) {
        const bool falls =
            e->kind == FXP_EXPR_SUM ? e->coefficients[i] < 0 : e->kind == FXP_EXPR_FLOORDIV && i;
        lean(problem, e->args[i], falls ? -sign : sign, leanings);
    }
}

bool fxp_try_corner(fxp_problem *problem) {
    const int64_t far = INT64_C(1) << 20;
    int leanings[FXP_SEARCH_SYMBOLS] = {0};
    int64_t start[FXP_SEARCH_SYMBOLS];
    if (problem->conditions.items[0]->kind != FXP_EXPR_NONNEGATIVE) return false;
    lean(problem, problem->conditions.items[0], 1, leanings);
    for (size_t i = 0; i < problem->symbols.count; i++) {
        const fxp_range range = problem->ranges[i];
        start[i] = problem->sizes[i];
        if (leanings[i] > 0) problem->sizes[i] = range.max != FXP_NO_MAX ? range.max : far;
        if (leanings[i] < 0) problem->sizes[i] = range.min != FXP_NO_MIN ? range.min : -far;
    }
    if (fxp_is_solution(problem)) return true;
    memcpy(problem->sizes, start, problem->symbols.count * sizeof *start);
    return false;
}

static void offer(candidates *list, int64_t size) {
    for (size_t i = 0; i < list->count; i++)
        if (list->sizes[i] == size) return;
    if (list->count < MOST_CANDIDATES) list->sizes[list->count++] = size;
}

/* Conditions tend to change their value next to the constants in them. */
static void offer_constants(candidates *list, const fxp_expr *e) {
    const int64_t constant = fxp_constant_term(e);
    if (constant && constant > -(INT64_C(1) << 40) && constant < INT64_C(1) << 40)
        for (int64_t step = -1; step <= 1; step++) offer(list, (constant < 0 ? -constant : constant) + step);
    for (size_t i = 0; i < e->count && list->count < MOST_CANDIDATES; i++) offer_constants(list, e->args[i]);
}

static bool vary_one(fxp_problem *problem, size_t index, const candidates *list) {
    const int64_t start = problem->sizes[index];
    const fxp_range range = problem->ranges[index];
    const int64_t near[] = {start < FXP_NO_MAX ? start + 1 : start, range.min == FXP_NO_MIN ? -1 : range.min};
    for (size_t i = 0; i <= FXP_COUNT(near) + list->count; i++) {
        problem->sizes[index] = i < FXP_COUNT(near)                 ? near[i]
                                : i < FXP_COUNT(near) + list->count ? list->sizes[i - FXP_COUNT(near)]
                                : range.max == FXP_NO_MAX           ? start
                                                                    : range.max;
        if (fxp_is_solution(problem)) return true;
    }
    problem->sizes[index] = start;
    return false;
}

bool fxp_sample(fxp_problem *problem) {
    if (fxp_is_solution(problem)) return true;
    candidates list = {.sizes = {2, 3, 4, 5, 7, 8}, .count = 6};
    for (size_t i = 0; i < problem->conditions.count && i < 4; i++)
        offer_constants(&list, problem->conditions.items[i]);
    /* The constants are far down a chain of names, and no search follows. */
    for (int bits = 4; bits < 40 && problem->names.count; bits += 2) offer(&list, (INT64_C(1) << bits) + 1);
    for (size_t i = 0; i < problem->symbols.count && i < SINGLY_VARIED_SYMBOLS; i++)
        if (vary_one(problem, i, &list)) return true;
    uint64_t random = 1;
    for (int attempt = 0; attempt < RANDOM_TRIES && problem->symbols.count > 1; attempt++) {
        for (size_t i = 0; i < problem->symbols.count; i++) {
            random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
            const fxp_range range = problem->ranges[i];
            const int64_t size = list.sizes[(random >> 33) % list.count];
            const int64_t above = range.min < FXP_NO_MAX - 16 ? range.min + size % 16 : range.min;
            problem->sizes[i] = size < range.min ? above : size > range.max ? range.max : size;
        }
        if (fxp_is_solution(problem)) return true;
    }
    return false;
}
