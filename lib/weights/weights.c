#include "weights/weights.h"

#include <inttypes.h>

#include "base/limits.h"

const fxp_storage *fxp_entry_storage(fxp_context *ctx, fxp_zip_entry *entry) {
    return fxp_copy(ctx, &(fxp_storage){.size = entry->size, .entry = entry}, 1, sizeof(fxp_storage));
}

void fxp_copy_storage(fxp_zip_writer *writer, const char *name, const fxp_storage *storage) {
    if (storage->entry) {
        fxp_copy_entry(writer, name, storage->entry);
        return;
    }
    fxp_begin_entry(writer, name);
    if (storage->view)
        fxp_stream_weight(fxp_context_of_writer(writer), storage->view, fxp_copy_into_entry, writer);
    else
        fxp_stream_span(fxp_context_of_writer(writer), storage->span, fxp_copy_into_entry, writer);
    fxp_end_entry(writer);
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

uint64_t fxp_weight_reach(const fxp_weight *weight) {
    uint64_t elements = (uint64_t)weight->offset + 1, step, bytes;
    for (int i = 0; i < weight->rank; i++)
        if (__builtin_mul_overflow((uint64_t)weight->sizes[i] - 1, (uint64_t)weight->strides[i], &step) ||
            __builtin_add_overflow(elements, step, &elements))
            return UINT64_MAX;
    return __builtin_mul_overflow(elements, fxp_dtype_info_of(weight->dtype)->bytes, &bytes) ? UINT64_MAX
                                                                                             : bytes;
}

bool fxp_has_strides(const fxp_weight *weight, const int64_t *strides) {
    for (int i = 0; i < weight->rank; i++)
        if (weight->sizes[i] > 1 && weight->strides[i] != strides[i]) return false;
    return true;
}

const char *fxp_view_key(fxp_context *ctx, const fxp_weight *weight) {
    fxp_buffer key = {.ctx = ctx};
    const void *place = weight->storage ? weight->storage : weight->object;
    const int64_t head[] = {(intptr_t)place, weight->dtype, weight->offset, weight->conjugated,
                            weight->negated};
    fxp_put_bytes(&key, head, sizeof head);
    fxp_put_bytes(&key, weight->sizes, (size_t)weight->rank * sizeof(int64_t));
    fxp_put_bytes(&key, weight->strides, (size_t)weight->rank * sizeof(int64_t));
    return fxp_intern(ctx, key.bytes, key.length);
}

fxp_weight fxp_whole_storage(fxp_context *ctx, const fxp_weight *weight) {
    const int64_t shape[] = {(int64_t)(weight->storage->size / fxp_dtype_info_of(weight->dtype)->bytes), 1};
    fxp_weight whole = *weight;
    whole.rank = 1;
    whole.sizes = fxp_copy(ctx, shape, FXP_COUNT(shape), sizeof *shape);
    whole.strides = whole.sizes + 1;
    whole.offset = 0;
    return whole;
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
    if (fxp_weight_reach(weight) > weight->storage->size)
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

bool fxp_is_kept_as_constant(const fxp_input_spec *input) {
    return input->kind == FXP_INPUT_BUFFER ? !input->persistent : input->kind != FXP_INPUT_PARAMETER;
}
