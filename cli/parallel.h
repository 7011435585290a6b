/* Work that is done in any order and delivered in order. */
#ifndef CLI_PARALLEL_H
#define CLI_PARALLEL_H

#include <stddef.h>

typedef struct ordered_work {
    size_t count;
    void (*perform)(void *state, size_t index); /* on any thread */
    void (*deliver)(void *state, size_t index); /* one at a time, by rising index, once it is performed */
    void *state;
} ordered_work;

/* The caller is one of the threads, so the work is done even if no other can be started. */
void run_in_order(const ordered_work *work, size_t threads);

#endif
