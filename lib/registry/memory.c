/* Which tensors a write may reach. Memories that may overlap form a tree, and a write stamps its root.
 * Joining two gives them a new root, so that a write from before the join stays on its own side. */
#include "registry/effects.h"

struct fxp_memory {
    fxp_memory *parent;
    uint32_t written_at;
    unsigned marks; /* of the whole tree, on its root */
};

static uint32_t later(uint32_t a, uint32_t b) { return a > b ? a : b; }

/* Halves the path on the way, and keeps the stamps that it skips. */
static fxp_memory *root_of(fxp_memory *memory) {
    for (; memory->parent; memory = memory->parent) {
        const fxp_memory *parent = memory->parent;
        if (!parent->parent) continue;
        memory->written_at = later(memory->written_at, parent->written_at);
        memory->parent = parent->parent;
    }
    return memory;
}

fxp_memory *fxp_new_memory(fxp_memories *all) { return FXP_NEW(all->ctx, fxp_memory); }

fxp_memory *fxp_input_memory(fxp_memories *all, const fxp_input_spec *input) {
    const void *tie = !input                                    ? NULL
                      : input->weight && input->weight->storage ? (const void *)input->weight->storage
                                                                : input->target;
    fxp_memory *memory = tie ? fxp_map_get(&all->tied, tie) : NULL;
    if (memory) return memory;
    memory = fxp_new_memory(all);
    memory->marks = FXP_HOLDS_INPUT;
    if (tie) fxp_map_set(all->ctx, &all->tied, tie, memory);
    return memory;
}

fxp_memory *fxp_either_memory(fxp_memories *all, fxp_memory *a, fxp_memory *b) {
    if (!a || fxp_may_overlap(a, b)) return b;
    fxp_memory *both = fxp_new_memory(all);
    a = root_of(a);
    b = root_of(b);
    both->marks = a->marks | b->marks;
    a->parent = b->parent = both;
    return both;
}

bool fxp_may_overlap(fxp_memory *a, fxp_memory *b) { return root_of(a) == root_of(b); }

void fxp_write_memory(fxp_memories *all, fxp_memory *memory) { root_of(memory)->written_at = ++all->clock; }

uint32_t fxp_last_write(fxp_memory *memory) {
    uint32_t last = 0;
    for (root_of(memory); memory; memory = memory->parent) last = later(last, memory->written_at);
    return last;
}

void fxp_mark_memory(fxp_memory *memory, fxp_memory_mark mark) { root_of(memory)->marks |= mark; }

bool fxp_has_mark(fxp_memory *memory, fxp_memory_mark mark) { return root_of(memory)->marks & mark; }
