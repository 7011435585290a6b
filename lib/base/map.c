#include "base/map.h"

void fxp_map_expect(fxp_context *ctx, fxp_map *map, size_t count) {
    fxp_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity : 8};
    while (fxp_is_table_full(map->count + count, larger.capacity)) larger.capacity *= 2;
    if (larger.capacity == map->capacity) return;
    larger.slots = FXP_NEW_ARRAY(ctx, fxp_map_slot, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key) *fxp_map_probe(&larger, map->slots[i].key) = map->slots[i];
    fxp_map_discard(ctx, map);
    *map = larger;
}

fxp_map_slot *fxp_map_insert(fxp_context *ctx, fxp_map *map, const void *key) {
    if (fxp_is_table_full(map->count, map->capacity)) fxp_map_expect(ctx, map, 1);
    fxp_map_slot *slot = fxp_map_probe(map, key);
    map->count += !slot->key;
    slot->key = key;
    return slot;
}

void fxp_map_set(fxp_context *ctx, fxp_map *map, const void *key, const void *value) {
    fxp_map_insert(ctx, map, key)->constant = value;
}

void fxp_map_discard(fxp_context *ctx, fxp_map *map) {
    fxp_discard(ctx, map->slots, map->capacity * sizeof *map->slots);
    *map = (fxp_map){0};
}
