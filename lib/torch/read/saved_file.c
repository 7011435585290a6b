#include "torch/read/saved_file.h"

#include <string.h>
#include <strings.h>

#include "registry/target.h"
#include "torch/python_code.h"
#include "torch/read/size_table.h"

enum { MOST_NAMES_NOTED = 8 };

/* Each of these builds a tensor or a container from its arguments, and calls nothing that they do not name.
 */
static const struct {
    char module[32];
    const char *names;
} data_globals[] = {
    {"torch._utils.", "_rebuild_tensor _rebuild_tensor_v2 _rebuild_tensor_v3 _rebuild_parameter "
                      "_rebuild_parameter_with_state _rebuild_meta_tensor_no_storage _rebuild_sparse_tensor "
                      "_rebuild_nested_tensor _rebuild_qtensor _rebuild_device_tensor_from_cpu_tensor "},
    {"torch.", "Tensor Size device QInt8Storage QUInt8Storage QInt32Storage QUInt4x2Storage QUInt2x4Storage "
               "per_tensor_affine per_tensor_symmetric per_channel_affine per_channel_symmetric "
               "per_channel_affine_float_qparams "},
    {"torch._tensor.", "_rebuild_from_type_v2 "},
    {"torch.nn.parameter.", "Parameter "},
    {"torch.serialization.", "_get_layout "},
    {"torch._export.serde.serialize.", "_reconstruct_fake_tensor "},
    {"torch._dynamo.decorators.", "_DimRange "}, /* what mark_dynamic leaves on a tensor */
    {"torch.fx.immutable_collections.", "immutable_list immutable_dict "},
    {"collections.", "OrderedDict Counter defaultdict deque "},
    {"builtins.", "bool int float complex str bytes bytearray tuple list dict set frozenset slice iter "},
    {"__builtin__.",
     "bool int long float complex unicode bytes bytearray tuple list dict set frozenset slice iter "},
    {"_codecs.", "encode "},
};

fxp_dtype fxp_dtype_of_global(const char *name) {
    if (!fxp_starts_with(name, "torch.")) return FXP_NO_DTYPE;
    name += strlen("torch.");
    if (strcmp(name, "storage.UntypedStorage") == 0) return FXP_U8;
    const fxp_dtype stored = fxp_dtype_by_storage(name);
    return stored ? stored : fxp_dtype_by_name(name, strlen(name));
}

static bool is_data_global(const char *name) {
    for (size_t i = 0; i < FXP_COUNT(data_globals); i++) {
        if (!fxp_starts_with(name, data_globals[i].module)) continue;
        const char *rest = name + strlen(data_globals[i].module);
        if (fxp_is_listed(rest, strlen(rest), data_globals[i].names)) return true;
    }
    return fxp_dtype_of_global(name) != FXP_NO_DTYPE;
}

bool fxp_is_call_of(const fxp_pickled *value, const char *name) {
    const fxp_pickled *callee = fxp_pickled_part(value, FXP_PICKLED_CALL, 0);
    return callee && callee->kind == FXP_PICKLED_GLOBAL && strcmp(callee->text, name) == 0;
}

const fxp_pickled *fxp_call_argument(const fxp_pickled *call, size_t index) {
    return fxp_pickled_part(fxp_pickled_part(call, FXP_PICKLED_CALL, 1), FXP_PICKLED_TUPLE, index);
}

/* From 2.13 the state of what mark_dynamic leaves is a list of three, where earlier classes want a
 * dictionary. */
unsigned fxp_saved_file_releases(const fxp_saved_file *file) {
    enum { FIELDS = 3 };
    for (size_t i = 0; i < file->pickle.calls.count; i++) {
        const fxp_pickled *call = file->pickle.calls.items[i];
        if (fxp_is_call_of(call, "torch._dynamo.decorators._DimRange") &&
            !fxp_pickled_part(call->state, FXP_PICKLED_CONTAINER, FIELDS))
            return FXP_HAS_DIM_RANGE_MARKS;
    }
    return FXP_ALL_RELEASES;
}

const fxp_pickled *fxp_fake_tensor_json(const fxp_pickled *call) {
    const fxp_pickled *json = fxp_call_argument(call, 0);
    if (fxp_is_call_of(json, "_codecs.encode")) { /* how protocol 2 writes bytes */
        const fxp_pickled *codec = fxp_call_argument(json, 1);
        bool as_is = codec && codec->kind == FXP_PICKLED_TEXT && strcmp(codec->text, "latin1") == 0;
        json = as_is ? fxp_call_argument(json, 0) : NULL;
    }
    return json && json->kind == FXP_PICKLED_TEXT ? json : NULL;
}

static void audit_sizes(fxp_archive *archive, const char *entry, const fxp_torch_size *sizes, int count) {
    for (int i = 0; i < count; i++)
        if (sizes[i].text) fxp_audit_size(archive, entry, sizes[i].text);
}

