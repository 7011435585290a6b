/* A file that appears whole or not at all. A failure unwinds with FXP_IO_ERROR and leaves nothing behind. */
#ifndef FXP_BASE_OUTPUT_H
#define FXP_BASE_OUTPUT_H

#include "base/context.h"

typedef struct fxp_output fxp_output;

/* Refuses a path that is a file which the context has read, unless that is `superseded`, which may be NULL.
 */
void fxp_spare_inputs(fxp_context *ctx, const char *path, const fxp_input *superseded);
/* Symbolic links are followed. What is not a regular file, such as /dev/null or a FIFO, is written in place,
 * and so is an open descriptor such as /dev/stdout, from where it stands. */
fxp_output *fxp_open_output(fxp_context *ctx, const char *path);
/* Its `write` unwinds, with the path in the message, instead of returning false. */
fxp_sink fxp_output_sink(fxp_output *output);
/* Replaces the old file, whose permissions the new one keeps, and waits until that is on disk. */
void fxp_commit_output(fxp_output *output);

/* Returns false with errno set. */
bool fxp_write_all(int descriptor, const void *bytes, size_t size);
/* After a failed read or write: whether it was only interrupted or would block, in which case this waits. */
bool fxp_should_retry(int descriptor, bool writing);

#endif
