/* Work whose answer holds no new expression. A search makes many expressions that nothing needs afterwards,
 * so it has a table and an arena of its own, which end with it. */
#ifndef FXP_SYM_SCRATCH_H
#define FXP_SYM_SCRATCH_H

#include "sym/facts.h"

/* `facts` extend the caller's, and `s` takes its expressions. Nothing that is made with them may be kept. */
typedef void fxp_scratch_work(fxp_sym *s, fxp_facts *facts, void *state);

/* `outer` may be NULL, for no facts. */
void fxp_in_scratch(fxp_sym *s, const fxp_facts *outer, fxp_scratch_work *work, void *state);

#endif
