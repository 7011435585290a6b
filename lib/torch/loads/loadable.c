/* The entries that each release's loader wants. loadable_record.c judges the program in them. */
#include "torch/loads/loadable.h"

#include <inttypes.h>
#include <string.h>

#include "torch/write/example_inputs.h"
#include "weights/weights.h"

enum { LONGEST_MARK = 16, LONGEST_CHARACTER = 4 };

/* The bytes of a character that the last piece ended in. */
typedef struct utf8_stream {
    char rest[LONGEST_CHARACTER];
    size_t length;
} utf8_stream;

static void take_utf8(void *state, const void *bytes, size_t size) {
    utf8_stream *stream = state;
    const char *at = bytes, *end = at + size;
    while (at < end && stream->length < LONGEST_CHARACTER) {
        if (!stream->length) at += fxp_valid_utf8_length(at, (size_t)(end - at));
        if (at < end) stream->rest[stream->length++] = *at++;
        if (fxp_valid_utf8_length(stream->rest, stream->length) == stream->length) stream->length = 0;
    }
}

bool fxp_is_utf8_entry(fxp_zip_entry *entry) {
    utf8_stream stream = {0};
    fxp_stream_entry(entry, take_utf8, &stream);
    return !stream.length;
}

/* The flat layout is read by Python's zipfile, which minds case. */
static fxp_zip_entry *find(const fxp_archive *archive, const char *name) {
    fxp_zip_entry *entry = fxp_find_entry(archive->zip, archive->root, name);
    return entry && (archive->layout != FXP_LAYOUT_FLAT || strcmp(entry->name, name) == 0) ? entry : NULL;
}

static const char *mark(const fxp_archive *archive, const char *name) {
    fxp_zip_entry *entry = find(archive, name);
    return entry && entry->size <= LONGEST_MARK ? fxp_read_entry(entry) : "";
}

static const char *missing_flat_entry(const fxp_archive *archive, fxp_release release) {
    const fxp_entry_names all = fxp_name_entries(archive->zip->ctx, archive->layout, archive->model);
    const char *const names[] = {all.record, all.pickles[0], all.pickles[1], all.example_inputs};
    for (size_t i = 0; i < FXP_COUNT(names); i++)
        if (!find(archive, names[i])) return fxp_format(archive->zip->ctx, "'%s'", names[i]);
    const char *version = mark(archive, "version"),
               *major = fxp_format(archive->zip->ctx, "%d.", fxp_schema_of(release).major);
    return fxp_starts_with(version, major) && !strchr(version + strlen(major), '.')
               ? NULL
               : "'version' that names its schema";
}

static const char *missing_nested_entry(const fxp_archive *archive, fxp_release release) {
    if (strcmp(mark(archive, "archive_format"), "pt2") != 0) return "'archive_format' that says pt2";
    if (strcmp(mark(archive, "archive_version"), "0") != 0) return "'archive_version' that says 0";
    const char *version = mark(archive, find(archive, ".data/version") ? ".data/version" : "version");
    if (!fxp_is_listed(version, strcspn(version, "\n"), "1 2 3 4 5 6 7 8 9 10 "))
        return "'.data/version' that says 6";
    const fxp_entry_names all = fxp_name_entries(archive->zip->ctx, archive->layout, archive->model);
    if (!find(archive, all.example_inputs))
        return fxp_format(archive->zip->ctx, "'%s', if only an empty one", all.example_inputs);
    /* With raw weights these are looked up in a list of names, and so in their own case. */
    const bool raw = fxp_release_has(release, FXP_HAS_RAW_WEIGHTS);
    for (size_t i = 0; i < FXP_COUNT(all.lists); i++) {
        const char *name = raw && !find(archive, all.pickles[i]) ? all.lists[i] : all.pickles[i];
        const fxp_zip_entry *entry = find(archive, name);
        if (!entry || (raw && !fxp_ends_with(entry->name, name)))
            return fxp_format(archive->zip->ctx, "'%s'", name);
    }
    return NULL;
}

/* A ZIP tool adds these when it packs a folder. The loader reads all that is listed in some folders. */
static const char *folder_entry(const fxp_archive *archive) {
    static const char read_whole[][20] = {"models/", "data/aotinductor/"};
    for (size_t i = 0; archive->layout != FXP_LAYOUT_FLAT && i < archive->zip->folders.count; i++) {
        const char *name = archive->zip->folders.items[i];
        if (!fxp_starts_with(name, archive->root)) return name;
        for (size_t k = 0; k < FXP_COUNT(read_whole); k++)
            if (fxp_starts_with(name + strlen(archive->root), read_whole[k])) return name;
    }
    return NULL;
}

