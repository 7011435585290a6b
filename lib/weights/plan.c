/* Decides which weights an archive is to hold, and in what form. */
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "registry/registry.h"
#include "weights/weights.h"

typedef struct planner {
    fxp_program *program;
    fxp_context *ctx;
    const fxp_target *target;
    fxp_archive_layout layout;
    fxp_weight_plan plan;
    fxp_map derived;             /* the view key of the elements that a new storage holds -> that storage */
    fxp_map first_users;         /* a storage of the input -> the first planned weight that came from it */
    const fxp_weight *parted[2]; /* two weights that shared memory, and will not */
} planner;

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

/* A storage with the elements of `view`, which tied weights share. */
static const fxp_storage *derive_storage(planner *p, const fxp_weight *view) {
    fxp_map_slot *slot = fxp_map_insert(p->ctx, &p->derived, fxp_view_key(p->ctx, view));
    if (!slot->value) {
        fxp_storage storage = {.size = fxp_weight_bytes(view),
                               .view = fxp_copy(p->ctx, view, 1, sizeof *view)};
        slot->value = fxp_copy(p->ctx, &storage, 1, sizeof storage);
    }
    return slot->value;
}

/* Only a pickle can say that values are conjugated or negated, so elsewhere they are written out. */
static void resolve_signs(planner *p, fxp_weight *weight) {
    bool pickled = p->layout == FXP_LAYOUT_FLAT || p->layout == FXP_LAYOUT_PICKLED;
    if (pickled || !weight->storage || (!weight->conjugated && !weight->negated)) return;
    fxp_weight whole = fxp_whole_storage(p->ctx, weight);
    weight->storage = derive_storage(p, &whole);
    weight->conjugated = weight->negated = false;
}

/* The axes from the widest stride to the narrowest. */
static void find_axis_order(const int64_t *strides, int rank, int *order) {
    for (int i = 0; i < rank; i++) {
        int at = i;
        for (; at > 0 && strides[order[at - 1]] < strides[i]; at--) order[at] = order[at - 1];
        order[at] = i;
    }
}

const int64_t *fxp_stated_dense_strides(fxp_context *ctx, const fxp_type *type) {
    if (!type->strides && !type->contiguous) return NULL;
    int64_t sizes[FXP_MAX_RANK] = {0}, *strides = FXP_NEW_ARRAY(ctx, int64_t, (size_t)type->rank), step = 1;
    for (int i = 0; i < type->rank; i++) {
        if (!fxp_is_int(type->sizes[i]) || (type->strides && !fxp_is_int(type->strides[i]))) return NULL;
        sizes[i] = type->sizes[i]->value;
        if (type->strides) strides[i] = type->strides[i]->value;
    }
    if (!type->strides) return fxp_dense_strides(ctx, sizes, type->rank);
    int order[FXP_MAX_RANK] = {0};
    find_axis_order(strides, type->rank, order);
    for (int i = type->rank - 1; i >= 0; i--)
        if (sizes[order[i]] != 1 &&
            (strides[order[i]] != step || __builtin_mul_overflow(step, sizes[order[i]], &step)))
            return NULL;
    return strides;
}

/* The graph's views may rely on the strides that its input states, and a file may have others. */
static void give_stated_strides(planner *p, fxp_weight *weight, const fxp_type *type) {
    const int64_t *stated = fxp_stated_dense_strides(p->ctx, type);
    size_t rank = (size_t)weight->rank;
    if (!stated && !type->strides && !p->program->strides_unknown)
        stated = fxp_dense_strides(p->ctx, weight->sizes, weight->rank);
    if (!stated || !fxp_weight_bytes(weight) || fxp_has_strides(weight, stated)) return;
    int order[FXP_MAX_RANK] = {0};
    find_axis_order(stated, weight->rank, order);
    int64_t *sizes = FXP_NEW_ARRAY(p->ctx, int64_t, 2 * rank), *strides = sizes + rank;
    for (size_t i = 0; i < rank; i++) {
        sizes[i] = weight->sizes[order[i]];
        strides[i] = weight->strides[order[i]];
    }
    fxp_weight view = *weight;
    view.sizes = sizes;
    view.strides = strides;
    weight->storage = derive_storage(p, &view);
    weight->strides = stated;
    weight->offset = 0;
    weight->conjugated = weight->negated = false;
}

