/* The .pt2 archive: fxport's own, and those of every supported PyTorch release.
 *
 * Weights are stored once and described once. Beside a record of PyTorch's they are where and as that release
 * wants them; with the protobuf record alone they are data/weights/weight_N, listed in proto/weights.pb. */
#ifndef FXP_ARCHIVE_ARCHIVE_H
#define FXP_ARCHIVE_ARCHIVE_H

#include "archive/weights.h"
#include "tools/lower.h"

#define FXP_FORMAT_MAJOR 1
#define FXP_FORMAT_MINOR 1

typedef enum fxp_archive_layout {
    FXP_LAYOUT_FXPORT, /* no record of PyTorch's */
    FXP_LAYOUT_FLAT,   /* up to 2.7: serialized_exported_program.json and serialized_*.pt, with no root folder
                        */
    FXP_LAYOUT_PICKLED, /* 2.8: models/NAME.json and data/weights/NAME.pt */
    FXP_LAYOUT_RAW      /* later: models/NAME.json and data/weights/NAME_weights_config.json */
} fxp_archive_layout;

/* An entry that fxport passes on without reading it. */
typedef struct fxp_carried_entry {
    const char *name; /* below the root folder; the flat layout's extra_files/NAME is extra/NAME */
    fxp_zip_entry *entry;
} fxp_carried_entry;

/* Something that would run code in PyTorch's loader. */
typedef struct fxp_unsafe_finding {
    const char *entry; /* its full name */
    const char *what;  /* the rest of a sentence about the entry: "is a pickle that calls posix.system" */
    bool reported;
} fxp_unsafe_finding;

/* A field of a record or of a list of weights that fxport does not know, and so cannot write. */
typedef struct fxp_unknown_field {
    const char *what; /* "the field "scale" of a node in model/models/model.json" */
    bool empty;
} fxp_unknown_field;

struct fxp_archive {
    fxp_zip *zip;
    fxp_archive_layout layout;
    const char *root;  /* "model/", or "" */
    const char *model; /* NAME above, nearly always "model" */

    fxp_zip_entry *proto_record, *torch_record; /* either may be NULL */
    fxp_zip_entry *example_inputs;              /* a torch.save file; NULL if absent or empty */
    FXP_VEC(fxp_carried_entry) carried; /* all but records, weights, example inputs and version marks */
    fxp_map understood;                 /* the entries that list or hold weights, and the example inputs */
    FXP_VEC(fxp_unknown_field) unknown_fields;
    bool newer_schema; /* PyTorch's record is of a later minor than fxport knows */

    uint32_t format_major, format_minor; /* of the protobuf record */
    /* Set when PyTorch's record is read, which beside a protobuf record is only when the two are compared. */
    int64_t schema_major, schema_minor;
    const char *torch_version; /* NULL if the record does not say */
    const struct fxp_torch_record *as_written;

    fxp_weights weights; /* all that it lists, whether or not an input takes them */
    FXP_VEC(fxp_unsafe_finding) unsafe;
    fxp_map noted; /* the text of each finding */
    bool audited;  /* `unsafe` is complete */
};

/* Adds to `unsafe`, unless the same is there. Audit and export turn these into `unsafe-content`. */
void fxp_note_unsafe(fxp_archive *archive, const char *entry, const char *format, ...) FXP_PRINTF(3, 4);
/* The layout that an archive for this target has. */
fxp_archive_layout fxp_target_layout(const fxp_target *target);

/* Whether the input is binary, and so for fxp_read_archive to read or to refuse by name. */
bool fxp_is_binary_input(fxp_context *ctx, const fxp_input *input);
/* Builds the program, leaving weights on disk. Unwinds with FXP_INVALID if there is no program to build. */
void fxp_read_archive(fxp_program *program, const fxp_input *input);
/* What `check` adds for an archive: the weights' checksums and presence, unsafe content, and that the two
 * records agree. */
void fxp_audit_archive(fxp_program *program);
/* Text can hold unsafe content too, in its notes and guards. Reports the findings, and counts them. */
size_t fxp_audit_text(fxp_program *program, fxp_severity severity);
/* Takes weights from a safetensors file, a sharded index or a .pt2. */
void fxp_attach_weights(fxp_program *program, const fxp_input *input);
/* Joins the weights that the verified program states to be tied. Reports a tie that cannot hold. */
void fxp_tie_weights(fxp_program *program);
/* A plain check only warns of a field from a newer version, which stops an export for any target. */
typedef enum fxp_purpose { FXP_TO_CHECK, FXP_TO_CHECK_TARGET, FXP_TO_EXPORT } fxp_purpose;

/* Reports what an archive for the target would lose or could not hold, beside the graph. */
void fxp_check_payload(fxp_program *program, const fxp_target *target, fxp_purpose purpose);

typedef struct fxp_write_options {
    fxp_target target;
    const fxp_lowered *lowered; /* for that target, if the caller has it already */
    bool keep_unsafe;           /* pass on content that would run code in PyTorch's loader */
    bool strip;                 /* leave out example inputs */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
} fxp_write_options;

/* Writes a verified program that fits the target. Unwinds with FXP_INVALID if it must refuse. */
void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink);
/* The same, to a file that replaces `path` only once it is whole. */
void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path);

#endif
