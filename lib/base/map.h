/* A hash map keyed by identity: an interned name, an expression, a node. Empty when zeroed.
 * It has no iteration, because an order that depends on addresses must never reach an output. */
#ifndef FXP_BASE_MAP_H
#define FXP_BASE_MAP_H

#include "base/context.h"

typedef struct fxp_map_slot {
    const void *key;
    union {
        void *value;
        const void *constant;
        size_t index;
    };
} fxp_map_slot;

typedef struct fxp_map {
    fxp_map_slot *slots;
    size_t count, capacity;
} fxp_map;

/* NULL if the key is absent. */
const fxp_map_slot *fxp_map_find(const fxp_map *map, const void *key);
void *fxp_map_get(const fxp_map *map, const void *key);
/* The key's slot, zeroed if it is new; valid until the next insertion. The key is never NULL. */
fxp_map_slot *fxp_map_insert(fxp_context *ctx, fxp_map *map, const void *key);
void fxp_map_set(fxp_context *ctx, fxp_map *map, const void *key, const void *value);
fxp_map fxp_map_copy(fxp_context *ctx, const fxp_map *map);
void fxp_map_discard(fxp_context *ctx, fxp_map *map);

#endif
