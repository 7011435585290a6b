/* The bounds on input, past which the answer is the error `limit`, and on proofs, which are then undecided.
 */
#ifndef FXP_BASE_LIMITS_H
#define FXP_BASE_LIMITS_H

#include <stdint.h>

#define FXP_MAX_TEXT_BYTES (UINT64_C(1) << 30) /* a text input, or one record once decompressed */
#define FXP_MAX_NODES 2000000                  /* in all graphs of a program */
#define FXP_MAX_RANK 64
#define FXP_MAX_RESULTS 65536 /* of one node */
/* Of all nodes. An export has a node for each result that it makes, so only a graph that ignores most of its
 * results comes near. */
#define FXP_MAX_SPARE_RESULTS 200000
#define FXP_MAX_RESULTS_PER_NODE 8
#define FXP_MAX_NESTING 64                  /* of subgraphs, lists, YAML and JSON */
#define FXP_MAX_YAML_ALIAS_BYTES (16 << 20) /* what all aliases of a document stand for, written out */
#define FXP_MAX_EXPR_DEPTH 200
#define FXP_MAX_SUM_TERMS 65536
#define FXP_MAX_EXPR_TERMS 512 /* that a product multiplies out to, and factors of one product */
/* Operators and operands of one size, with a named size as one; a sum may have more for each term. */
#define FXP_MAX_EXPR_WEIGHT 20000
#define FXP_MAX_TERM_WEIGHT 64
/* Calls such as t_ on a tensor that another call may have handed back under a second name. */
#define FXP_MAX_DOUBTFUL_RESHAPES 1000

/* Formulas of which the peak of memory may be the greatest. */
#define FXP_MAX_PEAK_LEVELS 2048

#define FXP_MAX_ZIP_ENTRIES 1000000
#define FXP_MAX_PROGRAMS 256 /* of one package */
/* A deflated entry that is read whole may grow to the first size, or else by the ratio. */
#define FXP_MAX_FREELY_INFLATED_BYTES (UINT64_C(16) << 20)
#define FXP_MAX_INFLATION_RATIO 250
/* The memory to decode a protobuf record, for each byte of it. */
#define FXP_MAX_RECORD_MEMORY_RATIO 32
/* A protobuf record, and one type in it, with every reference written out. */
#define FXP_MAX_EXPANDED_BYTES (UINT64_C(4) << 30)
#define FXP_MAX_EXPANDED_TYPE_BYTES (16 << 20)
#define FXP_MAX_WEIGHT_BYTES (UINT64_C(1) << 48)
/* What the strides of a weight may repeat, where its values are compared. */
#define FXP_MAX_REPEATED_BYTES (UINT64_C(1) << 30)
/* A safetensors header or index. */
#define FXP_MAX_WEIGHT_HEADER_BYTES (UINT64_C(100) << 20)

#define FXP_MAX_NODE_METADATA 256 /* entries, on one node of PyTorch's record */
/* Opcodes of one pickle, beyond one for each byte that it takes in the file; a tensor has about 35. */
#define FXP_MAX_PICKLE_STEPS 3000000

/* A proof that needs more steps than this is undecided. */
#define FXP_PROOF_BUDGET 6000
/* After this many proofs have run out of steps, the others of the program get a twentieth as many. */
#define FXP_MAX_EXHAUSTED_PROOFS 500
/* Operators and operands that a program's proofs may spend on going through chains of named sizes again. */
#define FXP_MAX_REVISITED_WEIGHT 50000000

#endif
