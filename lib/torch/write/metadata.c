/* A node's notes, as its metadata. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/write/record_writer.h"

/* Whether each item between semicolons has that many commas, as the loader counts them. */
static bool splits_evenly(const char *text, int commas, bool minds_brackets) {
    int depth = 0, found = 0;
    for (const char *at = text;; at++) {
        at += strcspn(at, minds_brackets ? ",;()[]" : ",;");
        if (*at == ',') found += !depth;
        if (*at == '(' || *at == '[') depth++;
        if (*at == ')' || *at == ']') depth--;
        if (*at && *at != ';') continue;
        if (found != commas) return false;
        if (!*at) return true;
        depth = found = 0;
    }
}

/* Up to 2.6 the loader drops each "(" with all up to the next ")", and then passes over a comma beside "(".
 */
static bool splits_without_brackets(const char *text) {
    int found = 0;
    bool after_bracket = false;
    for (const char *at = text;; at++) {
        size_t inside = *at == '(' ? strcspn(at, ");\n") : 0;
        if (inside && at[inside] == ')') {
            at += inside;
            continue;
        }
        bool before_bracket = *at == ',' && at[1] == '(' && at[strcspn(at, ");\n")] != ')';
        found += *at == ',' && !after_bracket && !before_bracket;
        after_bracket = *at == '(';
        if (*at && *at != ';') continue;
        if (found != 2) return false;
        if (!*at) return true;
        found = 0;
    }
}

unsigned fxp_note_releases(fxp_context *ctx, const fxp_note *note) {
    unsigned later = FXP_HAS_NESTED_METADATA;
    if (!*note->value) return FXP_ALL_RELEASES;
    if (strcmp(note->key, FXP_NOTE_MODULE_STACK) == 0) {
        unsigned releases = splits_evenly(note->value, 2, true) ? later : 0;
        bool plain = releases && !strpbrk(note->value, "([");
        return plain || splits_without_brackets(note->value) ? releases | (FXP_ALL_RELEASES & ~later)
                                                             : releases;
    }
    if (strcmp(note->key, "source_fn_stack") == 0)
        return splits_evenly(note->value, 1, false) && !strstr(note->value, ",#") ? FXP_ALL_RELEASES : 0;
    if (strcmp(note->key, "custom") != 0 && strcmp(note->key, "from_node") != 0) return FXP_ALL_RELEASES;
    const fxp_tree *tree = fxp_parse_tree(ctx, note->value);
    bool parses =
        tree && (note->key[0] == 'c' || tree->kind == FXP_TREE_ARRAY || tree->kind == FXP_TREE_NULL);
    return parses ? FXP_ALL_RELEASES : 0;
}

static bool is_written(const fxp_record_writer *w, const fxp_note *note) {
    unsigned readers = fxp_readers_of(w->release);
    if (!*note->value && strcmp(note->key, FXP_NOTE_MODULE_STACK) == 0) return false;
    return !fxp_starts_with(note->key, FXP_NOTE_OWN_PREFIX) && !(readers & ~fxp_note_releases(w->ctx, note));
}

void fxp_find_root_module(fxp_record_writer *w) {
    const fxp_graph *graph = w->program->graph;
    for (size_t i = 0; i < graph->nodes.count && !w->root_module; i++) {
        const char *stack = fxp_find_note(&graph->nodes.items[i]->notes, FXP_NOTE_MODULE_STACK);
        if (!stack || !fxp_starts_with(stack + strcspn(stack, ","), ",,")) continue;
        fxp_note root = {FXP_NOTE_MODULE_STACK, fxp_intern(w->ctx, stack, strcspn(stack, ";"))};
        if (is_written(w, &root)) w->root_module = root.value;
    }
}

/* A call in a module whose name the loader cannot parse, as it cannot one with a comma, goes to the parent.
 */
static fxp_note without_unparsable_modules(const fxp_record_writer *w, fxp_note note) {
    if (strcmp(note.key, FXP_NOTE_MODULE_STACK) != 0 || is_written(w, &note)) return note;
    const char *kept = note.value;
    for (const char *end; (end = strchr(kept + (kept > note.value), ';')) != NULL; kept = end) {
        const char *item = kept + (kept > note.value);
        if (end == item ||
            !is_written(w, &(fxp_note){note.key, fxp_intern(w->ctx, item, (size_t)(end - item))}))
            break;
    }
    return (fxp_note){note.key, fxp_intern(w->ctx, note.value, (size_t)(kept - note.value))};
}

/* Metadata that the loader would fail to parse is left out. */
static const fxp_buffer *note_text(fxp_record_writer *w, const fxp_note *note) {
    size_t slot = (uintptr_t)note->value / sizeof(void *) % FXP_RECENT_COUNT;
    fxp_buffer *text = &w->recent_notes[slot].text;
    fxp_note *cached = &w->recent_notes[slot].note;
    if (cached->key == note->key && cached->value == note->value) return text;
    *cached = *note;
    text->ctx = w->ctx;
    text->length = 0;
    fxp_note written = without_unparsable_modules(w, *note);
    if (!is_written(w, &written)) return text;
    fxp_put_quoted(text, note->key);
    fxp_put_char(text, ':');
    fxp_put_quoted(text, written.value);
    return text;
}

void fxp_put_torch_metadata(fxp_record_writer *w, const fxp_notes *notes) {
    fxp_put_char(&w->out, '{');
    size_t start = w->out.length;
    bool in_module = false;
    for (size_t i = 0; i < notes->count; i++) {
        const fxp_buffer *text = note_text(w, &notes->items[i]);
        if (text->length && w->out.length > start) fxp_put_char(&w->out, ',');
        fxp_put_bytes(&w->out, text->bytes, text->length);
        in_module |= text->length && strcmp(notes->items[i].key, FXP_NOTE_MODULE_STACK) == 0;
    }
    /* torch.export.unflatten wants every call in a module, and so one that fxport adds. */
    if (!in_module && w->root_module) {
        fxp_put(&w->out,
                w->out.length > start ? ",\"" FXP_NOTE_MODULE_STACK "\":" : "\"" FXP_NOTE_MODULE_STACK "\":");
        fxp_put_quoted(&w->out, w->root_module);
    }
    fxp_put_char(&w->out, '}');
}
