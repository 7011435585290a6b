/* Requirements and decisions: each is proved, refuted, or made a guard. Nothing unproved is dropped.
 * The second run of a rule, as if on CUDA, only asks for a type, and so reports and guards nothing. */
#include <string.h>

#include "verify/long_sizes.h"
#include "verify/python_help.h"

void fxp_fail(fxp_call *c, fxp_code code, const char *format, ...) {
    if (c->as_if_cuda) fxp_abandon(c);
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(c->ctx, format, arguments);
    va_end(arguments);
    fxp_report_node(c->ctx, c->node, FXP_ERROR, code, "%s%s%s", c->op ? c->op->name : "", c->op ? ": " : "",
                    message)
        ->help = c->help                                                    ? c->help
                 : code == FXP_SHAPE_MISMATCH || code == FXP_DTYPE_MISMATCH ? fxp_operand_summary(c)
                                                                            : NULL;
    fxp_abandon(c);
}

bool fxp_holds(fxp_call *c, const fxp_expr *condition) {
    return condition == c->sym->yes || fxp_proves(c->verifier->facts, condition);
}

const fxp_expr *fxp_simplified(fxp_call *c, const fxp_expr *e) { return fxp_simplify(c->verifier->facts, e); }

bool fxp_depends_on_data(fxp_call *c, const fxp_expr *e) {
    return fxp_data_dim_in(c->verifier, fxp_simplified(c, e)) != NULL;
}

bool fxp_broadcasts(fxp_call *c, const fxp_expr *size) {
    return fxp_is_int(size) ? size->value == 1 : fxp_holds(c, fxp_eq(c->sym, size, c->sym->one));
}

static void guard(fxp_call *c, fxp_guard_kind kind, const fxp_expr *condition, const fxp_expr *breaks,
                  const char *reason) {
    if (fxp_is_invalid(condition))
        fxp_fail(c, FXP_LIMIT, "a size does not fit in 64 bits, or is too long an expression");
    reason = fxp_with_legend(c->ctx, reason, condition);
    if (fxp_holds(c, fxp_not(c->sym, condition))) {
        const bool by_guards = !c->verifier->at_sizes && !fxp_is_constant(condition) &&
                               !fxp_proves(c->verifier->program->declared_facts, fxp_not(c->sym, condition));
        if (by_guards && c->verifier->path != c->sym->yes)
            fxp_fail(c, FXP_SHAPE_MISMATCH, "%s; that cannot hold in this branch, which runs where %s",
                     reason, FXP_SHOW(c, c->verifier->path));
        fxp_fail(c, FXP_SHAPE_MISMATCH, "%s%s", reason,
                 by_guards ? "; that cannot hold with what earlier nodes need" : "");
    }
    if (!c->as_if_cuda)
        fxp_add_guard(c->verifier,
                      (fxp_guard){kind, condition, .node = c->node, .reason = reason, .place = c->node->place,
                                  .decides = c->decides},
                      breaks);
}

void fxp_require_unless(fxp_call *c, const fxp_expr *condition, const fxp_expr *breaks, const char *reason) {
    if (!fxp_holds(c, condition)) guard(c, FXP_GUARD_DERIVED, condition, breaks, reason);
}

void fxp_require_unproved(fxp_call *c, const fxp_expr *condition, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *reason = fxp_vformat(c->ctx, format, arguments);
    va_end(arguments);
    guard(c, FXP_GUARD_DERIVED, condition, NULL, reason);
}

void fxp_take_assertion(fxp_call *c, const fxp_expr *condition) {
    condition = fxp_to_bool(c->sym, condition);
    if (c->verifier->untraced && !fxp_data_dim_in(c->verifier, condition)) return;
    FXP_PUSH(c->ctx, c->verifier->certainties, condition);
    if (fxp_holds(c, condition)) return;
    guard(c, FXP_GUARD_ASSERTED, condition, NULL,
          fxp_is_constant(condition) ? "the assertion is false"
                                     : fxp_format(c->ctx, "the graph asserts %s", FXP_SHOW(c, condition)));
}

