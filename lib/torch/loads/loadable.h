/* Whether torch.export.load opens an archive as it stands, without another export. It is taken to run in a
 * process that has registered the author's own operators and container types, and has done nothing else. */
#ifndef FXP_TORCH_LOADS_LOADABLE_H
#define FXP_TORCH_LOADS_LOADABLE_H

#include "torch/read/record.h"

/* For a verified program that was read from an archive, PyTorch's or fxport's: NULL if every release of the
 * target loads that file, and otherwise the first reason why one does not, as a clause such as
 * "PyTorch 2.4 reads only schema 5, and this is schema 8.15". It reports nothing. */
const char *fxp_why_not_loadable(fxp_program *program, const fxp_target *target);

/* needs.c: "class mymodels.Answer", "operator library torchvision", in the order of first use. */
typedef FXP_VEC(const char *) fxp_needs;
fxp_needs fxp_find_needs(const fxp_program *program);

/* The loader decodes each extra file as UTF-8. */
bool fxp_is_utf8_entry(fxp_zip_entry *entry);

/* loadable_record.c: the first thing in the record that the release cannot load, or NULL. */
const char *fxp_unloadable_in_record(const fxp_torch_record *record, fxp_release release);

#endif
