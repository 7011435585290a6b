/* Annotations are claims: each is compared with the inferred type, and names the run-time sizes in it. */
#include <math.h>

#include "verify/verifier.h"

typedef struct comparison {
    fxp_verifier *verifier;
    const fxp_node *node;
    const fxp_type *inferred; /* the whole of it, for messages */
    bool failed;
} comparison;

static const char *disagreement(const comparison *k) {
    fxp_context *ctx = k->verifier->ctx;
    return fxp_format(ctx, "'%s' is annotated %s, but is %s", k->node->name,
                      fxp_type_text(ctx, k->node->annotation), fxp_type_text(ctx, k->inferred));
}

static void mismatch(comparison *k, const char *detail) {
    fxp_context *ctx = k->verifier->ctx;
    if (!k->failed && !k->verifier->at_sizes)
        fxp_report_node(ctx, k->node, FXP_ERROR, FXP_ANNOTATION_MISMATCH, "%s%s", disagreement(k), detail)
            ->help = fxp_format(ctx, "annotate it %s, or change the call", fxp_type_text(ctx, k->inferred));
    k->failed = true;
}

static const fxp_expr *first_unbound(const fxp_verifier *v, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) return fxp_map_get(&v->bindings, e) ? NULL : e;
    const fxp_expr *symbol = NULL;
    for (size_t i = 0; i < e->count && !symbol; i++) symbol = first_unbound(v, e->args[i]);
    return symbol;
}

static void report_unknown_dim(fxp_verifier *v, const fxp_node *node, const fxp_expr *symbol) {
    enum { MOST_CANDIDATES = 1000 };
    fxp_suggestion suggestion = {.wanted = symbol->name};
    for (size_t i = 0; i < v->program->dims.count && i < MOST_CANDIDATES; i++)
        fxp_consider(&suggestion, v->program->dims.items[i]->symbol->name);
    fxp_report_node(v->ctx, node, FXP_ERROR, FXP_UNDEFINED_NAME,
                    "the annotation of '%s' names '%s', which is no dim", node->name, symbol->name)
        ->help = suggestion.best
                     ? fxp_format(v->ctx, "did you mean '%s'?", suggestion.best)
                     : "use a dim of an input, or a name such as u0 for a size that depends on data";
}

static bool may_bind(const fxp_verifier *v, const fxp_expr *symbol) {
    return fxp_is_data_name(symbol->name) || fxp_find_dim(v->program, symbol);
}

/* The symbol stands for itself from here on, within the range that the input records for it. */
static void introduce(fxp_verifier *v, const fxp_expr *symbol, const fxp_node *source) {
    fxp_add_data_dim(v, symbol, source);
    fxp_map_set(v->ctx, &v->bindings, symbol, symbol);
}

static void assume_recorded_range(fxp_verifier *v, const fxp_expr *symbol) {
    const fxp_dim *dim = fxp_find_dim(v->program, symbol);
    if (!dim || dim->kind != FXP_DIM_DATA || symbol->sort != FXP_SORT_INT) return;
    const fxp_expr *within = fxp_allowed_condition(v->sym, symbol, (fxp_allowed){dim->range, .step = 1});
    if (fxp_prove(v->facts, within) == FXP_UNDECIDED) fxp_assume_certain(v, within);
}

/* Gives the input's name to a symbol that the verifier made up, if that makes the sizes the same. */
static bool bind_by_renaming(fxp_verifier *v, const fxp_expr *symbol, const fxp_expr *claimed,
                             const fxp_expr *inferred) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(v->ctx, inferred, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_expr *made_up = symbols.items[i];
        const fxp_dim *dim = fxp_map_get(&v->data_dims_by_symbol, made_up);
        if (!dim || made_up->sort != symbol->sort || fxp_map_get(&v->bindings, made_up) ||
            fxp_map_get(&v->renames, made_up))
            continue;
        if (fxp_replace(v->sym, inferred, made_up, symbol) != claimed) continue;
        introduce(v, symbol, dim->source);
        fxp_map_set(v->ctx, &v->renames, made_up, symbol);
        fxp_introduce(v->facts, made_up); /* now the younger, so the equality rewrites it */
        if (symbol->sort == FXP_SORT_INT) fxp_assume_certain(v, fxp_eq(v->sym, made_up, symbol));
        assume_recorded_range(v, symbol);
        return true;
    }
    return false;
}

