#include "sym/scratch.h"

#include "sym/knowledge.h"

static void run_or_unwind(fxp_context *parent, fxp_sym *s, const fxp_facts *outer, fxp_scratch_work *work,
                          void *state) {
    fxp_facts facts = outer ? fxp_extension_of(outer) : (fxp_facts){0};
    facts.sym = s;
    fxp_status status;
    FXP_TRY(s->ctx, status, work(s, &facts, state));
    if (status != FXP_OK) fxp_unwind(parent, status);
}

void fxp_in_scratch(fxp_sym *s, const fxp_facts *outer, fxp_scratch_work *work, void *state) {
    fxp_context *ctx = fxp_context_new(&s->ctx->allocator);
    if (!ctx) fxp_unwind(s->ctx, FXP_NO_MEMORY);
    fxp_sym scratch = *s;
    scratch.ctx = ctx;
    scratch.own = (fxp_sym_storage){.parent = s};
    const size_t revisited = s->revisited_weight;
    /* The work may allocate from either context. */
    fxp_status status;
    FXP_TRY(s->ctx, status, run_or_unwind(s->ctx, &scratch, outer, work, state));
    fxp_context_free(ctx);
    if (status != FXP_OK) fxp_unwind(s->ctx, status);
    s->exhausted_proofs = scratch.exhausted_proofs;
    s->revisited_weight += scratch.revisited_weight - revisited;
}
