/* Building results: shapes, broadcasting and type promotion. */
#include "verify/verifier.h"

fxp_type *fxp_result(fxp_call *c, fxp_dtype dtype, int rank) {
    if (rank < 0 || rank > FXP_MAX_RANK)
        fxp_fail(c, FXP_LIMIT, "a tensor has at most %d axes, not %d", FXP_MAX_RANK, rank);
    if (!dtype) fxp_fail(c, FXP_DTYPE_MISMATCH, "it is not defined for these dtypes");
    return c->verifier->newest = fxp_new_tensor(c->ctx, dtype, rank);
}

fxp_type *fxp_result_of_sizes(fxp_call *c, fxp_dtype dtype, const fxp_expr *const *sizes, int rank) {
    fxp_type *result = fxp_result(c, dtype, rank);
    for (int i = 0; i < rank; i++) result->sizes[i] = sizes[i];
    return result;
}

fxp_type *fxp_result_like(fxp_call *c, fxp_dtype dtype, const fxp_type *shape) {
    return fxp_result_of_sizes(c, dtype, shape->sizes, shape->rank);
}

const fxp_type *fxp_results(fxp_call *c, const fxp_type *const *items, size_t count) {
    fxp_type *tuple = fxp_new_tuple(c->ctx, count);
    for (size_t i = 0; i < count; i++) tuple->items[i] = items[i];
    return tuple;
}

const fxp_type *fxp_no_result(fxp_call *c) { return fxp_new_type(c->ctx, FXP_TYPE_NONE); }

/* A declared dim counts as 2 or more in a broadcast, unless its range or its example says otherwise. */
static bool is_taken_to_be_more(fxp_call *c, const fxp_expr *size) {
    const fxp_dim *dim = fxp_find_dim(c->verifier->program, size);
    return dim && dim->kind == FXP_DIM_DECLARED && !(dim->has_example && dim->example == 1) &&
           !fxp_holds(c, fxp_le(c->sym, size, c->sym->one));
}

/* As PyTorch does, fxport takes no other count in the data to stretch. */
static bool finds_one_at_most(fxp_call *c, const fxp_expr *size) {
    return fxp_depends_on_data(c, size) && fxp_holds(c, fxp_le(c->sym, size, c->sym->one));
}

/* Whether `size` can agree with `other` only by being 1, or is 1 wherever its dims are 2 or more. */
static bool has_to_be_one(fxp_call *c, const fxp_expr *size, const fxp_expr *other) {
    fxp_sym *s = c->sym;
    if (fxp_holds(c, fxp_ne(s, size, s->one))) return false;
    if (fxp_holds(c, fxp_ne(s, size, other)))
        return fxp_depends_on_data(c, size) ? finds_one_at_most(c, size) : !is_taken_to_be_more(c, size);
    fxp_facts *inner = fxp_facts_without_edges(c->verifier, size);
    return inner && fxp_proves(inner, fxp_eq(s, size, s->one));
}

static bool is_likely_to_stretch(fxp_call *c, const fxp_expr *size, const fxp_expr *other) {
    fxp_sym *s = c->sym;
    if (finds_one_at_most(c, size)) return !fxp_depends_on_data(c, other);
    return size->kind != FXP_EXPR_SYMBOL && fxp_at_examples(c->verifier, size, false) == s->one &&
           fxp_at_examples(c->verifier, other, false) != s->one && !fxp_holds(c, fxp_ne(s, size, s->one));
}

/* Given sizes may narrow a count so far that it needs no guard, but later nodes rest on the one that it has.
 */
static bool stays_guarded(fxp_call *c, const fxp_expr *size) {
    const fxp_program *program = c->verifier->program;
    if (!c->verifier->at_sizes || !fxp_depends_on_data(c, size)) return false;
    for (size_t i = 0; i < program->derived_guards.count; i++)
        if (program->derived_guards.items[i].on_data && program->derived_guards.items[i].node == c->node)
            return true;
    return false;
}

static bool stretches_to(fxp_call *c, const fxp_expr *size, const fxp_expr *other) {
    return fxp_holds(c, fxp_or(c->sym, fxp_eq(c->sym, size, c->sym->one), fxp_eq(c->sym, size, other))) &&
           !stays_guarded(c, size);
}