/* A declared dim that no input has: the caller promises nothing of it, so its range is part of the claim. */
static bool claim_range(comparison *k, const fxp_expr *symbol, const fxp_expr *value) {
    fxp_verifier *v = k->verifier;
    const fxp_dim *dim = fxp_find_dim(v->program, symbol);
    if (!dim || dim->kind != FXP_DIM_DECLARED || !value || value->sort != FXP_SORT_INT) return true;
    const fxp_allowed allowed = {dim->range, .step = 1};
    const fxp_expr *within = fxp_allowed_condition(v->sym, value, allowed);
    const fxp_truth truth = fxp_prove(v->facts, within);
    if (truth == FXP_ALWAYS) return true;
    const char *detail =
        fxp_format(v->ctx, ", and %s is %s", symbol->name, fxp_allowed_text(v->ctx, allowed));
    if (truth == FXP_NEVER) {
        mismatch(k, detail);
        return false;
    }
    const char *reason = fxp_format(v->ctx, "%s%s", disagreement(k), detail);
    fxp_add_guard(
        v, (fxp_guard){FXP_GUARD_DERIVED, within, .node = k->node, .reason = reason, .place = k->node->place},
        NULL);
    return true;
}

static bool is_spoken_of(const fxp_verifier *v, const fxp_expr *symbol) {
    const fxp_range range = fxp_bounds(v->facts, symbol);
    return range.min != FXP_NO_MIN || range.max != FXP_NO_MAX || fxp_is_constrained(v->facts, symbol);
}

static bool bind(comparison *k, const fxp_expr *symbol, const fxp_expr *written, const fxp_expr *inferred) {
    fxp_verifier *v = k->verifier;
    const fxp_expr *claimed = fxp_substitute(v->sym, written, &v->bindings);
    const fxp_expr *value =
        claimed == symbol ? inferred : fxp_solve_for(v->sym, fxp_sub(v->sym, claimed, inferred), symbol);
    if (!claim_range(k, symbol, value)) return false;
    if (bind_by_renaming(v, symbol, claimed, inferred)) return true;
    if (!may_bind(v, symbol) && !(claimed == symbol && fxp_data_dim_in(v, inferred))) {
        report_unknown_dim(v, k->node, symbol);
        k->failed = true;
        return false;
    }
    introduce(v, symbol, k->node);
    if (value && value->sort == symbol->sort) {
        fxp_map_set(v->ctx, &v->bindings, symbol, value);
        /* Only a guard on the symbol needs the tie, and one to a long size costs a pass over its names. */
        if (symbol->sort == FXP_SORT_INT && (!value->has_names || is_spoken_of(v, symbol)))
            fxp_assume_certain(v, fxp_eq(v->sym, symbol, value));
    } else {
        assume_recorded_range(v, symbol);
    }
    return true;
}

/* sympy regroups float arithmetic, so floats are compared by value, at the examples. */
static bool floats_agree(fxp_verifier *v, const fxp_expr *a, const fxp_expr *b) {
    a = fxp_at_examples(v, fxp_to_float(v->sym, a), true);
    b = fxp_at_examples(v, fxp_to_float(v->sym, b), true);
    if (a == b || a->kind != FXP_EXPR_FLOAT || b->kind != FXP_EXPR_FLOAT) return true;
    return fabs(a->real - b->real) <= 1e-9 * fmax(fabs(a->real), fabs(b->real));
}

/* Up to 2.8, PyTorch works out shapes as if each count that it finds in the data were 2 or more. */
static bool holds_for_larger_counts(fxp_verifier *v, const fxp_expr *condition) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(v->ctx, condition, &symbols);
    fxp_facts *larger = fxp_facts_extend(v->facts);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_expr *ordinary = fxp_ge(v->sym, symbols.items[i], fxp_int(v->sym, 2));
        if (fxp_bounds(v->facts, symbols.items[i]).min >= 0 && fxp_prove(larger, ordinary) == FXP_UNDECIDED)
            fxp_assume(larger, ordinary);
    }
    return fxp_proves(larger, condition);
}

