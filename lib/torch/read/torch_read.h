/* Reads what PyTorch keeps in an archive, and never runs any of it. Damage is a fatal `bad-archive`.
 * Whatever would run code in PyTorch's loader goes to fxp_note_unsafe, and reading goes on where it can; if
 * one of these unwinds with FXP_INVALID, the caller reports what was noted. */
#ifndef FXP_TORCH_READ_TORCH_READ_H
#define FXP_TORCH_READ_TORCH_READ_H

#include "weights/weights.h"

/* Builds the program from archive->torch_record, and sets the archive's schema and torch versions. */
void fxp_read_torch_record(fxp_program *program, fxp_archive *archive);

/* Gives a condition to each guard that a spec states only as PyTorch's code, where that can be read. */
void fxp_read_stated_guard_code(fxp_program *program);

/* Fills archive->weights from the state dict and constants of any layout but FXP_LAYOUT_FXPORT, without
 * reading their values. It needs no program: the caller checks bounds and binds weights to inputs. */
void fxp_list_torch_weights(fxp_context *ctx, fxp_archive *archive);

#endif
