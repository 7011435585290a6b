#include "graph/dim_names.h"

#include "base/characters.h"

typedef struct namer {
    fxp_program *program;
    size_t next_input;
} namer;

static const fxp_node *next_user_input(namer *n) {
    const fxp_graph *graph = n->program->graph;
    while (n->next_input < graph->placeholders.count) {
        const fxp_node *node = graph->placeholders.items[n->next_input++];
        if (node->input->kind == FXP_INPUT_USER) return node;
    }
    return NULL;
}

static const char *part_name(fxp_context *ctx, const char *whole, const fxp_pytree *tree, size_t index) {
    const fxp_tree *key = fxp_tree_item(tree->keys, index);
    if (!whole) return NULL;
    if (!key) return fxp_format(ctx, "%s[%zu]", whole, index);
    if (fxp_tree_string(key) && !fxp_pytree_is_mapping(tree))
        return fxp_format(ctx, "%s.%s", whole, key->text);
    return fxp_format(ctx, "%s[%s]", whole, fxp_tree_text(ctx, key));
}

/* Without a `name`, the inputs keep their own. */
static void name_leaves(namer *n, const fxp_pytree *tree, const char *name) {
    fxp_program *program = n->program;
    const fxp_node *input = tree->kind == FXP_PY_LEAF ? next_user_input(n) : NULL;
    if (input && name) fxp_map_set(program->ctx, &program->argument_names, input, name);
    for (size_t i = 0; i < tree->children.count; i++)
        name_leaves(n, tree->children.items[i], part_name(program->ctx, name, tree, i));
}

static void name_arguments(fxp_program *program) {
    const fxp_module_call *forward = &program->call.root;
    const fxp_pytree *root = forward->in.root;
    if (!root || root->children.count != 2) return;
    namer n = {.program = program};
    const fxp_pytree *positional = root->children.items[0], *keywords = root->children.items[1];
    for (size_t i = 0; i < positional->children.count; i++)
        name_leaves(&n, positional->children.items[i],
                    forward->names && i < forward->names->count ? forward->names->items[i] : NULL);
    for (size_t i = 0; i < keywords->children.count; i++)
        name_leaves(&n, keywords->children.items[i], fxp_tree_string(fxp_tree_item(keywords->keys, i)));
}

static void note_site(fxp_program *program, const fxp_node *input, int axis, const fxp_expr *size) {
    fxp_dim_site site = {input, axis, .scale = 1};
    if (size->kind == FXP_EXPR_SUM && size->count == 1 && size->coefficients[0] > 0) {
        site.scale = size->coefficients[0];
        site.offset = size->value;
        size = size->args[0];
    }
    if (size->kind != FXP_EXPR_SYMBOL) return;
    const fxp_dim_site *earlier = fxp_map_get(&program->dim_sites, size);
    if (!earlier || ((earlier->scale > 1 || earlier->offset) && site.scale == 1 && !site.offset))
        fxp_map_set(program->ctx, &program->dim_sites, size, fxp_copy(program->ctx, &site, 1, sizeof site));
}

static void find_names(fxp_program *program) {
    if (program->dim_sites.count) return;
    fxp_map_set(program->ctx, &program->dim_sites, program, NULL); /* so that they are found once */
    name_arguments(program);
    namer n = {.program = program};
    for (const fxp_node *input; (input = next_user_input(&n)) != NULL;) {
        const fxp_type *type = input->annotation;
        if (type && type->kind == FXP_TYPE_SYM) note_site(program, input, FXP_NO_AXIS, type->value);
        for (int axis = 0; type && axis < type->rank; axis++)
            note_site(program, input, axis, type->sizes[axis]);
    }
}

const fxp_dim_site *fxp_site_of(fxp_program *program, const fxp_expr *symbol) {
    find_names(program);
    return fxp_map_get(&program->dim_sites, symbol);
}

const char *fxp_argument_name(fxp_program *program, const fxp_node *node) {
    find_names(program);
    const char *name = fxp_map_get(&program->argument_names, node);
    return name ? name : node->name;
}

const char *fxp_axis_name(fxp_program *program, const fxp_node *node, int axis) {
    const char *name = fxp_argument_name(program, node);
    return axis == FXP_NO_AXIS ? name : fxp_format(program->ctx, "%s.shape[%d]", name, axis);
}

bool fxp_is_generated_name(const char *name) {
    return name[0] == 's' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

const char *fxp_dim_name(fxp_program *program, const fxp_expr *symbol) {
    const fxp_dim_site *site = fxp_is_generated_name(symbol->name) ? fxp_site_of(program, symbol) : NULL;
    return site ? fxp_site_text(program, site) : symbol->name;
}

const char *fxp_site_text(fxp_program *program, const fxp_dim_site *site) {
    fxp_context *ctx = program->ctx;
    const char *name = fxp_axis_name(program, site->input, site->axis);
    if (site->offset)
        name = fxp_format(ctx, "(%s %c %lld)", name, site->offset > 0 ? '-' : '+',
                          (long long)(site->offset > 0 ? site->offset : -site->offset));
    return site->scale > 1 ? fxp_format(ctx, "(%s//%lld)", name, (long long)site->scale) : name;
}

static const char *name_in_python(void *program, const fxp_expr *symbol) {
    return fxp_dim_name(program, symbol);
}

static const char *written(fxp_program *program, const fxp_expr *e, bool symbolic) {
    fxp_buffer out = {.ctx = program->ctx};
    fxp_put_python_expr(&out, e, &(fxp_python_names){name_in_python, program, symbolic});
    return fxp_buffer_text(&out);
}

const char *fxp_python_text(fxp_program *program, const fxp_expr *e) { return written(program, e, false); }
const char *fxp_symbolic_code(fxp_program *program, const fxp_expr *e) { return written(program, e, true); }

const char *fxp_word_for_site(fxp_context *ctx, const fxp_dim_site *site) {
    const fxp_type *type = site->input->annotation;
    const char *input = fxp_is_ascii_name(site->input->name, false) ? site->input->name : "input";
    if (site->axis == FXP_NO_AXIS) return fxp_format(ctx, "%s_value", input);
    const bool is_float = fxp_category_of(type->dtype) >= FXP_CATEGORY_FLOAT;
    const fxp_expr *channels = type->rank == 4 && is_float ? type->sizes[1] : NULL;
    const bool is_image = channels && (fxp_is_int_value(channels, 1) || fxp_is_int_value(channels, 3));
    if (type->rank == 1) return fxp_format(ctx, "%s_len", input);
    if (site->axis == 0) return "batch";
    if (site->axis == 1 && type->rank == (is_float ? 3 : 2)) return "seq_len";
    if (is_image && site->axis > 1) return site->axis == 2 ? "height" : "width";
    return fxp_format(ctx, "%s_dim%d", input, site->axis);
}

const char *fxp_dim_code(fxp_context *ctx, const char *name, fxp_range range) {
    return fxp_format(ctx, "Dim(\"%s\"%s%s)", name,
                      range.min > 0 ? fxp_format(ctx, ", min=%lld", (long long)range.min) : "",
                      range.max != FXP_NO_MAX ? fxp_format(ctx, ", max=%lld", (long long)range.max) : "");
}

const char *fxp_derived_dim_code(fxp_context *ctx, const char *dim, int64_t scale, int64_t offset) {
    if (scale != 1) dim = fxp_format(ctx, "%lld * %s", (long long)scale, dim);
    return offset ? fxp_format(ctx, "%s %c %lld", dim, offset > 0 ? '+' : '-',
                               (long long)(offset > 0 ? offset : -offset))
                  : dim;
}
