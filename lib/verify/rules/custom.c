/* Applies the formula of a user's operator. */
#include "verify/formula.h"
#include "verify/support/kernel.h"

/* What the names of a formula stand for in one call. A name that only a None would bind stays unbound. */
typedef struct bindings {
    fxp_call *call;
    fxp_map sizes;  /* symbol to expression */
    fxp_map runs;   /* name to a type that holds the sizes */
    fxp_map dtypes; /* name to a type that holds the dtype */
} bindings;

/* One argument, or one tensor of a list, with the pattern that it must fit. */
typedef struct match {
    const char *name;
    const fxp_type_pattern *pattern;
    const fxp_type *type;
} match;

static bool is_bound(const bindings *known, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) return fxp_map_get(&known->sizes, e) != NULL;
    for (uint32_t i = 0; i < e->count; i++)
        if (!is_bound(known, e->args[i])) return false;
    return true;
}

/* `reached` is the condition under which `e` is evaluated at all. */
static void require_divisors(bindings *known, const fxp_expr *e, const fxp_expr *reached) {
    fxp_call *c = known->call;
    fxp_sym *s = c->sym;
    for (uint32_t i = 0; i < e->count; i++) {
        const fxp_expr *taken = s->yes;
        if (e->kind == FXP_EXPR_CHOICE && i > 0) taken = fxp_substitute(s, e->args[0], &known->sizes);
        if (e->kind == FXP_EXPR_CHOICE && i == 2) taken = fxp_not(s, taken);
        require_divisors(known, e->args[i], fxp_and(s, reached, taken));
    }
    if (e->kind != FXP_EXPR_FLOORDIV && e->kind != FXP_EXPR_MOD && e->kind != FXP_EXPR_TRUEDIV) return;
    const fxp_expr *divisor = fxp_substitute(s, e->args[1], &known->sizes);
    FXP_REQUIRE(c, fxp_or(s, fxp_not(s, reached), fxp_ne(s, divisor, s->zero)),
                "the divisor %s must not be 0", FXP_SHOW(c, divisor));
}

static const fxp_expr *evaluate(bindings *known, const fxp_expr *e) {
    fxp_call *c = known->call;
    if (!is_bound(known, e))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a size of the result comes from an argument that is None");
    require_divisors(known, e, c->sym->yes);
    return fxp_substitute(c->sym, e, &known->sizes);
}

/* How many axes the pattern's run takes, if it has one. */
static int run_length(fxp_call *c, const match *m) {
    int singles = 0;
    for (size_t i = 0; i < m->pattern->axes.count; i++) singles += !m->pattern->axes.items[i].is_run;
    bool has_run = (size_t)singles < m->pattern->axes.count;
    if (has_run ? m->type->rank < singles : m->type->rank != singles)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "`%s` must fit %s, which takes %s%d sizes, but has %d", m->name,
                 m->pattern->text, has_run ? "at least " : "", singles, m->type->rank);
    return m->type->rank - singles;
}

static void bind_first(bindings *known, fxp_map *map, const void *key, const void *value) {
    if (key && !fxp_map_get(map, key)) fxp_map_set(known->call->ctx, map, key, value);
}

static void bind_names(bindings *known, const match *m) {
    fxp_call *c = known->call;
    int run = run_length(c, m);
    bind_first(known, &known->dtypes, m->pattern->dtype_name, m->type);
    const fxp_expr **sizes = m->type->sizes;
    for (size_t i = 0, at = 0; i < m->pattern->axes.count; i++) {
        const fxp_axis_pattern *axis = &m->pattern->axes.items[i];
        if (axis->run_name)
            bind_first(known, &known->runs, axis->run_name,
                       fxp_result_of_sizes(c, FXP_I64, run ? sizes + at : sizes, run));
        if (axis->size && axis->size->kind == FXP_EXPR_SYMBOL)
            bind_first(known, &known->sizes, axis->size, sizes[at]);
        at += axis->is_run ? (size_t)run : 1;
    }
}