/* PyTorch gives an entry one dtype, and shares none between the state dict and the constants. */
static bool share_memory(const planner *p, const fxp_weight *a, const fxp_weight *b) {
    return a->storage == b->storage &&
           (p->layout == FXP_LAYOUT_FXPORT || (a->dtype == b->dtype && a->is_constant == b->is_constant));
}

/* NULL for the CPU. PyTorch would drop the values of a weight on the meta device. */
static const char *device_to_write(const fxp_weight *weight) {
    const char *device = weight->device;
    return device && (strcmp(device, "cpu") == 0 || (weight->storage && strcmp(device, "meta") == 0))
               ? NULL
               : device;
}

/* `weight` is what has become of `source`, which is NULL for a stand-in. */
static void add_to_plan(planner *p, fxp_weight weight, const fxp_weight *source) {
    fxp_context *ctx = p->ctx;
    weight.device = device_to_write(&weight);
    weight.loads_as_zeros = false;
    resolve_signs(p, &weight);
    bool moved = source && weight.device != device_to_write(source);
    if (!source || moved || weight.attached || weight.name != source->name ||
        weight.is_parameter != source->is_parameter || weight.is_constant != source->is_constant)
        weight.list = NULL;
    if (moved && weight.pickled && weight.storage && !weight.embedded)
        fxp_error(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "'%s' is a pickled object, which fxport cannot move to another device", weight.name)
            ->help = "move the model in PyTorch, and export it again";
    fxp_weight *copy = fxp_copy(ctx, &weight, 1, sizeof weight);
    FXP_PUSH(ctx, p->plan.weights, copy);
    if (!source || !weight.storage) return;
    const fxp_weight *first = fxp_map_get(&p->first_users, source->storage);
    if (!first) fxp_map_set(ctx, &p->first_users, source->storage, copy);
    if (first && !share_memory(p, first, copy)) {
        p->parted[0] = first;
        p->parted[1] = copy;
    }
    if (fxp_map_find(&p->plan.storage_numbers, weight.storage)) return;
    fxp_map_insert(ctx, &p->plan.storage_numbers, weight.storage)->index =
        p->plan.first_number + p->plan.storages.count;
    FXP_PUSH(ctx, p->plan.storages, weight.storage);
}

static void plan_input(planner *p, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    const fxp_type *type = node->annotation;
    bool described = input->weight && (input->weight->storage || !input->weight->pickled);
    fxp_weight weight = described ? *input->weight : stand_in(p->program, type);
    weight.name = input->target;
    weight.is_parameter = input->kind == FXP_INPUT_PARAMETER;
    weight.is_constant = fxp_is_kept_as_constant(input);
    weight.device = type ? type->device : NULL;
    if (!weight.storage && !weight.object) weight.object = fxp_tie_of(node);
    if (type && weight.storage && weight.attached) {
        if (!weight.storage->entry) weight.requires_grad = type->requires_grad;
        give_stated_strides(p, &weight, type);
    }
    add_to_plan(p, weight, described ? input->weight : NULL);
}

/* A weight that no input takes stays on its device, unless the program has been moved off it. */
static const char *device_for_spare(fxp_context *ctx, const fxp_weight *weight, const fxp_map *devices,
                                    const char *first) {
    if (weight->pickled) return weight->device;
    const char *own = weight->device ? weight->device : fxp_name(ctx, "cpu");
    return !first || fxp_map_find(devices, own) ? own : first;
}

static void plan_all(planner *p) {
    const fxp_program *program = p->program;
    fxp_context *ctx = p->ctx;
    fxp_map planned = {0}, devices = {0};
    const char *first_device = NULL;
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        const char *device = node->annotation ? node->annotation->device : NULL;
        if (device) (void)fxp_map_insert(ctx, &devices, device);
        if (!first_device) first_device = device;
        if (fxp_takes_weight(node->input) && !fxp_map_insert(ctx, &planned, node->input->target)->index++)
            plan_input(p, node);
    }
    for (size_t i = 0; program->archive && i < program->archive->weights.count; i++) {
        const fxp_weight *source = program->archive->weights.items[i];
        fxp_weight spare = *source;
        if ((spare.pickled && !spare.storage) || fxp_map_insert(ctx, &planned, spare.name)->index++) continue;
        spare.device = device_for_spare(ctx, &spare, &devices, first_device);
        if (!spare.storage && !spare.object) spare.object = spare.name;
        add_to_plan(p, spare, source);
    }
}

