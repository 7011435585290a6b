/* Weights, as raw entries with a JSON list from 2.10, and in a torch.save file before. */
#include <string.h>

#include "graph/enumerators.h"
#include "torch/read/saved_file.h"
#include "torch/write/payloads.h"
#include "torch/write/pickler.h"

static void put_sizes(fxp_buffer *out, const char *key, const int64_t *sizes, int count) {
    fxp_put(out, key);
    for (int i = 0; i < count; i++) {
        fxp_put(out, i ? ",{\"as_int\":" : "{\"as_int\":");
        fxp_put_int(out, sizes[i]);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_tensor_meta(fxp_buffer *out, const fxp_weight *weight) {
    fxp_put(out, "{\"dtype\":");
    fxp_put_int(out, fxp_dtype_info_of(weight->dtype)->torch_number);
    put_sizes(out, ",\"sizes\":[", weight->sizes, weight->rank);
    fxp_put(out, fxp_loads_with_grad(weight) ? ",\"requires_grad\":true" : ",\"requires_grad\":false");
    fxp_put(out, ",\"device\":");
    fxp_put_torch_device(out, !weight->pickled && fxp_loads_as_meta(weight) ? "meta" : weight->device);
    /* Without a storage, the loader views a dense tensor of this shape. */
    put_sizes(out, ",\"strides\":[",
              weight->storage && weight->strides ? weight->strides
                                                 : fxp_dense_strides(out->ctx, weight->sizes, weight->rank),
              weight->rank);
    fxp_put(out, ",\"storage_offset\":{\"as_int\":");
    fxp_put_int(out, weight->storage ? weight->offset : 0);
    fxp_putf(out, "},\"layout\":%d}", FXP_STRIDED);
}

/* The loader tells what kind of object a constant is from the name of its entry. A script object is saved as
 * a ZIP, and an opaque one as a bare pickle. */
static const char *file_prefix(const fxp_weight *weight) {
    if (!weight->is_constant) return "weight_";
    if (weight->dtype) return "tensor_";
    return !weight->storage || fxp_is_saved_zip(weight->storage->entry) ? "custom_obj_" : "opaque_obj_";
}

static void put_payload(fxp_buffer *out, const fxp_weight *weight, const char *file) {
    fxp_put_quoted(out, weight->name);
    fxp_putf(out, ":{\"path_name\":\"%s\",\"is_param\":%s,\"use_pickle\":%s,\"tensor_meta\":", file,
             weight->is_parameter ? "true" : "false", weight->pickled ? "true" : "false");
    if (weight->dtype)
        put_tensor_meta(out, weight);
    else
        fxp_put(out, "null");
    fxp_put_char(out, '}');
}

void fxp_write_raw_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                           fxp_zip_writer *writer, const char *name) {
    const char *part = constants ? "constants" : "weights";
    fxp_buffer config = {.ctx = ctx};
    fxp_storage_files files = {0};
    fxp_put(&config, "{\"config\":{");
    for (size_t i = 0; i < plan->weights.count; i++) {
        const fxp_weight *weight = plan->weights.items[i];
        if (weight->is_constant != constants) continue;
        size_t known = files.first_users.count, number = fxp_storage_file(ctx, &files, weight);
        const char *entry =
            fxp_format(ctx, "data/%s/%s%zu", part, file_prefix(weight), plan->first_number + number);
        if (known) fxp_put_char(&config, ',');
        put_payload(&config, weight, strrchr(entry, '/') + 1);
        if (number == known && weight->storage) fxp_copy_storage(writer, entry, weight->storage);
        if (number == known && !weight->storage) fxp_add_entry(writer, entry, "", 0);
    }
    fxp_put(&config, "}}");
    fxp_add_entry(writer, name, config.bytes, config.length);
}

void fxp_write_pickled_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                               fxp_zip_writer *writer, const char *name) {
    fxp_pickler p = fxp_new_pickler(ctx);
    fxp_pickle_begin(&p, FXP_PY_DICT);
    for (size_t i = 0; i < plan->weights.count; i++) {
        const fxp_weight *weight = plan->weights.items[i];
        if (weight->is_constant != constants) continue;
        fxp_pickle_string(&p, weight->name);
        fxp_pickle_weight(&p, weight);
    }
    fxp_pickle_end(&p, FXP_PY_DICT);
    fxp_write_pickled(&p, writer, name);
}
