/* The audit: what would run as code in PyTorch's loader, and whether an archive's two records agree. */
#ifndef FXP_TORCH_SAFETY_UNSAFE_H
#define FXP_TORCH_SAFETY_UNSAFE_H

#include "container/container.h"

/* Takes the rest of a sentence about the program: "has the guard ..., which ...". */
typedef void fxp_unsafe_observer(void *state, const char *what);

/* Finds the names, targets, guards and call structure that would run as code once PyTorch had the program.
 * PyTorch checks constant inputs with generated code only if the archive has example inputs. */
void fxp_find_unsafe_text(fxp_program *program, bool has_examples, fxp_unsafe_observer *observe, void *state);

/* Notes what the readers have not seen, in an archive of any layout: example inputs, pickled weights,
 * carried entries, entry names, and guard code or operator targets that came from the protobuf record. */
void fxp_find_unsafe_content(fxp_program *program, fxp_archive *archive);

/* For a verified program that came from program->archive->proto_record, beside which stands a torch_record:
 * reports `bad-archive` unless that is the same program. */
void fxp_compare_records(fxp_program *program);

/* Whether an entry of this name would be unpacked outside its folder. */
bool fxp_leaves_its_folder(const char *name);

#endif
