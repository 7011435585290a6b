/* When PyTorch traces a loaded graph again, it decides each branch by the hints and may fix a dim by what it
 * finds. So a dim without an example gets a size that says little: a prime, and unlike the others. */
#include "sym/names.h"
#include "torch/write/sizes.h"

enum { FIRST_BATCH = 3, FIRST_LENGTH = 67, GREATEST_PRIME = 10000, GREATEST_EXPONENT = 8 };

typedef struct chooser {
    fxp_program *program;
    fxp_map hints;
    fxp_exprs conditions;
    int64_t batch, length; /* the next primes */
    int64_t clamped;       /* how many dims had no room for theirs */
} chooser;

static bool is_prime(int64_t number) {
    for (int64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return true;
}

/* So many dims cannot all be told apart by size, and the primes start over. */
static int64_t take_prime(int64_t *next) {
    if (*next > GREATEST_PRIME) *next = FIRST_LENGTH;
    while (!is_prime(*next)) ++*next;
    return (*next)++;
}

static bool has_usable_example(const fxp_dim *dim) {
    return dim->has_example && dim->example >= dim->range.min && dim->example <= dim->range.max &&
           (dim->example >= FXP_LEAST_HINT || dim->range.max < FXP_LEAST_HINT);
}

static int64_t first_choice(chooser *c, const fxp_dim *dim, bool is_batch) {
    if (has_usable_example(dim)) return dim->example;
    fxp_range range = dim->range;
    int64_t size = take_prime(is_batch ? &c->batch : &c->length);
    if (size < range.min && range.min < FXP_NO_MAX - size) size += range.min;
    if (size >= range.min && size <= range.max) return size;
    int64_t least = range.min > FXP_LEAST_HINT ? range.min : FXP_LEAST_HINT;
    return range.max <= least ? range.max : range.max - c->clamped++ % (range.max - least + 1);
}

static void choose(chooser *c, const fxp_dim *dim, bool is_batch) {
    if (!dim || dim->kind == FXP_DIM_DATA || dim->symbol->sort != FXP_SORT_INT ||
        fxp_map_find(&c->hints, dim->symbol))
        return;
    fxp_map_set(c->program->ctx, &c->hints, dim->symbol,
                fxp_int(c->program->sym, first_choice(c, dim, is_batch)));
}

static const fxp_expr *at_hints(const chooser *c, const fxp_expr *condition) {
    return fxp_substitute(c->program->sym, condition, &c->hints);
}

/* Conditions on data say nothing about hints. */
static void add_condition(chooser *c, const fxp_expr *condition) {
    if (!condition) return;
    const fxp_expr *value = at_hints(c, condition);
    if (fxp_is_constant(value) || fxp_is_invalid(value)) FXP_PUSH(c->program->ctx, c->conditions, condition);
}

/* The loader computes each size at the hints, and fails on one like 2**67. */
static void limit_exponents(chooser *c, const fxp_expr *e) {
    fxp_sym *s = c->program->sym;
    for (size_t i = 0; i < e->count; i++) limit_exponents(c, e->args[i]);
    if (e->kind != FXP_EXPR_POW || e->sort != FXP_SORT_INT || !fxp_is_invalid(at_hints(c, e))) return;
    const fxp_expr *small = fxp_le(s, e->args[1], fxp_int(s, GREATEST_EXPONENT));
    if (fxp_prove(c->program->facts, small) == FXP_UNDECIDED) add_condition(c, small);
}

static void gather_conditions(chooser *c) {
    const fxp_program *program = c->program;
    fxp_sym *s = program->sym;
    for (size_t i = 0; i < program->guards.count; i++) add_condition(c, program->guards.items[i].condition);
    for (size_t i = 0; i < program->derived_guards.count; i++)
        add_condition(c, program->derived_guards.items[i].condition);
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_type *type = program->graph->placeholders.items[i]->type;
        for (int axis = 0; type && axis < type->rank; axis++)
            if (type->sizes[axis]->count) add_condition(c, fxp_ge(s, type->sizes[axis], s->zero));
    }
    for (size_t i = 0; i < program->graph->nodes.count; i++) {
        const fxp_type *type = program->graph->nodes.items[i]->type;
        if (type && type->value) limit_exponents(c, type->value);
    }
}

/* From the best hints to the least good. */
typedef enum strictness { KEEP_EXAMPLES, AVOID_EDGES, ANY_SIZE, STRICTNESS_COUNT } strictness;

static fxp_facts *facts_for(const chooser *c, strictness level) {
    const fxp_program *program = c->program;
    fxp_facts *facts = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        const fxp_expr *hint = fxp_map_get(&c->hints, dim->symbol);
        if (!hint) continue;
        fxp_range range = dim->range;
        if (level != ANY_SIZE && range.min < FXP_LEAST_HINT && range.max >= FXP_LEAST_HINT)
            range.min = FXP_LEAST_HINT;
        if (level == KEEP_EXAMPLES && has_usable_example(dim))
            range = (fxp_range){dim->example, dim->example};
        fxp_assume_range(facts, dim->symbol, range);
        fxp_set_example(facts, dim->symbol, hint->value);
    }
    for (size_t i = 0; i < c->conditions.count; i++) fxp_assume(facts, c->conditions.items[i]);
    return facts;
}

static void meet_conditions(chooser *c, strictness last) {
    fxp_facts *facts[STRICTNESS_COUNT] = {0};
    for (size_t i = 0; i < c->conditions.count; i++) {
        const fxp_expr *condition = c->conditions.items[i];
        for (strictness level = 0; level <= last; level++) {
            if (at_hints(c, condition) == c->program->sym->yes) break;
            if (!facts[level]) facts[level] = facts_for(c, level);
            fxp_point found = {0};
            if (!fxp_find_witness(facts[level], condition, &found)) continue;
            for (size_t k = 0; k < found.symbols.count; k++)
                fxp_map_set(c->program->ctx, &c->hints, found.symbols.items[k],
                            fxp_map_get(&found.values, found.symbols.items[k]));
        }
    }
}

fxp_map fxp_choose_hints(fxp_program *program, fxp_release release) {
    chooser c = {.program = program, .batch = FIRST_BATCH, .length = FIRST_LENGTH};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_type *type = program->graph->placeholders.items[i]->type;
        if (type && type->rank > 1) choose(&c, fxp_find_dim(program, type->sizes[0]), true);
    }
    for (size_t i = 0; i < program->dims.count; i++) choose(&c, program->dims.items[i], false);
    gather_conditions(&c);
    meet_conditions(&c, !fxp_release_has(release, FXP_HAS_SMALL_SIZES) ? AVOID_EDGES : ANY_SIZE);
    for (size_t i = 0; i < program->sym->names.count; i++) {
        const fxp_expr *name = program->sym->names.items[i], *hint = at_hints(&c, name->definition->value);
        fxp_map_set(program->ctx, &c.hints, name, fxp_is_int(hint) ? hint : name);
    }
    return c.hints;
}
