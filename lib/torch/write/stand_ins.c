#include "torch/write/stand_ins.h"

#include <string.h>

#include "sym/names.h"
#include "sym/terms.h"

enum { MAX_NUMBER_DIGITS = 6 }; /* the loader counts up to the number in a name */

static bool is_numbered(const char *name, const char *prefix) {
    if (!fxp_starts_with(name, prefix)) return false;
    const char *number = name + strlen(prefix);
    size_t digits = strspn(number, "0123456789");
    return digits && digits <= MAX_NUMBER_DIGITS && !number[digits];
}

static void take_name(fxp_size_writer *sizes, const fxp_dim *dim) {
    fxp_map_insert(sizes->program->ctx, &sizes->taken_names, dim->symbol->name);
}

fxp_size_writer fxp_new_size_writer(fxp_program *program, fxp_release release) {
    fxp_size_writer sizes = {
        .program = program, .release = release, .hints = fxp_choose_hints(program, release)};
    for (size_t i = 0; i < program->dims.count; i++) take_name(&sizes, program->dims.items[i]);
    for (size_t i = 0; i < program->data_dims.count; i++) {
        const fxp_dim *dim = program->data_dims.items[i];
        take_name(&sizes, dim);
        fxp_map_set(program->ctx, &sizes.data_ranges, dim->symbol, dim);
    }
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_type *type = program->graph->placeholders.items[i]->type;
        for (int axis = 0; type && axis < type->rank; axis++)
            if (type->sizes[axis]->count)
                fxp_map_set(program->ctx, &sizes.input_sizes, type->sizes[axis], type);
    }
    return sizes;
}

/* Other names mean something to sympy, or to the loader. */
static const char *name_for(fxp_size_writer *sizes, const fxp_expr *e, const char *prefix) {
    fxp_context *ctx = sizes->program->ctx;
    bool is_symbol = e->kind == FXP_EXPR_SYMBOL;
    if (is_symbol && is_numbered(e->name, prefix) && !fxp_map_get(&sizes->taken_names, e->name)) {
        fxp_map_insert(ctx, &sizes->taken_names, e->name);
        return e->name;
    }
    const char *name;
    do name = fxp_name(ctx, fxp_format(ctx, "%s%zu", prefix, sizes->next_number++));
    while (fxp_map_find(&sizes->taken_names, name));
    fxp_map_set(ctx, &sizes->taken_names, name, e);
    return name;
}

const fxp_expr *fxp_hint_of(const fxp_size_writer *sizes, const fxp_expr *e) {
    const fxp_expr *value = fxp_substitute(sizes->program->sym, e, &sizes->hints);
    return fxp_is_constant(value) ? value : NULL;
}

static fxp_range range_of(const fxp_size_writer *sizes, const fxp_expr *e) {
    const fxp_dim *dim = fxp_map_get(&sizes->data_ranges, e);
    if (!dim) dim = fxp_find_dim(sizes->program, e);
    if (e->sort != FXP_SORT_INT) return (fxp_range){FXP_NO_MIN, FXP_NO_MAX};
    return dim ? dim->range : fxp_bounds(sizes->program->facts, e);
}

/* A stand-in may have any hint in its range, and the loader draws no conclusions from one of 2 or more. */
static const fxp_expr *hint_within(const fxp_size_writer *sizes, const fxp_expr *hint, fxp_range range) {
    int64_t value =
        hint->value < FXP_LEAST_HINT && range.max >= FXP_LEAST_HINT ? FXP_LEAST_HINT : hint->value;
    value = value < range.min ? range.min : value > range.max ? range.max : value;
    return value == hint->value ? hint : fxp_int(sizes->program->sym, value);
}

