/* Where things are in an archive of each layout. */
#include <string.h>
#include <strings.h>

#include "archive/parts.h"
#include "archive/record/record.h"

#define FLAT_RECORD "serialized_exported_program.json"
#define FLAT_EXTRA "extra_files/"
#define EXTRA "extra/"
#define MODELS "models/"

/* What every export writes anew. A name that ends in "/" or "_" stands for all that start with it. */
static const char *const rewritten[] = {
    FXP_RECORD_ENTRY,  FXP_WEIGHT_LIST_ENTRY, MODELS,    "data/weights/",
    "data/constants/", "data/sample_inputs/", ".data/",  "archive_format",
    "archive_version", "byteorder",           "version", "serialized_",
};

/* PyTorch's reader ignores case, so a name in another case is the same name. */
static bool starts_with(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_rewritten(const char *name) {
    for (size_t i = 0; i < FXP_COUNT(rewritten); i++) {
        bool is_prefix = fxp_ends_with(rewritten[i], "/") || fxp_ends_with(rewritten[i], "_");
        if (is_prefix ? starts_with(name, rewritten[i]) : strcasecmp(name, rewritten[i]) == 0) return true;
    }
    return false;
}

static bool is_record(const char *name) {
    return strcasecmp(name, FXP_RECORD_ENTRY) == 0 ||
           (starts_with(name, MODELS) && fxp_ends_with(name, ".json"));
}

/* NULL if no folder holds a record. */
static const char *find_root(const fxp_zip *zip) {
    if (fxp_find_entry(zip, "", FLAT_RECORD)) return "";
    for (size_t i = 0; i < zip->count; i++) {
        const char *name = zip->entries[i].name, *slash = strchr(name, '/');
        if (slash && is_record(slash + 1)) return fxp_intern(zip->ctx, name, (size_t)(slash + 1 - name));
    }
    return fxp_find_entry(zip, "", FXP_RECORD_ENTRY) ? "" : NULL;
}

static void take_torch_record(fxp_archive *archive, fxp_zip_entry *entry, const char *name) {
    fxp_context *ctx = archive->zip->ctx;
    if (!fxp_ends_with(name, ".json") || !*archive->root || !fxp_starts_with(name, MODELS))
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
                  "the entry '%s' is where PyTorch looks for programs, and is not one", entry->name);
    if (archive->torch_record) {
        fxp_error(ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
                  "the archive holds several programs, '%s' and '%s', and fxport reads archives of one",
                  archive->torch_record->name, entry->name)
            ->help = "save each program by itself with torch.export.save";
        fxp_unwind(ctx, FXP_INVALID);
    }
    archive->torch_record = entry;
    archive->model = fxp_intern(ctx, name + strlen(MODELS), strlen(name) - strlen(MODELS ".json"));
}

static void sort_entry(fxp_archive *archive, fxp_zip_entry *entry) {
    fxp_context *ctx = archive->zip->ctx;
    if (!fxp_starts_with(entry->name, archive->root)) {
        if (entry->name[0] != '/' && !fxp_starts_with(entry->name, "../"))
            fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
                      "the entry '%s' is outside the archive's folder '%s'", entry->name, archive->root);
        /* The audit reports such a name as unsafe. */
        FXP_PUSH(ctx, archive->carried, (fxp_carried_entry){entry->name, entry});
        return;
    }
    const char *name = entry->name + strlen(archive->root);
    if (starts_with(name, MODELS)) take_torch_record(archive, entry, name);
    if (is_rewritten(name)) return;
    if (archive->layout == FXP_LAYOUT_FLAT && fxp_starts_with(name, FLAT_EXTRA))
        name = fxp_format(ctx, EXTRA "%s", name + strlen(FLAT_EXTRA));
    FXP_PUSH(ctx, archive->carried, (fxp_carried_entry){name, entry});
}

const char *fxp_carried_name(fxp_context *ctx, const fxp_carried_entry *carried, fxp_archive_layout layout) {
    bool renamed = layout == FXP_LAYOUT_FLAT && fxp_starts_with(carried->name, EXTRA);
    return renamed ? fxp_format(ctx, FLAT_EXTRA "%s", carried->name + strlen(EXTRA)) : carried->name;
}

static fxp_zip_entry *model_entry(const fxp_archive *archive, const char *folder, const char *suffix) {
    const char *name = fxp_format(archive->zip->ctx, "%s%s%s", folder, archive->model, suffix);
    return fxp_find_entry(archive->zip, archive->root, name);
}

fxp_archive *fxp_open_archive(fxp_context *ctx, const fxp_input *input, fxp_code code) {
    fxp_zip *zip = fxp_open_zip(ctx, input);
    fxp_archive *archive = FXP_NEW(ctx, fxp_archive);
    *archive = (fxp_archive){.zip = zip, .root = find_root(zip), .model = "model"};
    if (!archive->root) fxp_refuse_zip(zip, code);
    archive->proto_record = fxp_find_entry(zip, archive->root, FXP_RECORD_ENTRY);
    archive->torch_record = fxp_find_entry(zip, "", FLAT_RECORD);
    archive->layout = archive->torch_record ? FXP_LAYOUT_FLAT : FXP_LAYOUT_FXPORT;
    for (size_t i = 0; i < zip->count; i++) sort_entry(archive, &zip->entries[i]);

    fxp_zip_entry *examples = fxp_find_entry(zip, "", "serialized_example_inputs.pt");
    if (archive->layout != FXP_LAYOUT_FLAT) {
        examples = model_entry(archive, "data/sample_inputs/", ".pt");
        /* Where both are there, PyTorch takes the pickle. */
        bool pickled = model_entry(archive, "data/weights/", ".pt");
        if (archive->torch_record) archive->layout = pickled ? FXP_LAYOUT_PICKLED : FXP_LAYOUT_RAW;
    }
    archive->example_inputs = examples && examples->size ? examples : NULL;
    return archive;
}

fxp_archive_layout fxp_target_layout(const fxp_target *target) {
    if (!target->releases) return FXP_LAYOUT_FXPORT;
    if (target->releases & (1U << FXP_TORCH_2_4 | 1U << FXP_TORCH_2_6)) return FXP_LAYOUT_FLAT;
    return target->releases & 1U << FXP_TORCH_2_8 ? FXP_LAYOUT_PICKLED : FXP_LAYOUT_RAW;
}
