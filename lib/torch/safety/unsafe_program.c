/* PyTorch turns a graph into Python source and runs that. Much text goes into it as it is. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/python_code.h"
#include "torch/safety/unsafe.h"

typedef struct auditor {
    fxp_program *program;
    fxp_context *ctx;
    fxp_unsafe_observer *observe;
    void *state;
    bool has_examples;
    fxp_map targets, stacks; /* already judged */
} auditor;

static void note(const auditor *a, const char *what, const char *text, const char *effect) {
    a->observe(a->state, fxp_format(a->ctx, "%s %s, which %s", what, fxp_code_excerpt(a->ctx, text), effect));
}

static void note_spliced(const auditor *a, const char *what, const char *text) {
    note(a, what, text, FXP_IS_SPLICED);
}

/* A path becomes getattr(self, "a"), whose brackets are enough for a call once the quotes are ended. */
static void audit_path(const auditor *a, const char *what, const char *path) {
    if (path && strpbrk(path, "\"\\\n\r")) note_spliced(a, what, path);
}

/* A keyword of forward need not be a name; PyTorch then fails, which is harmless unless it can do more. */
static void audit_parameter(const auditor *a, const char *name) {
    if (name && strpbrk(name, "()[]=:;#'\"\\\n\r")) note_spliced(a, "gives forward the parameter", name);
}

/* The reader of PyTorch's record judges targets as they were written. These are canonical: aten.add.Tensor.
 */
static void audit_target(auditor *a, const char *target) {
    if (fxp_map_insert(a->ctx, &a->targets, target)->index++) return;
    if (fxp_starts_with(target, "torch.") && !fxp_target_danger(a->program, target)) return;
    bool is_operator =
        strchr(target, '.') != strrchr(target, '.') || fxp_starts_with(target, "higher_order.");
    const char *danger =
        fxp_target_danger(a->program, is_operator ? fxp_format(a->ctx, "torch.ops.%s", target) : target);
    if (danger) note(a, "calls", target, danger);
}

static void audit_operator_arguments(auditor *a, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == FXP_ARG_OPERATOR) audit_target(a, args[i].text);
        if (fxp_is_sequence(&args[i])) audit_operator_arguments(a, args[i].items, args[i].count);
    }
}

static void audit_input(const auditor *a, const fxp_input_spec *input) {
    /* Our own writer refuses such a name. */
    if (a->program->form == FXP_FORM_TORCH_ARCHIVE) audit_path(a, "has a weight named", input->target);
    const char *text = input->value && input->value->kind == FXP_ARG_STRING ? input->value->text : "";
    if (a->has_examples && strpbrk(text, "'\"") && fxp_can_act_as_code(text))
        note_spliced(a, "has the constant input", text);
}

static void audit_calls(auditor *a, const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph) {
        const char *modules = fxp_find_note(&node->notes, FXP_NOTE_MODULE_STACK);
        if (modules && !fxp_map_insert(a->ctx, &a->stacks, modules)->index++)
            audit_path(a, "has the module path", modules);
        if (node->kind != FXP_CALL || !node->type || a->program->form == FXP_FORM_TORCH_ARCHIVE) continue;
        audit_target(a, node->target);
        audit_operator_arguments(a, node->args, node->arg_count);
    }
}

static void note_import(const auditor *a, const fxp_tree *module) {
    note(a, "has a call structure that names", fxp_tree_string(module) ? module->text : "",
         "the loader would import");
}

/* A context may name an enum or the factory of a defaultdict, and then its module is imported. */
static void audit_context(const auditor *a, const fxp_tree *context) {
    const fxp_tree *module = fxp_tree_member(context, "default_factory_module");
    const char *factory = fxp_tree_string(fxp_tree_member(context, "default_factory_name"));
    bool is_container = fxp_tree_string(module) && strcmp(module->text, "builtins") == 0 && factory &&
                        fxp_is_listed(factory, strlen(factory), "bool int float str tuple list dict set ");
    if (module && !is_container) note_import(a, module);
    if (fxp_tree_member(context, "__enum__")) note_import(a, fxp_tree_member(context, "fqn"));
    for (size_t i = 0; i < fxp_tree_count(context); i++) audit_context(a, fxp_tree_item(context, i));
}

