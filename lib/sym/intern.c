#include <math.h>
#include <string.h>

#include "sym/names.h"
#include "sym/terms.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t payload_of(const fxp_expr *e) {
    return e->kind == FXP_EXPR_SYMBOL ? (uint64_t)(uintptr_t)e->name : (uint64_t)e->value;
}

static uint32_t hash_of(const fxp_expr *e) {
    uint64_t hash = mix(mix(1, e->kind), payload_of(e));
    for (size_t i = 0; i < e->count; i++) {
        hash = mix(hash, e->args[i]->hash);
        if (e->coefficients) hash = mix(hash, (uint64_t)e->coefficients[i]);
    }
    return (uint32_t)mix(hash, 0);
}

static bool same_shape(const fxp_expr *a, const fxp_expr *b) {
    if (a->kind != b->kind || a->count != b->count || payload_of(a) != payload_of(b)) return false;
    for (size_t i = 0; i < a->count; i++) {
        if (a->args[i] != b->args[i]) return false;
        if (a->coefficients && b->coefficients && a->coefficients[i] != b->coefficients[i]) return false;
    }
    return true;
}

/* The hash is repeated here so that a probe touches no expression but the one that it finds. */
struct fxp_expr_slot {
    const fxp_expr *expr;
    uint32_t hash;
};

static void grow_table(fxp_sym *s) {
    size_t capacity = s->own.capacity ? s->own.capacity * 2 : 128;
    fxp_expr_slot *slots = FXP_NEW_ARRAY(s->ctx, fxp_expr_slot, capacity);
    for (size_t i = 0; i < s->own.capacity; i++) {
        if (!s->own.slots[i].expr) continue;
        size_t at = s->own.slots[i].hash & (capacity - 1);
        while (slots[at].expr) at = (at + 1) & (capacity - 1);
        slots[at] = s->own.slots[i];
    }
    fxp_discard(s->ctx, s->own.slots, s->own.capacity * sizeof *slots);
    s->own.slots = slots;
    s->own.capacity = capacity;
}

/* The slot that holds this shape, or the empty one where it would go. */
static fxp_expr_slot *slot_for(const fxp_sym_storage *table, const fxp_expr *shape, uint32_t hash) {
    const size_t mask = table->capacity - 1;
    size_t at = hash & mask;
    while (table->slots[at].expr &&
           (table->slots[at].hash != hash || !same_shape(table->slots[at].expr, shape)))
        at = (at + 1) & mask;
    return &table->slots[at];
}

const fxp_expr *fxp_intern_expr(fxp_sym *s, const fxp_expr *shape) {
    uint32_t depth = 0;
    uint64_t weight = 1;
    bool has_names = false, in_scratch = false;
    for (size_t i = 0; i < shape->count; i++) {
        const fxp_expr *arg = shape->args[i];
        if (fxp_is_invalid(arg)) return s->invalid;
        if (arg->depth >= depth) depth = arg->depth + 1;
        weight += arg->weight;
        has_names |= arg->has_names;
        in_scratch |= arg->in_scratch;
    }
    const uint64_t for_terms = shape->kind == FXP_EXPR_SUM ? (uint64_t)shape->count * FXP_MAX_TERM_WEIGHT : 0;
    if (depth > FXP_MAX_EXPR_DEPTH || weight > FXP_MAX_EXPR_WEIGHT + for_terms) return s->invalid;
    if (fxp_is_table_full(s->own.count, s->own.capacity)) grow_table(s);
    const uint32_t hash = hash_of(shape);
    fxp_expr_slot *slot = slot_for(&s->own, shape, hash);
    if (slot->expr) return slot->expr;
    for (const fxp_sym *outer = s->own.parent; outer; outer = outer->own.parent) {
        if (!outer->own.capacity || (in_scratch && !outer->own.parent)) continue;
        const fxp_expr *known = slot_for(&outer->own, shape, hash)->expr;
        if (known) return known;
    }

    fxp_expr *e = fxp_copy(s->ctx, shape, 1, sizeof *shape);
    e->depth = (uint16_t)depth;
    e->has_names = has_names;
    e->in_scratch = s->own.parent != NULL;
    e->weight = (uint32_t)weight;
    e->hash = hash;
    if (shape->count) e->args = fxp_copy(s->ctx, shape->args, shape->count, sizeof(const fxp_expr *));
    if (shape->coefficients)
        e->coefficients = fxp_copy(s->ctx, shape->coefficients, shape->count, sizeof(int64_t));
    s->own.count++;
    *slot = (fxp_expr_slot){e, hash};
    return e;
}

