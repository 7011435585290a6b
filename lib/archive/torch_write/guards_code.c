/* The guards as Python source, which ep.module() runs from 2.10 if the archive has example inputs. */
#include <string.h>

#include "archive/torch_read/python_code.h"
#include "archive/torch_write/record_writer.h"
#include "graph/note_keys.h"

/* The code reaches the inputs through the names of forward's parameters. */
static bool finds_its_inputs(const fxp_record_writer *w) { return !w->takes_positions && w->argument_names; }

/* The length of the "['name']" at `at`, or 0. */
static size_t key_length(const char *at) {
    const char *end = fxp_starts_with(at, "['") ? strstr(at + 2, "']") : NULL;
    return end ? (size_t)(end + 2 - at) : 0;
}

static bool is_parameter(const fxp_record_writer *w, const char *key) {
    size_t length = key_length(key);
    const char *name = length ? fxp_intern(w->ctx, key + 2, length - 4) : NULL;
    for (size_t i = 0; i < fxp_tree_count(w->argument_names); i++)
        if (fxp_tree_item(w->argument_names, i)->text == name) return true;
    return false;
}

/* Tracing forward(**options) gives L['options']['x'], which fails in the loaded module: that knows L['x']. */
static const char *without_keyword_dictionary(const fxp_record_writer *w, const char *code) {
    fxp_buffer out = {.ctx = w->ctx};
    for (const char *at; (at = strstr(code, "L['")) != NULL;) {
        const char *first = at + 1, *second = first + key_length(first);
        fxp_put_bytes(&out, code, (size_t)(first - code));
        code = !is_parameter(w, first) && is_parameter(w, second) ? second : first;
    }
    fxp_put(&out, code);
    return fxp_buffer_text(&out);
}

/* PyTorch executes this. An archive's has been audited; a text's is kept only where it is plainly a guard. */
void fxp_put_guards_code(fxp_record_writer *w) {
    const fxp_tree *lines = fxp_parse_tree(w->ctx, fxp_find_note(&w->program->notes, FXP_NOTE_GUARDS_CODE));
    const char *separator = "";
    fxp_put(&w->out, ",\"guards_code\":[");
    for (size_t i = 0; finds_its_inputs(w) && i < fxp_tree_count(lines); i++) {
        const char *code = fxp_tree_string(fxp_tree_item(lines, i));
        if (!code || !(w->program->archive || fxp_is_plain_guard(code))) continue;
        fxp_put(&w->out, separator);
        fxp_put_quoted(&w->out, without_keyword_dictionary(w, code));
        separator = ",";
    }
    fxp_put_char(&w->out, ']');
}

void fxp_refuse_idle_guards(const fxp_record_writer *w, const char *no_examples) {
    if (!no_examples && finds_its_inputs(w)) return;
    const char *cause =
        no_examples ? fxp_format(w->ctx, "it runs such code only beside example inputs, and %s", no_examples)
                    : "the record does not name the parameters of forward that the code reads";
    for (size_t i = 0; i < w->program->guards.count; i++) {
        const fxp_guard *guard = &w->program->guards.items[i];
        if (guard->condition) continue;
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, guard->place,
                  "PyTorch would not check the guard %s, which fxport cannot turn into an assertion: %s",
                  guard->code, cause)
            ->help =
            "--target fxport keeps the guard; to do without it, delete it from the text of `fxport print`";
    }
}