/* Returns the size that later nodes see. */
static const fxp_expr *reconcile_size(comparison *k, const fxp_expr *written, const fxp_expr *inferred) {
    fxp_verifier *v = k->verifier;
    if (written == inferred && !first_unbound(v, written)) return inferred;
    for (const fxp_expr *symbol; (symbol = first_unbound(v, written)) != NULL;)
        if (!bind(k, symbol, written, fxp_substitute(v->sym, inferred, &v->renames))) return inferred;
    inferred = fxp_substitute(v->sym, inferred, &v->renames);
    const fxp_expr *claimed = fxp_substitute(v->sym, written, &v->bindings);
    if (claimed == inferred || (v->at_sizes && !fxp_data_dim_in(v, inferred))) return inferred;
    /* Writers describe these by floor(a / b), which is only close. */
    if (claimed->sort == inferred->sort && fxp_divides_floats(inferred)) return inferred;
    if (claimed->sort != inferred->sort || inferred->sort == FXP_SORT_FLOAT) {
        if (claimed->sort == FXP_SORT_BOOL || inferred->sort == FXP_SORT_BOOL ||
            !floats_agree(v, claimed, inferred))
            mismatch(k, "");
        return inferred;
    }
    const fxp_expr *equal = fxp_eq(v->sym, claimed, inferred);
    const fxp_truth truth = fxp_is_invalid(equal) ? FXP_NEVER : fxp_prove(v->facts, equal);
    if (truth == FXP_NEVER) mismatch(k, "");
    if (truth != FXP_UNDECIDED)
        return truth == FXP_ALWAYS && claimed->weight < inferred->weight && inferred->sort == FXP_SORT_INT
                   ? claimed
                   : inferred;
    /* PyTorch shows a condition as its later assertions have simplified it. */
    if (inferred->sort == FXP_SORT_BOOL && fxp_data_dim_in(v, equal)) return inferred;
    if (fxp_data_dim_in(v, equal) && holds_for_larger_counts(v, equal)) {
        fxp_warn_of_edge(v, k->node, equal, disagreement(k));
        return inferred;
    }
    fxp_facts *inner = fxp_facts_without_edges(v, equal);
    if (inner && fxp_proves(inner, equal))
        fxp_warn_of_edge(v, k->node, equal, disagreement(k));
    else
        fxp_add_guard(v,
                      (fxp_guard){FXP_GUARD_DERIVED, equal, .node = k->node, .reason = disagreement(k),
                                  .place = k->node->place, .decides = true},
                      NULL);
    return inferred->sort == FXP_SORT_BOOL ? inferred : claimed;
}

/* PyTorch annotates a run-time number with what later assertions make it. It keeps its own symbol here,
 * or those assertions would say nothing about it. */
static const fxp_expr *reconcile_number(comparison *k, const fxp_expr *written, const fxp_expr *inferred) {
    fxp_verifier *v = k->verifier;
    const fxp_expr *agreed = reconcile_size(k, written, inferred);
    return fxp_data_dim_in(v, inferred) ? fxp_substitute(v->sym, inferred, &v->renames) : agreed;
}

static bool plainly_matches(fxp_verifier *v, const fxp_type *claim, const fxp_type *type) {
    if (claim->dtype != type->dtype || claim->rank != type->rank) return false;
    for (int i = 0; i < type->rank; i++)
        if (!fxp_proves(v->facts, fxp_eq(v->sym, fxp_substitute(v->sym, claim->sizes[i], &v->bindings),
                                         type->sizes[i])))
            return false;
    return true;
}

static const fxp_type *reconcile_tensor(comparison *k, const fxp_type *claim, const fxp_type *type) {
    fxp_verifier *v = k->verifier;
    if (type->on_cuda && !plainly_matches(v, claim, type) && plainly_matches(v, claim, type->on_cuda))
        type = type->on_cuda;
    if (claim->dtype != type->dtype || claim->rank != type->rank) {
        mismatch(k, "");
        return type;
    }
    /* Of several results, some may stay on the CPU. */
    const bool is_sole_result =
        k->inferred->kind == FXP_TYPE_TENSOR && k->node->op && fxp_starts_with(k->node->op->name, "aten.");
    if (is_sole_result && fxp_devices_differ(claim->device, type->device))
        mismatch(k, fxp_format(v->ctx, " on %s, not %s", type->device, claim->device));
    fxp_type *changed = NULL;
    if (claim->device && claim->device != type->device) {
        changed = fxp_copy(v->ctx, type, 1, sizeof *type);
        changed->device = claim->device;
    }
    for (int i = 0; i < type->rank && !k->failed; i++) {
        if (claim->sizes[i] == type->sizes[i] && fxp_is_int(type->sizes[i])) continue;
        const fxp_expr *size = (type->sizes[i]->kind == FXP_EXPR_SYMBOL ? reconcile_number : reconcile_size)(
            k, claim->sizes[i], type->sizes[i]);
        if (size == type->sizes[i]) continue;
        if (!changed) changed = fxp_copy(v->ctx, type, 1, sizeof *type);
        if (changed->sizes == type->sizes)
            changed->sizes = fxp_copy(v->ctx, type->sizes, (size_t)type->rank, sizeof(const fxp_expr *));
        changed->sizes[i] = size;
    }
    return changed ? changed : type;
}

