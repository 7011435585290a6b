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
/* Takes what `understood` holds out of `carried`. */
void fxp_settle_carried(fxp_archive *archive);
/* Whether a loader would take an entry of this name for a part of the program `model`, in some layout. */
bool fxp_is_reserved_name(fxp_context *ctx, const char *name, const char *model);
/* Fills archive->weights, and checks each against its storage. */
void fxp_list_weights(fxp_context *ctx, fxp_archive *archive);
/* Gives each input the weight that its own archive has for it. */
void fxp_bind_archive_weights(fxp_program *program);
/* Notes on their inputs which weights without values are one object in the archive. */
void fxp_note_ties(fxp_program *program);
/* The target of the input that this one is tied to, or else its own. */
const char *fxp_tie_of(const fxp_node *input);
/* Whether `holds` for any node of the graph or of its subgraphs. */
bool fxp_has_node(const fxp_graph *graph, bool (*holds)(const fxp_node *node));
/* Whether a run may change a weight, so that it matters which weights share memory. */
bool fxp_may_change_weights(const fxp_program *program);
/* The strides that a weight from a file must be given, or NULL if the type states none that are dense. */
const int64_t *fxp_stated_dense_strides(fxp_context *ctx, const fxp_type *type);

/* Reports the weights that cannot be written as they are. */
fxp_weight_plan fxp_plan_weights(fxp_program *program, const fxp_target *target);
/* Reports the entries and fields that an export cannot keep. Only the export itself warns of those that can
 * change no result. */
void fxp_report_losses(fxp_program *program, const fxp_target *target, fxp_purpose purpose);
void fxp_warn_of_lost_attributes(fxp_context *ctx, const fxp_weight_plan *plan);
/* Whether the export leaves out this carried entry. */
bool fxp_leaves_out(const fxp_program *program, const fxp_carried_entry *carried);

/* One warning for all that have no values. */
void fxp_warn_of_missing_weights(fxp_program *program, bool exporting);
/* Runs `body`, and if that finds the input at fault, reports the unsafe content that it saw on the way. */
void fxp_read_warily(fxp_archive *archive, void (*body)(void *state), void *state);
/* Reports each finding once, and counts them. Those in `left_out`, which may be NULL, are passed over. */
size_t fxp_report_unsafe(fxp_archive *archive, fxp_severity severity, const fxp_zip_entry *left_out);
/* Completes archive->unsafe. */
void fxp_look_for_unsafe(fxp_program *program);

#endif
