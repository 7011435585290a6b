/* The sizes that a cost is worked out at. One that depends on data counts at its upper bound. */
#include "torch/write/sizes.h"
#include "base/limits.h"
#include "report/cost/parts.h"
#include "sym/names.h"
#include "sym/terms.h"
#include "verify/verify.h"

enum { SAMPLE_DATA_SIZE = 64, DEEPEST_BOUND = 2 * FXP_MAX_EXPR_DEPTH };

/* factor * symbol <= most */
typedef struct bound {
    int64_t factor;
    const fxp_expr *most;
    const struct bound *next;
} bound;

typedef struct bounder {
    fxp_cost *cost;
    fxp_program *program;
    fxp_sym *sym;
    fxp_facts *facts;
    fxp_map data_dims, bounds; /* by symbol */
    fxp_map on_data;           /* expression -> .index, 1 more than whether it mentions data */
    fxp_map limits[2];         /* expression -> its least and its greatest value; the invalid one for none */
    fxp_map listed;
    int depth;
} bounder;

static bool depends_on_data(bounder *b, const fxp_expr *e) {
    if (fxp_definition_of(e)) return e->definition->data != NULL;
    if (!e->count) return fxp_map_get(&b->data_dims, e) != NULL;
    const fxp_map_slot *known = fxp_map_find(&b->on_data, e);
    if (known) return known->index > 1;
    bool depends = false;
    for (size_t i = 0; i < e->count && !depends; i++) depends = depends_on_data(b, e->args[i]);
    fxp_map_insert(b->program->ctx, &b->on_data, e)->index = 1 + (size_t)depends;
    return depends;
}

static void note_bounds_in(bounder *b, const fxp_expr *never_negative) {
    for (size_t i = 0; i < fxp_term_count(never_negative); i++) {
        const fxp_term term = fxp_term_at(never_negative, i);
        if (term.coefficient > 0 || !fxp_map_get(&b->data_dims, term.monomial)) continue;
        const bound found = {
            -term.coefficient,
            fxp_sub(b->sym, never_negative, fxp_mul_int(b->sym, term.monomial, term.coefficient)),
            fxp_map_get(&b->bounds, term.monomial)};
        fxp_map_set(b->program->ctx, &b->bounds, term.monomial,
                    fxp_copy(b->program->ctx, &found, 1, sizeof found));
    }
}

static void note_certainty(bounder *b, const fxp_expr *condition) {
    for (size_t i = 0; condition->kind == FXP_EXPR_AND && i < condition->count; i++)
        note_certainty(b, condition->args[i]);
    if (condition->kind == FXP_EXPR_NONNEGATIVE || condition->kind == FXP_EXPR_ZERO)
        note_bounds_in(b, condition->args[0]);
    if (condition->kind == FXP_EXPR_ZERO) note_bounds_in(b, fxp_neg(b->sym, condition->args[0]));
}

static const fxp_expr *limit_of(bounder *b, const fxp_expr *e, bool upper);

/* Either may be invalid, which stands for no bound. */
static const fxp_expr *tighter(bounder *b, const fxp_expr *one, const fxp_expr *other, bool upper) {
    if (fxp_is_invalid(one) || fxp_is_invalid(other)) return fxp_is_invalid(one) ? other : one;
    return fxp_simplify(b->facts, (upper ? fxp_min : fxp_max)(b->sym, one, other));
}

static const fxp_expr *constant_limit(bounder *b, fxp_range range, bool upper) {
    const int64_t limit = upper ? range.max : range.min;
    return limit == FXP_NO_MAX || limit == FXP_NO_MIN ? b->sym->invalid : fxp_int(b->sym, limit);
}

static const fxp_expr *limit_of_symbol(bounder *b, const fxp_dim *dim, bool upper) {
    const fxp_expr *given = fxp_map_get(&b->cost->numbers, dim->symbol);
    if (given) return given;
    const fxp_expr *limit = constant_limit(b, dim->range, upper);
    for (const bound *each = upper ? fxp_map_get(&b->bounds, dim->symbol) : NULL; each; each = each->next)
        limit =
            tighter(b, limit,
                    fxp_floordiv(b->sym, limit_of(b, each->most, true), fxp_int(b->sym, each->factor)), true);
    return limit;
}

static bool has_no_negative_operand(const bounder *b, const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++)
        if (fxp_bounds(b->program->facts, e->args[i]).min < 0) return false;
    return true;
}

