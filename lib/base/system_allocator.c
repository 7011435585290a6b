/* calloc, except that large blocks are mapped on huge pages: for a large graph, page faults and TLB misses
 * otherwise take a third of the time. */
#include "base/system_allocator.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef FXP_ADDRESS_SANITIZER
#define LEAST_MAPPED SIZE_MAX
#else
#define LEAST_MAPPED (FXP_HUGE_PAGE / 2)
#endif

typedef struct header {
    _Alignas(max_align_t) size_t mapped; /* 0 for a block from calloc */
} header;

static void *allocate(void *user, size_t size) {
    (void)user;
    if (size > SIZE_MAX / 2) return NULL;
    size += sizeof(header);
    size_t length = 0;
    header *block = size >= LEAST_MAPPED ? fxp_map_huge_pages(size, &length) : NULL;
    if (block)
        block->mapped = length;
    else
        block = calloc(1, size);
    return block ? block + 1 : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    header *block = (header *)memory - 1;
    if (block->mapped)
        munmap(block, block->mapped);
    else
        free(block);
}

fxp_allocator fxp_system_allocator(void) { return (fxp_allocator){allocate, release, NULL}; }
