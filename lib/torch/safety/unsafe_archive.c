/* Goes through every entry of an archive and asks what PyTorch's loader would do with it.
 * It goes by names alone, whatever layout the archive seems to have and whatever their case: the loader tries
 * one layout after another, and finds entries without regard to case. */
#include <string.h>

#include "torch/python_code.h"
#include "torch/read/record.h"
#include "torch/read/saved_file.h"
#include "torch/read/torch_read.h"
#include "torch/read/weight_lists.h"
#include "torch/safety/unsafe.h"

typedef struct source {
    fxp_archive *archive;
    const char *entry;
} source;

static void note_in_entry(void *state, const char *what) {
    const source *from = state;
    fxp_note_unsafe(from->archive, from->entry, "%s", what);
}

void fxp_audit_torch_program(fxp_program *program, fxp_archive *archive, const fxp_zip_entry *entry) {
    fxp_find_unsafe_text(program, archive->example_inputs, note_in_entry,
                         &(source){archive, entry ? entry->name : program->path});
}

bool fxp_leaves_its_folder(const char *name) {
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\\') return true;
    return name[0] == '/' || (name[0] && name[1] == ':' && name[2] == '/') || fxp_starts_with(name, "../") ||
           strstr(name, "/../") || fxp_ends_with(name, "/..");
}

static const char *in_lower_case(fxp_context *ctx, const char *name) {
    size_t length = strlen(name);
    char *lower = fxp_copy(ctx, name, length + 1, 1);
    for (char *at = lower; *at; at++)
        if (*at >= 'A' && *at <= 'Z') *at = (char)(*at - 'A' + 'a');
    return fxp_intern(ctx, lower, length);
}

static bool is_record(const char *name, const char *below_root) {
    return strcmp(name, "serialized_exported_program.json") == 0 || fxp_starts_with(below_root, "models/");
}

static bool is_saved_file(const char *name, const char *below_root) {
    if (fxp_starts_with(name, "serialized_") && !strchr(name, '/')) return true;
    return fxp_ends_with(name, ".pt") &&
           (fxp_starts_with(below_root, "data/sample_inputs/") ||
            fxp_starts_with(below_root, "data/weights/") || fxp_starts_with(below_root, "data/constants/"));
}

/* Whether a call makes a string out of something else, so that the pickle's texts are not all there are. */
static bool computes_text(const fxp_pickled *call) {
    static const char makers[][24] = {"builtins.str", "builtins.bytes", "__builtin__.unicode",
                                      "__builtin__.bytes"};
    for (size_t i = 0; i < FXP_COUNT(makers); i++)
        if (fxp_is_call_of(call, makers[i])) return fxp_call_argument(call, 0);
    return false;
}

static const char *acting_constant(const fxp_graph *graph) {
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_arg *value = graph->placeholders.items[i]->input->value;
        if (value && value->kind == FXP_ARG_STRING && fxp_can_act_as_code(value->text)) return value->text;
    }
    return NULL;
}

/* ep.module() writes the path to each example, and its constant, into one string of Python. A quote in one
 * key ends that string, and the code may follow in another. Any text counts, since there are many ways to a
 * key. */
static void audit_example_keys(fxp_program *program, const char *entry, const fxp_pickle *pickle) {
    fxp_map described = {0};
    for (size_t i = 0; i < pickle->calls.count; i++) {
        const fxp_pickled *call = pickle->calls.items[i];
        if (fxp_is_call_of(call, FXP_FAKE_TENSOR) && fxp_fake_tensor_json(call))
            fxp_map_insert(program->ctx, &described, fxp_fake_tensor_json(call));
        if (computes_text(call))
            fxp_note_unsafe(program->archive, entry, "computes a string, which as a key " FXP_IS_SPLICED);
    }
    const char *quoted = NULL, *acting = acting_constant(program->graph);
    for (size_t i = 0; i < pickle->texts.count; i++) {
        const fxp_pickled *text = pickle->texts.items[i];
        if (fxp_map_find(&described, text)) continue;
        for (const char *at = text->text; at < text->text + text->length; at += strlen(at) + 1) {
            if (strpbrk(at, "'\"")) quoted = at;
            if (fxp_can_act_as_code(at)) acting = at;
        }
    }
    if (quoted && acting)
        fxp_note_unsafe(program->archive, entry, "has the key or string %s, which " FXP_IS_SPLICED,
                        fxp_code_excerpt(program->ctx, quoted));
}

/* `name` is in lower case. */
static void audit_content(fxp_program *program, fxp_zip_entry *entry, const char *name) {
    fxp_archive *archive = program->archive;
    const char *slash = strchr(name, '/'), *below_root = slash ? slash + 1 : "";
    if (is_record(name, below_root))
        fxp_note_unsafe(archive, entry->name,
                        "is a second program, which the loader may read in place of the first");
    if (is_record(name, below_root) || !is_saved_file(name, below_root)) return;
    fxp_saved_file file = fxp_open_saved_file(archive, entry);
    if (entry == archive->example_inputs) audit_example_keys(program, entry->name, &file.pickle);
}

/* An entry of the flat layout would be below the root once it was exported. */
static bool is_compiled_code(const char *name) {
    const char *slash = strchr(name, '/');
    return fxp_starts_with(name, "data/aotinductor/") ||
           (slash && fxp_starts_with(slash, "/data/aotinductor/"));
}

/* The findings of what fxport has already read were noted then. A package's programs are each read. */
static bool has_been_read(const fxp_archive *archive, const fxp_zip_entry *entry,
                          fxp_zip_entry *const lists[2]) {
    return entry == archive->torch_record || fxp_is_package_record(archive, entry) || entry == lists[0] ||
           entry == lists[1];
}

void fxp_find_unsafe_content(fxp_program *program, fxp_archive *archive) {
    fxp_context *ctx = program->ctx;
    fxp_audit_torch_program(program, archive,
                            archive->proto_record ? archive->proto_record : archive->torch_record);
    fxp_zip_entry *const lists[] = {fxp_find_weight_list(archive, false),
                                    fxp_find_weight_list(archive, true)};
    const fxp_zip_entry *compiled = NULL;
    for (size_t i = 0; i < archive->zip->count; i++) {
        fxp_zip_entry *entry = &archive->zip->entries[i];
        const char *name = in_lower_case(ctx, entry->name);
        if (fxp_leaves_its_folder(name))
            fxp_note_unsafe(archive, entry->name,
                            "has a name that leads out of the folder that it is unpacked in");
        if (is_compiled_code(name) && (!compiled || fxp_ends_with(name, ".so"))) compiled = entry;
        if (!is_compiled_code(name) && !has_been_read(archive, entry, lists))
            audit_content(program, entry, name);
    }
    if (compiled)
        fxp_note_unsafe(archive, compiled->name, "is part of a compiled model, which the loader would run");
}
