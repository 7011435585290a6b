/* calloc, except that large blocks are mapped on huge pages: for a large graph, page faults and TLB misses
 * otherwise take a third of the time. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS and madvise */
#include "base/system_allocator.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

typedef struct header {
    _Alignas(max_align_t) size_t mapped; /* 0 for a block from calloc */
} header;

#if defined(MADV_HUGEPAGE) && !defined(FXP_ADDRESS_SANITIZER)
static header *map_huge_pages(size_t size) {
    const size_t length = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *wider = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wider == MAP_FAILED) return NULL;
    const size_t lead = (HUGE_PAGE - (uintptr_t)wider % HUGE_PAGE) % HUGE_PAGE;
    if (lead) munmap(wider, lead);
    munmap(wider + lead + length, HUGE_PAGE - lead);
    /* A short tail stays on small pages, so that it costs only what is touched. */
    madvise(wider + lead, (size + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    header *block = (header *)(wider + lead);
    block->mapped = length;
    return block;
}
#else
static header *map_huge_pages(size_t size) { return calloc(1, size); }
#endif

static void *allocate(void *user, size_t size) {
    (void)user;
    if (size > SIZE_MAX / 2) return NULL;
    size += sizeof(header);
    header *block = size >= HUGE_PAGE / 2 ? map_huge_pages(size) : calloc(1, size);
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
