/* Reads a weights file of any kind. */
#include <string.h>

#include "archive/parts.h"
#include "weights/safetensors.h"

enum { FIRST_BYTES = 64 };

static void list_warily(fxp_context *ctx, fxp_archive *archive) {
    FXP_READ_WARILY(archive, fxp_list_weights(ctx, archive));
}

/* Only plain tensors are taken from another archive, so nothing unsafe in it can reach the output. */
static fxp_weights weights_of_archive(fxp_context *ctx, const fxp_input *input) {
    fxp_archive *archive = fxp_open_archive(fxp_open_zip(ctx, input), NULL, FXP_BAD_WEIGHTS);
    list_warily(ctx, archive);
    for (size_t i = 0; i < archive->unknown_fields.count; i++)
        if (!archive->unknown_fields.items[i].empty)
            fxp_fatal(ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
                      "%s is unknown, and may change what the weights of %s are",
                      archive->unknown_fields.items[i].what, input->name);
    return archive->weights;
}

static bool starts_as_json_object(fxp_context *ctx, const fxp_input *input) {
    char head[FIRST_BYTES + 1] = "";
    fxp_read_input(ctx, input, 0, head, input->size < FIRST_BYTES ? (size_t)input->size : FIRST_BYTES);
    return head[strspn(head, " \t\r\n")] == '{';
}

static fxp_weights read_weights_file(fxp_context *ctx, const fxp_input *input) {
    fxp_file_kind kind = fxp_kind_of_file(ctx, input);
    if (kind == FXP_FILE_ZIP) return weights_of_archive(ctx, input);
    if (kind == FXP_FILE_SAFETENSORS) return fxp_read_safetensors(ctx, input);
    if (kind == FXP_FILE_TEXT && starts_as_json_object(ctx, input))
        return fxp_read_safetensors_index(ctx, input);
    fxp_refuse_file(ctx, input, kind, FXP_BAD_WEIGHTS);
}

static void refuse_compiled_model(fxp_context *ctx, const fxp_archive *archive) {
    for (size_t i = 0; archive && i < archive->carried.count; i++)
        if (fxp_starts_with(archive->carried.items[i].name, "data/aotinductor/"))
            fxp_fatal(ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE,
                      "'%s' is part of a compiled model, which would keep its old weights",
                      archive->carried.items[i].entry->name);
}

void fxp_attach_weights(fxp_program *program, const fxp_input *input) {
    refuse_compiled_model(program->ctx, program->archive);
    fxp_replace_weights(program, read_weights_file(program->ctx, input), input);
}
