/* Where things are in an archive of each layout. */
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "container/container.h"
#include "encoding/zip_format.h"
#include "graph/note_keys.h"

#define EXTRA "extra/"
#define MODELS "models/"
#define OWN "proto/"

/* What every export writes anew, beside the program and its weights. */
static const char *const rewritten[] = {
    FXP_RECORD_ENTRY, ".data/version", ".data/serialization_id", "archive_format", "archive_version",
    "byteorder",      "version",
};

/* PyTorch's reader ignores case, so a name in another case is the same name. */
static bool starts_with(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_rewritten(const char *name) {
    for (size_t i = 0; i < FXP_COUNT(rewritten); i++)
        if (strcasecmp(name, rewritten[i]) == 0) return true;
    return false;
}

fxp_entry_names fxp_name_entries(fxp_context *ctx, fxp_archive_layout layout, const char *model) {
    if (layout == FXP_LAYOUT_FLAT) /* in 2.3 the pickles' names end in .json */
        return (fxp_entry_names){FXP_FLAT_RECORD,
                                 "serialized_example_inputs.pt",
                                 {"serialized_state_dict.pt", "serialized_constants.pt"},
                                 {"serialized_state_dict.json", "serialized_constants.json"}};
    return (fxp_entry_names){
        fxp_format(ctx, MODELS "%s.json", model),
        fxp_format(ctx, "data/sample_inputs/%s.pt", model),
        {fxp_format(ctx, "data/weights/%s.pt", model), fxp_format(ctx, "data/constants/%s.pt", model)},
        {fxp_format(ctx, "data/weights/%s_weights_config.json", model),
         fxp_format(ctx, "data/constants/%s_constants_config.json", model)}};
}

bool fxp_is_reserved_name(fxp_context *ctx, const char *name, const char *model) {
    static const char *const prefixes[] = {"serialized_", "data/sample_inputs/", FXP_WEIGHT_LIST_ENTRY};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++)
        if (starts_with(name, prefixes[i])) return true;
    if (!starts_with(name, "data/")) return false;
    const fxp_entry_names names = fxp_name_entries(ctx, FXP_LAYOUT_RAW, model);
    for (size_t i = 0; i < FXP_COUNT(names.lists); i++)
        if (strcasecmp(name, names.pickles[i]) == 0 || strcasecmp(name, names.lists[i]) == 0) return true;
    return false;
}

const char *fxp_own_entry(fxp_context *ctx, const char *entry, const char *name) {
    return name ? fxp_format(ctx, OWN "%s/%s", name, entry + strlen(OWN)) : entry;
}

/* The NAME of prefix NAME suffix, or NULL. */
static const char *name_between(fxp_context *ctx, const char *name, const char *prefix, const char *suffix) {
    const size_t around = strlen(prefix) + strlen(suffix);
    if (strlen(name) <= around || !fxp_starts_with(name, prefix) || !fxp_ends_with(name, suffix)) return NULL;
    return fxp_intern(ctx, name + strlen(prefix), strlen(name) - around);
}

/* The program of a package whose protobuf record this is, or NULL. */
static const char *own_record_of(fxp_context *ctx, const char *name) {
    return name_between(ctx, name, OWN, "/model.pb");
}

static bool is_record(fxp_context *ctx, const char *name) {
    return strcasecmp(name, FXP_RECORD_ENTRY) == 0 || own_record_of(ctx, name) ||
           (starts_with(name, MODELS) && fxp_ends_with(name, ".json"));
}

/* NULL if no folder holds a record. */
static const char *find_root(const fxp_zip *zip) {
    if (fxp_find_entry(zip, "", FXP_FLAT_RECORD)) return "";
    for (size_t i = 0; i < zip->count; i++) {
        const char *name = zip->entries[i].name, *slash = strchr(name, '/');
        if (slash && is_record(zip->ctx, slash + 1))
            return fxp_intern(zip->ctx, name, (size_t)(slash + 1 - name));
    }
    return fxp_find_entry(zip, "", FXP_RECORD_ENTRY) ? "" : NULL;
}

fxp_program_names fxp_list_programs(const fxp_zip *zip) {
    const char *root = find_root(zip);
    fxp_program_names names = {0};
    fxp_map listed = {0};
    for (size_t i = 0; root && *root && i < zip->count; i++) {
        if (!fxp_starts_with(zip->entries[i].name, root)) continue;
        const char *entry = zip->entries[i].name + strlen(root), *name = own_record_of(zip->ctx, entry);
        if (!name) name = name_between(zip->ctx, entry, MODELS, ".json");
        if (name && !fxp_map_insert(zip->ctx, &listed, name)->index++) FXP_PUSH(zip->ctx, names, name);
    }
    if (names.count > FXP_MAX_PROGRAMS)
        fxp_fatal(zip->ctx, FXP_LIMIT, FXP_NOWHERE, "the archive holds more than %d programs",
                  FXP_MAX_PROGRAMS);
    return names;
}

bool fxp_is_package_record(const fxp_archive *archive, const fxp_zip_entry *entry) {
    return archive->package.count && fxp_starts_with(entry->name, archive->root) &&
           fxp_starts_with(entry->name + strlen(archive->root), MODELS);
}