const fxp_expr *fxp_require_equal(fxp_call *c, const fxp_expr *a, const fxp_expr *b, const char *what) {
    if (a == b) return a;
    FXP_REQUIRE(c, fxp_eq(c->sym, a, b), "%s must be equal, and are %s and %s", what, FXP_SHOW(c, a),
                FXP_SHOW(c, b));
    return fxp_is_constant(b) || b->weight < a->weight ? b : a;
}

void fxp_require_at_least(fxp_call *c, const fxp_expr *size, int64_t least, const char *what) {
    if (fxp_bounds(c->verifier->facts, size).min >= least && size->sort == FXP_SORT_INT) return;
    FXP_REQUIRE(c, fxp_ge(c->sym, size, fxp_int(c->sym, least)), "%s must be at least %lld, and is %s", what,
                (long long)least, FXP_SHOW(c, size));
}

void fxp_require_rank(fxp_call *c, const fxp_type *tensor, int least, int most, const char *what) {
    if (tensor->rank >= least && tensor->rank <= most) return;
    const char *wanted = least == most ? fxp_format(c->ctx, "%d", least)
                         : most >= FXP_MAX_RANK
                             ? fxp_format(c->ctx, "%d or more", least)
                             : fxp_format(c->ctx, "%d %s %d", least, most == least + 1 ? "or" : "to", most);
    fxp_fail(c, FXP_SHAPE_MISMATCH, "%s must have rank %s, and is %s", what, wanted,
             FXP_SHOW_TYPE(c, tensor));
}

void fxp_require_same_shape(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    const fxp_expr *same_rank = fxp_bool(c->sym, a->rank == b->rank);
    for (int i = -1; i < a->rank; i++)
        FXP_REQUIRE(c, i < 0 ? same_rank : fxp_eq(c->sym, a->sizes[i], b->sizes[i]),
                    "%s and %s must have the same shape", FXP_SHOW_TYPE(c, a), FXP_SHOW_TYPE(c, b));
}

void fxp_require_same_device(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    if (a->rank && b->rank && fxp_devices_differ(a->device, b->device))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the operands must be on one device, and are on %s and %s", a->device,
                 b->device);
}

void fxp_require_same_dtype(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    if (a->dtype != b->dtype)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the operands must have one dtype, and are %s and %s",
                 fxp_dtype_text(a->dtype), fxp_dtype_text(b->dtype));
    fxp_require_same_device(c, a, b);
}

static _Noreturn void fail_on_data(fxp_call *c, const fxp_dim *data, const char *what) {
    const char *source = data->source ? data->source->name : "an input", *name = data->symbol->name;
    c->help = fxp_format(
        c->ctx,
        "keep the values in one tensor, pad them to a fixed size, or state the size before this node: "
        "torch._check(%s == N) in the model, or aten._assert_scalar in the graph",
        name);
    if (fxp_wants_python_help(c->verifier->program, data->symbol))
        c->help =
            fxp_format(c->ctx, "if it is always some N, %s",
                       fxp_advise_check(c->verifier, fxp_eq(c->sym, data->symbol, fxp_symbol(c->sym, "N"))));
    fxp_fail(c, FXP_DATA_DEPENDENT, "%s depends on %s, which '%s' finds only at run time", what, name,
             source);
}

bool fxp_decide(fxp_call *c, const fxp_expr *condition, const char *what) {
    fxp_verifier *v = c->verifier;
    fxp_truth truth = fxp_prove(v->facts, condition);
    if (truth != FXP_UNDECIDED) return truth == FXP_ALWAYS;
    condition = fxp_simplified(c, condition);
    const fxp_dim *data = fxp_data_dim_in(v, condition);
    /* An annotation shows that PyTorch has decided already, by taking such a condition for false. */
    if (data && !c->node->annotation) fail_on_data(c, data, what);
    fxp_facts *inner = data ? NULL : fxp_facts_without_edges(v, condition);
    if (inner) truth = fxp_prove(inner, condition);
    const bool side = truth != FXP_UNDECIDED ? truth == FXP_ALWAYS
                                             : !data && fxp_at_examples(v, condition, true) == c->sym->yes;
    const fxp_expr *taken = side ? condition : fxp_not(c->sym, condition);
    c->decides |= truth == FXP_UNDECIDED;
    if (truth == FXP_UNDECIDED)
        guard(c, FXP_GUARD_DERIVED, taken, NULL, fxp_format(c->ctx, "%s must not vary", what));
    else if (!c->as_if_cuda)
        fxp_warn_of_edge(v, c->node, taken, fxp_format(c->ctx, "%s: %s changes", c->op->name, what));
    return side;
}

