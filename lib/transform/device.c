/* Moves a program to another device. */
#include "transform/transform.h"

#include <string.h>

#include "registry/registry.h"
#include "verify/verify.h"

typedef struct move {
    fxp_program *program;
    const char *device, *kind; /* "cuda:1" and "cuda" */
    const fxp_type **claims;   /* by node id: an annotation that has been set aside */
} move;

/* device = type (":" index)? */
static const char *device_kind(fxp_context *ctx, const char *device) {
    static const char kinds[][12] = {"cpu", "cuda", "xpu", "mps", "meta", "hpu", "mtia", "xla", "hip"};
    size_t length = strcspn(device, ":");
    const char *index = device + length, *kind = fxp_intern(ctx, device, length);
    size_t digits = *index ? strspn(index + 1, "0123456789") : 0;
    bool well_formed =
        !*index || (digits && digits <= 2 && !index[1 + digits] && (digits == 1 || index[1] != '0'));
    for (size_t i = 0; well_formed && i < FXP_COUNT(kinds); i++)
        if (strcmp(kinds[i], kind) == 0) return kind;
    fxp_give_up(ctx, FXP_MISUSE, "'%s' is not a device; write cpu, cuda, cuda:1, xpu, mps or meta", device);
}

static const fxp_type *placed(fxp_context *ctx, const fxp_type *type, const char *device) {
    if (!type || (type->kind != FXP_TYPE_TENSOR && !type->count)) return type;
    fxp_type *copy = fxp_copy(ctx, type, 1, sizeof *type);
    if (type->kind == FXP_TYPE_TENSOR) copy->device = device;
    if (type->count) copy->items = FXP_NEW_ARRAY(ctx, const fxp_type *, type->count);
    for (size_t i = 0; i < type->count; i++) copy->items[i] = placed(ctx, type->items[i], device);
    return copy;
}

static bool takes_tensor(const fxp_signature *signature) {
    for (size_t i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == FXP_PARAM_TENSOR) return true;
    return false;
}

/* A factory that names no device makes its tensor on the CPU, so it has to be given one. */
static void move_device_parameter(const move *m, fxp_node *node) {
    fxp_context *ctx = m->program->ctx;
    const fxp_signature *signature = node->op->signature;
    int index = fxp_param_index(signature, "device");
    if (index < 0) return;
    fxp_arg device = {.kind = FXP_ARG_DEVICE, .keyword = fxp_name(ctx, "device"), .text = m->device};
    bool needed = !takes_tensor(signature) && strcmp(m->kind, "cpu") != 0;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        fxp_arg *arg = &node->args[i];
        if (arg->keyword ? arg->keyword != device.keyword : (int)i != index) continue;
        device.keyword = arg->keyword;
        if (needed || arg->kind != FXP_ARG_NONE) *arg = device;
        return;
    }
    if (!needed) return;
    fxp_arg *args = FXP_NEW_ARRAY(ctx, fxp_arg, node->arg_count + 1);
    for (uint32_t i = 0; i < node->arg_count; i++) args[i] = node->args[i];
    args[node->arg_count++] = device;
    node->args = args;
}

/* Reports a kernel of another device. */
static bool can_move(const move *m, const fxp_node *node) {
    static const struct {
        char word[24], kind[8];
    } kernels[] = {{"_for_cpu", "cpu"},
                   {"mkldnn", "cpu"},
                   {"_for_mps", "mps"},
                   {"cudnn_", "cuda"},
                   {"miopen_", "cuda"},
                   {"_flash_attention", "cuda"},
                   {"_efficient_attention", "cuda"}};
    size_t i = 0;
    while (i < FXP_COUNT(kernels) && !strstr(node->target, kernels[i].word)) i++;
    if (i == FXP_COUNT(kernels) || !fxp_starts_with(node->target, "aten.") ||
        strcmp(kernels[i].kind, m->kind) == 0 || strcmp(m->kind, "meta") == 0)
        return true;
    fxp_report_node(m->program->ctx, node, FXP_ERROR, FXP_UNSERIALIZABLE, "%s runs only on %s, not on %s",
                    node->target, kernels[i].kind, m->device)
        ->help = "move the program before run_decompositions() picks a kernel for it";
    return false;
}

