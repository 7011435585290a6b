/* The bounds of named sizes. Each is worked out once, and again only after a fact about a symbol that some
 * definition holds. One that is out of date is still true, since facts only grow. */
#include "sym/knowledge.h"
#include "sym/size_operators.h"

enum { MOST_COMPARED_DIMS = 4 };

typedef struct name_range {
    size_t epoch;
    fxp_range range;
} name_range;

static bool is_current(void *state, const fxp_expr *name) {
    const fxp_facts *facts = state;
    const name_range *known = fxp_map_get(&facts->name_ranges, name);
    return known && (known->epoch == facts->epoch || !fxp_may_revisit_names(facts->sym));
}

static void work_out(void *state, const fxp_expr *name) {
    fxp_facts *facts = state;
    fxp_sym *s = facts->sym;
    name_range *known = fxp_map_get(&facts->name_ranges, name);
    if (known || facts->outer) s->revisited_weight += name->definition->bounding->weight;
    if (!known) fxp_map_set(s->ctx, &facts->name_ranges, name, known = FXP_NEW(s->ctx, name_range));
    /* A replacement may lead back here. */
    *known = (name_range){facts->epoch, FXP_ANY_RANGE};
    fxp_facts box = {.sym = s, .outer = facts, .ranges_only = true};
    known->range = fxp_bounds(&box, name->definition->bounding);
}

fxp_range fxp_defined_bounds(fxp_facts *facts, const fxp_expr *name) {
    while (facts->outer && !is_current(facts, name) && (!facts->epoch || !fxp_may_revisit_names(facts->sym)))
        facts = facts->outer;
    fxp_visit_name(facts->sym, name, &(fxp_name_visitor){is_current, work_out, facts});
    return ((const name_range *)fxp_map_get(&facts->name_ranges, name))->range;
}

void fxp_bound_name(fxp_facts *facts, const fxp_expr *name) {
    fxp_sym *s = facts->sym;
    const fxp_definition *definition = name->definition;
    if (fxp_recall(facts, name)->is_bounded) return;
    const fxp_range range = fxp_bounds(facts, definition->value);
    const fxp_fact_list *relations = fxp_recall(facts, name)->conditions;
    for (size_t i = 0; i < definition->dims.count && definition->dims.count <= MOST_COMPARED_DIMS; i++) {
        const fxp_expr *dim = definition->dims.items[i];
        fxp_binary_size *const sides[] = {fxp_le, fxp_ge};
        for (size_t side = 0; side < FXP_COUNT(sides) && dim->sort == FXP_SORT_INT; side++) {
            if (!fxp_proves_with(facts, sides[side](s, definition->value, dim), FXP_IN_PASSING)) continue;
            const fxp_fact_list relation = {sides[side](s, name, dim), relations};
            relations = fxp_copy(s->ctx, &relation, 1, sizeof relation);
            break;
        }
    }
    /* These follow from the definition, so a proof about the dims alone has no use for them. */
    fxp_known *known = fxp_learn_about(facts, name);
    known->is_bounded = true;
    known->conditions = relations;
    fxp_assume_range(facts, name, range);
}
