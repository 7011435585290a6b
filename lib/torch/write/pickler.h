/* Writes what torch.save does: a ZIP of one pickle and the storages that it names. The pickle holds only
 * containers, numbers, strings and tensors, so torch.load takes it with weights_only=True. */
#ifndef FXP_TORCH_WRITE_PICKLER_H
#define FXP_TORCH_WRITE_PICKLER_H

#include "weights/weights.h"

/* The entries that hold weights' bytes. A loader gives an entry one dtype and device, so a storage that is
 * seen in two ways has two entries. */
typedef struct fxp_storage_files {
    FXP_VEC(const fxp_weight *) first_users; /* one for each entry */
    fxp_map by_storage;
} fxp_storage_files;

/* The number of the entry for the weight's storage, which is new if it equals the count before the call.
 * A weight without storage always gets a new one. */
size_t fxp_storage_file(fxp_context *ctx, fxp_storage_files *files, const fxp_weight *weight);
/* Whether PyTorch is to get a tensor without values. */
bool fxp_loads_as_meta(const fxp_weight *weight);
bool fxp_loads_with_grad(const fxp_weight *weight);

typedef struct fxp_pickler {
    fxp_buffer out;
    fxp_storage_files files;
    fxp_map memo; /* what makes a weight one object -> .index in the pickle's memo, from 1 */
} fxp_pickler;

fxp_pickler fxp_new_pickler(fxp_context *ctx);
/* For a tuple, a list or a dict. Between these two come the items, or a dictionary's keys and values in turn.
 */
void fxp_pickle_begin(fxp_pickler *p, fxp_pytree_kind kind);
void fxp_pickle_end(fxp_pickler *p, fxp_pytree_kind kind);
void fxp_pickle_string(fxp_pickler *p, const char *text);
/* None, a bool, an int, a float or a string. */
void fxp_pickle_literal(fxp_pickler *p, const fxp_arg *literal);
void fxp_pickle_tensor(fxp_pickler *p, const fxp_weight *weight);
/* The same, but tied weights become one object. */
void fxp_pickle_weight(fxp_pickler *p, const fxp_weight *weight);
/* Ends the pickle, and writes the file as the entry `name`. */
void fxp_write_pickled(fxp_pickler *p, fxp_zip_writer *writer, const char *name);

#endif
