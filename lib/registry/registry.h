/* The operators that fxport knows. The built-in rows are generated from schema/ and parsed only when used. */
#ifndef FXP_REGISTRY_REGISTRY_H
#define FXP_REGISTRY_REGISTRY_H

#include "registry/releases.h"
#include "registry/signature.h"

typedef struct fxp_result_formula fxp_result_formula; /* verify/formula.h */

#define FXP_CALL_DELEGATE "higher_order.executorch_call_delegate"

struct fxp_op {
    const char *name;                  /* "aten.add.Tensor", "operator.neg", "higher_order.cond" */
    const fxp_signature *signature;    /* the newest */
    unsigned releases;                 /* that can save and load it */
    const char *rule;                  /* NULL if it has none */
    const char *words;                 /* the row's `with`, which the rule reads; never NULL */
    const char *flops;                 /* as schema/rules/flops.yaml counts them, or NULL */
    bool core;                         /* in Core ATen */
    bool changes_shape;                /* in place, as unsqueeze_ and resize_ do */
    bool custom;                       /* added by the user */
    const fxp_result_formula *formula; /* of a custom operator */
    uint32_t row;
};

/* The registry's spelling of a target as people or PyTorch write it, interned. It drops "torch.ops.", adds
 * ".default", and turns "_operator.neg" into "operator.neg". A name that it does not know comes back tidied.
 */
const char *fxp_canonical_target(fxp_program *program, const char *text, size_t length);
/* `name` is canonical and interned. NULL if there is no such operator. */
const fxp_op *fxp_find_op(fxp_program *program, const char *name);
/* Whether there is one, for a name that need not be interned. */
bool fxp_names_op(fxp_program *program, const char *name);
/* The signature in that release, or NULL where the release lacks the operator. */
const fxp_signature *fxp_signature_in(fxp_program *program, const fxp_op *op, fxp_release release);
/* Adds a user's operator, which hides a built-in one of that name. */
void fxp_register_op(fxp_program *program, const fxp_op *op);
/* Help for an unknown operator: its real overloads, or the nearest name. May be NULL. */
const char *fxp_suggest_op(fxp_program *program, const char *name);

/* Every operator's name: the built-in ones, sorted, then the user's. */
size_t fxp_op_count(fxp_program *program);
const char *fxp_op_name_at(fxp_program *program, size_t index);

#endif
