/* An opened .pt2, fxport's own or PyTorch's: which entry is what, and what the readers have found in it.
 *
 * Weights are stored once and described once. Beside a record of PyTorch's they are where and as that release
 * wants them; with the protobuf record alone they are data/weights/weight_N, listed in proto/weights.pb. */
#ifndef FXP_CONTAINER_CONTAINER_H
#define FXP_CONTAINER_CONTAINER_H

#include "encoding/zip.h"
#include "registry/target.h"

#define FXP_RECORD_ENTRY "proto/model.pb"
#define FXP_WEIGHT_LIST_ENTRY "proto/weights.pb"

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

typedef FXP_VEC(const char *) fxp_program_names;

/* A program of the same package, in the same context, with what reading it reported. */
typedef struct fxp_other_program {
    const char *name;
    fxp_program *program;
    fxp_aside found;
} fxp_other_program;

typedef FXP_VEC(fxp_other_program *) fxp_other_programs;

struct fxp_archive {
    fxp_zip *zip;
    fxp_archive_layout layout;
    bool lent; /* there is no file: the program is text, and these contents are in the caller's memory */
    const char *root;  /* "model/", or "" */
    const char *model; /* NAME above, nearly always "model" */

    fxp_program_names package; /* of all the programs, if it is a package of several; else empty */
    fxp_other_programs others; /* read when first needed */
    bool judged_apart;         /* each of those is audited by itself */
    size_t numbers_taken; /* for the entries of weights, by the programs that are written before this one */

    fxp_zip_entry *proto_record, *torch_record; /* either may be NULL */
    fxp_zip_entry *example_inputs;              /* a torch.save file; NULL if absent or empty */
    bool examples_left_behind;                  /* it had some, and the program has moved off their device */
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

static inline bool fxp_is_from_archive(const fxp_program *program) {
    return program->archive && !program->archive->lent;
}

/* Adds to `unsafe`, unless the same is there. Audit and export turn these into `unsafe-content`. */
void fxp_note_unsafe(fxp_archive *archive, const char *entry, const char *format, ...) FXP_PRINTF(3, 4);
/* The layout that an archive for this target has. */
fxp_archive_layout fxp_target_layout(const fxp_target *target);

typedef enum fxp_file_kind {
    FXP_FILE_TEXT,
    FXP_FILE_ZIP,
    FXP_FILE_SAFETENSORS,
    FXP_FILE_ONNX,
    FXP_FILE_PICKLE,
    FXP_FILE_GGUF,
    FXP_FILE_EXECUTORCH,
    FXP_FILE_COMPRESSED,
    FXP_FILE_BINARY /* of no known kind */
} fxp_file_kind;

fxp_file_kind fxp_kind_of_file(fxp_context *ctx, const fxp_input *input);
/* These say what the file is instead, and unwind. `code` is FXP_BAD_WEIGHTS where weights were wanted, and
 * FXP_BAD_ARCHIVE where a program was. */
_Noreturn void fxp_refuse_file(fxp_context *ctx, const fxp_input *input, fxp_file_kind kind, fxp_code code);
_Noreturn void fxp_refuse_zip(const fxp_zip *zip, fxp_code code);

/* What PyTorch calls the parts of a program, below the root folder. */
typedef struct fxp_entry_names {
    const char *record, *example_inputs;
    const char *pickles[2], *lists[2]; /* of the state dict and of the constants: either holds them */
} fxp_entry_names;

fxp_entry_names fxp_name_entries(fxp_context *ctx, fxp_archive_layout layout, const char *model);

/* Where fxport's record and its list of weights are: in a package, in a folder with the program's `name`,
 * which is else NULL. */
const char *fxp_own_entry(fxp_context *ctx, const char *entry, const char *name);
static inline const char *fxp_name_in_package(const fxp_archive *archive) {
    return archive->package.count ? archive->model : NULL;
}

/* The programs that have a name in the archive, in the order of their entries. */
fxp_program_names fxp_list_programs(const fxp_zip *zip);
/* Tells the layout and sorts the entries, reading none of them. In a package, `name` picks the program. */
fxp_archive *fxp_open_archive(fxp_zip *zip, const char *name, fxp_code code);
/* Where a carried entry goes in a layout, below the root folder. */
const char *fxp_carried_name(fxp_context *ctx, const fxp_carried_entry *carried, fxp_archive_layout layout);
/* Takes what `understood` holds out of `carried`. */
void fxp_settle_carried(fxp_archive *archive);
/* Takes what another program of the package has out of `carried`. */
void fxp_leave_to(fxp_archive *archive, const fxp_archive *other);
/* Whether the entry is PyTorch's record of one of the package's programs. */
bool fxp_is_package_record(const fxp_archive *archive, const fxp_zip_entry *entry);
/* Whether a loader would take an entry of this name for a part of the program `model`, in some layout. */
bool fxp_is_reserved_name(fxp_context *ctx, const char *name, const char *model);
/* What torch.export.load looks for; other names come from package_pt2. */
#define FXP_USUAL_PROGRAM_NAME "model"
const char *fxp_program_name(const fxp_program *program);

/* Reports each finding once, and counts them. Those in `left_out`, which may be NULL, are passed over. */
size_t fxp_report_unsafe(fxp_archive *archive, fxp_severity severity, const fxp_zip_entry *left_out);
/* `subject` and `what` make a sentence. */
void fxp_report_unsafe_content(fxp_context *ctx, fxp_severity severity, const char *subject,
                               const char *what);

#endif
