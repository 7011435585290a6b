/* What the files that implement archive.h share. */
#ifndef FXP_ARCHIVE_PARTS_H
#define FXP_ARCHIVE_PARTS_H

#include "archive/archive.h"

typedef enum fxp_file_kind {
    FXP_FILE_TEXT,
    FXP_FILE_ZIP,
    FXP_FILE_SAFETENSORS,
    FXP_FILE_ONNX,
    FXP_FILE_PICKLE,
    FXP_FILE_GGUF,
    FXP_FILE_EXECUTORCH,
    FXP_FILE_COMPRESSED,
    FXP_FILE_BINARY /* of no known kind */
} fxp_file_kind;

fxp_file_kind fxp_kind_of_file(fxp_context *ctx, const fxp_input *input);
/* These say what the file is instead, and unwind. `code` is FXP_BAD_WEIGHTS where weights were wanted, and
 * FXP_BAD_ARCHIVE where a program was. */
_Noreturn void fxp_refuse_file(fxp_context *ctx, const fxp_input *input, fxp_file_kind kind, fxp_code code);
_Noreturn void fxp_refuse_zip(const fxp_zip *zip, fxp_code code);

/* Tells the layout and sorts the entries, reading none of them. */
fxp_archive *fxp_open_archive(fxp_context *ctx, const fxp_input *input, fxp_code code);
/* Where a carried entry goes in a layout, below the root folder. */
const char *fxp_carried_name(fxp_context *ctx, const fxp_carried_entry *carried, fxp_archive_layout layout);
/* Fills archive->weights, and checks each against its storage. */
void fxp_list_weights(fxp_context *ctx, fxp_archive *archive);
/* Gives each input the weight that its own archive has for it. */
void fxp_bind_archive_weights(fxp_program *program);

/* One warning for all that have no values. */
void fxp_warn_of_missing_weights(fxp_program *program, bool exporting);
/* Runs `body`, and if that finds the input at fault, reports the unsafe content that it saw on the way. */
void fxp_read_warily(fxp_archive *archive, void (*body)(void *state), void *state);
/* Reports each finding once, and counts them. Those in `left_out`, which may be NULL, are passed over. */
size_t fxp_report_unsafe(fxp_archive *archive, fxp_severity severity, const fxp_zip_entry *left_out);
/* Completes archive->unsafe. */
void fxp_look_for_unsafe(fxp_program *program);

#endif
