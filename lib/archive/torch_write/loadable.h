/* Whether PyTorch opens an archive as it stands, without another export. */
#ifndef FXP_ARCHIVE_TORCH_WRITE_LOADABLE_H
#define FXP_ARCHIVE_TORCH_WRITE_LOADABLE_H

#include "tools/target.h"

/* For a verified program that was read from an archive, PyTorch's or fxport's: NULL if every release of the
 * target loads that file, and otherwise the first reason why one does not, as a clause such as
 * "PyTorch 2.4 reads only schema 5, and this is schema 8.15". It reports nothing. */
const char *fxp_why_not_loadable(fxp_program *program, const fxp_target *target);

#endif
