/* proto/weights.pb, which describes the weights where there is no record of PyTorch's to do so. */
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "proto/wire.h"

static const char *storage_name(fxp_context *ctx, size_t number) {
    return fxp_format(ctx, "data/weights/weight_%zu", number);
}

static ProtobufCBinaryData bytes_of(fxp_context *ctx, const char *text) {
    size_t length = text ? strlen(text) : 0;
    return (ProtobufCBinaryData){length, fxp_copy(ctx, text, length, 1)};
}

static Fxport__Weight *describe(fxp_context *ctx, const fxp_weight_plan *plan, const fxp_weight *weight) {
    Fxport__Weight *row = fxp_new_message(ctx, &fxport__weight__descriptor);
    size_t rank = (size_t)weight->rank;
    row->name = bytes_of(ctx, weight->name);
    if (weight->storage)
        row->storage = (uint32_t)fxp_map_find(&plan->storage_numbers, weight->storage)->index + 1;
    row->is_parameter = weight->is_parameter;
    row->is_constant = weight->is_constant;
    row->requires_grad = weight->requires_grad;
    row->pickled = weight->pickled;
    if (!weight->dtype) return row;
    row->dtype = fxp_to_wire(FXP_WIRE_DTYPE, weight->dtype);
    row->n_sizes = rank;
    row->sizes = fxp_copy(ctx, weight->sizes, rank, sizeof *row->sizes);
    if (rank && memcmp(weight->strides, fxp_dense_strides(ctx, weight->sizes, weight->rank),
                       rank * sizeof(int64_t)) != 0) {
        row->n_strides = rank;
        row->strides = fxp_copy(ctx, weight->strides, rank, sizeof *row->strides);
    }
    row->offset = weight->offset;
    row->device = bytes_of(ctx, weight->device);
    return row;
}

void fxp_write_weight_list(fxp_context *ctx, const fxp_weight_plan *plan, fxp_zip_writer *writer,
                           const char *entry) {
    if (!plan->weights.count) return;
    for (size_t i = 0; i < plan->storages.count; i++)
        fxp_copy_storage(writer, storage_name(ctx, plan->first_number + i), plan->storages.items[i]);
    Fxport__WeightList list = FXPORT__WEIGHT_LIST__INIT;
    list.n_weights = plan->weights.count;
    list.weights = FXP_NEW_ARRAY(ctx, Fxport__Weight *, list.n_weights);
    for (size_t i = 0; i < list.n_weights; i++) list.weights[i] = describe(ctx, plan, plan->weights.items[i]);
    fxp_write_message(ctx, &list.base, writer, entry);
}

typedef struct list_reader {
    fxp_context *ctx;
    fxp_archive *archive;
    const fxp_zip_entry *entry;
    size_t row;
    fxp_map storages; /* by entry */
} list_reader;

static _Noreturn void bad_row(const list_reader *r, const char *what) {
    fxp_fatal(r->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s, weight %zu: %s", r->entry->name, r->row + 1, what);
}

static const char *text_of(const list_reader *r, ProtobufCBinaryData bytes) {
    const char *text = bytes.len ? (const char *)bytes.data : "";
    if (memchr(text, 0, bytes.len) || fxp_valid_utf8_length(text, bytes.len) < bytes.len)
        bad_row(r, "its name or device is not UTF-8 text");
    return fxp_intern(r->ctx, text, bytes.len);
}

static const fxp_storage *find_storage(list_reader *r, size_t number) {
    const char *name = storage_name(r->ctx, number);
    fxp_zip_entry *entry = fxp_find_entry(r->archive->zip, r->archive->root, name);
    if (!entry) bad_row(r, fxp_format(r->ctx, "its entry '%s' is missing", name));
    fxp_map_insert(r->ctx, &r->archive->understood, entry);
    if (!fxp_map_get(&r->storages, entry))
        fxp_map_set(r->ctx, &r->storages, entry, fxp_entry_storage(r->ctx, entry));
    return fxp_map_get(&r->storages, entry);
}

static fxp_weight *load_weight(list_reader *r, const Fxport__Weight *row) {
    if (row->n_sizes > FXP_MAX_RANK || (row->n_strides && row->n_strides != row->n_sizes))
        bad_row(r, "its rank is too high, or is not that of its strides");
    fxp_weight *weight = FXP_NEW(r->ctx, fxp_weight);
    *weight = (fxp_weight){
        .name = text_of(r, row->name),
        .is_parameter = row->is_parameter,
        .is_constant = row->is_constant,
        .requires_grad = row->requires_grad,
        .pickled = row->pickled,
        .dtype = fxp_from_wire(r->archive, FXP_WIRE_DTYPE, row->dtype),
        .rank = (int)row->n_sizes,
        .sizes = row->sizes,
        .strides = row->n_strides ? row->strides : fxp_dense_strides(r->ctx, row->sizes, (int)row->n_sizes),
        .offset = row->offset,
        .device = row->device.len ? text_of(r, row->device) : NULL,
        .storage = row->storage ? find_storage(r, row->storage - 1) : NULL,
    };
    if (weight->pickled && weight->storage)
        fxp_note_unsafe(r->archive, weight->storage->entry->name,
                        "holds a weight as a pickle, which PyTorch's loader would run");
    return weight;
}

void fxp_read_weight_list(fxp_context *ctx, fxp_archive *archive) {
    fxp_zip_entry *entry = fxp_find_entry(
        archive->zip, archive->root, fxp_own_entry(ctx, FXP_WEIGHT_LIST_ENTRY, fxp_name_in_package(archive)));
    if (!entry) return;
    const Fxport__WeightList *list = fxp_read_message(entry, &fxport__weight_list__descriptor);
    if (!list)
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s: it is not a well-formed protobuf record",
                  entry->name);
    fxp_map_insert(ctx, &archive->understood, entry);
    fxp_note_unknown_fields(archive, entry, &list->base);
    list_reader reader = {.ctx = ctx, .archive = archive, .entry = entry};
    for (; reader.row < list->n_weights; reader.row++) {
        fxp_weight *weight = load_weight(&reader, list->weights[reader.row]);
        FXP_PUSH(ctx, archive->weights, weight);
    }
}
