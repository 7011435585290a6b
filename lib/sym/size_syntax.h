/* Reads size expressions, and never evaluates them: fxport's own spelling, sympy's str and srepr as
 * PyTorch writes them, and the Python of guards (math.trunc, torch.sym_max, comparisons, and, or, not). */
#ifndef FXP_SYM_SIZE_SYNTAX_H
#define FXP_SYM_SIZE_SYNTAX_H

#include "base/cursor.h"
#include "sym/expr.h"

typedef struct fxp_size_reader fxp_size_reader;
struct fxp_size_reader {
    fxp_sym *sym;
    fxp_cursor in; /* left after the expression, or at the fault */
    /* Optional, and tried first wherever an operand starts with a name. It either reads an operand such as
     * L['x'].size()[2] and moves `in`, or returns NULL: with `problem` set to fail, without to pass. */
    const fxp_expr *(*read_operand)(fxp_size_reader *reader);
    void *state;
    const char *problem; /* why NULL was returned */
    bool past_limit;     /* the problem is an overflow or a limit, and not one of syntax */
    /* The expression is well formed and `in` is after it, but it uses a function of PyTorch's, such as
     * OpaqueUnaryFn_cos, that fxp_expr has no form for. */
    bool unmodelled;
    int depth;
};

/* Reads the longest expression at `in`; the caller judges what follows. */
const fxp_expr *fxp_read_size(fxp_size_reader *reader);

/* Whether a symbol of this name reads back as itself: an identifier, and not a word such as `and` or `inf`.
 */
bool fxp_is_symbol_name(const char *name);

#endif