static const fxp_expr *limit_by_operands(bounder *b, const fxp_expr *e, bool upper) {
    fxp_sym *s = b->sym;
    const fxp_expr *limit = e->kind == FXP_EXPR_SUM ? fxp_int(s, e->value) : s->one;
    switch (e->kind) {
    case FXP_EXPR_SUM:
        for (size_t i = 0; i < e->count; i++)
            limit = fxp_add(s, limit,
                            fxp_mul_int(s, limit_of(b, e->args[i], upper == (e->coefficients[i] > 0)),
                                        e->coefficients[i]));
        return limit;
    case FXP_EXPR_PRODUCT:
        for (size_t i = 0; i < e->count; i++) limit = fxp_mul(s, limit, limit_of(b, e->args[i], upper));
        return has_no_negative_operand(b, e) ? limit : s->invalid;
    case FXP_EXPR_FLOORDIV:
        if (fxp_bounds(b->program->facts, e->args[1]).min < 1 ||
            (depends_on_data(b, e->args[1]) && !has_no_negative_operand(b, e)))
            return s->invalid;
        return fxp_floordiv(s, limit_of(b, e->args[0], upper), limit_of(b, e->args[1], !upper));
    case FXP_EXPR_MIN:
    case FXP_EXPR_MAX:
    case FXP_EXPR_CHOICE: {
        const fxp_expr *one = limit_of(b, e->args[e->count - 2], upper),
                       *other = limit_of(b, e->args[e->count - 1], upper);
        if (e->kind == (upper ? FXP_EXPR_MIN : FXP_EXPR_MAX)) return tighter(b, one, other, upper);
        return fxp_simplify(b->facts, (upper ? fxp_max : fxp_min)(s, one, other));
    }
    default: return s->invalid;
    }
}

/* An expression over the dims alone. */
static const fxp_expr *limit_of(bounder *b, const fxp_expr *e, bool upper) {
    fxp_context *ctx = b->program->ctx;
    const fxp_expr *limit = fxp_map_get(&b->limits[upper], e);
    if (limit) return limit;
    fxp_map_set(ctx, &b->limits[upper], e, b->sym->invalid); /* bounds may lead back here */
    const fxp_dim *dim = fxp_map_get(&b->data_dims, e);
    const fxp_definition *definition = fxp_definition_of(e);
    b->depth++;
    if (!depends_on_data(b, e))
        limit = fxp_substitute(b->sym, e, &b->cost->numbers);
    else if (b->depth > DEEPEST_BOUND)
        limit = b->sym->invalid;
    else if (definition)
        limit = limit_of(b, definition->bounding, upper);
    else
        limit = dim ? limit_of_symbol(b, dim, upper) : limit_by_operands(b, e, upper);
    b->depth--;
    if (fxp_is_invalid(limit) && e->sort == FXP_SORT_INT)
        limit = constant_limit(b, fxp_bounds(b->program->facts, e), upper);
    fxp_map_set(ctx, &b->limits[upper], e, limit);
    return limit;
}

static void list_data_sizes(bounder *b, const fxp_expr *size) {
    fxp_context *ctx = b->program->ctx;
    if (!depends_on_data(b, size) || fxp_map_insert(ctx, &b->listed, size)->index++) return;
    for (size_t i = 0; i < size->count; i++) list_data_sizes(b, size->args[i]);
    if (fxp_definition_of(size)) list_data_sizes(b, size->definition->data);
    if (!fxp_map_get(&b->data_dims, size)) return;
    const fxp_expr *limit = limit_of(b, size, true);
    FXP_PUSH(ctx, b->cost->data_sizes, (fxp_data_size_used){size, fxp_is_invalid(limit) ? NULL : limit});
    if (!fxp_map_get(&b->cost->sample, size))
        fxp_map_set(ctx, &b->cost->sample, size, fxp_int(b->sym, SAMPLE_DATA_SIZE));
}

static bool type_depends_on_data(bounder *b, const fxp_type *type) {
    bool depends = false;
    for (int axis = 0; axis < type->rank; axis++) depends |= depends_on_data(b, type->sizes[axis]);
    for (size_t i = 0; i < type->count; i++) depends |= type_depends_on_data(b, type->items[i]);
    return depends;
}

static const fxp_type *at_bounds(bounder *b, const fxp_type *type) {
    fxp_context *ctx = b->program->ctx;
    fxp_type *bounded = fxp_copy(ctx, type, 1, sizeof *type);
    bounded->sizes = FXP_NEW_ARRAY(ctx, const fxp_expr *, (size_t)type->rank);
    bounded->items = FXP_NEW_ARRAY(ctx, const fxp_type *, type->count);
    for (int axis = 0; axis < type->rank; axis++) {
        const fxp_expr *size = type->sizes[axis], *limit = limit_of(b, size, true);
        list_data_sizes(b, size);
        bounded->sizes[axis] =
            fxp_is_invalid(limit) ? fxp_substitute(b->sym, size, &b->cost->numbers) : limit;
    }
    for (size_t i = 0; i < type->count; i++) bounded->items[i] = at_bounds(b, type->items[i]);
    return bounded;
}

