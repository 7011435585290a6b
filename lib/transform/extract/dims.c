/* The dims, ranges and guards of a part. */
#include "sym/size_syntax.h"
#include "sym/terms.h"
#include "transform/extract/parts.h"
#include "verify/verifier.h"

/* PyTorch checks no minimum up to this, and needs an example of at least it. */
enum { USUAL_MINIMUM = 2 };

static const fxp_guard *guard_at(const fxp_program *program, size_t index) {
    if (index < program->guards.count) return &program->guards.items[index];
    index -= program->guards.count;
    return index < program->derived_guards.count ? &program->derived_guards.items[index] : NULL;
}

static fxp_range range_of_callers(const fxp_dim *dim) {
    return (fxp_range){dim->kind == FXP_DIM_AUTO && dim->range.min == USUAL_MINIMUM ? 0 : dim->range.min,
                       dim->range.max};
}

fxp_part_dims fxp_new_part_dims(const fxp_cut *cut, fxp_program *part) {
    fxp_program *whole = cut->whole;
    fxp_part_dims dims = {cut, part, .facts = fxp_facts_new(whole->sym)};
    for (size_t i = 0; i < whole->dims.count + whole->data_dims.count; i++) {
        const fxp_dim *dim =
            i < whole->dims.count ? whole->dims.items[i] : whole->data_dims.items[i - whole->dims.count];
        if (dim->symbol->sort == FXP_SORT_INT)
            fxp_assume_range(dims.facts, dim->symbol, range_of_callers(dim));
        if (i >= whole->dims.count) fxp_map_set(whole->ctx, &dims.sources, dim->symbol, dim);
    }
    const fxp_guard *guard;
    for (size_t i = 0; (guard = guard_at(whole, i)) != NULL; i++)
        if (guard->condition && !guard->on_data) fxp_assume(dims.facts, guard->condition);
    return dims;
}

static bool is_dim_of_part(const fxp_part_dims *dims, const fxp_expr *symbol) {
    const fxp_dim *dim = fxp_find_dim(dims->part, symbol);
    return dim && dim->kind != FXP_DIM_DATA;
}

/* Not if an input holds it too: the types that follow from that input are then in a new dim. */
static bool is_found_in_part(const fxp_part_dims *dims, const fxp_expr *symbol) {
    const fxp_dim *dim = fxp_map_get(&dims->sources, symbol);
    for (size_t i = 0; dim && i < dims->new_dims.count; i++)
        if (fxp_mentions(dims->new_dims.items[i].size, symbol)) return false;
    return dim && dim->source && dims->cut->role[dim->source->id] == FXP_KEPT;
}

static bool has_only_known(const fxp_part_dims *dims, const fxp_exprs *symbols, bool with_data) {
    for (size_t i = 0; i < symbols->count; i++)
        if (!is_dim_of_part(dims, symbols->items[i]) &&
            !(with_data && is_found_in_part(dims, symbols->items[i])))
            return false;
    return true;
}

bool fxp_is_in_part_dims(const fxp_part_dims *dims, const fxp_expr *e) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(dims->part->ctx, e, &symbols);
    return has_only_known(dims, &symbols, false);
}

/* In the dims of the part; NULL if it takes others. */
static const fxp_expr *translated(const fxp_part_dims *dims, const fxp_expr *e, bool with_data) {
    fxp_exprs symbols = {0};
    e = fxp_substitute(dims->part->sym, e, &dims->renamed);
    fxp_collect_symbols(dims->part->ctx, e, &symbols);
    return !fxp_is_invalid(e) && has_only_known(dims, &symbols, with_data) ? e : NULL;
}

static void copy_dim(fxp_part_dims *dims, const fxp_dim *dim) {
    fxp_dim *copy = fxp_declare_dim(dims->part, dim->symbol->name, dim->place);
    *copy = *dim;
    copy->source = NULL;
}

