/* Turns the sizes and tensor descriptions of one record into expressions, types and dims.
 * A large model repeats a few dozen of each, so each distinct one is parsed and stored once. */
#ifndef FXP_TORCH_READ_SIZE_TABLE_H
#define FXP_TORCH_READ_SIZE_TABLE_H

#include "torch/read/tensor_meta.h"
#include "weights/weights.h"

typedef struct fxp_size_table {
    fxp_program *program;
    fxp_archive *archive;
    const char *entry; /* the record's name */
    fxp_map expressions, types;
    fxp_map declared; /* expressions whose symbols are dims */
    fxp_map examples; /* symbol -> constant */
    FXP_VEC(fxp_type *) strided;
} fxp_size_table;

/* These two give NULL where a size cannot be read, which has then been reported. */
const fxp_type *fxp_type_of_meta(fxp_size_table *table, const fxp_tensor_meta *meta);
const fxp_type *fxp_type_of_size(fxp_size_table *table, const fxp_torch_size *size);

/* An entry of range_constraints, whose key is a symbol or an expression such as 2*s0 + 1. */
typedef struct fxp_torch_range {
    const char *key;
    fxp_range range;
} fxp_torch_range;

/* Once every type has been read: gives the dims their ranges and examples. */
void fxp_settle_dims(fxp_size_table *table, const fxp_torch_range *ranges, size_t count);

/* Whether every symbol is a dim, and, unless `data_too`, one that is known before the program runs. */
bool fxp_is_over_dims(const fxp_program *program, const fxp_expr *e, bool data_too);

/* Whether a size string is arithmetic. If not, notes it as unsafe content of `entry`. */
bool fxp_audit_size(fxp_archive *archive, const char *entry, const char *text);

#endif
