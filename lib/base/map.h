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

/* For every hash table. A large one fills further, as there the memory counts for more than the probes. */
static inline bool fxp_is_table_full(size_t count, size_t capacity) {
    enum { LARGE_TABLE = 1 << 16 };
    return capacity < LARGE_TABLE ? count * 3 >= capacity * 2 : count * 5 >= capacity * 4;
}

/* The key's slot, or the empty one where it would go, in a map that has slots. */
static inline fxp_map_slot *fxp_map_probe(const fxp_map *map, const void *key) {
    size_t mask = map->capacity - 1;
    size_t at = (size_t)((uint64_t)(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;
    while (map->slots[at].key && map->slots[at].key != key) at = (at + 1) & mask;
    return &map->slots[at];
}

/* These two give NULL if the key is absent. */
static inline const fxp_map_slot *fxp_map_find(const fxp_map *map, const void *key) {
    const fxp_map_slot *slot = map->count ? fxp_map_probe(map, key) : NULL;
    return slot && slot->key ? slot : NULL;
}

static inline void *fxp_map_get(const fxp_map *map, const void *key) {
    return map->count ? fxp_map_probe(map, key)->value : NULL;
}

/* The key's slot, zeroed if it is new; valid until the next insertion. The key is never NULL. */
fxp_map_slot *fxp_map_insert(fxp_context *ctx, fxp_map *map, const void *key);
/* Makes room for so many more keys in one step. */
void fxp_map_expect(fxp_context *ctx, fxp_map *map, size_t count);
void fxp_map_set(fxp_context *ctx, fxp_map *map, const void *key, const void *value);
void fxp_map_discard(fxp_context *ctx, fxp_map *map);

#endif
