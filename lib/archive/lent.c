/* Gives a text program what an archive holds beside its record, from the caller's memory. */
#include "archive/parts.h"
#include "base/limits.h"
#include "torch/safety/unsafe.h"

enum { ALL_FLAGS = 2 * FXP_TENSOR_PICKLED - 1 };

static const char *checked_name(fxp_context *ctx, const char *name) {
    if (!name || !*name || fxp_valid_utf8_length(name, strlen(name)) < strlen(name))
        fxp_give_up(ctx, FXP_MISUSE, "a tensor or an extra file needs a name in UTF-8");
    return fxp_name(ctx, name);
}

/* `storages` maps the place and size of some memory to its storage. */
static const fxp_storage *storage_of(fxp_context *ctx, fxp_map *storages, const fxp_lent_tensor *tensor) {
    if (!tensor->storage || !tensor->storage_size) return NULL;
    const uintptr_t place[] = {(uintptr_t)tensor->storage, tensor->storage_size};
    fxp_map_slot *slot = fxp_map_insert(ctx, storages, fxp_intern(ctx, (const char *)place, sizeof place));
    if (slot->constant) return slot->constant;
    const char *name = fxp_name(ctx, tensor->name);
    if (tensor->flags & FXP_TENSOR_PICKLED)
        return slot->constant =
                   fxp_entry_storage(ctx, fxp_memory_entry(ctx, name, tensor->storage, tensor->storage_size));
    fxp_span span = {fxp_memory_input(ctx, name, tensor->storage, tensor->storage_size), 0,
                     tensor->storage_size};
    return slot->constant =
               fxp_copy(ctx, &(fxp_storage){.size = span.size, .span = span}, 1, sizeof(fxp_storage));
}

static fxp_weight *weight_of(fxp_context *ctx, fxp_map *storages, const fxp_lent_tensor *tensor) {
    const char *name = checked_name(ctx, tensor->name);
    if (tensor->flags & ~(unsigned)ALL_FLAGS || tensor->rank > FXP_MAX_RANK ||
        (tensor->rank && !tensor->sizes))
        fxp_give_up(ctx, FXP_MISUSE, "'%s' has unknown flags, too many axes, or no sizes", name);
    fxp_weight *weight = FXP_NEW(ctx, fxp_weight);
    *weight = (fxp_weight){
        .name = name,
        .is_parameter = tensor->flags & FXP_TENSOR_PARAMETER,
        .is_constant = tensor->flags & FXP_TENSOR_CONSTANT,
        .requires_grad = tensor->flags & FXP_TENSOR_REQUIRES_GRAD,
        .conjugated = tensor->flags & FXP_TENSOR_CONJUGATED,
        .negated = tensor->flags & FXP_TENSOR_NEGATED,
        .pickled = tensor->flags & FXP_TENSOR_PICKLED,
        .dtype =
            tensor->dtype ? fxp_dtype_by_abbreviation(tensor->dtype, strlen(tensor->dtype)) : FXP_NO_DTYPE,
        .rank = (int)tensor->rank,
        .sizes = fxp_copy(ctx, tensor->sizes, tensor->rank, sizeof(int64_t)),
        .strides = tensor->strides ? fxp_copy(ctx, tensor->strides, tensor->rank, sizeof(int64_t))
                                   : fxp_dense_strides(ctx, tensor->sizes, (int)tensor->rank),
        .offset = tensor->offset,
        .device = tensor->device ? checked_name(ctx, tensor->device) : NULL,
        .storage = storage_of(ctx, storages, tensor),
        .object = tensor->identity};
    const char *fault = fxp_weight_fault(ctx, weight);
    if (fault) fxp_fatal(ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "the weight '%s' %s", name, fault);
    return weight;
}

/* The audit goes through the entries of a ZIP, so they are listed as those of one. */
static fxp_zip_entry *add_entry(fxp_zip *zip, const char *name, const void *bytes, size_t size) {
    fxp_zip_entry *entry = &zip->entries[zip->count++];
    *entry =
        *fxp_memory_entry(zip->ctx, fxp_name(zip->ctx, fxp_format(zip->ctx, "model/%s", name)), bytes, size);
    return entry;
}

void fxp_attach_contents(fxp_program *program, const fxp_contents *contents) {
    fxp_context *ctx = program->ctx;
    if (program->archive) fxp_give_up(ctx, FXP_MISUSE, "only text takes contents, and only once");
    fxp_zip *zip = FXP_NEW(ctx, fxp_zip);
    *zip = (fxp_zip){.ctx = ctx,
                     .input = fxp_memory_input(ctx, program->path, "", 0),
                     .entries = FXP_NEW_ARRAY(ctx, fxp_zip_entry, contents->extra_file_count + 1)};
    fxp_archive *archive = FXP_NEW(ctx, fxp_archive);
    *archive = (fxp_archive){.zip = zip, .root = "model/", .model = FXP_USUAL_PROGRAM_NAME, .lent = true};

    if (contents->example_inputs_size)
        archive->example_inputs = add_entry(zip, "data/sample_inputs/model.pt", contents->example_inputs,
                                            contents->example_inputs_size);
    for (size_t i = 0; i < contents->extra_file_count; i++) {
        const fxp_file *file = &contents->extra_files[i];
        const char *name = fxp_format(ctx, "extra/%s", checked_name(ctx, file->path));
        if (!file->bytes || fxp_ends_with(name, "/") || fxp_leaves_its_folder(name))
            fxp_give_up(ctx, FXP_MISUSE, "the extra file '%s' needs bytes, and a name inside the archive",
                        file->path);
        FXP_PUSH(ctx, archive->carried,
                 (fxp_carried_entry){name, add_entry(zip, name, file->bytes, file->size)});
    }
    fxp_map storages = {0};
    for (size_t i = 0; i < contents->tensor_count; i++) {
        fxp_weight *weight = weight_of(ctx, &storages, &contents->tensors[i]);
        FXP_PUSH(ctx, archive->weights, weight);
        if (weight->pickled)
            fxp_note_unsafe(archive, weight->name,
                            "holds a weight as a pickle, which PyTorch's loader would run");
    }
    program->archive = archive;
    fxp_bind_archive_weights(program);
}