/* `e` is a symbol, or an expression that the release cannot read and gets a symbol in place of. */
const fxp_torch_symbol *fxp_torch_symbol_for(fxp_size_writer *sizes, const fxp_expr *e) {
    fxp_context *ctx = sizes->program->ctx;
    fxp_torch_symbol *symbol = fxp_map_get(&sizes->symbols, e);
    if (symbol) return symbol;
    const fxp_expr *hint = fxp_hint_of(sizes, e);
    bool is_float = e->sort == FXP_SORT_FLOAT;
    const bool stands_in = e->kind != FXP_EXPR_SYMBOL || e->has_names;
    bool is_data = !stands_in ? fxp_is_data_symbol(sizes->program, e) : !hint;
    symbol = FXP_NEW(ctx, fxp_torch_symbol);
    symbol->name = name_for(sizes, e, is_float ? (is_data ? "zuf" : "zf") : is_data ? "u" : "s");
    symbol->range = range_of(sizes, e);
    if (is_data && !fxp_release_has(sizes->release, FXP_HAS_SMALL_SIZES) &&
        symbol->range.max < FXP_LEAST_HINT)
        symbol->range.max = FXP_LEAST_HINT;
    symbol->hint = hint && stands_in && !is_float ? hint_within(sizes, hint, symbol->range) : hint;
    /* Other formulas spell out what stands in for a whole size, and so keep its true value. */
    if (symbol->hint != hint && (e->kind == FXP_EXPR_SYMBOL || fxp_needs_stand_in(sizes, e)))
        fxp_map_set(ctx, &sizes->hints, e, symbol->hint);
    /* 2.6 cannot read a range that is open below and ends under 2. */
    if (symbol->range.min == FXP_NO_MIN && symbol->range.max < FXP_LEAST_HINT)
        symbol->range.min = -FXP_WIDEST_BOUND;
    bool positive = !is_data && symbol->range.min >= 0 && (!hint || hint->value > 0);
    const char *assumptions = is_float   ? "real=True"
                              : positive ? "positive=True, integer=True"
                                         : "integer=True";
    symbol->text = !fxp_release_has(sizes->release, FXP_HAS_SREPR_SIZES)
                       ? symbol->name
                       : fxp_format(ctx, "Symbol('%s', %s)", symbol->name, assumptions);
    fxp_map_set(ctx, &sizes->symbols, e, symbol);
    FXP_PUSH(ctx, sizes->used, symbol);
    return symbol;
}

/* Whether it is at least 2 when every symbol is. */
static bool is_plainly_large(const fxp_expr *e) {
    if (e->kind != FXP_EXPR_PRODUCT && (e->kind != FXP_EXPR_SUM || e->value < 0))
        return e->kind == FXP_EXPR_SYMBOL && !e->has_names;
    for (size_t i = 0; i < e->count; i++)
        if ((e->kind == FXP_EXPR_SUM && e->coefficients[i] < 0) || !is_plainly_large(e->args[i]))
            return false;
    return true;
}

/* sympy folds a choice within a choice's condition into ITE, which the loader cannot reason about. */
static bool nests_choices(const fxp_expr *e, bool in_condition) {
    const bool chooses = e->kind == FXP_EXPR_CHOICE;
    bool found = chooses && in_condition;
    for (size_t i = 0; !found && i < e->count; i++)
        found = nests_choices(e->args[i], in_condition || (chooses && !i));
    return found;
}

/* sympy takes seconds over a size with many choices, Mins and quotients in it. */
static uint32_t burden_of(const fxp_expr *e) {
    uint32_t burden = e->kind == FXP_EXPR_CHOICE ? 12
                      : e->kind == FXP_EXPR_MIN || e->kind == FXP_EXPR_MAX
                          ? 5
                          : e->kind == FXP_EXPR_FLOORDIV || e->kind == FXP_EXPR_MOD;
    for (size_t i = 0; i < e->count; i++) burden += burden_of(e->args[i]);
    return burden;
}

static bool is_burdensome(const fxp_expr *e) {
    enum { GREATEST_BURDEN = 24 };
    return e->sort == FXP_SORT_INT && e->depth > 2 && burden_of(e) > GREATEST_BURDEN;
}

