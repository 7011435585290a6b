#include "base/parallel.h"

#include <pthread.h>

/* As much as the main thread usually has; some C libraries give a new one far less. */
enum { STACK_BYTES = 8 << 20 };

typedef struct queue {
    const fxp_ordered_work *work;
    pthread_mutex_t lock;
    size_t taken, delivered;
    bool *performed;
} queue;

static void *work_through(void *state) {
    queue *q = state;
    const fxp_ordered_work *work = q->work;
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

void fxp_run_in_order(fxp_context *ctx, const fxp_ordered_work *work, size_t threads) {
    if (threads > work->count) threads = work->count;
    queue q = {.work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    q.performed = FXP_NEW_ARRAY(ctx, bool, work->count);
    pthread_t *helpers = FXP_NEW_ARRAY(ctx, pthread_t, threads);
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
}
