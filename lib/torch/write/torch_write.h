/* Writes the entries that torch.export.load reads. */
#ifndef FXP_TORCH_WRITE_TORCH_WRITE_H
#define FXP_TORCH_WRITE_TORCH_WRITE_H

#include "torch/lower/lower.h"
#include "weights/weights.h"

/* Writes PyTorch's record, version marks, example inputs, and every weight of the plan, in the layout that
 * fxp_target_layout gives and under the program's name. The program is verified and fits the target, and
 * is left unchanged. A weight without storage becomes a meta tensor.
 *
 * `writer` adds the root folder itself, and gets the version marks with its `first` program. The caller has
 * judged unsafe content and warned of missing weights; it then adds the carried entries and proto/model.pb,
 * and finishes the ZIP. */
void fxp_write_torch_entries(fxp_program *program, const fxp_target *target, const fxp_lowered *lowered,
                             bool strip, const fxp_weight_plan *plan, fxp_zip_writer *writer, bool first);

/* Reports what that would refuse beyond the graph. It does nothing if the lowering gave NULL. */
void fxp_check_torch_entries(fxp_program *program, const fxp_target *target, const fxp_lowered *lowered);

#endif
