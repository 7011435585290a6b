/* The two ways in which PyTorch lists a state dict, or constants. Both append to `weights`. */
#ifndef FXP_TORCH_READ_WEIGHT_LISTS_H
#define FXP_TORCH_READ_WEIGHT_LISTS_H

#include "torch/read/tensor_meta.h"
#include "weights/weights.h"

/* Up to 2.8: a dictionary of tensors, written by torch.save. */
void fxp_list_pickled_weights(fxp_archive *archive, fxp_zip_entry *entry, bool constants,
                              fxp_weights *weights);
/* Later: JSON that describes the raw entries beside it. */
void fxp_list_raw_weights(fxp_archive *archive, fxp_zip_entry *config, bool constants, fxp_weights *weights);

/* The entry of either kind that PyTorch would read, or NULL. */
fxp_zip_entry *fxp_find_weight_list(const fxp_archive *archive, bool constants);

/* Adds what the reader has passed over to the archive's unknown fields. */
void fxp_note_skipped_fields(fxp_archive *archive, const fxp_json_reader *json);
/* Copies a description into the weight. False if a size is symbolic. */
bool fxp_describe_weight(fxp_context *ctx, fxp_weight *weight, const fxp_tensor_meta *meta);
/* Refuses a ZIP whose `byteorder` entry, in that folder, says that its numbers are big-endian. */
void fxp_require_little_endian(const fxp_zip *zip, const char *folder);

#endif
