/* The .pt2 archive: fxport's own, and those of every supported PyTorch release. */
#ifndef FXP_ARCHIVE_ARCHIVE_H
#define FXP_ARCHIVE_ARCHIVE_H

#include "base/input.h"
#include "tools/target.h"

/* Whether the input is binary, and so for fxp_read_archive to read or to refuse by name. */
bool fxp_is_binary_input(fxp_context *ctx, const fxp_input *input);
/* Builds the program, leaving weights on disk. Unwinds with FXP_INVALID if there is no program to build. */
void fxp_read_archive(fxp_program *program, const fxp_input *input);
/* What `check` adds for an archive: the weights' checksums and presence, unsafe content, and that the two
 * records agree. */
void fxp_audit_archive(fxp_program *program);
/* Takes weights from a safetensors file, a sharded index or a .pt2. */
void fxp_attach_weights(fxp_program *program, const fxp_input *input);

typedef struct fxp_write_options {
    fxp_target target;
    bool keep_unsafe; /* pass on content that would run code in PyTorch's loader */
    bool strip;       /* leave out example inputs */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
} fxp_write_options;

/* Writes a verified program that fits the target. Unwinds with FXP_INVALID if it must refuse. */
void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink);
/* The same, to a file that replaces `path` only once it is whole. */
void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path);

#endif