static void bound_data_sizes(fxp_cost *cost, fxp_cost_types *types) {
    fxp_program *program = cost->program;
    bounder b = {.cost = cost, .program = program, .sym = program->sym, .facts = types->facts};
    for (size_t i = 0; i < program->data_dims.count; i++)
        fxp_map_set(program->ctx, &b.data_dims, program->data_dims.items[i]->symbol,
                    program->data_dims.items[i]);
    for (size_t i = 0; i < program->certainties.count; i++) note_certainty(&b, program->certainties.items[i]);
    for (size_t i = 0; i < program->derived_guards.count; i++)
        if (program->derived_guards.items[i].on_data)
            note_certainty(&b, program->derived_guards.items[i].condition);
    /* A bound that was met on the way round a circle of equalities lacks what lay behind it. */
    for (size_t i = 0; i < program->data_dims.count; i++)
        limit_of(&b, program->data_dims.items[i]->symbol, true);
    fxp_map settled = {0};
    for (size_t i = 0; i < program->data_dims.count; i++) {
        const fxp_dim *dim = program->data_dims.items[i];
        const fxp_expr *limit =
            tighter(&b, limit_of(&b, dim->symbol, true), limit_of_symbol(&b, dim, true), true);
        fxp_map_set(program->ctx, &b.limits[true], dim->symbol, limit);
        fxp_map_set(program->ctx, &settled, dim->symbol, limit);
    }
    /* So does that of any other size on the circle. */
    b.limits[true] = settled;
    b.limits[false] = (fxp_map){0};
    FXP_EACH_NODE (node, program->graph)
        if (types->exact[node->id] && node->type && type_depends_on_data(&b, node->type))
            types->bounded[node->id] = at_bounds(&b, node->type);
}

const fxp_dim *fxp_data_dim_named(fxp_program *program, const char *name) {
    for (size_t i = 0; i < program->data_dims.count; i++)
        if (strcmp(program->data_dims.items[i]->symbol->name, name) == 0) return program->data_dims.items[i];
    return NULL;
}

static void give_data_size(fxp_cost *cost, const fxp_dim *dim, int64_t size) {
    fxp_context *ctx = cost->program->ctx;
    if (size < dim->range.min || size > dim->range.max)
        fxp_fatal(ctx, FXP_CONSTRAINT_VIOLATION, dim->place, "%s=%lld is outside its range: it must be %s",
                  dim->symbol->name, (long long)size,
                  fxp_allowed_text(ctx, (fxp_allowed){dim->range, .step = 1}));
    fxp_map_set(ctx, &cost->numbers, dim->symbol, fxp_int(cost->program->sym, size));
}

/* A minimum of 2 is only an assumption of tracing, so a formula must hold at 1 as well. */
static fxp_facts *facts_of_callers(fxp_program *program) {
    fxp_facts *facts = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        fxp_range range = fxp_bounds(program->facts, dim->symbol);
        if (dim->kind == FXP_DIM_AUTO && range.min == 2) range.min = 1;
        if (dim->symbol->sort == FXP_SORT_INT && dim->kind != FXP_DIM_DATA)
            fxp_assume_range(facts, dim->symbol, range);
    }
    for (size_t i = 0; i < program->data_dims.count; i++)
        if (program->data_dims.items[i]->symbol->sort == FXP_SORT_INT)
            fxp_assume_range(facts, program->data_dims.items[i]->symbol, program->data_dims.items[i]->range);
    return facts;
}

/* So that no amount goes down a chain of names again. */
static void sample_named_sizes(fxp_cost *cost) {
    fxp_sym *s = cost->program->sym;
    for (size_t i = 0, count = s->names.count; i < count; i++) {
        const fxp_expr *name = s->names.items[i],
                       *size = fxp_substitute(s, name->definition->value, &cost->sample);
        fxp_map_set(s->ctx, &cost->sample, name, fxp_is_int(size) ? size : name);
    }
}

fxp_cost_types fxp_settle_sizes(fxp_cost *cost, const fxp_dim_size *sizes, size_t count) {
    fxp_program *program = cost->program;
    fxp_context *ctx = program->ctx;
    fxp_dim_size *of_inputs = FXP_NEW_ARRAY(ctx, fxp_dim_size, count);
    size_t input_count = 0;
    for (size_t i = 0; i < count; i++) {
        const fxp_dim *data = fxp_data_dim_named(program, sizes[i].name);
        if (data)
            give_data_size(cost, data, sizes[i].size);
        else
            of_inputs[input_count++] = sizes[i];
    }
    fxp_cost_types types = {program, &cost->numbers, fxp_types_at(program, of_inputs, input_count),
                            .facts = facts_of_callers(program)};
    if (!types.exact || !fxp_bind_sizes(program, of_inputs, input_count, &cost->numbers))
        fxp_unwind(ctx, FXP_INVALID);
    cost->sample = fxp_choose_hints(program, FXP_NEWEST_RELEASE);
    types.bounded = fxp_copy(ctx, types.exact, program->node_count, sizeof(const fxp_type *));
    if (program->data_dims.count) bound_data_sizes(cost, &types);
    sample_named_sizes(cost);
    return types;
}
