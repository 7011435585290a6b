/* The one model of what may alias what: which operands a call may share or write, and which tensors a write
 * may reach. An operator may do either unless it is known not to. The verifier, the lowering and `diff` use
 * it. */
#ifndef FXP_REGISTRY_EFFECTS_H
#define FXP_REGISTRY_EFFECTS_H

#include "registry/registry.h"

/* The first three are PyTorch's; schema/effects.yaml explains the others. */
typedef enum fxp_trait {
    FXP_CORE = 1 << 0,
    FXP_CHANGES_SHAPE = 1 << 1,
    FXP_COMPOSITE = 1 << 2,
    FXP_FRESH = 1 << 3,
    FXP_COMBINES = 1 << 4,
    FXP_CASTS = 1 << 5,
    FXP_SHARES = 1 << 6,
    FXP_ONE_TO_ONE = 1 << 7,
    FXP_NEEDS_STRIDES = 1 << 8,
    FXP_UPDATES_STATISTICS = 1 << 9,
    FXP_READS_STRIDES = 1 << 10,
    FXP_RESHAPES = 1 << 11,
    FXP_COMPACTS = 1 << 12,
    FXP_HANDS_BACK = 1 << 13
} fxp_trait;

/* Whether it has any of these. An unknown (NULL) or custom operator has none. */
bool fxp_has_trait(const fxp_op *op, unsigned traits);

typedef FXP_VEC(fxp_node *) fxp_operands;

typedef struct fxp_effects {
    fxp_operands shared;  /* a result may have their memory */
    fxp_operands written; /* their elements may change; what a subgraph does is not counted */
    fxp_node *returned;   /* the result is this very tensor, as that of x.add_(y) is */
    bool may_return;      /* a result may be one of `shared` itself, and not a view of it */
} fxp_effects;

/* Overwrites `effects`, and reuses its memory. */
void fxp_find_effects(fxp_context *ctx, const fxp_node *call, fxp_effects *effects);

/* The memory of one tensor, or of several that may overlap. */
typedef struct fxp_memory fxp_memory;

/* Follows memory through one walk of a program. Starts zeroed, but for `ctx`. */
typedef struct fxp_memories {
    fxp_context *ctx;
    uint32_t clock; /* counts writes */
    fxp_map tied;   /* a weight's storage or target -> its memory */
} fxp_memories;

typedef enum fxp_memory_mark {
    FXP_HOLDS_INPUT = 1,
    FXP_LENT = 2,             /* a call may have handed one of its tensors back under another name */
    FXP_WRITTEN_WITH_GRAD = 4 /* outside a no_grad block */
} fxp_memory_mark;

/* Of a call's result. */
fxp_memory *fxp_new_memory(fxp_memories *all);
/* Of a placeholder; `input` is NULL in a subgraph. Tied weights get the same. A user's inputs are taken to be
 * apart, as PyTorch takes them. */
fxp_memory *fxp_input_memory(fxp_memories *all, const fxp_input_spec *input);
/* Memory that may be either; `a` may be NULL. From now on a write to one reaches both. */
fxp_memory *fxp_either_memory(fxp_memories *all, fxp_memory *a, fxp_memory *b);
bool fxp_may_overlap(fxp_memory *a, fxp_memory *b);

void fxp_write_memory(fxp_memories *all, fxp_memory *memory);
/* The clock after the last write that may have reached it, or 0. */
uint32_t fxp_last_write(fxp_memory *memory);

void fxp_mark_memory(fxp_memory *memory, fxp_memory_mark mark);
bool fxp_has_mark(fxp_memory *memory, fxp_memory_mark mark);

#endif
