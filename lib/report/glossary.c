#include "report/glossary.h"

#include "sym/names.h"

static bool is_listed(void *state, const fxp_expr *name) {
    return fxp_map_find(&((const fxp_glossary *)state)->listed, name);
}

static void list_name(void *state, const fxp_expr *name) {
    fxp_glossary *g = state;
    fxp_map_insert(g->sym->ctx, &g->listed, name);
    FXP_PUSH(g->sym->ctx, g->names, name);
}

void fxp_list_names_of_size(fxp_glossary *g, const fxp_expr *size) {
    if (!size || !size->has_names) return;
    g->leaves.count = 0;
    fxp_collect_leaves(g->sym->ctx, size, &g->leaves);
    for (size_t i = 0; i < g->leaves.count; i++)
        if (g->leaves.items[i]->has_names)
            fxp_visit_name(g->sym, g->leaves.items[i], &(fxp_name_visitor){is_listed, list_name, g});
}

void fxp_list_names_of_type(fxp_glossary *g, const fxp_type *type) {
    fxp_list_names_of_size(g, type->value);
    for (int axis = 0; axis < type->rank; axis++) fxp_list_names_of_size(g, type->sizes[axis]);
    for (size_t i = 0; i < type->count; i++) fxp_list_names_of_type(g, type->items[i]);
}