static fxp_dtype dtype_of(const bindings *known, const fxp_type_pattern *pattern) {
    if (!pattern->dtype_name) return pattern->dtype;
    const fxp_type *holder = fxp_map_get(&known->dtypes, pattern->dtype_name);
    if (!holder && pattern->fallback_dtype_name)
        holder = fxp_map_get(&known->dtypes, pattern->fallback_dtype_name);
    return holder ? holder->dtype : FXP_NO_DTYPE;
}

static void require_size(fxp_call *c, const match *m, int axis, const fxp_expr *wanted) {
    const fxp_expr *size = m->type->sizes[axis];
    FXP_REQUIRE(c, fxp_eq(c->sym, size, wanted), "`%s` must fit %s, so its size %s at %d must be %s", m->name,
                m->pattern->text, FXP_SHOW(c, size), axis, FXP_SHOW(c, wanted));
}

static void require_fit(bindings *known, const match *m) {
    fxp_call *c = known->call;
    fxp_dtype dtype = dtype_of(known, m->pattern);
    if (dtype && dtype != m->type->dtype)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "`%s` must fit %s, so it must be %s, but is %s", m->name,
                 m->pattern->text, fxp_dtype_text(dtype), FXP_SHOW_TYPE(c, m->type));
    int run = run_length(c, m);
    int at = 0;
    for (size_t i = 0; i < m->pattern->axes.count; i++) {
        const fxp_axis_pattern *axis = &m->pattern->axes.items[i];
        const fxp_type *wanted = axis->run_name ? fxp_map_get(&known->runs, axis->run_name) : NULL;
        if (wanted && wanted->rank != run)
            fxp_fail(c, FXP_SHAPE_MISMATCH, "`%s` must fit %s, where %s... is %d sizes, but has %d there",
                     m->name, m->pattern->text, axis->run_name, wanted->rank, run);
        for (int k = 0; wanted && k < run; k++) require_size(c, m, at + k, wanted->sizes[k]);
        if (axis->size && is_bound(known, axis->size)) require_size(c, m, at, evaluate(known, axis->size));
        at += axis->is_run ? run : 1;
    }
}

static void for_each_match(bindings *known, void (*visit)(bindings *known, const match *m)) {
    fxp_call *c = known->call;
    for (size_t i = 0; i < c->op->signature->param_count; i++) {
        const fxp_param *param = &c->op->signature->params[i];
        match m = {param->name, c->op->formula->params[i].pattern, NULL};
        if (!m.pattern || c->bound[i]->kind == FXP_ARG_NONE) continue;
        if (param->kind != FXP_PARAM_TENSOR) {
            fxp_sizes numbers = fxp_number_list(c, param->name);
            m.type = fxp_result_of_sizes(c, FXP_I64, numbers.items, numbers.count);
        } else if (!param->is_list) {
            m.type = fxp_tensor(c, param->name);
        }
        fxp_tensors tensors =
            m.type ? (fxp_tensors){(const fxp_type *[]){m.type}, 1} : fxp_tensor_list(c, param->name);
        for (int k = 0; k < tensors.count; k++) {
            m.type = tensors.items[k];
            if (m.type) visit(known, &m);
        }
    }
}

static void bind_parameters(bindings *known) {
    fxp_call *c = known->call;
    for (size_t i = 0; i < c->op->signature->param_count; i++) {
        const fxp_param *param = &c->op->signature->params[i];
        const fxp_expr *symbol = c->op->formula->params[i].symbol;
        if (c->bound[i]->kind == FXP_ARG_DTYPE)
            bind_first(known, &known->dtypes, fxp_name(c->ctx, param->name),
                       fxp_result(c, c->bound[i]->dtype, 0));
        if (!symbol || c->bound[i]->kind == FXP_ARG_NONE || c->bound[i]->kind == FXP_ARG_COMPLEX) continue;
        const fxp_expr *value = fxp_number(c, param->name);
        bind_first(known, &known->sizes, symbol,
                   symbol->sort == FXP_SORT_FLOAT ? fxp_to_float(c->sym, value)
                                                  : fxp_add_int(c->sym, value, 0));
    }
}