/* Guards that the one size which is returned is the result. `a` may stretch only if `mutual`. */
static const fxp_expr *agreed_size(fxp_call *c, const fxp_expr *a, const fxp_expr *b, bool mutual) {
    fxp_sym *s = c->sym;
    if (a == b || b == s->one) return a;
    if (mutual && a == s->one) return b;
    const fxp_expr *equal = fxp_eq(s, a, b), *simpler = fxp_is_constant(b) || b->weight < a->weight ? b : a;
    if (fxp_holds(c, equal)) return simpler;
    if (stretches_to(c, b, a)) return a;
    if (mutual && stretches_to(c, a, b)) return b;
    const char *reason =
        fxp_format(c->ctx, mutual ? "the sizes %s and %s must broadcast" : "the size %s must broadcast to %s",
                   FXP_SHOW(c, mutual ? a : b), FXP_SHOW(c, mutual ? b : a));
    const fxp_expr *breaks = fxp_and(
        s, fxp_not(s, equal), fxp_and(s, fxp_ne(s, b, s->one), mutual ? fxp_ne(s, a, s->one) : s->yes));
    for (int side = 0; side <= mutual; side++) {
        const fxp_expr *size = side ? a : b, *other = side ? b : a, *is_one = fxp_eq(s, size, s->one);
        const bool only_one = has_to_be_one(c, size, other);
        if (!only_one && (fxp_holds(c, fxp_not(s, equal)) || !is_likely_to_stretch(c, size, other))) continue;
        fxp_require_unless(c, only_one ? is_one : fxp_or(s, is_one, equal), breaks, reason);
        return other;
    }
    fxp_require_unless(c, equal, breaks, reason);
    return simpler;
}

const fxp_expr *fxp_broadcast_size(fxp_call *c, const fxp_expr *a, const fxp_expr *b) {
    return agreed_size(c, a, b, true);
}

fxp_type *fxp_broadcast(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    fxp_require_same_device(c, a, b);
    fxp_type *result = fxp_result(c, a->dtype, a->rank > b->rank ? a->rank : b->rank);
    for (int back = 1; back <= result->rank; back++)
        result->sizes[result->rank - back] =
            fxp_broadcast_size(c, back <= a->rank ? a->sizes[a->rank - back] : c->sym->one,
                               back <= b->rank ? b->sizes[b->rank - back] : c->sym->one);
    return result;
}

void fxp_require_expandable(fxp_call *c, const fxp_type *tensor, const fxp_type *shape) {
    if (tensor->rank > shape->rank)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "%s cannot broadcast to %s, which has fewer axes",
                 FXP_SHOW_TYPE(c, tensor), FXP_SHOW_TYPE(c, shape));
    for (int back = 1; back <= tensor->rank; back++)
        agreed_size(c, shape->sizes[shape->rank - back], tensor->sizes[tensor->rank - back], false);
}

static fxp_dtype joined(fxp_call *c, fxp_dtype a, fxp_dtype b) {
    if (!a || !b) return a ? a : b;
    const fxp_dtype both = fxp_promote_types(a, b);
    if (!both)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "%s and %s have no common dtype", fxp_dtype_text(a),
                 fxp_dtype_text(b));
    return both;
}

void fxp_promote_tensor(fxp_call *c, fxp_promotion *promotion, const fxp_type *tensor) {
    fxp_dtype *group = tensor->rank ? &promotion->tensors : &promotion->zero_dim_tensors;
    *group = joined(c, *group, tensor->dtype);
}

void fxp_promote_argument(fxp_call *c, fxp_promotion *promotion, const fxp_arg *arg) {
    if (!arg) return;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++)
        fxp_promote_argument(c, promotion, &arg->items[i]);
    promotion->numbers = joined(c, promotion->numbers, fxp_number_dtype(c, arg));
    if (arg->kind != FXP_ARG_NODE) return;
    const fxp_type *type = fxp_type_of(c, arg);
    if (type->kind == FXP_TYPE_TENSOR) fxp_promote_tensor(c, promotion, type);
    for (size_t i = 0; i < type->count; i++)
        if (type->items[i]->kind == FXP_TYPE_TENSOR) fxp_promote_tensor(c, promotion, type->items[i]);
}

/* A weaker group counts only if it is of a higher category. */
static fxp_dtype outranking(fxp_call *c, fxp_dtype strong, fxp_dtype weak) {
    if (!strong || !weak) return strong ? strong : weak;
    const fxp_category category = fxp_category_of(strong);
    if (fxp_category_of(weak) <= category) return strong;
    if (fxp_category_of(weak) != FXP_CATEGORY_COMPLEX) return joined(c, strong, weak);
    return category == FXP_CATEGORY_FLOAT ? fxp_complex_dtype(strong) : weak;
}

fxp_dtype fxp_promoted(fxp_call *c, const fxp_promotion *promotion) {
    return outranking(c, promotion->tensors, outranking(c, promotion->zero_dim_tensors, promotion->numbers));
}