/* PyTorch reads a dim off an input whose size is that dim, or a*dim + b. */
static void adopt_dim_of(fxp_part_dims *dims, const fxp_expr *size) {
    if (size->kind == FXP_EXPR_SUM && size->count == 1 && size->coefficients[0] > 0) size = size->args[0];
    const fxp_dim *dim = fxp_find_dim(dims->cut->whole, size);
    if (dim && dim->kind != FXP_DIM_DATA && !fxp_map_get(&dims->renamed, size)) copy_dim(dims, dim);
}

void fxp_adopt_dims(fxp_part_dims *dims, const fxp_type *type) {
    if (type && type->value) adopt_dim_of(dims, type->value);
    for (int axis = 0; type && axis < type->rank; axis++) adopt_dim_of(dims, type->sizes[axis]);
}

static void take_example(const fxp_program *whole, fxp_dim *dim, const fxp_expr *size) {
    fxp_map examples = {0};
    for (size_t i = 0; i < whole->dims.count; i++)
        if (whole->dims.items[i]->has_example)
            fxp_map_set(whole->ctx, &examples, whole->dims.items[i]->symbol,
                        fxp_int(whole->sym, whole->dims.items[i]->example));
    size = fxp_substitute(whole->sym, size, &examples);
    dim->has_example = fxp_is_int(size) && size->value >= dim->range.min && size->value <= dim->range.max;
    if (dim->has_example) dim->example = size->value;
}

/* So that the other sizes that are built on it follow: with d = h//2 + 1, 2*(h//2) is 2*d - 2. */
static void rename_unknown_term(fxp_part_dims *dims, const fxp_expr *size, const fxp_expr *symbol) {
    fxp_sym *s = dims->part->sym;
    fxp_map_set(s->ctx, &dims->renamed, size, symbol);
    for (size_t i = 0; i < fxp_term_count(size) && size->kind == FXP_EXPR_SUM; i++) {
        const fxp_term term = fxp_term_at(size, i);
        const fxp_expr *rest =
            term.coefficient == 1 ? translated(dims, fxp_sub(s, size, term.monomial), false) : NULL;
        if (!rest) continue;
        fxp_map_set(s->ctx, &dims->renamed, term.monomial, fxp_sub(s, symbol, rest));
        return;
    }
}

static const fxp_expr *new_dim(fxp_part_dims *dims, const fxp_expr *size, const fxp_node *value, int axis) {
    fxp_program *whole = dims->cut->whole;
    fxp_sym *s = whole->sym;
    const char *name =
        fxp_format(whole->ctx, "%s_size%d", fxp_is_symbol_name(value->name) ? value->name : "input", axis);
    while (fxp_find_dim(whole, fxp_symbol(s, name)) || fxp_find_dim(dims->part, fxp_symbol(s, name)))
        name = fxp_format(whole->ctx, "%s_", name);
    fxp_dim *dim = fxp_declare_dim(dims->part, name, value->place);
    const fxp_allowed allowed = fxp_allowed_under(dims->facts, s, size);
    const bool is_extent = value->type->kind == FXP_TYPE_TENSOR;
    dim->kind = FXP_DIM_AUTO;
    dim->range = allowed.range;
    if (is_extent && dim->range.min < 0) dim->range.min = 0;
    /* As tracing would have it, unless the whole promised more. */
    if (dim->range.min >= 0 && dim->range.min < USUAL_MINIMUM &&
        fxp_bounds(whole->facts, size).min >= USUAL_MINIMUM)
        dim->range.min = USUAL_MINIMUM;
    if (allowed.step > 1)
        FXP_PUSH(whole->ctx, dims->part->guards,
                 (fxp_guard){FXP_GUARD_PROMISED,
                             .condition = fxp_eq(s, fxp_mod(s, dim->symbol, fxp_int(s, allowed.step)),
                                                 fxp_int(s, allowed.remainder))});
    take_example(whole, dim, size);
    rename_unknown_term(dims, size, dim->symbol);
    FXP_PUSH(whole->ctx, dims->new_dims, (fxp_new_dim){dim->symbol, size});
    return dim->symbol;
}

