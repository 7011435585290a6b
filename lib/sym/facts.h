/* What is known about symbols, and what follows from it. Every answer is sound, and may be "undecided". */
#ifndef FXP_SYM_FACTS_H
#define FXP_SYM_FACTS_H

#include "sym/expr.h"

/* The ends of int64_t stand for "no bound". */
#define FXP_NO_MIN INT64_MIN
#define FXP_NO_MAX INT64_MAX

typedef struct fxp_range {
    int64_t min, max;
} fxp_range;

typedef enum fxp_truth { FXP_NEVER, FXP_ALWAYS, FXP_UNDECIDED } fxp_truth;

typedef struct fxp_facts fxp_facts;

/* Sizes for some symbols. `values` maps each of `symbols` to a constant, ready for fxp_substitute. */
typedef struct fxp_point {
    fxp_exprs symbols;
    fxp_map values;
} fxp_point;

fxp_facts *fxp_facts_new(fxp_sym *s);
/* Starts as everything that `outer` knows, which must not change while the new facts are in use. */
fxp_facts *fxp_facts_extend(const fxp_facts *outer);

void fxp_assume(fxp_facts *facts, const fxp_expr *condition);
void fxp_assume_range(fxp_facts *facts, const fxp_expr *symbol, fxp_range range);
/* Marks a symbol that is born inside the graph. An equality rewrites it in older symbols, never the reverse.
 */
void fxp_introduce(fxp_facts *facts, const fxp_expr *symbol);
/* Where the search for a witness starts. */
void fxp_set_example(fxp_facts *facts, const fxp_expr *symbol, int64_t example);

fxp_truth fxp_prove(fxp_facts *facts, const fxp_expr *condition);
/* The same as asking whether fxp_prove gives FXP_ALWAYS, at half the cost where it does not. */
bool fxp_proves(fxp_facts *facts, const fxp_expr *condition);
/* Called between questions, it keeps the answers that are remembered from growing with the program. */
void fxp_trim_memos(fxp_facts *facts);
/* Whether the facts were seen to exclude each other, so that anything would follow from them. */
bool fxp_is_contradictory(const fxp_facts *facts);
/* Whether more is known of a symbol than its range. */
bool fxp_is_constrained(const fxp_facts *facts, const fxp_expr *symbol);
/* Whether all that is known of a symbol beside its range is that symbol % step == remainder. */
bool fxp_is_only_residue(const fxp_facts *facts, const fxp_expr *symbol, int64_t *step, int64_t *remainder);
/* A range that holds every value of an integer expression; not always the tightest. */
fxp_range fxp_bounds(fxp_facts *facts, const fxp_expr *e);
/* An equal expression without the Min, Max, Abs, choices and roundings that the facts decide. */
const fxp_expr *fxp_simplify(fxp_facts *facts, const fxp_expr *e);
/* Looks for sizes that meet the facts and make `condition` true. What it finds is checked by evaluation. */
bool fxp_find_witness(fxp_facts *facts, const fxp_expr *condition, fxp_point *found);

#endif
