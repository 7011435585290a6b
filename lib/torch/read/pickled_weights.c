/* Finds the tensors in a pickled state dict by the calls that would rebuild them. */
#include <string.h>

#include "torch/python_code.h"
#include "torch/read/saved_file.h"
#include "torch/read/weight_lists.h"

typedef struct lister {
    fxp_context *ctx;
    const char *entry;
    fxp_saved_file file;
    fxp_map storages; /* key -> storage */
    fxp_weight *weight;
} lister;

static _Noreturn void fail(const lister *l, const char *problem) {
    fxp_fatal(l->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s: the tensor %s %s", l->entry,
              fxp_code_excerpt(l->ctx, l->weight->name), problem);
}

static const fxp_pickled *argument(const lister *l, const fxp_pickled *tuple, size_t index,
                                   fxp_pickled_kind kind) {
    const fxp_pickled *value = fxp_pickled_part(tuple, FXP_PICKLED_TUPLE, index);
    if (!value || value->kind != kind) fail(l, "is not described as torch.save describes one");
    return value;
}

static const int64_t *integers(const lister *l, const fxp_pickled *tuple) {
    if (tuple->parts.count != (size_t)l->weight->rank) fail(l, "does not have a stride for each size");
    int64_t *values = FXP_NEW_ARRAY(l->ctx, int64_t, tuple->parts.count);
    for (size_t i = 0; i < tuple->parts.count; i++)
        values[i] = argument(l, tuple, i, FXP_PICKLED_INT)->integer;
    return values;
}

/* The sizes are the argument at `index`, and the strides the next. */
static void read_shape(const lister *l, const fxp_pickled *args, size_t index) {
    const fxp_pickled *sizes = argument(l, args, index, FXP_PICKLED_TUPLE);
    if (sizes->parts.count > FXP_MAX_RANK)
        fxp_fatal(l->ctx, FXP_LIMIT, FXP_NOWHERE, "%s: a tensor has more than %d dimensions", l->entry,
                  FXP_MAX_RANK);
    l->weight->rank = (int)sizes->parts.count;
    l->weight->sizes = integers(l, sizes);
    l->weight->strides = integers(l, argument(l, args, index + 1, FXP_PICKLED_TUPLE));
}

static bool is_plain_text(const fxp_pickled *value) {
    return strlen(value->text) == value->length &&
           fxp_valid_utf8_length(value->text, value->length) == value->length;
}

/* storage = persistent(("storage", type, key, device, count)) */
static void read_storage(lister *l, const fxp_pickled *args) {
    const fxp_pickled *id = argument(l, args, 0, FXP_PICKLED_PERSISTENT)->parts.items[0];
    const fxp_pickled *key = argument(l, id, 2, FXP_PICKLED_TEXT),
                      *device = argument(l, id, 3, FXP_PICKLED_TEXT);
    l->weight->dtype = fxp_dtype_of_global(argument(l, id, 1, FXP_PICKLED_GLOBAL)->text);
    if (!device->length || device->length > 64 ||
        strspn(device->text, FXP_NAME_CHARACTERS ":") != device->length)
        fail(l, "is on no known device");
    l->weight->device = device->text;
    l->weight->storage = fxp_map_get(&l->storages, key->text);
    if (l->weight->storage) return;
    fxp_zip_entry *entry =
        fxp_find_entry(l->file.zip, l->file.folder, fxp_format(l->ctx, "data/%s", key->text));
    if (!entry || !is_plain_text(key)) fail(l, "has its values in an entry that is not there");
    l->weight->storage = fxp_entry_storage(l->ctx, entry);
    fxp_map_set(l->ctx, &l->storages, key->text, l->weight->storage);
}