static const fxp_expr *size_as_input(fxp_part_dims *dims, const fxp_expr *size, const fxp_node *value,
                                     int axis) {
    adopt_dim_of(dims, size);
    const fxp_expr *known = translated(dims, size, false);
    if (!known && size->sort != FXP_SORT_INT)
        fxp_refuse_cut(dims->part->ctx, value, "start the part at the values that it is computed from",
                       "'%s' is a number, but no integer, and so cannot be an input", value->name);
    return known ? known : new_dim(dims, size, value, axis);
}

/* Later views may rely on the order of the axes. */
static void take_layout(fxp_part_dims *dims, fxp_type *input, const fxp_node *value) {
    const fxp_type *laid = value->type->contiguous || value->type->strides || !value->annotation
                               ? value->type
                               : value->annotation;
    input->contiguous = laid->contiguous;
    if (laid->contiguous) return;
    const fxp_expr **strides = FXP_NEW_ARRAY(dims->part->ctx, const fxp_expr *, (size_t)input->rank);
    bool known = laid->strides != NULL;
    for (int axis = 0; known && axis < input->rank; axis++) {
        strides[axis] = translated(dims, laid->strides[axis], false);
        known = strides[axis] != NULL;
    }
    if (known) input->strides = strides;
    dims->part->strides_unknown |= !known;
}

const fxp_type *fxp_type_as_input(fxp_part_dims *dims, const fxp_node *value) {
    fxp_context *ctx = dims->part->ctx;
    const fxp_type *type = value->type;
    if (type->kind == FXP_TYPE_SYM) return fxp_new_sym(ctx, size_as_input(dims, type->value, value, 0));
    if (type->kind != FXP_TYPE_TENSOR) return value->annotation;
    fxp_type *input = fxp_new_tensor(ctx, type->dtype, type->rank);
    input->device = type->device;
    for (int axis = 0; axis < type->rank; axis++)
        input->sizes[axis] = size_as_input(dims, type->sizes[axis], value, axis);
    take_layout(dims, input, value);
    return input;
}

static void collect_with_layout(fxp_context *ctx, const fxp_type *type, fxp_exprs *symbols) {
    fxp_collect_type_symbols(ctx, type, symbols);
    for (int axis = 0; type->strides && axis < type->rank; axis++)
        fxp_collect_symbols(ctx, type->strides[axis], symbols);
    if (type->storage_offset) fxp_collect_symbols(ctx, type->storage_offset, symbols);
    for (size_t i = 0; i < type->count; i++) collect_with_layout(ctx, type->items[i], symbols);
}

static const fxp_type *without_layout(fxp_context *ctx, const fxp_type *type) {
    fxp_type *plain = fxp_copy(ctx, type, 1, sizeof *type);
    plain->strides = NULL;
    plain->storage_offset = NULL;
    plain->items = FXP_NEW_ARRAY(ctx, const fxp_type *, type->count);
    for (size_t i = 0; i < type->count; i++) plain->items[i] = without_layout(ctx, type->items[i]);
    return plain;
}

const fxp_type *fxp_annotation_in_part(fxp_part_dims *dims, const fxp_node *node) {
    fxp_context *ctx = dims->part->ctx;
    const fxp_type *claim = node->annotation;
    fxp_exprs symbols = {0};
    if (!claim) return NULL;
    collect_with_layout(ctx, claim, &symbols);
    if (!has_only_known(dims, &symbols, true)) {
        const bool is_trusted = node->kind == FXP_CALL &&
                                (node->unchecked || (fxp_is_getitem(node) && node->args[0].node->unchecked));
        if (!is_trusted) return NULL;
        claim = fxp_substitute_type(dims->part->sym, without_layout(ctx, claim), &dims->renamed);
        symbols.count = 0;
        fxp_collect_type_symbols(ctx, claim, &symbols);
        if (!has_only_known(dims, &symbols, true))
            fxp_refuse_cut(
                ctx, node, "give the operator a rule with --ops, or start the part earlier",
                "'%s' has no shape rule, and its type %s is in dims that the part's inputs do not have",
                node->name, fxp_type_text(ctx, node->annotation));
    }
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *recorded = fxp_find_dim(dims->cut->whole, symbols.items[i]);
        if (recorded && recorded->kind == FXP_DIM_DATA) copy_dim(dims, recorded);
    }
    return claim;
}

