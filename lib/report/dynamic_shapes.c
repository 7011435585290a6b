/* A contract as the `dynamic_shapes` of torch.export.export. Text from the file stands only in strings and
 * comments. */
#include "graph/dim_names.h"
#include "graph/note_keys.h"
#include "report/contract.h"
#include "sym/terms.h"
#include "text/print/writing.h"

enum { MOST_COMMENTS = 20 };

typedef struct writer {
    fxp_program *program;
    fxp_contract contract;
    fxp_buffer out, remarks;
    size_t next_input;
    bool uses_pytree;
} writer;

static void remark(fxp_buffer *out, const char *text) {
    fxp_put(out, "# ");
    fxp_put_one_line(out, text);
    fxp_put_char(out, '\n');
}

static const fxp_node *next_user_input(writer *w) {
    const fxp_graph *graph = w->program->graph;
    while (w->next_input < graph->placeholders.count) {
        const fxp_node *node = graph->placeholders.items[w->next_input++];
        if (node->input->kind == FXP_INPUT_USER) return node;
    }
    return NULL;
}

static const char *code_for_unnamed(writer *w, const fxp_node *input, int axis, const fxp_stated_dim *dim) {
    fxp_program *program = w->program;
    fxp_context *ctx = program->ctx;
    fxp_facts *facts = fxp_facts_new(program->sym);
    fxp_assume_range(facts, dim->symbol, dim->sizes.range);
    const fxp_range range = fxp_bounds(facts, fxp_size_to_state(program, input->annotation->sizes[axis]));
    const fxp_dim_site *site = fxp_site_of(program, dim->symbol);
    if (site->input == input && site->axis == axis)
        remark(&w->remarks,
               fxp_format(ctx, "%s is %s. PyTorch takes no named Dim for it, as it cannot see that %s.",
                          fxp_site_text(program, site), fxp_allowed_text(ctx, dim->sizes),
                          fxp_python_text(program, dim->unevident)));
    return fxp_format(ctx, "Dim.DYNAMIC(min=%lld%s)", (long long)range.min,
                      range.max == FXP_NO_MAX ? "" : fxp_format(ctx, ", max=%lld", (long long)range.max));
}

/* NULL for a fixed size. */
static const char *code_for_size(writer *w, const fxp_node *input, int axis) {
    fxp_program *program = w->program;
    fxp_context *ctx = program->ctx;
    const fxp_expr *size = fxp_size_to_state(program, input->annotation->sizes[axis]);
    if (fxp_is_int(size)) return NULL;
    const fxp_affine affine = fxp_affine_of(program->sym, size);
    const fxp_stated_dim *dim = affine.scale > 0 ? fxp_map_get(&w->contract.by_symbol, affine.part) : NULL;
    if (dim && !dim->variable) return NULL;
    if (dim && dim->unevident) return code_for_unnamed(w, input, axis, dim);
    if (dim)
        return fxp_derived_dim_code(ctx, dim->variable, affine.scale * dim->sizes.step,
                                    affine.scale * dim->sizes.remainder + affine.offset);
    remark(&w->remarks, fxp_format(ctx, "%s is %s, which a Dim cannot say.",
                                   fxp_axis_name(program, input, axis), fxp_python_text(program, size)));
    return "Dim.DYNAMIC";
}

static void put_leaf(writer *w) {
    const fxp_node *input = next_user_input(w);
    const fxp_type *type = input ? input->annotation : NULL;
    if (type && type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_INT && !fxp_is_int(type->value)) {
        fxp_put(&w->out, "Dim.DYNAMIC"); /* PyTorch gives no named Dim to a number */
        return;
    }
    bool any = false;
    for (int axis = 0; type && axis < type->rank; axis++) {
        const char *code = code_for_size(w, input, axis);
        if (code) fxp_putf(&w->out, "%s%d: %s", any ? ", " : "{", axis, code);
        any |= code != NULL;
    }
    fxp_put(&w->out, any ? "}" : "None");
}

static void put_key(fxp_buffer *out, const fxp_tree *key) {
    if (fxp_tree_string(key))
        fxp_put_quoted(out, key->text);
    else if (key && key->kind == FXP_TREE_NUMBER)
        fxp_put(out, key->text);
    else
        fxp_put(out, !key || key->kind != FXP_TREE_BOOL ? "None" : *key->text == 't' ? "True" : "False");
    fxp_put(out, ": ");
}

/* PyTorch wants a list for the parts of a registered class, and a named tuple's very class. */
static void put_tree(writer *w, const fxp_pytree *tree) {
    fxp_buffer *out = &w->out;
    if (tree->kind == FXP_PY_LEAF) {
        put_leaf(w);
        return;
    }
    const bool mapping = fxp_pytree_is_mapping(tree),
               named = tree->kind == FXP_PY_NAMED_TUPLE && fxp_tree_string(tree->dumped);
    const char *brackets = mapping ? "{}" : tree->kind == FXP_PY_TUPLE || named ? "()" : "[]";
    if (named) {
        w->uses_pytree = true;
        fxp_put(out, "pytree.SERIALIZED_TYPE_TO_PYTHON_TYPE[");
        fxp_put_quoted(out, tree->dumped->text);
        fxp_put_char(out, ']');
    }
    fxp_put_char(out, brackets[0]);
    for (size_t i = 0; i < tree->children.count; i++) {
        fxp_put(out, i ? ", " : "");
        if (mapping) put_key(out, fxp_tree_item(tree->keys, i));
        put_tree(w, tree->children.items[i]);
    }
    fxp_put(out, tree->kind == FXP_PY_TUPLE && tree->children.count == 1 ? "," : "");
    fxp_put_char(out, brackets[1]);
}

