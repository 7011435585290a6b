#include "torch/read/weight_lists.h"

#include <string.h>

#include "torch/python_code.h"
#include "torch/read/saved_file.h"
#include "torch/read/torch_read.h"

static const int64_t *integers(fxp_context *ctx, const fxp_torch_size *sizes, int count) {
    int64_t *values = FXP_NEW_ARRAY(ctx, int64_t, (size_t)count);
    for (int i = 0; i < count; i++) {
        if (sizes[i].text) return NULL;
        values[i] = sizes[i].value.integer;
    }
    return values;
}

bool fxp_describe_weight(fxp_context *ctx, fxp_weight *weight, const fxp_tensor_meta *meta) {
    const int64_t *sizes = integers(ctx, meta->sizes, meta->rank);
    const int64_t *strides = integers(ctx, meta->strides, meta->stride_count);
    if (!sizes || !strides || meta->stride_count != meta->rank || meta->offset.text) return false;
    weight->dtype = meta->dtype;
    weight->rank = meta->rank;
    weight->sizes = sizes;
    weight->strides = strides;
    weight->offset = meta->offset.value.integer;
    weight->device = meta->device;
    weight->requires_grad = meta->requires_grad;
    return true;
}

void fxp_require_little_endian(const fxp_zip *zip, const char *folder) {
    fxp_zip_entry *order = fxp_find_entry(zip, folder, "byteorder");
    if (order && order->size == strlen("big") && strcmp(fxp_read_entry(order), "big") == 0)
        fxp_fatal(zip->ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
                  "%s says that the weights are big-endian, and fxport reads only little-endian ones",
                  order->name);
}

/* A constant input's value and an object's class are arguments too, and are written anew from those. */
static bool repeats_the_graph(const fxp_skipped_field *field) {
    return (strcmp(field->key, "value") == 0 && strcmp(field->within, "an entry of the signature") == 0) ||
           (strcmp(field->key, "custom_obj_values") == 0 && strcmp(field->within, "a graph") == 0);
}

void fxp_note_skipped_fields(fxp_archive *archive, const fxp_json_reader *json) {
    for (size_t i = 0; i < json->skipped.count; i++) {
        const fxp_skipped_field *field = &json->skipped.items[i];
        if (repeats_the_graph(field)) continue;
        const char *what = fxp_format(json->ctx, "the field %s of %s in %s",
                                      fxp_code_excerpt(json->ctx, field->key), field->within, json->name);
        FXP_PUSH(json->ctx, archive->unknown_fields, (fxp_unknown_field){what, field->empty});
    }
}

typedef struct lister {
    fxp_archive *archive;
    fxp_json_reader json;
    const char *folder;
    fxp_map storages; /* entry -> storage */
    fxp_map empty;    /* entry -> its first weight */
    fxp_map pickles;  /* the entries that have been noted */
} lister;

static void note_pickled(lister *l, const fxp_weight *weight, fxp_zip_entry *entry) {
    fxp_context *ctx = l->json.ctx;
    fxp_map_insert(ctx, &l->pickles, entry);
    const char *imported = fxp_first_unsafe_name(entry);
    fxp_note_unsafe(l->archive, entry->name, "holds %s as a pickle, which is loaded without restriction%s%s",
                    fxp_code_excerpt(ctx, weight->name), imported ? " and imports " : "",
                    imported ? fxp_code_excerpt(ctx, imported) : "");
}

static void attach_storage(lister *l, fxp_weight *weight, const char *path) {
    fxp_context *ctx = l->json.ctx;
    fxp_zip_entry *entry = fxp_find_entry(l->archive->zip, l->folder, path);
    if (*path == '/' || strchr(path, '\\') || strstr(path, ".."))
        fxp_note_unsafe(l->archive, l->json.name, "looks for %s outside its folder, at %s",
                        fxp_code_excerpt(ctx, weight->name), fxp_code_excerpt(ctx, path));
    if (!entry)
        fxp_json_fail(&l->json, "the values of %s are in %s, which is not there",
                      fxp_code_excerpt(ctx, weight->name), fxp_code_excerpt(ctx, path));
    fxp_map_insert(ctx, &l->archive->understood, entry);
    if (!weight->pickled && !entry->size) {
        weight->loads_as_zeros = strcmp(weight->device, "meta") != 0;
        weight->zeros_of = fxp_map_get(&l->empty, entry);
        if (!weight->zeros_of) fxp_map_set(ctx, &l->empty, entry, weight);
        return;
    }
    if (!weight->pickled && strcmp(weight->device, "meta") == 0) return;
    if (weight->pickled && !fxp_map_find(&l->pickles, entry)) note_pickled(l, weight, entry);
    weight->storage = fxp_map_get(&l->storages, entry);
    if (!weight->storage) weight->storage = fxp_entry_storage(ctx, entry);
    fxp_map_set(ctx, &l->storages, entry, weight->storage);
}