static void require_stated(bindings *known, const fxp_result_formula *formula) {
    fxp_call *c = known->call;
    for (size_t i = 0; i < formula->dtype_limits.count; i++) {
        const fxp_dtype_limit *limit = &formula->dtype_limits.items[i];
        const fxp_type *holder = fxp_map_get(&known->dtypes, limit->name);
        if (holder) fxp_require_kernel_dtype(c, holder, limit->allowed, limit->name);
    }
    for (size_t i = 0; i < formula->requirements.count; i++) {
        const fxp_formula_requirement *stated = &formula->requirements.items[i];
        if (is_bound(known, stated->condition))
            FXP_REQUIRE(c, evaluate(known, stated->condition), "the operator requires %s", stated->text);
    }
}

static const fxp_type *instantiate(bindings *known, const fxp_type_pattern *pattern) {
    fxp_call *c = known->call;
    if (pattern->value) return fxp_new_sym(c->ctx, evaluate(known, pattern->value));
    fxp_exprs sizes = {0};
    for (size_t i = 0; i < pattern->axes.count; i++) {
        const fxp_axis_pattern *axis = &pattern->axes.items[i];
        const fxp_type *run = axis->is_run ? fxp_map_get(&known->runs, axis->run_name)
                                           : FXP_SHAPED(c, FXP_I64, evaluate(known, axis->size));
        if (!run) fxp_fail(c, FXP_BAD_ARGUMENTS, "%s... comes from an argument that is None", axis->run_name);
        for (int k = 0; k < run->rank; k++) {
            fxp_require_at_least(c, run->sizes[k], 0, "each size of the result");
            FXP_PUSH(c->ctx, sizes, run->sizes[k]);
        }
    }
    fxp_dtype dtype = dtype_of(known, pattern);
    if (!dtype)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the dtype %s comes from an argument that is None",
                 pattern->dtype_name);
    return fxp_result_of_sizes(c, dtype, sizes.items, (int)sizes.count);
}

static const fxp_type *apply_formula(fxp_call *c) {
    const fxp_result_formula *formula = c->op->formula;
    const fxp_signature *signature = c->op->signature;
    bindings known = {.call = c};
    bind_parameters(&known);
    for_each_match(&known, bind_names);
    for_each_match(&known, require_fit);
    require_stated(&known, formula);
    if (!signature->result_count) return fxp_no_result(c);
    if (!formula->results.count) fxp_decline(c);
    for (size_t i = 0; i < formula->data_sizes.count; i++) {
        const fxp_formula_data_size *size = &formula->data_sizes.items[i];
        const fxp_expr *least = evaluate(&known, size->least);
        const fxp_expr *greatest = size->greatest ? evaluate(&known, size->greatest) : NULL;
        if (greatest)
            FXP_REQUIRE(c, fxp_le(c->sym, least, greatest),
                        "the range of %s, from %s to %s, must not be empty", size->symbol->name,
                        FXP_SHOW(c, least), FXP_SHOW(c, greatest));
        bind_first(&known, &known.sizes, size->symbol, fxp_data_size(c, NULL, NULL, least, greatest));
    }
    if (signature->result_count == 1 && !signature->results[0].is_list)
        return instantiate(&known, formula->results.items[0]);
    const fxp_type **results = FXP_NEW_ARRAY(c->ctx, const fxp_type *, formula->results.count);
    for (size_t i = 0; i < formula->results.count; i++)
        results[i] = instantiate(&known, formula->results.items[i]);
    return fxp_results(c, results, formula->results.count);
}

const fxp_rule fxp_custom_rules[] = {{"formula", apply_formula}, {0}};