/* A compiled model names its own entries, weight_7 and the like, among the program's. */
static size_t first_free_number(const fxp_archive *archive) {
    size_t number = archive ? archive->numbers_taken : 0;
    for (size_t i = 0; archive && i < archive->carried.count; i++) {
        const char *name = archive->carried.items[i].name, *tail = strrchr(name, '_');
        if (!tail || !fxp_starts_with(name, "data/")) continue;
        char *end;
        unsigned long taken = strtoul(tail + 1, &end, 10);
        if (end > tail + 1 && !*end && taken >= number && taken < INT32_MAX) number = taken + 1;
    }
    return number;
}

/* fxport cannot pickle anew what it does not understand, so such a weight travels in a copy of its whole
 * pickle, and only while nothing else in that has changed. */
static void settle_pickle(planner *p, bool constants) {
    const fxp_weight *embedded = NULL, *changed = NULL;
    fxp_zip_entry *list = NULL;
    bool has_attributes = false;
    for (size_t i = 0; i < p->plan.weights.count; i++) {
        const fxp_weight *weight = p->plan.weights.items[i];
        if (weight->is_constant != constants) continue;
        if (weight->embedded && !embedded) embedded = weight;
        if (!weight->list && !changed) changed = weight;
        has_attributes |= weight->has_attributes;
        list = weight->list;
    }
    if (!embedded && (!has_attributes || p->layout == FXP_LAYOUT_RAW)) return;
    if (!changed && p->layout != FXP_LAYOUT_FXPORT) p->plan.copied[constants] = list;
    if (!embedded || p->plan.copied[constants]) return;
    const char *why = changed ? fxp_format(p->ctx, "and '%s' in that would change", changed->name)
                              : "for which the target fxport has no place";
    fxp_error(p->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
              "'%s' is not a plain tensor, so it can be kept only by copying PyTorch's whole pickle, %s",
              embedded->name, why)
        ->help = "export for a PyTorch release without --weights or --device, or make the change in PyTorch";
}

/* Weights are no part of the graph, so the lowering has not seen what they are. */
static void refuse_unfit(const planner *p, const fxp_weight *weight) {
    if (!p->target->releases || weight->embedded) return;
    fxp_release release = fxp_oldest_of(p->target->releases);
    if (weight->pickled && p->layout != FXP_LAYOUT_RAW)
        fxp_error(p->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "PyTorch %s cannot load '%s', which is a pickle of its own; pass --target torch",
                  fxp_release_name(release), weight->name);
    if (!weight->pickled && p->target->releases & ~fxp_dtype_releases(weight->dtype))
        fxp_error(p->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE, "PyTorch %s cannot load '%s', of dtype %s",
                  fxp_release_name(release), weight->name, fxp_dtype_info_of(weight->dtype)->name);
}

fxp_weight_plan fxp_plan_weights(fxp_program *program, const fxp_target *target) {
    planner p = {.program = program,
                 .ctx = program->ctx,
                 .target = target,
                 .layout = fxp_target_layout(target),
                 .plan = {.first_number = first_free_number(program->archive)}};
    plan_all(&p);
    settle_pickle(&p, false);
    settle_pickle(&p, true);
    for (size_t i = 0; i < p.plan.weights.count; i++) refuse_unfit(&p, p.plan.weights.items[i]);
    if (p.parted[0] && !p.plan.copied[p.parted[0]->is_constant] && fxp_may_change_weights(program))
        fxp_error(p.ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "'%s' and '%s' share memory in a way that the target %s cannot hold, and the program "
                  "writes in place",
                  p.parted[0]->name, p.parted[1]->name, target->name)
            ->help = "derive one from the other in forward(), or clone it";
    return p.plan;
}
