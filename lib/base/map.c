#include "base/map.h"

static fxp_map_slot *probe(const fxp_map *map, const void *key) {
    size_t mask = map->capacity - 1;
    size_t at = (size_t)((uint64_t)(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;
    while (map->slots[at].key && map->slots[at].key != key) at = (at + 1) & mask;
    return &map->slots[at];
}

const fxp_map_slot *fxp_map_find(const fxp_map *map, const void *key) {
    if (!map->count) return NULL;
    const fxp_map_slot *slot = probe(map, key);
    return slot->key ? slot : NULL;
}

void *fxp_map_get(const fxp_map *map, const void *key) { return map->count ? probe(map, key)->value : NULL; }

static void grow(fxp_context *ctx, fxp_map *map) {
    fxp_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 8};
    larger.slots = FXP_NEW_ARRAY(ctx, fxp_map_slot, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key) *probe(&larger, map->slots[i].key) = map->slots[i];
    fxp_map_discard(ctx, map);
    *map = larger;
}

fxp_map_slot *fxp_map_insert(fxp_context *ctx, fxp_map *map, const void *key) {
    if (map->count * 3 >= map->capacity * 2) grow(ctx, map);
    fxp_map_slot *slot = probe(map, key);
    map->count += !slot->key;
    slot->key = key;
    return slot;
}

void fxp_map_set(fxp_context *ctx, fxp_map *map, const void *key, const void *value) {
    fxp_map_insert(ctx, map, key)->constant = value;
}

fxp_map fxp_map_copy(fxp_context *ctx, const fxp_map *map) {
    fxp_map copy = *map;
    if (map->capacity) copy.slots = fxp_copy(ctx, map->slots, map->capacity, sizeof *map->slots);
    return copy;
}

void fxp_map_discard(fxp_context *ctx, fxp_map *map) {
    fxp_discard(ctx, map->slots, map->capacity * sizeof *map->slots);
    *map = (fxp_map){0};
}