fxp_sym *fxp_sym_new(fxp_context *ctx) {
    fxp_sym *s = FXP_NEW(ctx, fxp_sym);
    s->ctx = ctx;
    s->invalid = fxp_intern_expr(s, &(fxp_expr){.kind = FXP_EXPR_INVALID});
    s->zero = fxp_int(s, 0);
    s->one = fxp_int(s, 1);
    s->no = fxp_intern_expr(s, &(fxp_expr){.kind = FXP_EXPR_BOOL, .sort = FXP_SORT_BOOL, .value = 0});
    s->yes = fxp_intern_expr(s, &(fxp_expr){.kind = FXP_EXPR_BOOL, .sort = FXP_SORT_BOOL, .value = 1});
    return s;
}

const fxp_expr *fxp_int(fxp_sym *s, int64_t value) {
    const fxp_expr **recent = &s->recent_ints[(uint64_t)value % FXP_RECENT_INTS];
    if (!*recent || (*recent)->value != value)
        *recent = fxp_intern_expr(s, &(fxp_expr){.kind = FXP_EXPR_INT, .value = value});
    return *recent;
}

const fxp_expr *fxp_float(fxp_sym *s, double value) {
    return fxp_intern_expr(
        s, &(fxp_expr){.kind = FXP_EXPR_FLOAT, .sort = FXP_SORT_FLOAT, .real = isnan(value) ? NAN : value});
}

const fxp_expr *fxp_bool(fxp_sym *s, bool value) { return value ? s->yes : s->no; }

const fxp_expr *fxp_symbol(fxp_sym *s, const char *name) {
    size_t prefix = fxp_starts_with(name, "zuf") ? 3 : fxp_starts_with(name, "zf") ? 2 : 0;
    bool is_float = prefix && name[prefix] && !name[prefix + strspn(name + prefix, "0123456789")];
    return fxp_intern_expr(s, &(fxp_expr){.kind = FXP_EXPR_SYMBOL,
                                          .sort = is_float ? FXP_SORT_FLOAT : FXP_SORT_INT,
                                          .name = fxp_name(s->ctx, name)});
}

const fxp_expr *fxp_atom(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a,
                         const fxp_expr *b) {
    const fxp_expr *args[] = {a, b};
    return fxp_intern_expr(s, &(fxp_expr){.kind = kind, .sort = sort, .count = b ? 2 : 1, .args = args});
}

const fxp_expr *fxp_commutative_atom(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a,
                                     const fxp_expr *b) {
    return fxp_compare_exprs(a, b) <= 0 ? fxp_atom(s, kind, sort, a, b) : fxp_atom(s, kind, sort, b, a);
}

static int compare_numbers(int64_t a, int64_t b) { return (a > b) - (a < b); }

/* Substituting into a named size gives another with its label. */
static int compare_symbols(const fxp_expr *a, const fxp_expr *b) {
    if (a->name != b->name) return strcmp(a->name, b->name);
    return compare_numbers(a->definition ? (int64_t)a->definition->index : -1,
                           b->definition ? (int64_t)b->definition->index : -1);
}

int fxp_compare_exprs(const fxp_expr *a, const fxp_expr *b) {
    if (a == b) return 0;
    if (fxp_is_constant(a) != fxp_is_constant(b)) return fxp_is_constant(a) ? -1 : 1;
    if ((a->kind == FXP_EXPR_PRODUCT) != (b->kind == FXP_EXPR_PRODUCT))
        return a->kind == FXP_EXPR_PRODUCT ? -1 : 1;
    if (a->kind != b->kind) return compare_numbers(a->kind, b->kind);
    if (a->kind == FXP_EXPR_SYMBOL) return compare_symbols(a, b);
    if (a->count != b->count) return compare_numbers(b->count, a->count);
    for (size_t i = 0; i < a->count; i++) {
        if (a->args[i] != b->args[i]) return fxp_compare_exprs(a->args[i], b->args[i]);
        if (a->kind == FXP_EXPR_SUM && a->coefficients[i] != b->coefficients[i])
            return compare_numbers(a->coefficients[i], b->coefficients[i]);
    }
    return compare_numbers(a->value, b->value);
}
