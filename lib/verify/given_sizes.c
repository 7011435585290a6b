/* From the sizes that a person gives, by a dim's name or an input's axis, to a number for each dim. */
#include <stdlib.h>

#include "graph/dim_names.h"
#include "verify/verifier.h"

/* Enough for any real chain of ties, and it keeps the cost linear in the guards. */
enum { MOST_ROUNDS = 16, LONGEST_LIST = 200 };

static _Noreturn void refuse_name(fxp_program *program, const char *name) {
    fxp_buffer names = {.ctx = program->ctx};
    for (size_t i = 0; i < program->dims.count && names.length < LONGEST_LIST; i++) {
        const fxp_expr *symbol = program->dims.items[i]->symbol;
        const fxp_dim_site *site = fxp_is_generated_name(symbol->name) ? fxp_site_of(program, symbol) : NULL;
        if (program->dims.items[i]->kind == FXP_DIM_DATA) continue;
        fxp_put(&names, names.length ? ", " : "its dims are ");
        if (site)
            fxp_putf(&names, "%s:%d (%s)", site->input->name, site->axis == FXP_NO_AXIS ? 0 : site->axis,
                     symbol->name);
        else
            fxp_put(&names, symbol->name);
    }
    fxp_give_up(program->ctx, FXP_MISUSE, "the program has no dim '%s'; %s", name,
                names.length ? names.bytes : "all its sizes are fixed");
}

const fxp_node *fxp_input_named(fxp_program *program, const char *name) {
    const fxp_graph *graph = program->graph;
    const fxp_node *node = fxp_map_get(&graph->nodes_by_name, fxp_name(program->ctx, name));
    if (node && node->kind == FXP_PLACEHOLDER) return node;
    for (size_t i = 0; i < graph->placeholders.count; i++)
        if (strcmp(fxp_argument_name(program, graph->placeholders.items[i]), name) == 0)
            return graph->placeholders.items[i];
    return NULL;
}

/* name = input ":" axis | input ".shape[" axis "]" | input. The length of the input's part. */
static size_t split_axis(const char *name, long long *axis) {
    const bool indexed = fxp_ends_with(name, "]");
    const char *mark = strrchr(name, indexed ? '.' : ':');
    if (!mark || (indexed && !fxp_starts_with(mark, ".shape["))) return strlen(name);
    const char *digits = mark + strlen(indexed ? ".shape[" : ":");
    char *end;
    const long long number = strtoll(digits, &end, 10);
    if (end == digits || strcmp(end, indexed ? "]" : "") != 0) return strlen(name);
    *axis = number;
    return (size_t)(mark - name);
}

const fxp_expr *fxp_size_named(fxp_program *program, const char *name) {
    fxp_context *ctx = program->ctx;
    const fxp_dim *dim = fxp_find_dim(program, fxp_symbol(program->sym, name));
    if (dim && dim->kind != FXP_DIM_DATA) return dim->symbol;
    long long axis = 0;
    const size_t length = split_axis(name, &axis);
    const fxp_node *input = fxp_input_named(program, fxp_intern(ctx, name, length));
    const fxp_type *type = input ? input->annotation : NULL;
    if (type && type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_INT && !axis) return type->value;
    if (!type || !name[length]) refuse_name(program, name);
    if (axis < -type->rank || axis >= type->rank)
        fxp_give_up(ctx, FXP_MISUSE, "'%s' has no axis %lld: it is %s", input->name, axis,
                    fxp_type_text(ctx, type));
    return type->sizes[axis < 0 ? axis + type->rank : axis];
}

/* Binds the one dim that is left in `condition`, if that is an equation which gives it. */
static bool solve(fxp_program *program, const fxp_expr *condition, fxp_map *numbers) {
    fxp_sym *s = program->sym;
    if (!condition || condition->kind != FXP_EXPR_ZERO) return false;
    condition = fxp_substitute(s, condition, numbers);
    fxp_exprs left = {0};
    fxp_collect_symbols(program->ctx, condition, &left);
    if (condition->kind != FXP_EXPR_ZERO || left.count != 1 || !fxp_site_of(program, left.items[0]))
        return false;
    const fxp_expr *number = fxp_solve_for(s, condition->args[0], left.items[0]);
    if (!number || !fxp_is_int(number)) return false;
    fxp_map_set(program->ctx, numbers, left.items[0], number);
    return true;
}

static bool solve_each(fxp_program *program, const fxp_guard *guards, size_t count, fxp_map *numbers) {
    bool solved = false;
    for (size_t i = 0; i < count; i++)
        if (!guards[i].on_data) solved |= solve(program, guards[i].condition, numbers);
    return solved;
}

static bool is_met(fxp_program *program, const fxp_dim_size *given, const fxp_expr *size,
                   const fxp_map *numbers) {
    fxp_context *ctx = program->ctx;
    const fxp_expr *found = fxp_substitute(program->sym, size, numbers);
    if (fxp_is_int_value(found, given->size)) return true;
    const char *text = fxp_expr_text(ctx, size);
    if (!fxp_is_int(found) &&
        fxp_eq(program->sym, found, fxp_int(program->sym, given->size)) != program->sym->no)
        fxp_give_up(ctx, FXP_MISUSE, "%s is %s, so its size does not decide each dim; give those",
                    given->name, text);
    const char *why = fxp_is_int(size)    ? fxp_format(ctx, "it is always %s", text)
                      : fxp_is_int(found) ? fxp_format(ctx, "it is %s, which the other sizes make %lld", text,
                                                       (long long)found->value)
                                          : fxp_format(ctx, "it is %s", text);
    fxp_error(ctx, FXP_CONSTRAINT_VIOLATION, FXP_NOWHERE, "%s cannot be %lld: %s", given->name,
              (long long)given->size, why);
    return false;
}

bool fxp_bind_sizes(fxp_program *program, const fxp_dim_size *sizes, size_t count, fxp_map *numbers) {
    fxp_sym *s = program->sym;
    const fxp_expr **named = FXP_NEW_ARRAY(program->ctx, const fxp_expr *, count);
    for (size_t i = 0; i < count; i++) {
        named[i] = fxp_size_named(program, sizes[i].name);
        if (named[i]->kind == FXP_EXPR_SYMBOL && !fxp_map_get(numbers, named[i]))
            fxp_map_set(program->ctx, numbers, named[i], fxp_int(s, sizes[i].size));
    }
    bool solved = count > 0, met = true;
    for (int round = 0; solved && round < MOST_ROUNDS; round++) {
        solved = false;
        for (size_t i = 0; i < count; i++)
            solved |= solve(program, fxp_eq(s, named[i], fxp_int(s, sizes[i].size)), numbers);
        if (solved) continue;
        solved |= solve_each(program, program->guards.items, program->guards.count, numbers);
        solved |= solve_each(program, program->derived_guards.items, program->derived_guards.count, numbers);
    }
    for (size_t i = 0; i < count; i++) met &= is_met(program, &sizes[i], named[i], numbers);
    return met;
}
