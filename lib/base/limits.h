/* Every limit that fxport enforces. Past one, the answer is the diagnostic `limit`. */
#ifndef FXP_BASE_LIMITS_H
#define FXP_BASE_LIMITS_H

#include <stdint.h>

#define FXP_MAX_TEXT_BYTES (UINT64_C(1) << 30) /* a text input, or one record once decompressed */
#define FXP_MAX_NODES 4000000                  /* in all graphs of a program */
#define FXP_MAX_RANK 64
#define FXP_MAX_RESULTS 65536 /* of one node */
#define FXP_MAX_NESTING 64    /* of subgraphs, lists, YAML and JSON */
#define FXP_MAX_EXPR_DEPTH 200
#define FXP_MAX_EXPR_TERMS 512    /* of one sum, and factors of one product */
#define FXP_MAX_EXPR_WEIGHT 20000 /* operators and operands of one size, written out */

/* A proof that needs more steps than this is undecided. */
#define FXP_PROOF_BUDGET 6000

#endif
