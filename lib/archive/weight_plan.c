/* Decides which weights an archive is to hold, and in what form. */
#include <string.h>

#include "archive/archive.h"
#include "base/limits.h"

/* A stand-in needs numbers for sizes, so a dynamic one is taken at its dim's example or minimum. */
static int64_t sample_size(const fxp_program *program, const fxp_expr *size) {
    if (fxp_is_int(size)) return size->value;
    const fxp_dim *dim = fxp_find_dim(program, size);
    return !dim ? 0 : dim->has_example ? dim->example : dim->range.min > 0 ? dim->range.min : 0;
}

static fxp_weight stand_in(fxp_program *program, const fxp_type *type) {
    if (!type || type->kind != FXP_TYPE_TENSOR) return (fxp_weight){.pickled = true};
    int64_t *sizes = FXP_NEW_ARRAY(program->ctx, int64_t, (size_t)type->rank);
    for (int i = 0; i < type->rank; i++) sizes[i] = sample_size(program, type->sizes[i]);
    return (fxp_weight){.dtype = type->dtype,
                        .rank = type->rank,
                        .sizes = sizes,
                        .strides = fxp_dense_strides(program->ctx, sizes, type->rank),
                        .requires_grad = type->requires_grad};
}

static void add_to_plan(fxp_context *ctx, fxp_weight_plan *plan, fxp_weight weight) {
    /* PyTorch would drop the values of a weight on the meta device. */
    if (weight.device &&
        (strcmp(weight.device, "cpu") == 0 || (weight.storage && strcmp(weight.device, "meta") == 0)))
        weight.device = NULL;
    weight.loads_as_zeros = false;
    fxp_weight *copy = fxp_copy(ctx, &weight, 1, sizeof weight);
    FXP_PUSH(ctx, plan->weights, copy);
    if (!weight.storage || fxp_map_find(&plan->storage_numbers, weight.storage)) return;
    fxp_map_insert(ctx, &plan->storage_numbers, weight.storage)->index = plan->storages.count;
    FXP_PUSH(ctx, plan->storages, weight.storage);
}

/* The axes from the widest stated stride to the narrowest. False unless the type is dense in another order
 * than row-major. */
static bool find_axis_order(const fxp_type *type, int *order) {
    if (!type->strides) return false;
    for (int i = 0; i < type->rank; i++) {
        if (!fxp_is_int(type->strides[i])) return false;
        int at = i;
        for (; at > 0 && type->strides[order[at - 1]]->value < type->strides[i]->value; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    bool permuted = false;
    int64_t step = 1;
    for (int i = type->rank - 1, inner = type->rank; i >= 0; i--) {
        if (type->sizes[order[i]]->value == 1) continue;
        if (type->strides[order[i]]->value != step) return false;
        step *= type->sizes[order[i]]->value;
        permuted = permuted || order[i] > inner;
        inner = order[i];
    }
    return permuted;
}

/* Safetensors are row-major, and the graph's views may rely on the strides that its input states. Tied
 * weights share the rearranged storage, which `done` keeps by the original one. */
static void give_stated_strides(fxp_context *ctx, fxp_weight *weight, const fxp_type *type, fxp_map *done) {
    int order[FXP_MAX_RANK] = {0};
    if (!weight->storage->size || !find_axis_order(type, order)) return;
    size_t rank = (size_t)weight->rank;
    int64_t *sizes = FXP_NEW_ARRAY(ctx, int64_t, 3 * rank), *strides = sizes + rank, *stated = strides + rank;
    for (size_t i = 0; i < rank; i++) {
        sizes[i] = weight->sizes[order[i]];
        strides[i] = weight->strides[order[i]];
        stated[i] = type->strides[i]->value;
    }
    const fxp_storage *storage = fxp_map_get(done, weight->storage);
    if (!storage || memcmp(storage->view->strides, strides, rank * sizeof *strides) != 0) {
        fxp_weight *view = fxp_copy(ctx, weight, 1, sizeof *weight);
        view->sizes = sizes;
        view->strides = strides;
        storage =
            fxp_copy(ctx, &(fxp_storage){.size = weight->storage->size, .view = view}, 1, sizeof *storage);
        fxp_map_set(ctx, done, weight->storage, storage);
    }
    weight->storage = storage;
    weight->strides = stated;
}

static fxp_weight weight_of(fxp_program *program, const fxp_node *node, fxp_map *rearranged) {
    const fxp_input_spec *input = node->input;
    bool described = input->weight && (input->weight->storage || !input->weight->pickled);
    fxp_weight weight = described ? *input->weight : stand_in(program, node->annotation);
    weight.name = input->target;
    weight.is_parameter = input->kind == FXP_INPUT_PARAMETER;
    weight.is_constant = fxp_is_kept_as_constant(input);
    weight.device = node->annotation ? node->annotation->device : NULL;
    if (node->annotation && weight.storage && !weight.storage->entry) {
        weight.requires_grad = node->annotation->requires_grad;
        give_stated_strides(program->ctx, &weight, node->annotation, rearranged);
    }
    return weight;
}

/* A weight that no input takes stays on its device, unless the program has been moved off it. */
static const char *device_for_spare(fxp_context *ctx, const fxp_weight *weight, const fxp_map *devices,
                                    const char *first) {
    const char *own = weight->device ? weight->device : fxp_name(ctx, "cpu");
    return !first || fxp_map_find(devices, own) ? own : first;
}

fxp_weight_plan fxp_plan_weights(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    fxp_weight_plan plan = {0};
    fxp_map planned = {0}, devices = {0}, rearranged = {0};
    const char *first_device = NULL;
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        const char *device = node->annotation ? node->annotation->device : NULL;
        if (device) (void)fxp_map_insert(ctx, &devices, device);
        if (!first_device) first_device = device;
        if (!fxp_takes_weight(node->input) || fxp_map_insert(ctx, &planned, node->input->target)->index++)
            continue;
        add_to_plan(ctx, &plan, weight_of(program, node, &rearranged));
    }
    for (size_t i = 0; program->archive && i < program->archive->weights.count; i++) {
        fxp_weight spare = *program->archive->weights.items[i];
        if ((spare.pickled && !spare.storage) || fxp_map_insert(ctx, &planned, spare.name)->index++) continue;
        spare.device = device_for_spare(ctx, &spare, &devices, first_device);
        add_to_plan(ctx, &plan, spare);
    }
    return plan;
}
