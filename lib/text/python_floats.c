/* sympy prints a float with 15 digits, so an annotation has 0.333333333333333 where the graph multiplies by
 * 0.3333333333333333. Taken at its word, it would claim another size for every multiple of 3. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/graph_reader.h"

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

static void restore_in(floats *f, const fxp_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        fxp_node *node = graph->nodes.items[i];
        note_args(f, node->args, node->arg_count);
        if (f->exact.count && has_floats(node->annotation))
            node->annotation = fxp_substitute_type(f->sym, node->annotation, &f->exact);
    }
    for (size_t i = 0; i < graph->subgraphs.count; i++) restore_in(f, graph->subgraphs.items[i]);
}

void fxp_restore_float_digits(fxp_program *program) {
    restore_in(&(floats){.sym = program->sym}, program->graph);
}
