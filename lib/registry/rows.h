/* The compiled registry. Rows hold offsets and no pointers, so nothing is relocated or built at start-up. */
#ifndef FXP_REGISTRY_ROWS_H
#define FXP_REGISTRY_ROWS_H

#include "registry/effects.h"

/* Sorted by name. An operator whose signature changed has a row for each, the newest first. */
typedef struct fxp_row {
    uint32_t name, signature, rule, words, flops; /* in fxp_row_text */
    uint16_t releases, traits;
} fxp_row;

extern const fxp_row fxp_rows[];
extern const size_t fxp_row_count;
extern const char fxp_row_text[];

#endif