static void take_torch_record(fxp_archive *archive, fxp_zip_entry *entry, const char *name) {
    fxp_context *ctx = archive->zip->ctx;
    const char *model = name_between(ctx, name, MODELS, ".json");
    if (!model || !*archive->root)
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
                  "the entry '%s' is where PyTorch looks for programs, and is not one", entry->name);
    if (archive->package.count && model != archive->model) return;
    archive->torch_record = entry;
    archive->model = model;
}

/* An export writes these anew for each program of a package. */
static bool is_own_in_package(const fxp_archive *archive, const char *name) {
    return archive->package.count && (own_record_of(archive->zip->ctx, name) ||
                                      name_between(archive->zip->ctx, name, OWN, "/weights.pb"));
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
    if (entry == archive->torch_record || starts_with(name, MODELS) || is_rewritten(name) ||
        is_own_in_package(archive, name))
        return;
    if (archive->layout == FXP_LAYOUT_FLAT && fxp_starts_with(name, FXP_FLAT_EXTRA))
        name = fxp_format(ctx, EXTRA "%s", name + strlen(FXP_FLAT_EXTRA));
    FXP_PUSH(ctx, archive->carried, (fxp_carried_entry){name, entry});
}

void fxp_leave_to(fxp_archive *archive, const fxp_archive *other) {
    size_t kept = 0;
    for (size_t i = 0; i < archive->carried.count; i++)
        if (!fxp_map_find(&other->understood, archive->carried.items[i].entry))
            archive->carried.items[kept++] = archive->carried.items[i];
    archive->carried.count = kept;
}

void fxp_settle_carried(fxp_archive *archive) { fxp_leave_to(archive, archive); }

const char *fxp_carried_name(fxp_context *ctx, const fxp_carried_entry *carried, fxp_archive_layout layout) {
    bool renamed = layout == FXP_LAYOUT_FLAT && fxp_starts_with(carried->name, EXTRA);
    return renamed ? fxp_format(ctx, FXP_FLAT_EXTRA "%s", carried->name + strlen(EXTRA)) : carried->name;
}

static void choose_program(fxp_archive *archive, const char *name, fxp_code code) {
    fxp_context *ctx = archive->zip->ctx;
    const fxp_program_names names = fxp_list_programs(archive->zip);
    if (!names.count) return;
    const char *own = fxp_own_entry(ctx, FXP_RECORD_ENTRY, names.items[0]);
    if (names.count == 1 && !fxp_find_entry(archive->zip, archive->root, own)) return;
    if (!name && names.count > 1) {
        fxp_error(ctx, code, FXP_NOWHERE, "%s holds several programs, such as '%s' and '%s'",
                  archive->zip->input->name, names.items[0], names.items[1])
            ->help = "take one out first, with `fxport export --graph NAME`";
        fxp_unwind(ctx, FXP_INVALID);
    }
    archive->package = names;
    archive->model = fxp_name(ctx, name ? name : names.items[0]);
}

fxp_archive *fxp_open_archive(fxp_zip *zip, const char *name, fxp_code code) {
    fxp_context *ctx = zip->ctx;
    fxp_archive *archive = FXP_NEW(ctx, fxp_archive);
    *archive = (fxp_archive){.zip = zip, .root = find_root(zip), .model = "model"};
    if (!archive->root) fxp_refuse_zip(zip, code);
    choose_program(archive, name, code);
    archive->proto_record = fxp_find_entry(
        zip, archive->root, fxp_own_entry(ctx, FXP_RECORD_ENTRY, fxp_name_in_package(archive)));
    archive->torch_record = fxp_find_entry(zip, "", FXP_FLAT_RECORD);
    archive->layout = archive->torch_record ? FXP_LAYOUT_FLAT : FXP_LAYOUT_FXPORT;
    for (size_t i = 0; i < zip->count; i++) sort_entry(archive, &zip->entries[i]);

    const fxp_entry_names names = fxp_name_entries(ctx, archive->layout, archive->model);
    fxp_zip_entry *examples = fxp_find_entry(zip, archive->root, names.example_inputs);
    /* Where both are there, PyTorch takes the pickle. */
    if (archive->layout != FXP_LAYOUT_FLAT && archive->torch_record)
        archive->layout =
            fxp_find_entry(zip, archive->root, names.pickles[0]) ? FXP_LAYOUT_PICKLED : FXP_LAYOUT_RAW;
    if (examples) fxp_map_insert(ctx, &archive->understood, examples);
    archive->example_inputs = examples && examples->size ? examples : NULL;
    return archive;
}

fxp_archive_layout fxp_target_layout(const fxp_target *target) {
    if (!target->releases) return FXP_LAYOUT_FXPORT;
    if (target->releases & ~FXP_HAS_ROOT_FOLDER) return FXP_LAYOUT_FLAT;
    return target->releases & ~FXP_HAS_RAW_WEIGHTS ? FXP_LAYOUT_PICKLED : FXP_LAYOUT_RAW;
}

const char *fxp_program_name(const fxp_program *program) {
    const char *name = fxp_find_note(&program->notes, FXP_NOTE_PROGRAM_NAME);
    return name ? name : FXP_USUAL_PROGRAM_NAME;
}
