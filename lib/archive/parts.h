/* What the files that implement archive.h share. */
#ifndef FXP_ARCHIVE_PARTS_H
#define FXP_ARCHIVE_PARTS_H

#include "archive/archive.h"

/* Fills archive->weights, and checks each against its storage. */
void fxp_list_weights(fxp_context *ctx, fxp_archive *archive);
/* Reports the entries and fields that an export cannot keep. Only the export itself warns of those that can
 * change no result. */
void fxp_report_losses(fxp_program *program, const fxp_target *target, fxp_purpose purpose);
void fxp_warn_of_lost_attributes(fxp_context *ctx, const fxp_weight_plan *plan);
/* Whether the export leaves out this carried entry. */
bool fxp_leaves_out(const fxp_program *program, const fxp_carried_entry *carried);

/* Runs the statement, and if that finds the input at fault, reports the unsafe content that it saw on the
 * way. */
#define FXP_READ_WARILY(archive, statement)                                                                  \
    do {                                                                                                     \
        fxp_status fxp_read_status;                                                                          \
        FXP_TRY((archive)->zip->ctx, fxp_read_status, statement);                                            \
        if (fxp_read_status == FXP_INVALID) fxp_report_unsafe(archive, FXP_ERROR, NULL);                     \
        if (fxp_read_status != FXP_OK) fxp_unwind((archive)->zip->ctx, fxp_read_status);                     \
    } while (0)

/* Adds the unsafe content of the rest of a package. */
void fxp_audit_other_programs(fxp_program *program);
/* Completes archive->unsafe. */
void fxp_look_for_unsafe(fxp_program *program);

#endif