/* What fxport cannot parse, Python still might. */
static void note_unparsed(const auditor *a, const char *text) {
    if (text && strchr(text, '{')) note(a, "has the call structure", text, "cannot be shown to be harmless");
}

static void audit_pytree(const auditor *a, const fxp_pytree *tree, bool is_keywords, bool is_call) {
    const fxp_tree *context = tree->context;
    if (!context) note_unparsed(a, fxp_tree_string(tree->dumped));
    audit_context(a, context);
    for (size_t i = 0; is_keywords && i < fxp_tree_count(context); i++)
        audit_parameter(a, fxp_tree_string(fxp_tree_item(context, i)));
    if (is_keywords && fxp_tree_count(context) && context->kind != FXP_TREE_ARRAY)
        note_spliced(a, "gives forward the parameters", fxp_tree_text(a->ctx, context));
    for (size_t i = 0; i < tree->children.count; i++)
        audit_pytree(a, tree->children.items[i], is_call && i == 1, false);
}

static void audit_treespec(const auditor *a, const fxp_treespec *spec, bool is_call) {
    if (spec->root)
        audit_pytree(a, spec->root, false, is_call);
    else
        note_unparsed(a, spec->text);
}

/* The arguments of a module's signature are read as a node's are, so they could hold a whole subgraph. */
static void audit_module_arguments(const auditor *a, const fxp_tree *tree) {
    if (fxp_tree_member(tree, "as_graph"))
        note(a, "has a subgraph in a module's signature,", fxp_tree_text(a->ctx, tree),
             "would be compiled unchecked");
    else
        for (size_t i = 0; i < fxp_tree_count(tree); i++) audit_module_arguments(a, fxp_tree_item(tree, i));
}

static void audit_module_call(const auditor *a, const fxp_module_call *call) {
    audit_path(a, "has the module path", call->path);
    audit_treespec(a, &call->in, true);
    audit_treespec(a, &call->out, false);
    for (size_t i = 0; call->names && i < call->names->count; i++) audit_parameter(a, call->names->items[i]);
    audit_module_arguments(a, call->signature);
}

static void audit_call_structure(const auditor *a) {
    const fxp_call_structure *call = &a->program->call;
    audit_module_call(a, &call->root);
    for (size_t i = 0; i < call->modules.count; i++) audit_module_call(a, &call->modules.items[i]);
    const char *text = fxp_find_note(&a->program->notes, FXP_NOTE_MODULE_CALLS);
    if (text && !call->modules.count && strpbrk(text, "{\\"))
        note(a, "has the module calls", text, "cannot be shown to be harmless");
}

static void audit_guard(const auditor *a, const char *code) {
    if (code && !fxp_is_plain_guard(code))
        note(a, "has the guard", code, "is more than a comparison of sizes, and which ep.module() would run");
}

static void audit_guards(const auditor *a) {
    for (size_t i = 0; i < a->program->guards.count; i++) audit_guard(a, a->program->guards.items[i].code);
    const char *text = fxp_find_note(&a->program->notes, FXP_NOTE_GUARDS_CODE);
    const fxp_tree *lines = fxp_parse_tree(a->ctx, text);
    if (text && !lines) note(a, "has the guards", text, "cannot be shown to be harmless");
    for (size_t i = 0; i < fxp_tree_count(lines); i++)
        audit_guard(a, fxp_tree_string(fxp_tree_item(lines, i)));
}

void fxp_find_unsafe_text(fxp_program *program, bool has_examples, fxp_unsafe_observer *observe,
                          void *state) {
    auditor a = {.program = program,
                 .ctx = program->ctx,
                 .observe = observe,
                 .state = state,
                 .has_examples = has_examples};
    for (size_t i = 0; i < program->graph->placeholders.count; i++)
        audit_input(&a, program->graph->placeholders.items[i]->input);
    audit_calls(&a, program->graph);
    audit_call_structure(&a);
    audit_guards(&a);
}
