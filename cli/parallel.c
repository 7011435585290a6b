#include "parallel.h"

#include <pthread.h>
#include <stdlib.h>

#include "support.h"

/* As much as the main thread usually has; some C libraries give a new one far less. */
enum { STACK_BYTES = 8 << 20 };

typedef struct queue {
    const ordered_work *work;
    pthread_mutex_t lock;
    size_t taken, delivered;
    bool *performed;
} queue;

static void *work_through(void *state) {
    queue *q = state;
    const ordered_work *work = q->work;
    pthread_mutex_lock(&q->lock);
    while (q->taken < work->count) {
        size_t index = q->taken++;
        pthread_mutex_unlock(&q->lock);
        work->perform(work->state, index);
        pthread_mutex_lock(&q->lock);
        q->performed[index] = true;
        while (q->delivered < work->count && q->performed[q->delivered])
            work->deliver(work->state, q->delivered++);
    }
    pthread_mutex_unlock(&q->lock);
    return NULL;
}

void run_in_order(const ordered_work *work, size_t threads) {
    if (threads > work->count) threads = work->count;
    queue q = {.work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    q.performed = or_exit(calloc(work->count + 1, sizeof(bool)));
    pthread_t *helpers = or_exit(calloc(threads + 1, sizeof(pthread_t)));
    size_t started = 0;
    pthread_attr_t attributes;
    if (threads > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started + 1 < threads && pthread_create(&helpers[started], &attributes, work_through, &q) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work_through(&q);
    for (size_t i = 0; i < started; i++) pthread_join(helpers[i], NULL);
    free(helpers);
    free(q.performed);
}