static bool names_data(const fxp_program *program, const fxp_type *type) {
    fxp_exprs symbols = {0};
    fxp_collect_type_symbols(program->ctx, type, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA) return true;
    }
    return false;
}

static void move_node(const move *m, fxp_node *node) {
    node->annotation = placed(m->program->ctx, node->annotation, m->device);
    if (node->kind == FXP_CALL) {
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (node->args[i].kind == FXP_ARG_DEVICE) node->args[i].text = m->device;
        if (node->op) move_device_parameter(m, node);
        if (strcmp(node->target, "higher_order.wrap_with_autocast") == 0 && node->arg_count &&
            node->args[0].kind == FXP_ARG_STRING)
            node->args[0].text = m->kind;
    }
    bool inferred =
        node->kind == FXP_CALL ? node->op && node->op->rule : node->kind == FXP_PLACEHOLDER && !node->input;
    if (!inferred || !node->annotation || node->annotation->kind != FXP_TYPE_TENSOR ||
        names_data(m->program, node->annotation))
        return;
    m->claims[node->id] = node->annotation;
    node->annotation = NULL;
}

static bool contradicts(const fxp_program *program, const fxp_type *claim, const fxp_type *type) {
    if (claim->dtype != type->dtype || claim->rank != type->rank) return true;
    for (int axis = 0; axis < type->rank; axis++) {
        const fxp_expr *a = claim->sizes[axis], *b = type->sizes[axis], *zero = program->sym->zero;
        if ((a == zero) != (b == zero) || (a != b && fxp_is_int(a) && fxp_is_int(b))) return true;
    }
    return false;
}

/* Some results differ between devices. The annotations of those are dropped, and the others come back. */
static void restore_claim(const move *m, fxp_node *node) {
    const fxp_type *claim = m->claims[node->id];
    if (!claim || !node->type || contradicts(m->program, claim, node->type)) return;
    node->annotation = node->type->device ? placed(m->program->ctx, claim, node->type->device) : claim;
}

/* The warnings have been given already. */
static void verify_again(fxp_program *program) {
    program->verified = false;
    program->derived_guards.count = program->data_dims.count = 0;
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, fxp_verify_program(program));
    if (!fxp_adopt(program->ctx, &found, FXP_ERROR)) fxp_unwind(program->ctx, FXP_INVALID);
}

static bool moves_user_input(const fxp_graph *graph, const char *device) {
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        const fxp_type *type = node->annotation;
        if (node->input->kind == FXP_INPUT_USER && type && type->kind == FXP_TYPE_TENSOR &&
            strcmp(type->device ? type->device : "cpu", device) != 0)
            return true;
    }
    return false;
}

bool fxp_move_to_device(fxp_program *program, const char *device) {
    fxp_context *ctx = program->ctx;
    move m = {program, fxp_name(ctx, device), device_kind(ctx, device),
              FXP_NEW_ARRAY(ctx, const fxp_type *, program->node_count)};
    /* A tensor on an accelerator always has an index, and PyTorch compares devices with it. */
    if (strcmp(m.kind, "cpu") == 0 || strcmp(m.kind, "meta") == 0)
        m.device = m.kind;
    else if (m.device == m.kind)
        m.device = fxp_name(ctx, fxp_format(ctx, "%s:0", m.kind));
    bool moved = moves_user_input(program->graph, m.device);
    bool movable = true;
    FXP_EACH_NODE (node, program->graph) movable &= node->kind != FXP_CALL || can_move(&m, node);
    if (!movable) fxp_unwind(ctx, FXP_INVALID);
    FXP_EACH_NODE (node, program->graph) move_node(&m, node);
    verify_again(program);
    FXP_EACH_NODE (node, program->graph) restore_claim(&m, node);
    verify_again(program);
    return moved;
}