/* flags = {("conj" | "neg"): bool} */
static bool read_flags(fxp_weight *weight, const fxp_pickled *flags) {
    const fxp_pickled *key;
    for (size_t i = 0; (key = fxp_pickled_part(flags, FXP_PICKLED_CONTAINER, i)) != NULL; i += 2) {
        const fxp_pickled *value = fxp_pickled_part(flags, FXP_PICKLED_CONTAINER, i + 1);
        if (key->kind != FXP_PICKLED_TEXT || !value || value->kind != FXP_PICKLED_INT || !value->integer)
            return false;
        bool conjugated = strcmp(key->text, "conj") == 0;
        if (!conjugated && strcmp(key->text, "neg") != 0) return false;
        *(conjugated ? &weight->conjugated : &weight->negated) = true;
    }
    /* Of the dtypes of one byte, some have no sign bit, or no negative zero. */
    return !weight->negated || fxp_category_of(weight->dtype) == FXP_CATEGORY_INT ||
           (fxp_category_of(weight->dtype) != FXP_CATEGORY_BITS &&
            fxp_dtype_info_of(weight->dtype)->bytes > 1);
}

/* tensor = (storage, offset, sizes, strides, requires_grad, hooks, dtype in version 3, flags?) */
static bool read_stored_tensor(lister *l, const fxp_pickled *args, bool has_dtype) {
    read_storage(l, args);
    l->weight->offset = argument(l, args, 1, FXP_PICKLED_INT)->integer;
    read_shape(l, args, 2);
    l->weight->requires_grad = argument(l, args, 4, FXP_PICKLED_INT)->integer;
    if (has_dtype) l->weight->dtype = fxp_dtype_of_global(argument(l, args, 6, FXP_PICKLED_GLOBAL)->text);
    return read_flags(l->weight, fxp_pickled_part(args, FXP_PICKLED_TUPLE, 6 + has_dtype));
}

/* tensor = (dtype, sizes, strides, requires_grad) */
static bool read_meta_tensor(const lister *l, const fxp_pickled *args) {
    l->weight->dtype = fxp_dtype_of_global(argument(l, args, 0, FXP_PICKLED_GLOBAL)->text);
    read_shape(l, args, 1);
    l->weight->requires_grad = argument(l, args, 3, FXP_PICKLED_INT)->integer;
    l->weight->device = fxp_name(l->ctx, "meta");
    return true;
}

static bool read_fake_tensor(const lister *l, const fxp_pickled *call) {
    enum { LONGEST_DESCRIPTION = 8 << 10 };
    const fxp_pickled *text = fxp_fake_tensor_json(call), *is_parameter = fxp_call_argument(call, 1);
    if (!text || text->length > LONGEST_DESCRIPTION) return false;
    fxp_json_reader json = fxp_json_of_text(l->ctx, l->entry, text->text, text->length);
    fxp_tensor_meta meta;
    fxp_read_tensor_meta(&json, &meta);
    l->weight->is_parameter = is_parameter && is_parameter->kind == FXP_PICKLED_INT && is_parameter->integer;
    return fxp_describe_weight(l->ctx, l->weight, &meta);
}

static bool is_global(const fxp_pickled *value, const char *name) {
    return value && value->kind == FXP_PICKLED_GLOBAL && strcmp(value->text, name) == 0;
}

/* The marks that tracing leaves on a tensor are not the model's. */
static bool has_attributes(const fxp_pickled *state) {
    const fxp_pickled *key;
    for (size_t i = 0; (key = fxp_pickled_part(state, FXP_PICKLED_CONTAINER, i)) != NULL; i += 2)
        if (key->kind != FXP_PICKLED_TEXT || !fxp_starts_with(key->text, "_dynamo_")) return true;
    return state && state->kind != FXP_PICKLED_CONTAINER;
}