static const char *undecodable_extra(const fxp_archive *archive) {
    bool flat = archive->layout == FXP_LAYOUT_FLAT;
    for (size_t i = 0; i < archive->zip->count; i++) {
        fxp_zip_entry *entry = &archive->zip->entries[i];
        if (!fxp_starts_with(entry->name, archive->root)) continue;
        const char *name = entry->name + strlen(archive->root);
        if (fxp_starts_with(name, flat ? "extra_files" : "extra/") &&
            (!strchr(name, '/') || !fxp_is_utf8_entry(entry)))
            return entry->name;
    }
    return NULL;
}

static const char *entry_obstacle(fxp_context *ctx, const fxp_archive *archive, fxp_release release) {
    if (archive->layout > fxp_target_layout(&(fxp_target){.releases = 1U << release}))
        return fxp_format(ctx, "does not know this archive's layout, which came with %s",
                          archive->layout == FXP_LAYOUT_RAW ? "2.9" : "2.8");
    bool flat = archive->layout == FXP_LAYOUT_FLAT;
    if (!flat && strcmp(archive->model, "model") != 0)
        return fxp_format(ctx, "takes only a program named 'model' in torch.export.load, and this is '%s'",
                          archive->model);
    const char *name = flat ? missing_flat_entry(archive, release) : missing_nested_entry(archive, release);
    if (name) return fxp_format(ctx, "needs an entry %s", name);
    if ((name = folder_entry(archive)) != NULL)
        return fxp_format(ctx, "takes the entry of the folder '%s' for a file", name);
    name = undecodable_extra(archive);
    return name ? fxp_format(ctx, "cannot read '%s' as an extra file of UTF-8 text", name) : NULL;
}

static const char *weight_obstacle(fxp_context *ctx, const fxp_archive *archive, fxp_release release) {
    for (size_t i = 0; i < archive->weights.count; i++) {
        const fxp_weight *weight = archive->weights.items[i];
        if (!weight->pickled && !(fxp_dtype_releases(weight->dtype) & 1U << release) &&
            archive->layout == FXP_LAYOUT_RAW)
            return fxp_format(ctx, "cannot load '%s', of dtype %s", weight->name,
                              fxp_dtype_info_of(weight->dtype)->name);
        if (!weight->pickled && weight->storage && archive->layout == FXP_LAYOUT_RAW &&
            weight->storage->size % fxp_dtype_info_of(weight->dtype)->bytes)
            return fxp_format(ctx, "wants a whole number of elements in the entry of '%s'", weight->name);
        if (!weight->zeros_of) continue;
        fxp_weight view = *weight;
        view.storage = &(fxp_storage){.size = fxp_weight_bytes(weight->zeros_of)};
        if (fxp_weight_fault(ctx, &view))
            return fxp_format(ctx, "fills an empty entry with zeros for '%s', which are too few for '%s'",
                              weight->zeros_of->name, weight->name);
    }
    return NULL;
}

/* The rest of a sentence about the release. */
static const char *obstacle_in(fxp_context *ctx, fxp_archive *archive, fxp_release release) {
    const fxp_torch_record *record = archive->as_written;
    int own = fxp_schema_of(release).major;
    if (record->major != own && (record->major || record->minor))
        return fxp_format(ctx, "reads only schema %d, and this is schema %" PRId64 ".%" PRId64, own,
                          record->major, record->minor);
    const char *obstacle = entry_obstacle(ctx, archive, release);
    if (!obstacle) obstacle = weight_obstacle(ctx, archive, release);
    if (obstacle) return obstacle;
    if (!(fxp_example_releases(archive) & 1U << release))
        return "cannot unpickle example inputs that a later release marked as dynamic";
    const char *what = fxp_unloadable_in_record(record, release);
    return what ? fxp_format(ctx, "cannot load %s", what) : NULL;
}

/* Beside fxport's record, PyTorch's has been read only if the two were compared. */
static void read_beside(const fxp_program *ours) {
    fxp_aside found;
    FXP_ASIDE(ours->ctx, &found,
              fxp_read_torch_json(fxp_new_program_beside(ours), ours->archive, ours->archive->torch_record));
}

const char *fxp_why_not_loadable(fxp_program *program, const fxp_target *target) {
    fxp_context *ctx = program->ctx;
    fxp_archive *archive = program->archive;
    if (!archive->torch_record) return "it holds fxport's record alone";
    if (!archive->as_written) read_beside(program);
    if (!archive->as_written) return "PyTorch's record in it is damaged";
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++) {
        const char *obstacle = target->releases & 1U << release ? obstacle_in(ctx, archive, release) : NULL;
        if (obstacle) return fxp_format(ctx, "PyTorch %s %s", fxp_release_name(release), obstacle);
    }
    return NULL;
}
