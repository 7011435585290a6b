/* Reading, auditing and writing a whole .pt2. */
#ifndef FXP_ARCHIVE_ARCHIVE_H
#define FXP_ARCHIVE_ARCHIVE_H

#include "container/container.h"
#include "torch/lower/lower.h"
#include "weights/weights.h"

/* Builds the program, leaving weights on disk. Unwinds with FXP_INVALID if there is no program to build.
 * `name` is as fxp_open_archive takes it. */
void fxp_read_archive(fxp_program *program, fxp_zip *zip, const char *name);
/* The rest of a package, unverified. Their entries are no longer carried by this program. */
const fxp_other_programs *fxp_read_other_programs(fxp_program *program);
/* What `check` adds for an archive: the weights' checksums and presence, unsafe content, and that the two
 * records agree. */
void fxp_audit_archive(fxp_program *program);
/* Text can hold unsafe content too, in its notes and guards. Reports the findings, and counts them. */
size_t fxp_audit_text(fxp_program *program, fxp_severity severity);
/* Takes weights from a safetensors file, a sharded index or a .pt2. */
void fxp_attach_weights(fxp_program *program, const fxp_input *input);
/* Gives a text program an archive of contents that are in the caller's memory. */
void fxp_attach_contents(fxp_program *program, const fxp_contents *contents);
/* A plain check only warns of a field from a newer version, which stops an export for any target. */
typedef enum fxp_purpose { FXP_TO_CHECK, FXP_TO_CHECK_TARGET, FXP_TO_EXPORT } fxp_purpose;

void fxp_report_unknown_fields(fxp_context *ctx, const fxp_archive *archive, fxp_purpose purpose);
/* Reports what an archive for the target would lose or could not hold, beside the graph. */
void fxp_check_payload(fxp_program *program, const fxp_target *target, fxp_purpose purpose);

/* A verified program of the same package, and its lowering for the target. */
typedef struct fxp_companion {
    fxp_program *program;
    const fxp_lowered *lowered;
} fxp_companion;

typedef struct fxp_write_options {
    fxp_target target;
    const fxp_lowered *lowered; /* for that target, if the caller has it already */
    bool keep_unsafe;           /* pass on content that would run code in PyTorch's loader */
    bool strip;                 /* leave out example inputs */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
    FXP_VEC(fxp_companion) companions; /* written after it, into one package */
} fxp_write_options;

/* Writes a verified program that fits the target. Unwinds with FXP_INVALID if it must refuse. */
void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink);
/* The same, to a file that replaces `path` only once it is whole. */
void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path);

#endif