/* False for anything but a plain strided tensor. */
static bool read_tensor(lister *l, const fxp_pickled *value) {
    if (fxp_is_call_of(value, FXP_FAKE_TENSOR)) {
        /* Its description is in the schema of the release that saved it. */
        l->weight->list = NULL;
        return read_fake_tensor(l, value);
    }
    const fxp_pickled *callee = fxp_pickled_part(value, FXP_PICKLED_CALL, 0);
    const fxp_pickled *args = fxp_pickled_part(value, FXP_PICKLED_CALL, 1);
    if (is_global(callee, "torch._tensor._rebuild_from_type_v2")) { /* a tensor with attributes */
        if (!is_global(fxp_call_argument(value, 1), "torch.Tensor")) return false;
        l->weight->has_attributes = has_attributes(fxp_call_argument(value, 3));
        callee = fxp_call_argument(value, 0);
        args = fxp_call_argument(value, 2);
    }
    if (is_global(callee, "torch._utils._rebuild_tensor_v2")) return read_stored_tensor(l, args, false);
    if (is_global(callee, "torch._utils._rebuild_tensor_v3")) return read_stored_tensor(l, args, true);
    return is_global(callee, "torch._utils._rebuild_meta_tensor_no_storage") && read_meta_tensor(l, args);
}

static bool read_weight(lister *l, const fxp_pickled *value) {
    bool with_state = fxp_is_call_of(value, "torch._utils._rebuild_parameter_with_state");
    if (!with_state && !fxp_is_call_of(value, "torch._utils._rebuild_parameter"))
        return read_tensor(l, value);
    if (!read_tensor(l, fxp_call_argument(value, 0))) return false;
    l->weight->is_parameter = true;
    l->weight->has_attributes |= with_state && has_attributes(fxp_call_argument(value, 3));
    l->weight->requires_grad = argument(l, value->parts.items[1], 1, FXP_PICKLED_INT)->integer;
    return true;
}

/* A sparse or quantized tensor, a subclass, or any other object. Only a fake tensor has no values. */
static void keep_embedded(fxp_context *ctx, fxp_weight *weight) {
    *weight = (fxp_weight){.name = weight->name,
                           .is_constant = weight->is_constant,
                           .pickled = true,
                           .embedded = weight->list != NULL,
                           .list = weight->list,
                           .storage = weight->list ? fxp_entry_storage(ctx, weight->list) : NULL};
}

void fxp_list_pickled_weights(fxp_archive *archive, fxp_zip_entry *entry, bool constants,
                              fxp_weights *weights) {
    fxp_context *ctx = archive->zip->ctx;
    lister l = {.ctx = ctx, .entry = entry->name, .file = fxp_open_saved_file(archive, entry)};
    const fxp_pickled *dictionary = l.file.value;
    const fxp_weight blank = {.name = entry->name, .is_constant = constants, .list = entry};
    if (!dictionary && entry->size) { /* one weight stands for whatever it holds */
        l.weight = fxp_copy(ctx, &blank, 1, sizeof blank);
        keep_embedded(ctx, l.weight);
        FXP_PUSH(ctx, *weights, l.weight);
    }
    if (!dictionary) return;
    fxp_require_little_endian(l.file.zip, l.file.folder);
    size_t first = dictionary->kind == FXP_PICKLED_CALL ? 2 : 0;
    if (dictionary->kind != FXP_PICKLED_CONTAINER && !fxp_is_call_of(dictionary, "collections.OrderedDict"))
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s is not a dictionary of tensors", entry->name);
    fxp_map listed = {0};
    for (size_t i = first; i + 1 < dictionary->parts.count; i += 2) {
        const fxp_pickled *key = dictionary->parts.items[i];
        if (key->kind != FXP_PICKLED_TEXT || fxp_map_find(&listed, key->text) || !is_plain_text(key))
            fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s has a key that is repeated, or is not text",
                      entry->name);
        fxp_map_insert(ctx, &listed, key->text);
        const fxp_pickled *value = dictionary->parts.items[i + 1];
        l.weight = fxp_copy(ctx, &blank, 1, sizeof blank);
        l.weight->name = key->text;
        l.weight->object = value;
        if (!read_weight(&l, value) || l.weight->dtype == FXP_NO_DTYPE) keep_embedded(ctx, l.weight);
        FXP_PUSH(ctx, *weights, l.weight);
    }
}
