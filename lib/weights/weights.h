/* The values of parameters, buffers and constants. They stay on disk, and are only ever streamed. */
#ifndef FXP_WEIGHTS_WEIGHTS_H
#define FXP_WEIGHTS_WEIGHTS_H

#include "container/container.h"

/* Little-endian bytes. Weights that are tied, or views of one another, point to the same storage. */
struct fxp_storage {
    uint64_t size;
    fxp_zip_entry *entry;   /* all of this entry, */
    fxp_span span;          /* or else these bytes */
    const fxp_weight *view; /* or, only in a plan, the elements of this weight */
};

const fxp_storage *fxp_entry_storage(fxp_context *ctx, fxp_zip_entry *entry);
/* Row-major strides. */
const int64_t *fxp_dense_strides(fxp_context *ctx, const int64_t *sizes, int rank);
/* Why the rank, sizes, strides or offset are impossible or reach outside the storage; NULL if all is well.
 * Whatever follows takes only weights that pass. */
const char *fxp_weight_fault(fxp_context *ctx, const fxp_weight *weight);

/* Elements times the size of one. */
uint64_t fxp_weight_bytes(const fxp_weight *weight);
/* One past the last byte of its storage that a weight with elements reaches; saturates. */
uint64_t fxp_weight_reach(const fxp_weight *weight);
/* Whether the two step alike along every axis that has more than one element. */
bool fxp_has_strides(const fxp_weight *weight, const int64_t *strides);
/* Interned, and equal for weights that read the same bytes in the same way. */
const char *fxp_view_key(fxp_context *ctx, const fxp_weight *weight);
/* All of a plain weight's storage as one row, conjugated and negated as the weight is. */
fxp_weight fxp_whole_storage(fxp_context *ctx, const fxp_weight *weight);
/* Whether it has values, or has no element that could need one. */
bool fxp_has_values(const fxp_weight *weight);
/* "f32[50, 100]" */
const char *fxp_weight_type_text(fxp_context *ctx, const fxp_weight *weight);
/* Passes on its elements in row-major order, whatever the strides, in bounded memory and with the checksum
 * compared. A pickled weight gives its pickle, and one without values gives nothing. */
void fxp_stream_weight(fxp_context *ctx, const fxp_weight *weight, fxp_consumer *consume, void *state);
/* Whether two plain weights have one type and the same bits. */
bool fxp_same_values(fxp_context *ctx, const fxp_weight *a, const fxp_weight *b);

/* Whether the input is a parameter, buffer, constant or custom object. */
bool fxp_takes_weight(const fxp_input_spec *input);
/* Whether PyTorch keeps its weight with the constants, and not in the state dict. */
bool fxp_is_kept_as_constant(const fxp_input_spec *input);

/* Writes the storage as one stored entry, comparing its checksum on the way. */
void fxp_copy_storage(fxp_zip_writer *writer, const char *name, const fxp_storage *storage);

/* What an archive is to hold. */
typedef struct fxp_weight_plan {
    /* One for each target of the signature, in its order, then what else the input archive held. Name, kind
     * and device are the input's. A weight that was never given is here with its input's type and no storage.
     */
    fxp_weights weights;
    FXP_VEC(const fxp_storage *) storages; /* each once, in order of first use */
    fxp_map storage_numbers;               /* storage -> .index, the number in its entry's name */
    size_t first_number;                   /* past those of the entries that are carried */
    /* For the state dict and for the constants: the input's pickle, if that is to be copied whole. */
    fxp_zip_entry *copied[2];
} fxp_weight_plan;

/* Joins the weights that the verified program states to be tied. Reports a tie that cannot hold. */
void fxp_tie_weights(fxp_program *program);
/* Gives each input the weight that its own archive has for it. */
void fxp_bind_archive_weights(fxp_program *program);
/* Notes on their inputs which weights without values are one object in the archive. */
void fxp_note_ties(fxp_program *program);
/* The target of the input that this one is tied to, or else its own. */
const char *fxp_tie_of(const fxp_node *input);
/* Whether a run may change a weight, so that it matters which weights share memory. */
bool fxp_may_change_weights(const fxp_program *program);
/* The strides that a weight from a file must be given, or NULL if the type states none that are dense. */
const int64_t *fxp_stated_dense_strides(fxp_context *ctx, const fxp_type *type);

/* Reports the weights that cannot be written as they are. */
fxp_weight_plan fxp_plan_weights(fxp_program *program, const fxp_target *target);
/* Whether every input that takes a weight has its values, so that an archive would run. */
bool fxp_has_all_values(const fxp_program *program);
/* One warning for all that have no values. */
void fxp_warn_of_missing_weights(fxp_program *program, bool exporting);
/* Gives the program the weights that `file` lists. */
void fxp_replace_weights(fxp_program *program, fxp_weights weights, const fxp_input *file);

#endif
