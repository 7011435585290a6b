/* The range constraints of print(ep), and the dims that they declare. */
#include <math.h>

#include "base/number_syntax.h"
#include "text/read/graph_reader.h"
#include "text/spec/spec.h"
#include "text/type_syntax.h"

typedef struct derived_range {
    const fxp_expr *key;
    fxp_range range;
    fxp_place place;
} derived_range;

/* Up to 2.2, what is now u0 was i0. */
static bool is_found_in_data(const char *name) {
    return fxp_is_data_name(name) || (name[0] == 'i' && name[1] && !name[1 + strspn(name + 1, "0123456789")]);
}

static fxp_dim *declare(fxp_program *program, const fxp_expr *symbol, fxp_place place) {
    fxp_dim *dim = fxp_declare_dim(program, symbol->name, place);
    dim->kind = is_found_in_data(symbol->name) ? FXP_DIM_DATA : FXP_DIM_AUTO;
    return dim;
}

/* A float's bound is widened to an integer. */
static bool scan_bound(fxp_scanner *sc, double (*widen)(double), int64_t *bound) {
    fxp_scan_peek(sc);
    const char *vast_end = fxp_vast_bound_end(sc->ctx, sc->at, sc->end);
    if (vast_end) sc->at = vast_end;
    const fxp_expr *e = vast_end ? fxp_int(sc->program->sym, INT64_MAX) : fxp_scan_size(sc);
    if (!e) return false;
    if (!fxp_is_constant(e) || (e->kind == FXP_EXPR_FLOAT && isnan(e->real)))
        return fxp_scan_fail(sc, NULL, "the bound of a range must be a number");
    if (e->kind != FXP_EXPR_FLOAT)
        *bound = e->value;
    else
        *bound = fabs(e->real) < 0x1p63 ? (int64_t)widen(e->real) : e->real < 0 ? INT64_MIN : INT64_MAX;
    return true;
}

/* field = name "=" */
static bool scan_field(fxp_scanner *sc) { return fxp_scan_name(sc) && fxp_scan_expect(sc, '='); }

/* range = "VR[" bound "," bound "]"
 *       | ("ValueRanges" | "RangeConstraint") "(" field bound "," field bound ("," field name)* ")" */
static bool scan_range(fxp_scanner *sc, fxp_range *range) {
    const bool named = fxp_scan_word(sc, "ValueRanges") || fxp_scan_word(sc, "RangeConstraint");
    if (!named && !fxp_scan_word(sc, "VR")) return fxp_scan_expected(sc, "a range such as VR[2, int_oo]");
    if (!fxp_scan_expect(sc, named ? '(' : '[') || (named && !scan_field(sc)) ||
        !scan_bound(sc, floor, &range->min) || !fxp_scan_expect(sc, ',') || (named && !scan_field(sc)) ||
        !scan_bound(sc, ceil, &range->max))
        return false;
    while (named && fxp_scan_char(sc, ','))
        if (!scan_field(sc) || !fxp_scan_name(sc)) return false;
    *range = fxp_stated_range(*range);
    return fxp_scan_expect(sc, named ? ')' : ']');
}

/* One end of the range of `s`, given that end of the range of offset + scale*s. */
static int64_t solve_bound(fxp_sym *s, const fxp_expr *key, int64_t bound, bool lower) {
    if (bound == FXP_NO_MIN || bound == FXP_NO_MAX) return lower ? 2 : FXP_NO_MAX;
    const fxp_expr *rest = fxp_sub(s, fxp_int(s, bound), fxp_int(s, key->value));
    const fxp_expr *solved = (lower ? fxp_ceildiv : fxp_floordiv)(s, rest, fxp_int(s, key->coefficients[0]));
    return fxp_is_int(solved) ? solved->value : lower ? 2 : FXP_NO_MAX;
}

/* A key such as 2*s0 + 1 gives its symbol a range, unless the symbol has one of its own. */
static void narrow_by_derived(fxp_program *program, const derived_range *derived, fxp_map *narrowed) {
    const fxp_expr *key = derived->key;
    if (key->kind != FXP_EXPR_SUM || key->count != 1 || key->args[0]->kind != FXP_EXPR_SYMBOL ||
        key->coefficients[0] <= 0)
        return;
    fxp_dim *dim = fxp_find_dim(program, key->args[0]);
    if (dim && !fxp_map_get(narrowed, dim)) return;
    if (!dim) dim = declare(program, key->args[0], derived->place);
    fxp_map_set(program->ctx, narrowed, dim, dim);
    fxp_range range =
        fxp_stated_range((fxp_range){solve_bound(program->sym, key, derived->range.min, true),
                                     solve_bound(program->sym, key, derived->range.max, false)});
    if (range.min > dim->range.min) dim->range.min = range.min;
    if (range.max < dim->range.max) dim->range.max = range.max;
    fxp_check_dim_range(program->ctx, dim);
}

