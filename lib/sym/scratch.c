#include "sym/scratch.h"

#include "sym/knowledge.h"

typedef struct job {
    fxp_sym *parent;
    const fxp_facts *outer;
    fxp_scratch_work *work;
    void *state;
} job;

static void run(fxp_context *ctx, void *state) {
    const job *j = state;
    fxp_sym scratch = *j->parent;
    scratch.ctx = ctx;
    scratch.own = (fxp_sym_storage){.parent = j->parent};
    fxp_facts facts = j->outer ? fxp_extension_of(j->outer) : (fxp_facts){0};
    facts.sym = &scratch;
    const size_t revisited = scratch.revisited_weight;
    j->work(&scratch, &facts, j->state);
    j->parent->exhausted_proofs = scratch.exhausted_proofs;
    j->parent->revisited_weight += scratch.revisited_weight - revisited;
}

void fxp_in_scratch(fxp_sym *s, const fxp_facts *outer, fxp_scratch_work *work, void *state) {
    fxp_with_scratch(s->ctx, run, &(job){s, outer, work, state});
}