static const fxp_type *reconcile(comparison *k, const fxp_type *claim, const fxp_type *type) {
    fxp_context *ctx = k->verifier->ctx;
    if (claim->kind == FXP_TYPE_OPAQUE) return type;
    if (claim->kind != type->kind || claim->count != type->count) {
        mismatch(k, "");
        return type;
    }
    if (type->kind == FXP_TYPE_TENSOR) return reconcile_tensor(k, claim, type);
    if (type->kind == FXP_TYPE_SYM) return fxp_new_sym(ctx, reconcile_number(k, claim->value, type->value));
    if (type->kind != FXP_TYPE_TUPLE) return type;
    fxp_type *tuple = fxp_new_tuple(ctx, type->count);
    for (size_t i = 0; i < type->count; i++) tuple->items[i] = reconcile(k, claim->items[i], type->items[i]);
    return tuple;
}

static bool is_misrecorded(fxp_verifier *v, const fxp_arg *arg) {
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++)
        if (is_misrecorded(v, &arg->items[i])) return true;
    return arg->kind == FXP_ARG_NODE && arg->node && v->values[arg->node->id].misrecorded;
}

/* Whether the claim shows a known fault of export's, or differs because an operand's type did. */
static bool is_void(fxp_verifier *v, const fxp_type *claim, const fxp_type *type, bool follows) {
    if (claim->kind != type->kind || claim->count != type->count) return follows;
    follows |= type->misrecorded;
    for (size_t i = 0; i < type->count; i++)
        if (is_void(v, claim->items[i], type->items[i], follows)) return true;
    if (type->traced_as && plainly_matches(v, claim, type->traced_as)) follows = true;
    if (!follows) return false;
    if (type->value) return fxp_substitute(v->sym, claim->value, &v->bindings) != type->value;
    return !plainly_matches(v, claim, type);
}

static const fxp_type *marked(fxp_context *ctx, const fxp_type *type, bool misrecorded) {
    if (type->misrecorded == misrecorded) return type;
    fxp_type *copy = fxp_copy(ctx, type, 1, sizeof *type);
    copy->misrecorded = misrecorded;
    return copy;
}

const fxp_type *fxp_reconcile_annotation(fxp_verifier *v, const fxp_node *node, const fxp_type *inferred) {
    const bool follows =
        is_misrecorded(v, &(fxp_arg){.kind = FXP_ARG_LIST, .items = node->args, .count = node->arg_count});
    if (node->annotation ? is_void(v, node->annotation, inferred, follows) : follows)
        return marked(v->ctx, inferred, true);
    if (!node->annotation) return inferred;
    inferred = marked(v->ctx, inferred, false);
    comparison k = {v, node, inferred, false};
    const fxp_type *type = reconcile(&k, node->annotation, inferred);
    if (!k.failed || v->at_sizes) return type;
    if (!v->first_mismatch) v->first_mismatch = v->ctx->diagnostics.count;
    return v->believes_annotations ? fxp_trust_annotation(v, node) : type;
}

static bool assume_sizes_possible(fxp_verifier *v, const fxp_type *type) {
    bool possible = !type->value || !fxp_is_invalid(type->value);
    for (int i = 0; i < type->rank && possible; i++) {
        const fxp_expr *nonnegative = fxp_ge(v->sym, type->sizes[i], v->sym->zero);
        possible = !fxp_is_invalid(nonnegative) && fxp_prove(v->facts, nonnegative) != FXP_NEVER;
        if (possible && fxp_data_dim_in(v, nonnegative)) fxp_assume_certain(v, nonnegative);
    }
    for (size_t i = 0; i < type->count && possible; i++) possible = assume_sizes_possible(v, type->items[i]);
    return possible;
}

const fxp_type *fxp_trust_annotation(fxp_verifier *v, const fxp_node *node) {
    fxp_exprs symbols = {0};
    fxp_collect_type_symbols(v->ctx, node->annotation, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_expr *symbol = symbols.items[i];
        if (fxp_map_get(&v->bindings, symbol)) continue;
        if (!may_bind(v, symbol)) {
            report_unknown_dim(v, node, symbol);
            return NULL;
        }
        introduce(v, symbol, node);
        assume_recorded_range(v, symbol);
    }
    const fxp_type *type =
        fxp_without_values(v->ctx, fxp_substitute_type(v->sym, node->annotation, &v->bindings));
    if (assume_sizes_possible(v, type)) return type;
    fxp_report_node(v->ctx, node, FXP_ERROR, FXP_ANNOTATION_MISMATCH,
                    "'%s' is annotated %s, which no tensor can be", node->name, fxp_type_text(v->ctx, type));
    return NULL;
}
