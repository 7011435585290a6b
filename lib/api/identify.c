/* Tells whether a file holds a graph, by asking the readers that loading uses. */
#include "api/entry.h"
#include "archive/parts.h"
#include "base/limits.h"
#include "text/dump.h"
#include "text/text_forms.h"

enum { HEAD_BYTES = 1 << 20 };

typedef struct identification {
    const fxp_file *file;
    fxp_source *text;
    fxp_sign sign;
} identification;

static void look(fxp_program *program, void *request) {
    identification *found = request;
    fxp_context *ctx = program->ctx;
    fxp_input input = *fxp_open_public_file(ctx, found->file);
    fxp_file_kind kind = fxp_kind_of_file(ctx, &input);
    if (kind == FXP_FILE_ZIP) found->sign = FXP_SIGN_PROGRAM;
    if (kind != FXP_FILE_TEXT) return;
    /* Such a text cannot be loaded, and its start says whether it is meant to be. */
    if (input.size > FXP_MAX_TEXT_BYTES) input.size = HEAD_BYTES;
    found->text = fxp_read_source(ctx, &input);
    found->sign = fxp_look_for_dump(ctx, found->text);
}

static void read_alone(fxp_program *program, void *request) {
    fxp_read_text(program, ((identification *)request)->text, NULL);
}

fxp_status fxp_identify(const fxp_file *file, const char **content) {
    static const char words[][12] = {[FXP_SIGN_NONE] = "other",
                                     [FXP_SIGN_FRAGMENT] = "fragment",
                                     [FXP_SIGN_GRAPH] = "graph",
                                     [FXP_SIGN_PROGRAM] = "program"};
    identification found = {.file = file};
    fxp_program *scratch = fxp_program_new(NULL);
    fxp_status status = scratch ? fxp_enter(scratch, FXP_STAGE_NEW, look, &found) : FXP_NO_MEMORY;
    if (status == FXP_OK && found.sign == FXP_SIGN_FRAGMENT) {
        fxp_status read = fxp_enter(scratch, FXP_STAGE_NEW, read_alone, &found);
        if (read == FXP_OK) found.sign = FXP_SIGN_GRAPH;
        if (read != FXP_INVALID) status = read;
    }
    fxp_program_free(scratch);
    *content = words[found.sign];
    return status;
}