/* payload = {"path_name": string, "is_param": bool, "use_pickle": bool, "tensor_meta": tensor | null} */
static void read_payload(lister *l, fxp_weight *weight) {
    enum { PATH, IS_PARAMETER, PICKLED, META };
    static const fxp_json_shape shape = {
        "a weight", 4, {"path_name", "is_param", "use_pickle", "tensor_meta"}};
    fxp_json_reader *json = &l->json;
    const char *path = "";
    bool described = false;
    fxp_tensor_meta meta;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        switch (object.field) {
        case PATH: path = fxp_json_string(json); break;
        case IS_PARAMETER: weight->is_parameter = fxp_json_bool(json); break;
        case PICKLED: weight->pickled = fxp_json_bool(json); break;
        default:
            if (fxp_json_accept_null(json)) break;
            fxp_read_tensor_meta(json, &meta);
            described = fxp_describe_weight(json->ctx, weight, &meta);
        }
    }
    /* The loader unpickles these for their names alone. */
    if (weight->is_constant && (fxp_starts_with(path, "custom_obj_") || fxp_starts_with(path, "opaque_obj_")))
        weight->pickled = true;
    if (!described && !weight->pickled)
        fxp_json_fail(json, "%s has no fixed sizes", fxp_code_excerpt(json->ctx, weight->name));
    attach_storage(l, weight, path);
}

void fxp_list_raw_weights(fxp_archive *archive, fxp_zip_entry *config, bool constants, fxp_weights *weights) {
    static const fxp_json_shape shape = {"the list of weights", 1, {"config"}};
    fxp_context *ctx = archive->zip->ctx;
    lister l = {.archive = archive,
                .json = fxp_json_of_entry(config),
                .folder = fxp_format(ctx, "%sdata/%s/", archive->root, constants ? "constants" : "weights")};
    fxp_map listed = {0};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(&l.json, &object);) {
        for (const char *name; (name = fxp_json_key(&l.json, listed.count)) != NULL;) {
            if (fxp_map_find(&listed, name))
                fxp_json_fail(&l.json, "%s is listed twice", fxp_code_excerpt(ctx, name));
            fxp_map_insert(ctx, &listed, name);
            fxp_weight *weight = FXP_NEW(ctx, fxp_weight);
            *weight = (fxp_weight){.name = name, .is_constant = constants};
            read_payload(&l, weight);
            FXP_PUSH(ctx, *weights, weight);
        }
    }
    fxp_json_finish(&l.json);
    fxp_note_skipped_fields(archive, &l.json);
}

fxp_zip_entry *fxp_find_weight_list(const fxp_archive *archive, bool constants) {
    if (archive->layout == FXP_LAYOUT_FXPORT) return NULL;
    const fxp_entry_names names = fxp_name_entries(archive->zip->ctx, archive->layout, archive->model);
    fxp_zip_entry *pickle = fxp_find_entry(archive->zip, archive->root, names.pickles[constants]);
    return pickle ? pickle : fxp_find_entry(archive->zip, archive->root, names.lists[constants]);
}

static void list_weights(fxp_context *ctx, fxp_archive *archive, bool constants) {
    fxp_zip_entry *list = fxp_find_weight_list(archive, constants);
    if (!list)
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "the archive lacks the entry that lists its %s",
                  constants ? "constants" : "weights");
    fxp_map_insert(ctx, &archive->understood, list);
    if (fxp_ends_with(list->name, "_config.json"))
        fxp_list_raw_weights(archive, list, constants, &archive->weights);
    else
        fxp_list_pickled_weights(archive, list, constants, &archive->weights);
}

void fxp_list_torch_weights(fxp_context *ctx, fxp_archive *archive) {
    fxp_require_little_endian(archive->zip, archive->root);
    list_weights(ctx, archive, false);
    list_weights(ctx, archive, true);
}