static void audit_fake_tensors(fxp_archive *archive, const char *entry, const fxp_pickle *pickle) {
    fxp_context *ctx = archive->zip->ctx;
    fxp_map seen = {0};
    for (size_t i = 0; i < pickle->calls.count; i++) {
        if (!fxp_is_call_of(pickle->calls.items[i], FXP_FAKE_TENSOR)) continue;
        const fxp_pickled *text = fxp_fake_tensor_json(pickle->calls.items[i]);
        if (!text)
            fxp_note_unsafe(archive, entry,
                            "computes the sizes of a fake tensor, which sympy would evaluate");
        if (!text || fxp_map_find(&seen, text->text)) continue;
        fxp_map_insert(ctx, &seen, text->text);
        fxp_json_reader json = fxp_json_of_text(ctx, entry, text->text, text->length);
        fxp_tensor_meta meta;
        fxp_read_tensor_meta(&json, &meta);
        audit_sizes(archive, entry, meta.sizes, meta.rank);
        audit_sizes(archive, entry, meta.strides, meta.stride_count);
        audit_sizes(archive, entry, &meta.offset, 1);
    }
}

/* Whether anything was noted. */
static bool audit_names(fxp_archive *archive, const char *entry, const fxp_pickle *pickle) {
    fxp_context *ctx = archive->zip->ctx;
    size_t noted = 0;
    for (size_t i = 0; i < pickle->globals.count && noted < MOST_NAMES_NOTED; i++) {
        const fxp_pickled *global = pickle->globals.items[i];
        bool passed_on = global->stored && strcmp(global->text, FXP_FAKE_TENSOR) == 0;
        if (is_data_global(global->text) && !passed_on) continue;
        fxp_note_unsafe(archive, entry, "is a pickle that imports %s and may call it",
                        fxp_code_excerpt(ctx, global->text));
        noted++;
    }
    if (pickle->beyond_data && !noted++)
        fxp_note_unsafe(archive, entry, "is a pickle that %s", pickle->beyond_data);
    return noted;
}

/* `outer` is the archive's entry that is, or holds, this one. */
static fxp_pickle read_pickle_entry(const fxp_zip_entry *outer, fxp_zip_entry *entry) {
    const uint64_t stored = outer->stored_size < entry->stored_size ? outer->stored_size : entry->stored_size;
    char *bytes = fxp_read_entry(entry);
    fxp_pickle pickle = fxp_read_pickle(entry->zip->ctx, entry->name, bytes, entry->size, stored);
    fxp_discard(entry->zip->ctx, bytes, entry->size + 1);
    return pickle;
}

/* What fxport cannot follow, Python might: a pickle that is not read to its end is not known to be data. */
static fxp_pickle audit_pickle(fxp_archive *archive, const fxp_zip_entry *outer, fxp_zip_entry *content) {
    const char *entry = outer->name;
    fxp_pickle pickle = read_pickle_entry(outer, content);
    if (!audit_names(archive, entry, &pickle) && pickle.fault)
        fxp_note_unsafe(archive, entry, "is a pickle that cannot be shown to hold only data: %s",
                        pickle.fault);
    audit_fake_tensors(archive, entry, &pickle);
    return pickle;
}

bool fxp_is_saved_zip(fxp_zip_entry *entry) {
    char magic[4];
    if (entry->size < sizeof magic) return false;
    fxp_span span = fxp_entry_span(entry);
    fxp_read_input(entry->zip->ctx, span.input, span.offset, magic, sizeof magic);
    return memcmp(magic, "PK\3\4", sizeof magic) == 0;
}

/* PyTorch finds entries whatever their case. */
static bool has_base_name(const fxp_zip_entry *entry, const char *name) {
    const char *slash = strrchr(entry->name, '/');
    return strcasecmp(slash ? slash + 1 : entry->name, name) == 0;
}

const char *fxp_first_unsafe_name(fxp_zip_entry *entry) {
    const fxp_zip_entry *outer = entry;
    const fxp_zip *zip = fxp_is_saved_zip(entry) ? fxp_open_nested_zip(entry) : NULL;
    for (size_t i = 0; zip && i < zip->count; i++)
        if (has_base_name(&zip->entries[i], "data.pkl")) entry = &zip->entries[i];
    if (zip && entry->zip != zip) return NULL;
    fxp_pickle pickle = read_pickle_entry(outer, entry);
    for (size_t i = 0; i < pickle.globals.count; i++)
        if (!is_data_global(pickle.globals.items[i]->text)) return pickle.globals.items[i]->text;
    return NULL;
}

fxp_saved_file fxp_open_saved_file(fxp_archive *archive, fxp_zip_entry *entry) {
    fxp_context *ctx = archive->zip->ctx;
    fxp_saved_file file = {0};
    if (!entry->size) return file;
    if (!fxp_is_saved_zip(entry)) {
        fxp_pickle pickle = read_pickle_entry(entry, entry);
        if (!audit_names(archive, entry->name, &pickle))
            fxp_note_unsafe(archive, entry->name,
                            "is not the ZIP that torch.save writes, and would be unpickled");
        return file;
    }
    file.zip = fxp_open_nested_zip(entry);
    for (size_t i = 0; i < file.zip->count; i++) {
        fxp_zip_entry *inner = &file.zip->entries[i];
        if (has_base_name(inner, "constants.pkl"))
            fxp_note_unsafe(archive, entry->name, "is a TorchScript module, whose code torch.load would run");
        if (!has_base_name(inner, "data.pkl")) continue;
        file.pickle = audit_pickle(archive, entry, inner);
        if (file.folder) fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s holds two pickles", entry->name);
        file.folder = fxp_intern(ctx, inner->name, strlen(inner->name) - strlen("data.pkl"));
        file.value = file.pickle.value;
    }
    if (!file.folder) fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s holds no data.pkl", entry->name);
    return file;
}
