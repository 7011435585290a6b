/* The guards as Python source, which ep.module() runs from 2.10 if the archive has example inputs. */
#include "graph/note_keys.h"
#include "torch/python_code.h"
#include "torch/read/record.h"
#include "torch/write/record_writer.h"

/* The code reaches the inputs through the names of forward's parameters. */
static bool finds_its_inputs(const fxp_record_writer *w) { return !w->takes_positions && w->forward.names; }

/* PyTorch executes this. An archive's has been audited; a text's is kept only where it is plainly a guard. */
void fxp_put_guards_code(fxp_record_writer *w) {
    const fxp_tree *lines = fxp_noted_tree(w->ctx, &w->program->notes, FXP_NOTE_GUARDS_CODE);
    fxp_json_open(&w->json, "guards_code", '[');
    for (size_t i = 0; finds_its_inputs(w) && i < fxp_tree_count(lines); i++) {
        const char *code = fxp_tree_string(fxp_tree_item(lines, i));
        if (code && (w->program->archive || fxp_is_plain_guard(code)))
            fxp_json_put_text(&w->json, NULL, fxp_guard_code_for_loader(w->ctx, w->forward.names, code));
    }
    fxp_json_close(&w->json, ']');
}

void fxp_refuse_idle_guards(const fxp_record_writer *w, const char *no_examples) {
    bool runs = !no_examples && finds_its_inputs(w);
    const fxp_guard *guard = fxp_guard_without_code(w->program, runs ? w->program : NULL);
    if (!guard) return;
    const char *cause =
        runs ? "the note guards_code lacks it" : "the record does not name the parameters of forward";
    if (no_examples)
        cause = fxp_format(w->ctx, "it runs such code only beside example inputs, and %s", no_examples);
    fxp_error(w->ctx, FXP_UNSERIALIZABLE, guard->place,
              "PyTorch would not check the guard %s, which fxport cannot turn into an assertion: %s",
              guard->code, cause)
        ->help =
        "--target fxport keeps the guard; to do without it, delete it from the text of `fxport print`";
}