/* forward(*inputs) is recorded as inputs_0, inputs_1, ... Where those start; `count` if there are none. */
static size_t first_variadic(writer *w, const fxp_parameter_names *names, size_t count, const char **stem) {
    fxp_context *ctx = w->program->ctx;
    const char *guards = fxp_find_note(&w->program->notes, FXP_NOTE_GUARDS_CODE);
    size_t first = count;
    while (first && !fxp_ends_with(names->items[first - 1], "_0")) first--;
    if (!first--) return count;
    *stem = fxp_intern(ctx, names->items[first], strlen(names->items[first]) - strlen("_0"));
    for (size_t i = first; i < count; i++)
        if (strcmp(names->items[i], fxp_format(ctx, "%s_%zu", *stem, i - first)) != 0 ||
            (guards && strstr(guards, fxp_format(ctx, "L['%s']", names->items[i]))))
            return count;
    if (!guards || !strstr(guards, fxp_format(ctx, "L['%s'][", *stem)))
        remark(&w->remarks,
               fxp_format(ctx, "This takes %s, ... to be the *%s of forward.", names->items[first], *stem));
    return first;
}

static void begin_entry(writer *w, const char *name) {
    fxp_put(&w->out, "    ");
    if (!name) return;
    fxp_put_quoted(&w->out, name);
    fxp_put(&w->out, ": ");
}

static bool names_all(const fxp_parameter_names *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!names || i >= names->count || !names->items[i]) return false;
    return true;
}

static void put_call(writer *w, const fxp_pytree *positional, const fxp_pytree *keywords) {
    const fxp_parameter_names *names = w->program->call.root.names;
    const size_t count = positional->children.count;
    const bool by_name = names_all(names, count);
    const char *stem = NULL;
    const size_t plain = by_name ? first_variadic(w, names, count, &stem) : count;
    fxp_put(&w->out, by_name ? "dynamic_shapes = {\n" : "dynamic_shapes = (\n");
    for (size_t i = 0; i < count && i <= plain; i++) {
        begin_entry(w, !by_name ? NULL : i < plain ? names->items[i] : stem);
        fxp_pytree rest = {.kind = FXP_PY_TUPLE};
        for (size_t j = plain; i == plain && j < count; j++)
            FXP_PUSH(w->out.ctx, rest.children, positional->children.items[j]);
        put_tree(w, i < plain ? positional->children.items[i] : &rest);
        fxp_put(&w->out, ",\n");
    }
    for (size_t i = 0; i < keywords->children.count; i++) {
        begin_entry(w, by_name ? fxp_tree_string(fxp_tree_item(keywords->keys, i)) : NULL);
        put_tree(w, keywords->children.items[i]);
        fxp_put(&w->out, ",\n");
    }
    fxp_put(&w->out, by_name ? "}\n" : ")\n");
}

static void put_arguments(writer *w) {
    const fxp_pytree *root = w->program->call.root.in.root;
    size_t inputs = 0;
    while (next_user_input(w)) inputs++;
    w->next_input = 0;
    if (!root || root->malformed || root->children.count != 2 || root->leaves != inputs) {
        root = fxp_positional_arguments(w->out.ctx, inputs);
        if (inputs > 1)
            remark(&w->remarks, "The input does not say how these are nested in the call of forward.");
    }
    put_call(w, root->children.items[0], root->children.items[1]);
}

static void put_conditions(writer *w, fxp_buffer *out, const char *heading, const fxp_exprs *conditions) {
    if (conditions->count) remark(out, heading);
    for (size_t i = 0; i < conditions->count && i < MOST_COMMENTS; i++)
        remark(out, fxp_format(out->ctx, "  %s", fxp_python_text(w->program, conditions->items[i])));
    if (conditions->count > MOST_COMMENTS)
        remark(out, fxp_format(out->ctx, "  and %zu more, which `fxport inspect` lists",
                               conditions->count - MOST_COMMENTS));
}

void fxp_write_dynamic_shapes(fxp_program *program, const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    writer w = {program, fxp_find_contract(program), {.ctx = ctx}, {.ctx = ctx}, 0, false};
    put_arguments(&w);
    fxp_buffer page = {.ctx = ctx};
    fxp_putf(&page, "%sfrom torch.export import Dim\n\n",
             w.uses_pytree ? "import torch.utils._pytree as pytree\n" : "");
    for (size_t i = 0; i < w.contract.dims.count; i++) {
        const fxp_stated_dim *dim = w.contract.dims.items[i];
        if (dim->variable && !dim->unevident)
            fxp_putf(&page, "%s = %s\n", dim->variable,
                     fxp_dim_code(ctx, dim->variable, fxp_quotient_range(dim->sizes)));
    }
    fxp_put(&page, fxp_buffer_text(&w.out));
    fxp_put(&page, fxp_buffer_text(&w.remarks));
    put_conditions(&w, &page, "These must hold too, and a Dim cannot say them:", &w.contract.unstated);
    put_conditions(&w, &page, "A Dim has no holes, so it leaves out some sizes that meet these:",
                   &w.contract.narrowed_by);
    if (program->guards_left_out_by)
        remark(&page, "The input leaves out the guards of tracing, so PyTorch may find this too wide.");
    fxp_flush(&page, sink);
}
