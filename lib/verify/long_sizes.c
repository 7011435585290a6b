#include "verify/long_sizes.h"

#include <string.h>

#include "sym/names.h"

#define PREFIX "size_"

static const fxp_expr *annotated_size(const fxp_node *node, int axis) {
    const fxp_type *type = node->annotation;
    if (!type) return NULL;
    return axis < 0 ? type->value : axis < type->rank ? type->sizes[axis] : NULL;
}

/* Whether an annotation gives this name for the first time. */
static bool is_new_name(const fxp_verifier *v, const fxp_expr *written) {
    if (!written || written->kind != FXP_EXPR_SYMBOL || !fxp_starts_with(written->name, PREFIX)) return false;
    const char *number = written->name + strlen(PREFIX);
    return *number && !number[strspn(number, "0123456789")] && !fxp_map_get(&v->bindings, written) &&
           !fxp_find_dim(v->program, written);
}

static const char *unused_label(fxp_verifier *v) {
    fxp_sym *s = v->sym;
    for (;;) {
        const fxp_expr *symbol = fxp_symbol(s, fxp_format(v->ctx, PREFIX "%zu", s->next_label++));
        if (!fxp_is_taken_name(v, symbol)) return symbol->name;
    }
}

static const fxp_expr *named(fxp_call *c, const fxp_expr *size, const char *label, int axis) {
    fxp_verifier *v = c->verifier;
    const bool of_tensor = axis >= 0;
    /* The parts of a split add up to the whole again. */
    const fxp_expr *joined = of_tensor ? fxp_with_sums_joined(v->sym, size) : NULL;
    if (joined && joined->weight < size->weight && !fxp_is_long(joined, 0)) return joined;
    const fxp_expr *name = fxp_map_get(&v->sym->names_by_value, size);
    if (!name) {
        const fxp_dim *data = fxp_data_dim_in(v, size);
        const char *origin = of_tensor ? fxp_format(v->ctx, "axis %d of '%s'", axis, c->node->name)
                                       : fxp_format(v->ctx, "'%s'", c->node->name);
        name =
            fxp_name_size(v->sym, size, label ? label : unused_label(v), origin, data ? data->symbol : NULL);
    }
    fxp_bound_name(v->facts, name);
    if (of_tensor && fxp_bounds(v->facts, name).min < 0)
        fxp_assume_range(v->facts, name, (fxp_range){0, FXP_NO_MAX});
    return name;
}

const fxp_expr *fxp_kept_short(fxp_call *c, const fxp_expr *size, int axis) {
    fxp_verifier *v = c->verifier;
    const fxp_expr *written = annotated_size(c->node, axis);
    const bool gives_name = size->sort == FXP_SORT_INT && is_new_name(v, written);
    /* A size that the input writes out is compared as it stands, and costs no more than the input's length.
     */
    if (fxp_is_long(size, written ? 2 * (written->weight - 1) : 0))
        size = named(c, size, gives_name ? written->name : NULL, axis);
    if (gives_name) fxp_map_set(v->ctx, &v->bindings, written, size);
    if (gives_name && !v->at_sizes) fxp_map_set(v->ctx, &v->sym->labels, written, size);
    return size;
}

const char *fxp_with_legend(fxp_context *ctx, const char *text, const fxp_expr *e) {
    enum { MOST_EXPLAINED = 4 };
    if (!e->has_names) return text;
    fxp_exprs leaves = {0};
    fxp_collect_leaves(ctx, e, &leaves);
    fxp_buffer out = {.ctx = ctx};
    fxp_put(&out, text);
    for (size_t i = 0, explained = 0; i < leaves.count && explained < MOST_EXPLAINED; i++)
        if (leaves.items[i]->has_names)
            fxp_putf(&out, "%s %s is %s", explained++ ? " and" : ", where", leaves.items[i]->name,
                     leaves.items[i]->definition->origin);
    return fxp_buffer_text(&out);
}

const char *fxp_promise_help(fxp_sym *s, const char *opening, const fxp_expr *condition) {
    condition = fxp_written_out(s, condition);
    if (condition->has_names)
        return "it is too long to promise in a spec; narrow the ranges of its dims until it holds";
    return fxp_format(s->ctx, "%s write in the spec\n  guards:\n    - \"%s\"", opening,
                      fxp_expr_text(s->ctx, condition));
}
