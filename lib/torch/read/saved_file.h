/* What torch.save writes: a ZIP with a pickle, and beside it the storages that the pickle refers to. */
#ifndef FXP_TORCH_READ_SAVED_FILE_H
#define FXP_TORCH_READ_SAVED_FILE_H

#include "encoding/pickle.h"
#include "torch/read/tensor_meta.h"
#include "weights/weights.h"

typedef struct fxp_saved_file {
    fxp_zip *zip;
    const char *folder;       /* "archive/" */
    const fxp_pickled *value; /* NULL if the entry is empty, or was noted as unsafe and cannot be read */
    fxp_pickle pickle;
} fxp_saved_file;

/* Opens an entry that PyTorch gives to torch.load, and notes whatever in it is more than data. */
fxp_saved_file fxp_open_saved_file(fxp_archive *archive, fxp_zip_entry *entry);
/* The first name in any pickle that is not one of data, for a message; or NULL. It reports nothing. */
const char *fxp_first_unsafe_name(fxp_zip_entry *entry);

/* The releases that can unpickle it, as far as PyTorch's own classes go. */
unsigned fxp_saved_file_releases(const fxp_saved_file *file);

/* Whether the value is a call of that global. */
bool fxp_is_call_of(const fxp_pickled *value, const char *name);
const fxp_pickled *fxp_call_argument(const fxp_pickled *call, size_t index);

/* PyTorch pickles a fake tensor as a call of this, on its description in JSON. */
#define FXP_FAKE_TENSOR "torch._export.serde.serialize._reconstruct_fake_tensor"
/* The JSON of such a call, or NULL. */
const fxp_pickled *fxp_fake_tensor_json(const fxp_pickled *call);

/* The dtype of "torch.FloatStorage" or "torch.float32"; FXP_NO_DTYPE for any other name. */
fxp_dtype fxp_dtype_of_global(const char *name);
/* Whether torch.load takes the entry for a ZIP, and not for a bare pickle. */
bool fxp_is_saved_zip(fxp_zip_entry *entry);

#endif
