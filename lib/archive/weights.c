/* A weight's geometry, and the plan of what an archive is to hold. */
#include <inttypes.h>
#include <string.h>

#include "archive/archive.h"
#include "base/limits.h"

const fxp_storage *fxp_entry_storage(fxp_context *ctx, fxp_zip_entry *entry) {
    return fxp_copy(ctx, &(fxp_storage){.size = entry->size, .entry = entry}, 1, sizeof(fxp_storage));
}

void fxp_copy_storage(fxp_zip_writer *writer, const char *name, const fxp_storage *storage) {
    if (storage->entry)
        fxp_copy_entry(writer, name, storage->entry);
    else
        fxp_copy_span(writer, name, storage->span);
}

const int64_t *fxp_dense_strides(fxp_context *ctx, const int64_t *sizes, int rank) {
    int64_t *strides = FXP_NEW_ARRAY(ctx, int64_t, (size_t)rank), step = 1;
    for (int i = rank - 1; i >= 0; i--) {
        strides[i] = step;
        /* fxp_weight_fault refuses sizes that overflow. */
        if (sizes[i] > 1 && __builtin_mul_overflow(step, sizes[i], &step)) step = INT64_MAX;
    }
    return strides;
}

/* Saturates. */
uint64_t fxp_weight_bytes(const fxp_weight *weight) {
    if (weight->pickled) return weight->storage ? weight->storage->size : 0;
    uint64_t bytes = fxp_dtype_info_of(weight->dtype)->bytes;
    for (int i = 0; i < weight->rank; i++)
        if (__builtin_mul_overflow(bytes, (uint64_t)weight->sizes[i], &bytes)) bytes = UINT64_MAX;
    return bytes;
}

bool fxp_has_values(const fxp_weight *weight) {
    return weight->storage || (!weight->pickled && !fxp_weight_bytes(weight));
}

/* One past the last byte that a non-empty weight reaches; saturates. */
static uint64_t reach_of(const fxp_weight *weight) {
    uint64_t elements = (uint64_t)weight->offset + 1, step, bytes;
    for (int i = 0; i < weight->rank; i++)
        if (__builtin_mul_overflow((uint64_t)weight->sizes[i] - 1, (uint64_t)weight->strides[i], &step) ||
            __builtin_add_overflow(elements, step, &elements))
            return UINT64_MAX;
    return __builtin_mul_overflow(elements, fxp_dtype_info_of(weight->dtype)->bytes, &bytes) ? UINT64_MAX
                                                                                             : bytes;
}

const char *fxp_weight_fault(fxp_context *ctx, const fxp_weight *weight) {
    if (weight->pickled) return NULL;
    if (!weight->dtype) return "has no dtype";
    if (weight->rank < 0 || weight->rank > FXP_MAX_RANK)
        return fxp_format(ctx, "has more than %d dims", FXP_MAX_RANK);
    if (weight->offset < 0) return "has a negative offset";
    for (int i = 0; i < weight->rank; i++)
        if (weight->sizes[i] < 0 || weight->strides[i] < 0) return "has a negative size or stride";
    uint64_t bytes = fxp_weight_bytes(weight);
    if (!bytes || !weight->storage) return NULL;
    if (reach_of(weight) > weight->storage->size)
        return fxp_format(ctx, "is %s, and its offset and strides reach past its %" PRIu64 " bytes",
                          fxp_weight_type_text(ctx, weight), weight->storage->size);
    return bytes > FXP_MAX_WEIGHT_BYTES ? "has impossibly many elements" : NULL;
}

const char *fxp_weight_type_text(fxp_context *ctx, const fxp_weight *weight) {
    if (weight->pickled) return "a pickled object";
    fxp_buffer out = {.ctx = ctx};
    fxp_putf(&out, "%s[", fxp_dtype_text(weight->dtype));
    for (int i = 0; i < weight->rank; i++) fxp_putf(&out, "%s%" PRId64, i ? ", " : "", weight->sizes[i]);
    fxp_put_char(&out, ']');
    return out.bytes;
}

bool fxp_takes_weight(const fxp_input_spec *input) {
    return input->kind != FXP_INPUT_USER && input->kind != FXP_INPUT_TOKEN;
}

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

static fxp_weight weight_of(fxp_program *program, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    bool described = input->weight && (input->weight->storage || !input->weight->pickled);
    fxp_weight weight = described ? *input->weight : stand_in(program, node->annotation);
    weight.name = input->target;
    weight.is_parameter = input->kind == FXP_INPUT_PARAMETER;
    weight.is_constant = fxp_is_kept_as_constant(input);
    weight.device = node->annotation ? node->annotation->device : NULL;
    return weight;
}

bool fxp_is_kept_as_constant(const fxp_input_spec *input) {
    return input->kind == FXP_INPUT_BUFFER ? !input->persistent : input->kind != FXP_INPUT_PARAMETER;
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
    fxp_map planned = {0}, devices = {0};
    const char *first_device = NULL;
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        const char *device = node->annotation ? node->annotation->device : NULL;
        if (device) (void)fxp_map_insert(ctx, &devices, device);
        if (!first_device) first_device = device;
        if (!fxp_takes_weight(node->input) || fxp_map_insert(ctx, &planned, node->input->target)->index++)
            continue;
        add_to_plan(ctx, &plan, weight_of(program, node));
    }
    for (size_t i = 0; program->archive && i < program->archive->weights.count; i++) {
        fxp_weight spare = *program->archive->weights.items[i];
        if (fxp_map_insert(ctx, &planned, spare.name)->index++) continue;
        spare.device = device_for_spare(ctx, &spare, &devices, first_device);
        add_to_plan(ctx, &plan, spare);
    }
    return plan;
}
