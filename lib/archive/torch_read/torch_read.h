/* Reads what PyTorch keeps in an archive, and never runs any of it. Damage is a fatal `bad-archive`.
 * Whatever would run code in PyTorch's loader goes to fxp_note_unsafe, and reading goes on where it can; if
 * one of these unwinds with FXP_INVALID, the caller reports what was noted. */
#ifndef FXP_ARCHIVE_TORCH_READ_H
#define FXP_ARCHIVE_TORCH_READ_H

#include "archive/archive.h"

/* Builds the program from archive->torch_record, and sets the archive's schema and torch versions. */
void fxp_read_torch_record(fxp_program *program, fxp_archive *archive);

/* Fills archive->weights from the state dict and constants of any layout but FXP_LAYOUT_FXPORT, without
 * reading their values. It needs no program: the caller checks bounds and binds weights to inputs. */
void fxp_list_torch_weights(fxp_context *ctx, fxp_archive *archive);

/* Notes what the two above have not seen, in an archive of any layout: example inputs, pickled weights,
 * carried entries, entry names, and guard code or operator targets that came from the protobuf record. */
void fxp_find_unsafe_content(fxp_program *program, fxp_archive *archive);

/* For a verified program that came from program->archive->proto_record, beside which stands a torch_record:
 * reports `bad-archive` unless that is the same program. */
void fxp_compare_records(fxp_program *program);

#endif
