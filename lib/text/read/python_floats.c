/* sympy prints a float with 15 digits, so an annotation has 0.333333333333333 where the graph multiplies by
 * 0.3333333333333333. Taken at its word, it would claim another size for every multiple of 3. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/read/graph_reader.h"

static double as_sympy_prints(double value) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.14e", value);
    return strtod(text, NULL);
}

typedef struct floats {
    fxp_sym *sym;
    fxp_map exact; /* by what is printed */
} floats;

/* Where two floats print alike, the later one is meant. */
static void note_float(floats *f, double value) {
    const fxp_expr *printed = fxp_float(f->sym, as_sympy_prints(value)), *whole = fxp_float(f->sym, value);
    if (printed != whole || fxp_map_get(&f->exact, printed))
        fxp_map_set(f->sym->ctx, &f->exact, printed, whole);
}

static void note_args(floats *f, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) note_args(f, args[i].items, args[i].count);
        if (args[i].kind != FXP_ARG_FLOAT || !isfinite(args[i].real)) continue;
        note_float(f, args[i].real);
        note_float(f, -args[i].real);
    }
}

static bool holds_float(const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++)
        if (holds_float(e->args[i])) return true;
    return e->kind == FXP_EXPR_FLOAT;
}

static bool has_floats(const fxp_type *type) {
    for (int i = 0; type && i < type->rank; i++)
        if (holds_float(type->sizes[i])) return true;
    return type && type->value && holds_float(type->value);
}

static bool annotates_with_floats(const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph)
        if (has_floats(node->annotation)) return true;
    return false;
}

static const fxp_expr *restored(void *state, const fxp_expr *e) {
    const floats *f = state;
    const fxp_expr *exact = fxp_map_get(&f->exact, e);
    return exact ? exact : fxp_map_operands(f->sym, e, restored, state);
}

/* Annotations are shared, so one that changes is copied. */
static const fxp_type *restored_type(floats *f, const fxp_type *type) {
    fxp_type *copy = fxp_copy(f->sym->ctx, type, 1, sizeof *type);
    if (type->value) copy->value = restored(f, type->value);
    if (type->rank) copy->sizes = FXP_NEW_ARRAY(f->sym->ctx, const fxp_expr *, (size_t)type->rank);
    for (int i = 0; i < type->rank; i++) copy->sizes[i] = restored(f, type->sizes[i]);
    return copy;
}

static void restore_in(floats *f, const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph) {
        note_args(f, node->args, node->arg_count);
        if (f->exact.count && has_floats(node->annotation))
            node->annotation = restored_type(f, node->annotation);
    }
}

void fxp_restore_float_digits(fxp_program *program) {
    if (annotates_with_floats(program->graph)) restore_in(&(floats){.sym = program->sym}, program->graph);
}
