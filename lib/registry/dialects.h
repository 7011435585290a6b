/* ExecuTorch's spellings of operators. A dialect adds names, and the registry stays one. */
#ifndef FXP_REGISTRY_DIALECTS_H
#define FXP_REGISTRY_DIALECTS_H

#include "registry/registry.h"

/* Whether it is ExecuTorch's spelling of a target, which PyTorch alone cannot resolve. */
bool fxp_is_dialect_target(const char *written);
/* Whether a record's list of verifiers has one of ExecuTorch's. */
bool fxp_is_executorch_verifier(const char *verifiers);
/* The dotted name that such a spelling stands for: "aten.sum.dim_IntList". Any other comes back as it is. */
const char *fxp_without_dialect(fxp_program *program, const char *written);
/* The registry's name for a function that has another: "operator.add" for executorch_prim.add.Scalar. */
const char *fxp_usual_operator(fxp_context *ctx, const char *name);

#endif
