/* The torch._check line that states a condition on data, in the model's own variables where its source shows
 * them. */
#include "base/characters.h"
#include "graph/dim_names.h"
#include "graph/source_line.h"
#include "verify/python_help.h"

typedef struct naming {
    fxp_verifier *verifier;
    fxp_buffer legend; /* what each symbol is that has no name in the source */
    fxp_map names;
    const fxp_node *last_source;
} naming;

/* What PyTorch adds after a call to check its result carries the line of that call. */
static bool is_added_check(const fxp_node *node) {
    const fxp_type *type = node->annotation;
    return !type || type->kind == FXP_TYPE_NONE || (type->value && type->value->sort == FXP_SORT_BOOL) ||
           fxp_has_aten_stem(node->target, "sym_size", false);
}

/* The last value that the statement at `source` computes. */
static const fxp_node *result_of_statement(const fxp_program *program, const fxp_node *source) {
    const char *trace = fxp_find_note(&source->notes, "stack_trace");
    const fxp_node *last = NULL;
    FXP_EACH_NODE (node, program->graph) {
        if (node != source && (!last || node->kind != FXP_CALL || is_added_check(node))) continue;
        if (last && fxp_find_note(&node->notes, "stack_trace") != trace) break;
        last = node;
    }
    return last;
}

/* For `n = lengths.max().item()` it is n, and for `kept = x[mask]` it is kept.shape[0]. */
static const char *variable_for(fxp_verifier *v, const fxp_dim *dim) {
    const char *code = fxp_source_line_of(v->ctx, dim->source).code;
    size_t length = 0;
    while (code && fxp_continues_name(code[length])) length++;
    const char *equals = length ? code + length + strspn(code + length, " ") : "";
    if (equals[0] != '=' || equals[1] == '=') return NULL;
    const fxp_node *result = result_of_statement(v->program, dim->source);
    const fxp_type *type = result ? result->annotation : NULL;
    /* A list of values is assigned whole, and arithmetic on a number may leave no node. */
    if (type && type->value == dim->symbol &&
        (fxp_ends_with(code, ".item()") || fxp_ends_with(code, ".item())")))
        return fxp_intern(v->ctx, code, length);
    for (int axis = 0; type && !strstr(code, ".shape") && !strstr(code, ".size(") && axis < type->rank;
         axis++)
        if (type->sizes[axis] == dim->symbol)
            return fxp_format(v->ctx, "%.*s.shape[%d]", (int)length, code, axis);
    return NULL;
}

static const char *name_of(void *state, const fxp_expr *symbol) {
    naming *n = state;
    fxp_verifier *v = n->verifier;
    const fxp_dim *dim = fxp_data_dim_in(v, symbol);
    if (!dim || !dim->source) return fxp_dim_name(v->program, symbol);
    const char *name = fxp_map_get(&n->names, symbol);
    if (name) return name;
    if (!n->last_source || dim->source->id > n->last_source->id) n->last_source = dim->source;
    name = variable_for(v, dim);
    if (!name)
        fxp_putf(&n->legend, "%s%s is the %s that '%s' finds", n->legend.length ? " and " : ", where ",
                 symbol->name, dim->source->annotation && dim->source->annotation->value ? "number" : "size",
                 dim->source->name);
    fxp_map_set(v->ctx, &n->names, symbol, name ? name : symbol->name);
    return name ? name : symbol->name;
}

/* `and` would ask for the truth of its left side, which is what cannot be known. */
static void put_checks(fxp_buffer *out, const fxp_expr *condition, naming *n) {
    if (condition->kind == FXP_EXPR_AND) {
        put_checks(out, condition->args[0], n);
        fxp_put(out, "; ");
        put_checks(out, condition->args[1], n);
        return;
    }
    fxp_put(out, "torch._check(");
    fxp_put_python_expr(out, condition, &(fxp_python_names){name_of, n, .symbolic = true});
    fxp_put_char(out, ')');
}

const char *fxp_advise_check(fxp_verifier *v, const fxp_expr *condition) {
    naming n = {v, .legend = {.ctx = v->ctx}};
    fxp_buffer help = {.ctx = v->ctx};
    fxp_put(&help, "add ");
    put_checks(&help, condition, &n);
    const fxp_source_line line =
        n.last_source ? fxp_source_line_of(v->ctx, n.last_source) : (fxp_source_line){0};
    fxp_putf(&help, " to the model%s", fxp_buffer_text(&n.legend));
    if (line.path) fxp_putf(&help, ", after %s", fxp_source_line_text(v->ctx, line));
    return help.bytes;
}