/* ranges = "{" (size ":" range ("," size ":" range)*)? "}" */
void fxp_read_range_constraints(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    FXP_VEC(derived_range) derived = {0};
    size_t count = 0;
    if (!fxp_scan_expect(sc, '{')) return;
    while (fxp_scan_more(sc, '}', &count)) {
        derived_range entry = {.place = fxp_scan_place(sc)};
        entry.key = fxp_scan_size(sc);
        if (!entry.key || !fxp_scan_expect(sc, ':') || !scan_range(sc, &entry.range)) return;
        if (entry.key->kind != FXP_EXPR_SYMBOL) {
            FXP_PUSH(sc->ctx, derived, entry);
        } else if (fxp_find_dim(sc->program, entry.key)) {
            fxp_error(sc->ctx, FXP_DUPLICATE_NAME, entry.place, "'%s' has two ranges", entry.key->name);
        } else {
            fxp_dim *dim = declare(sc->program, entry.key, entry.place);
            dim->range = entry.range;
            fxp_check_dim_range(sc->ctx, dim);
        }
    }
    if (count != FXP_SCAN_FAULT) fxp_scan_expect_end(sc);
    fxp_map narrowed = {0};
    for (size_t i = 0; i < derived.count; i++) narrow_by_derived(sc->program, &derived.items[i], &narrowed);
}

/* axis = "InputDim(" field string "," field digits ")" */
static const fxp_expr *scan_input_axis(fxp_scanner *sc) {
    const fxp_place place = fxp_scan_place(sc);
    const char *name =
        fxp_scan_name(sc) && fxp_scan_expect(sc, '(') && scan_field(sc) ? fxp_scan_string(sc) : NULL;
    const fxp_expr *axis = name && fxp_scan_expect(sc, ',') && scan_field(sc) ? fxp_scan_size(sc) : NULL;
    if (!axis || !fxp_scan_expect(sc, ')')) return NULL;
    const fxp_node *input = fxp_map_get(&sc->program->graph->nodes_by_name, name);
    const fxp_type *type = input && input->kind == FXP_PLACEHOLDER ? input->annotation : NULL;
    if (type && fxp_is_int(axis) && axis->value >= 0 && axis->value < type->rank)
        return type->sizes[axis->value];
    fxp_error(sc->ctx, FXP_SYNTAX, place, "the graph has no input '%s' with an axis %s", name,
              fxp_expr_text(sc->ctx, axis));
    return NULL;
}

/* Up to 2.2, axes that share a Dim may have symbols of their own, and are listed in pairs.
 * equalities = "[" ("(" axis "," axis ")" ","?)* "]" */
void fxp_read_equality_constraints(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    size_t count = 0;
    if (!fxp_scan_expect(sc, '[')) return;
    while (fxp_scan_more(sc, ']', &count)) {
        const fxp_place place = fxp_scan_place(sc);
        const fxp_expr *one = fxp_scan_expect(sc, '(') ? scan_input_axis(sc) : NULL;
        const fxp_expr *other = one && fxp_scan_expect(sc, ',') ? scan_input_axis(sc) : NULL;
        if (!other || !fxp_scan_expect(sc, ')')) return;
        const fxp_guard equal = {FXP_GUARD_PROMISED, fxp_eq(sc->program->sym, one, other), .place = place};
        if (one != other) FXP_PUSH(sc->ctx, sc->program->guards, equal);
    }
}

/* PyTorch takes a size of a tensor to be 2 or more, also where the compiler passes it as a number too. */
void fxp_declare_input_symbols(fxp_program *program) {
    fxp_exprs symbols = {0};
    fxp_map unlisted = {0};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        symbols.count = 0;
        fxp_collect_stated_symbols(program->ctx, node->annotation, &symbols);
        for (size_t k = 0; k < symbols.count; k++) {
            fxp_dim *dim = fxp_find_dim(program, symbols.items[k]);
            if (dim && !fxp_map_find(&unlisted, dim)) continue;
            if (!dim) dim = declare(program, symbols.items[k], node->input->place);
            fxp_map_insert(program->ctx, &unlisted, dim);
            if (dim->symbol->sort != FXP_SORT_INT)
                dim->range.min = FXP_NO_MIN;
            else if (dim->kind == FXP_DIM_AUTO && node->annotation->kind == FXP_TYPE_TENSOR)
                dim->range.min = 2;
        }
    }
}
