/* Named sizes. A size that has grown long becomes a symbol with a definition, so that what is built on it
 * starts short again. The algebra takes it for any symbol; the prover also knows its bounds, and looks into
 * its definition as far as a proof needs. A chain of names may be thousands long, so nothing recurses on one.
 */
#ifndef FXP_SYM_NAMES_H
#define FXP_SYM_NAMES_H

#include "sym/facts.h"

struct fxp_definition {
    const fxp_expr *value;    /* over dims and earlier names */
    const fxp_expr *bounding; /* the same in its fxp_bounding_form */
    const fxp_expr *in_full;  /* the same without names; NULL if that is too long */
    const fxp_expr *data;     /* a symbol in it that is known only at run time, or NULL */
    fxp_exprs names;          /* those in `value` */
    /* What it depends on in the end. A size over very many dims has none, and counts as a dim itself. */
    fxp_exprs dims;
    const char *origin; /* where it first stands, in words */
    size_t index;       /* in fxp_sym.names */
};

/* NULL unless `e` is a named size. */
static inline const fxp_definition *fxp_definition_of(const fxp_expr *e) {
    return e->kind == FXP_EXPR_SYMBOL ? e->definition : NULL;
}

/* Whether an integer has grown so long that it should have a name. `spare` is the weight it may have besides.
 */
bool fxp_is_long(const fxp_expr *size, uint32_t spare);
/* Equal values get one name, and so one label: the first. */
const fxp_expr *fxp_name_size(fxp_sym *s, const fxp_expr *value, const char *label, const char *origin,
                              const fxp_expr *data);
/* Notes the name's range, and which of its dims it never exceeds or falls below. Each follows from what was
 * noted of the names before it, so a later proof need not go down the whole chain. */
void fxp_bound_name(fxp_facts *facts, const fxp_expr *name);
/* An equal expression that suits interval arithmetic, which loses where a symbol stands twice. */
const fxp_expr *fxp_bounding_form(fxp_sym *s, const fxp_expr *e);
/* `e` with each name replaced that is short enough in full. */
const fxp_expr *fxp_written_out(fxp_sym *s, const fxp_expr *e);
/* `e` with each term that names a sum of plain symbols replaced by that sum; NULL if it has no such term. */
const fxp_expr *fxp_with_sums_joined(fxp_sym *s, const fxp_expr *e);
/* The name in `e` that was given last, or NULL. */
const fxp_expr *fxp_newest_name(const fxp_expr *e);

typedef struct fxp_name_visitor {
    bool (*is_done)(void *state, const fxp_expr *name); /* must be true after a visit */
    void (*visit)(void *state, const fxp_expr *name);
    void *state;
} fxp_name_visitor;

/* Visits the name, unless it is done, after those of its definition that are not. */
void fxp_visit_name(fxp_sym *s, const fxp_expr *name, const fxp_name_visitor *visitor);

#endif
