#include "core/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

enum {
    PIECE = 1 << 21, /* at least a huge page, so that two threads seldom fault on the same one */
    MOST_THREADS = 8 /* more would only wait for memory */
};

struct job {
    piece_of_work *work;
    void *context;
    int64_t length;
    _Atomic int64_t next;
};

static void *take_pieces(void *shared) {
    struct job *job = shared;
    for (int64_t from; (from = atomic_fetch_add(&job->next, PIECE)) < job->length;)
        job->work(job->context, from, MIN(PIECE, job->length - from));
    return NULL;
}

void work_in_pieces(int64_t length, int threads, piece_of_work *work, void *context) {
    struct job job = {work, context, length, 0};
    pthread_t others[MOST_THREADS];
    int64_t wanted = MIN(MIN(threads, MOST_THREADS), length / PIECE) - 1, started = 0;
    while (started < wanted && pthread_create(&others[started], NULL, take_pieces, &job) == 0)
        started++;
    take_pieces(&job);
    while (started > 0)
        pthread_join(others[--started], NULL);
}