/* Tracing relied on the ranges of the dims that the part has only within others, and on how those hang
 * together. */
static void carry_hidden_dims(fxp_part_dims *dims, fxp_exprs conditions) {
    fxp_program *whole = dims->cut->whole, *part = dims->part;
    fxp_sym *s = whole->sym;
    for (size_t i = 0; i < whole->dims.count; i++) {
        const fxp_dim *dim = whole->dims.items[i];
        const fxp_range range = range_of_callers(dim);
        const fxp_expr *size =
            is_dim_of_part(dims, dim->symbol) ? NULL : fxp_solved_in_part(dims, dim->symbol);
        if (!size) continue;
        if (range.min != FXP_NO_MIN) FXP_PUSH(s->ctx, conditions, fxp_ge(s, size, fxp_int(s, range.min)));
        if (range.max != FXP_NO_MAX) FXP_PUSH(s->ctx, conditions, fxp_le(s, size, fxp_int(s, range.max)));
    }
    fxp_facts *stated = fxp_facts_new(s);
    for (size_t i = 0; i < part->dims.count; i++)
        if (part->dims.items[i]->symbol->sort == FXP_SORT_INT)
            fxp_assume_range(stated, part->dims.items[i]->symbol, part->dims.items[i]->range);
    for (size_t i = 0; i < part->guards.count; i++) fxp_assume(stated, part->guards.items[i].condition);
    for (size_t i = 0; i < conditions.count; i++)
        if (!fxp_is_invalid(conditions.items[i]) && !fxp_proves(stated, conditions.items[i]))
            FXP_PUSH(s->ctx, part->guards, (fxp_guard){FXP_GUARD_PROMISED, .condition = conditions.items[i]});
}

void fxp_carry_guards(fxp_part_dims *dims) {
    fxp_program *whole = dims->cut->whole, *part = dims->part;
    fxp_map carried = {0};
    const fxp_guard *guard;
    const fxp_exprs ties = fxp_solve_part_dims(dims);
    for (size_t i = 0; (guard = guard_at(whole, i)) != NULL; i++) {
        if (!guard->condition) {
            fxp_warning(whole->ctx, FXP_INCOMPLETE_INPUT, guard->place,
                        "the part lacks the guard %s, which is Python over the whole program's inputs",
                        guard->code);
            continue;
        }
        const fxp_expr *condition = translated(dims, guard->condition, false);
        if (!condition) condition = fxp_solved_in_part(dims, guard->condition);
        if (!condition || condition == whole->sym->yes ||
            fxp_map_insert(whole->ctx, &carried, condition)->index++)
            continue;
        const bool is_derived_again = guard->kind == FXP_GUARD_DERIVED && guard->node &&
                                      dims->cut->role[guard->node->id] == FXP_KEPT && !guard->on_data;
        if (!is_derived_again)
            FXP_PUSH(whole->ctx, part->guards,
                     (fxp_guard){guard->kind == FXP_GUARD_TRACED ? FXP_GUARD_TRACED : FXP_GUARD_PROMISED,
                                 condition, .place = guard->place});
    }
    if (dims->new_dims.count) carry_hidden_dims(dims, ties);
    /* How a new dim follows from the old ones may be lost, so the calls may have to ask for it again. */
    for (size_t i = 0; i < part->dims.count && dims->renamed.count; i++)
        if (part->dims.items[i]->kind == FXP_DIM_DECLARED) part->dims.items[i]->kind = FXP_DIM_AUTO;
}