static int64_t fix_at(fxp_call *c, const fxp_expr *value, const fxp_expr *chosen, const char *what) {
    if (!fxp_is_int(chosen)) fxp_fail(c, FXP_LIMIT, "%s has no 64-bit value", what);
    c->decides |= value != chosen;
    FXP_REQUIRE(c, fxp_eq(c->sym, value, chosen), "%s cannot vary; it is %s, and is taken to be %s", what,
                FXP_SHOW(c, value), FXP_SHOW(c, chosen));
    return chosen->value;
}

static const fxp_expr *free_of_data(fxp_call *c, const fxp_expr *value, const char *what) {
    value = fxp_simplified(c, fxp_to_int(c->sym, FXP_EXPR_TRUNC, value));
    const fxp_dim *data = fxp_data_dim_in(c->verifier, value);
    if (data) fail_on_data(c, data, what);
    return value;
}

/* The value at the examples, or else at the smallest sizes that the facts allow. */
static const fxp_expr *likely_value(fxp_call *c, const fxp_expr *value) {
    fxp_point point;
    const fxp_expr *example = fxp_at_examples(c->verifier, value, false);
    if (example && fxp_is_int(example) && !fxp_holds(c, fxp_ne(c->sym, value, example))) return example;
    if (fxp_find_witness(
            c->verifier->facts,
            fxp_or(c->sym, fxp_ge(c->sym, value, c->sym->zero), fxp_lt(c->sym, value, c->sym->zero)), &point))
        return fxp_substitute(c->sym, value, &point.values);
    return fxp_at_examples(c->verifier, value, true);
}

int64_t fxp_fix(fxp_call *c, const fxp_expr *value, const char *what) {
    if (!fxp_is_int(value)) value = free_of_data(c, value, what);
    return fxp_is_int(value) ? value->value : fix_at(c, value, likely_value(c, value), what);
}

size_t fxp_likely_result_count(fxp_call *c, const fxp_expr *count) {
    const char *what = "the number of results";
    const fxp_type *annotation = c->node->annotation;
    const size_t used = c->verifier->values[c->node->id].results_used;
    const fxp_expr *chosen = count = free_of_data(c, count, what);
    if (!fxp_is_int(count) && annotation && annotation->kind == FXP_TYPE_TUPLE) {
        chosen = fxp_int(c->sym, (int64_t)annotation->count);
    } else if (!fxp_is_int(count)) {
        chosen = fxp_int(c->sym, (int64_t)used);
        if (!used || fxp_at_examples(c->verifier, count, false) ||
            fxp_holds(c, fxp_ne(c->sym, count, chosen)))
            chosen = likely_value(c, count);
    }
    if (!fxp_is_int(chosen)) fxp_fail(c, FXP_LIMIT, "%s has no 64-bit value", what);
    const int64_t fixed = chosen->value;
    c->decides |= chosen != count;
    if (fixed < 0 || fixed > FXP_MAX_RESULTS)
        fxp_fail(c, FXP_LIMIT, "a node has at most %d results, not %lld", FXP_MAX_RESULTS, (long long)fixed);
    return (size_t)fixed;
}

size_t fxp_fix_result_count(fxp_call *c, const fxp_expr *count) {
    const fxp_expr *chosen = fxp_int(c->sym, (int64_t)fxp_likely_result_count(c, count));
    return (size_t)fix_at(c, fxp_simplified(c, count), chosen, "the number of results");
}
