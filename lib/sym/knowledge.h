/* Inside the prover: how facts are stored, and the parts that work on them. */
#ifndef FXP_SYM_KNOWLEDGE_H
#define FXP_SYM_KNOWLEDGE_H

#include "sym/evaluate.h"
#include "sym/names.h"
#include "sym/terms.h"

#define FXP_ANY_RANGE ((fxp_range){FXP_NO_MIN, FXP_NO_MAX})

typedef struct fxp_fact_list {
    const fxp_expr *condition;
    const struct fxp_fact_list *next;
} fxp_fact_list;

/* About a symbol, or the `part` of a polynomial (see fxp_affine). */
typedef struct fxp_known {
    fxp_range range;
    /* Of a symbol. */
    bool has_example, is_bounded;
    uint8_t height; /* the longest chain of replacements that ends here */
    uint32_t age;   /* 0 for an input's dim; only older symbols may stand in for it */
    int64_t example;
    const fxp_expr *replacement;
    const fxp_fact_list *conditions; /* that mention it, and that its range does not say; newest first */
} fxp_known;

/* Answers that hold until the next fact arrives. */
typedef struct fxp_memo {
    struct fxp_memo *next; /* in the order of first use */
    const fxp_expr *simplified;
    fxp_range bounds;
    bool has_bounds, proved;
    uint8_t searched; /* 1 more than the fxp_effort, or 0 */
} fxp_memo;

struct fxp_facts {
    fxp_sym *sym;
    fxp_facts *outer;
    fxp_map known, memos, name_ranges;
    fxp_map settled; /* from each condition that was assumed to True, and from its negation to False */
    /* A new fact frees all memos for use again. */
    fxp_memo *first_memo, *last_memo;
    bool memos_are_stale;
    uint32_t youngest;
    size_t epoch; /* counts the facts about symbols that a definition holds */
    bool contradictory;
    bool binds_wide_name; /* a fact that the dims under that name do not list */
    bool ranges_only;     /* within a search, which must not start another */
};

fxp_facts fxp_extension_of(const fxp_facts *outer);
/* Never NULL. */
const fxp_known *fxp_recall(const fxp_facts *facts, const fxp_expr *e);
fxp_known *fxp_learn_about(fxp_facts *facts, const fxp_expr *e);
fxp_memo *fxp_memo_of(fxp_facts *facts, const fxp_expr *e);
/* If the condition says only that one polynomial lies in a range, gives that polynomial and range. */
const fxp_expr *fxp_as_range(fxp_facts *facts, const fxp_expr *condition, fxp_range *range);
/* That `e` lies in the range. */
const fxp_expr *fxp_within(fxp_sym *s, const fxp_expr *e, fxp_range range);
bool fxp_float_is_nonnegative(fxp_facts *facts, const fxp_expr *e);
fxp_truth fxp_compare_floats(fxp_facts *facts, const fxp_expr *comparison);

/* What a name's definition says of its range. */
fxp_range fxp_defined_bounds(fxp_facts *facts, const fxp_expr *name);
static inline bool fxp_may_revisit_names(const fxp_sym *s) {
    return s->revisited_weight < FXP_MAX_REVISITED_WEIGHT;
}

/* How far a proof looks into the definitions of its names. Most of what simplifying asks is false, and would
 * go all the way. */
typedef enum fxp_effort { FXP_IN_PASSING, FXP_THOROUGHLY } fxp_effort;

bool fxp_proves_with(fxp_facts *facts, const fxp_expr *condition, fxp_effort effort);

/* Whether the integer comparisons among the conditions contradict each other, as linear inequalities. */
bool fxp_linearly_infeasible(fxp_facts *box, const fxp_exprs *conditions, int *budget);

typedef enum fxp_outcome { FXP_UNSATISFIABLE, FXP_SATISFIED, FXP_GAVE_UP } fxp_outcome;

/* A search is about at most this many symbols. */
#define FXP_SEARCH_SYMBOLS 64

/* Conditions to meet at once, with the range of each of their symbols. */
typedef struct fxp_problem {
    fxp_sym *sym;
    fxp_exprs symbols, conditions;
    fxp_range ranges[FXP_SEARCH_SYMBOLS];
    int64_t sizes[FXP_SEARCH_SYMBOLS]; /* where to start, and then the solution */
    /* The named sizes that are no symbols of the problem but follow from them, in order, and their values. */
    fxp_exprs names;
    fxp_value *named;
} fxp_problem;

bool fxp_is_solution(fxp_problem *problem);
/* Tries the corner of the ranges that the first condition leans to. Its sizes may be huge. */
bool fxp_try_corner(fxp_problem *problem);
/* Tries likely sizes, which is cheap and finds small solutions. */
bool fxp_sample(fxp_problem *problem);
/* Splits into cases until each is solved or refuted, or the budget is spent. */
fxp_outcome fxp_search(fxp_problem *problem);

#endif
