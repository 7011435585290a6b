/* A node's notes, as its metadata. */
#include <string.h>

#include "archive/torch_write/record_writer.h"
#include "graph/note_keys.h"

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

bool fxp_is_loadable_note(fxp_context *ctx, const fxp_note *note, fxp_release release) {
    if (!*note->value) return true;
    if (strcmp(note->key, "nn_module_stack") == 0)
        return splits_evenly(note->value, 2, release >= FXP_TORCH_2_8) &&
               (release >= FXP_TORCH_2_8 || splits_evenly(note->value, 2, true));
    if (strcmp(note->key, "source_fn_stack") == 0)
        return splits_evenly(note->value, 1, false) && !strstr(note->value, ",#");
    if (strcmp(note->key, "custom") != 0 && strcmp(note->key, "from_node") != 0) return true;
    const fxp_tree *tree = fxp_parse_tree(ctx, note->value);
    return tree && (note->key[0] == 'c' || tree->kind == FXP_TREE_ARRAY || tree->kind == FXP_TREE_NULL);
}

/* Metadata that the loader would fail to parse, as it does a module name with a comma, is left out. */
static const fxp_buffer *note_text(fxp_record_writer *w, const fxp_note *note) {
    size_t slot = (uintptr_t)note->value / sizeof(void *) % FXP_RECENT_COUNT;
    fxp_buffer *text = &w->recent_notes[slot].text;
    fxp_note *cached = &w->recent_notes[slot].note;
    if (cached->key == note->key && cached->value == note->value) return text;
    *cached = *note;
    text->ctx = w->ctx;
    text->length = 0;
    if (fxp_starts_with(note->key, FXP_NOTE_OWN_PREFIX) || !fxp_is_loadable_note(w->ctx, note, w->release))
        return text;
    fxp_put_quoted(text, note->key);
    fxp_put_char(text, ':');
    fxp_put_quoted(text, note->value);
    return text;
}

void fxp_put_torch_metadata(fxp_record_writer *w, const fxp_notes *notes) {
    fxp_put_char(&w->out, '{');
    size_t start = w->out.length;
    for (size_t i = 0; i < notes->count; i++) {
        const fxp_buffer *text = note_text(w, &notes->items[i]);
        if (text->length && w->out.length > start) fxp_put_char(&w->out, ',');
        fxp_put_bytes(&w->out, text->bytes, text->length);
    }
    fxp_put_char(&w->out, '}');
}