static bool is_polynomial(const fxp_expr *e) {
    bool plain = e->kind == FXP_EXPR_SUM || e->kind == FXP_EXPR_PRODUCT || !e->count;
    for (size_t i = 0; plain && i < e->count; i++) plain = is_polynomial(e->args[i]);
    return plain;
}

bool fxp_is_natural(const fxp_size_writer *sizes, const fxp_expr *e) {
    return fxp_bounds(sizes->program->facts, e).min >= 0;
}

static bool has_hard_bits(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind != FXP_EXPR_BIT_AND && e->kind != FXP_EXPR_BIT_OR && e->kind != FXP_EXPR_BIT_XOR)
        return false;
    for (size_t i = 0; i < e->count; i++)
        if (!is_polynomial(e->args[i]) || !fxp_is_natural(sizes, e->args[i])) return true;
    return false;
}

static bool is_plainly_even(const fxp_expr *e) {
    if (fxp_is_int(e)) return e->value % 2 == 0;
    bool even =
        e->kind == FXP_EXPR_MIN || e->kind == FXP_EXPR_MAX || (e->kind == FXP_EXPR_SUM && e->value % 2 == 0);
    for (size_t i = 0; even && i < e->count; i++)
        even = (e->kind == FXP_EXPR_SUM && e->coefficients[i] % 2 == 0) || is_plainly_even(e->args[i]);
    return even;
}

/* sympy takes Max(0, 2*n - 4) / 6 for an integer, because both are even. */
static bool misleads_sympy(const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++)
        if (misleads_sympy(e->args[i])) return true;
    if (e->kind != FXP_EXPR_FLOORDIV || !fxp_is_int(e->args[1]) || e->args[1]->value % 2 ||
        e->args[1]->value == 2)
        return false;
    for (size_t i = 0; i < fxp_term_count(e->args[0]); i++)
        if (is_plainly_even(fxp_term_at(e->args[0], i).monomial)) return true;
    return false;
}

bool fxp_is_beyond_sympy(const fxp_size_writer *sizes, const fxp_expr *e) {
    return is_burdensome(e) ||
           (!fxp_release_has(sizes->release, FXP_HAS_EVEN_QUOTIENTS) && misleads_sympy(e));
}

/* The loader only shows the recorded sizes of intermediate values, so a symbol can stand in where it would
 * fail: on reasoning about a // or % of floats, or about the bits of more than a polynomial; on a
 * power that overflows at the hints; and in 2.4 on all but sympy's own functions, and on bounding a quotient
 * of two symbols. */
bool fxp_needs_stand_in(const fxp_size_writer *sizes, const fxp_expr *e) {
    const bool rounds = e->kind >= FXP_EXPR_TRUNC && e->kind <= FXP_EXPR_ROUND,
               chooses = e->kind == FXP_EXPR_CHOICE && e->sort == FXP_SORT_INT;
    if ((rounds || chooses) && fxp_divides_floats(e->args[0])) return true;
    if (e->sort == FXP_SORT_INT && nests_choices(e, false)) return true;
    if (has_hard_bits(sizes, e) || (is_burdensome(e) && fxp_hint_of(sizes, e))) return true;
    if (fxp_release_has(sizes->release, FXP_HAS_SIZE_FUNCTIONS))
        return e->kind == FXP_EXPR_POW && e->sort == FXP_SORT_INT && !fxp_hint_of(sizes, e) &&
               fxp_hint_of(sizes, e->args[1]);
    if (e->kind == FXP_EXPR_FLOORDIV) return !fxp_is_int(e->args[1]);
    return e->kind >= FXP_EXPR_POW && e->kind <= FXP_EXPR_SQRT && e->kind != FXP_EXPR_CHOICE;
}

/* The loader keeps the hint only of a symbol that it first meets alone, which a stand-in may not be. */
static bool knows_all_symbols(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) return !e->has_names && fxp_map_get(&sizes->hints, e);
    for (size_t i = 0; i < e->count; i++)
        if (!knows_all_symbols(sizes, e->args[i])) return false;
    return !fxp_needs_stand_in(sizes, e);
}

bool fxp_loader_has_hint(const fxp_size_writer *sizes, const fxp_expr *e) {
    return knows_all_symbols(sizes, fxp_written_out(sizes->program->sym, e)) && fxp_hint_of(sizes, e);
}

/* From a size that is 0 at the hints, every loader concludes that it is always 0, and so fixes a dim. An
 * input's size stays all the same, because calls are checked against it. */
static bool vanishes_at_hints(const fxp_size_writer *sizes, const fxp_expr *size) {
    return size->count && fxp_hint_of(sizes, size) == sizes->program->sym->zero &&
           !fxp_map_get(&sizes->input_sizes, size);
}

/* Up to 2.8 the loader does the like with a size that is 1 there, and no polynomial. */
static bool is_decided_by_hints(const fxp_size_writer *sizes, const fxp_expr *size) {
    if (fxp_is_constant(size)) return true;
    if (!fxp_loader_has_hint(sizes, size)) return false;
    return fxp_hint_of(sizes, size)->value >= FXP_LEAST_HINT || is_polynomial(size);
}

/* A choice may have a value at the hints though its other side is data; the loader refuses a hint for it. */
bool fxp_shows_data(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL || fxp_needs_stand_in(sizes, e)) return !fxp_hint_of(sizes, e);
    for (size_t i = 0; i < e->count; i++)
        if (fxp_shows_data(sizes, e->args[i])) return true;
    return false;
}

/* The loader binds a run-time symbol where it stands alone, and a stand-in for a part may never do so. */
bool fxp_hides_data(const fxp_size_writer *sizes, const fxp_expr *e) {
    if (!e->count || fxp_needs_stand_in(sizes, e)) return false;
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *part = e->args[i];
        if (fxp_definition_of(part) || fxp_needs_stand_in(sizes, part) ? !fxp_hint_of(sizes, part)
                                                                       : fxp_hides_data(sizes, part))
            return true;
    }
    return false;
}

/* As a symbol of fxport's too, so that the strides are products of it. */
static const fxp_expr *plain_stand_in(fxp_size_writer *sizes, const fxp_expr *size) {
    const fxp_torch_symbol *written = fxp_torch_symbol_for(sizes, size);
    const fxp_expr *symbol = fxp_symbol(sizes->program->sym, written->name);
    fxp_map_set(sizes->program->ctx, &sizes->symbols, symbol, written);
    if (written->hint) fxp_map_set(sizes->program->ctx, &sizes->hints, symbol, written->hint);
    return symbol;
}

const fxp_expr *fxp_decidable_size(fxp_size_writer *sizes, const fxp_expr *size) {
    fxp_context *ctx = sizes->program->ctx;
    const fxp_expr *written = fxp_written_out(sizes->program->sym, size);
    const bool is_hard = fxp_is_beyond_sympy(sizes, written) || nests_choices(written, false) ||
                         fxp_hides_data(sizes, written) || vanishes_at_hints(sizes, written),
               takes_any = fxp_release_has(sizes->release, FXP_HAS_SMALL_SIZES);
    if (!is_hard && (takes_any || is_plainly_large(written) || is_decided_by_hints(sizes, written)))
        return size;
    if (takes_any && !nests_choices(written, false)) return plain_stand_in(sizes, written);
    const fxp_expr *symbol = fxp_map_get(&sizes->stand_ins, size);
    if (symbol) return symbol;
    symbol = fxp_symbol(sizes->program->sym, name_for(sizes, size, "u"));
    fxp_map_set(ctx, &sizes->taken_names, symbol->name, NULL); /* still taken, and free for this symbol */
    fxp_dim dim = {.symbol = symbol, .kind = FXP_DIM_DATA, .range = {0, FXP_NO_MAX}};
    fxp_map_set(ctx, &sizes->data_ranges, symbol, fxp_copy(ctx, &dim, 1, sizeof dim));
    fxp_map_set(ctx, &sizes->stand_ins, size, symbol);
    return symbol;
}
