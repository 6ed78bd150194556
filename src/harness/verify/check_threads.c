/* Runs a kernel in two threads at once, to expose scratch memory that they share.
 *
 * Free-running threads seldom meet inside a window a few instructions wide, and never on one core.
 * So a timer stops the first thread wherever it happens to be, and the second makes a whole call
 * on other data before the first goes on. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/time.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/memory.h"
#include "harness/library.h"
#include "harness/verify/call.h"
#include "harness/verify/checks.h"

enum { SUSPECT_INTERRUPTIONS = 1500, LONGEST_WAIT_NS = 500000, MOST_LAYOUTS = 128 };

static struct rival {
    struct stage stage;
    struct kernel kernel;
    struct finding finding;
    sem_t go, done;
    atomic_bool busy, interrupted, dismissed;
} * rival;

static void *serve_as_rival(void *unused) {
    while (sem_wait(&rival->go) != 0 || !rival->dismissed) {
        if (!rival->finding.fault)
            trial(&rival->stage, rival->kernel, &rival->finding);
        rival->busy = false;
        sem_post(&rival->done);
    }
    return unused;
}

/* Not for ever, since the rival may be waiting for a lock that this thread rightly holds. */
static void wait_for_rival(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += LONGEST_WAIT_NS;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    while (rival->busy && sem_timedwait(&rival->done, &deadline) == 0)
        continue;
}

static void give_way(int number) {
    (void)number;
    if (!atomic_exchange(&rival->busy, true))
        sem_post(&rival->go);
    wait_for_rival();
    rival->interrupted = true;
}

static void race(struct sweep *sweep, struct contender *contender, int interruptions) {
    struct finding finding = {0};
    rival->kernel = contender->kernel;
    rival->finding = finding;
    scene_describe(&sweep->post->scene, sweep->stage);
    sweep_announce(sweep, contender, 1 + call_limit(0));
    double deadline = now_seconds() + 0.25;
    for (int i = 0; i < interruptions && !finding.fault && now_seconds() < deadline; i++) {
        rival->interrupted = false;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 8 + i % 8}, NULL);
        while (!rival->interrupted)
            if (!finding.fault)
                trial(sweep->stage, contender->kernel, &finding);
    }
    while (rival->busy)
        wait_for_rival();
    isolate_allow(0);
    if (finding.fault)
        sweep_fail(contender, &sweep->stage->probe, finding);
    else if (rival->finding.fault)
        sweep_fail(contender, &rival->stage.probe, rival->finding);
}

/* Short calls, so that much of their time goes to tails, where scratch buffers live. */
static size_t list_layouts(struct sweep *sweep, struct probe *probes) {
    const int64_t lengths[] = {3, 15, sweep_block(sweep) / 2 + 7, 2 * sweep_block(sweep) + 7};
    size_t count = 0;
    for (int twist = -1; twist < TWIST_COUNT + sweep->plain.op->inputs; twist++)
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            struct probe probe = sweep->plain;
            if (probe.op->kind == KIND_REPEAT) {
                probe.chunk = twist < 0 ? probe.chunk : twist < 10 ? 1 << twist / 2 : 3;
                memcpy(probe.counts, (int64_t[]){twist % 2 == 1, 1 + i, 3 + i},
                       sizeof probe.counts);
            } else if (twist >= TWIST_COUNT) {
                probe.steps[twist - TWIST_COUNT] = 0;
            } else if (twist >= 0) {
                probe = sweep_twist(sweep, probe, (enum twist)twist);
            }
            probe.n = lengths[i];
            probes[count++] = probe;
            probe.pattern = PATTERN_MIXED;
            if (twist < 0)
                probes[count++] = probe;
        }
    for (int64_t n = 5003; n < 100000 && sweep->plain.op->kind != KIND_REPEAT && sweep->effort > 32;
         n *= 15) {
        probes[count] = sweep->plain;
        probes[count++].n = n;
    }
    return count;
}

/* The rival's probe has other values, and another length, count and step where it can. */
static struct probe counterpart(struct probe probe) {
    probe.first += PATTERN_PERIOD / 2;
    probe.n += 2;
    probe.counts[1] += probe.counts[2] > 0;
    probe.counts[2] += probe.counts[2] > 0;
    if (probe.op->reduction) /* so that its result differs */
        probe.pattern = probe.op->reduction == FORMULA(max) ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
    return probe;
}

static bool stage_both(struct sweep *sweep, struct contender *contender, struct probe probe) {
    struct probe other = counterpart(probe);
    return sweep_stage(sweep, sweep->stage, &probe) && sweep_stage(sweep, &rival->stage, &other) &&
           sweep_admits(contender, &probe, &sweep->stage->shape) &&
           sweep_admits(contender, &other, &rival->stage.shape);
}

/* Calls the kernel on each probe, or on each counterpart, and then looks at its variables. */
static uint64_t statics_after(struct sweep *sweep, struct contender *contender,
                              const struct probe *probes, size_t count, bool counterparts) {
    struct sweep alone = *sweep;
    alone.contenders = contender;
    alone.count = 1;
    for (size_t i = 0; i < count; i++) {
        struct probe probe = counterparts ? counterpart(probes[i]) : probes[i];
        sweep_try(&alone, &probe);
    }
    return library_statics_hash(contender->impl->library);
}

static bool writes_statics(struct sweep *sweep, struct contender *contender,
                           const struct probe *probes, size_t count) {
    uint64_t hash = statics_after(sweep, contender, probes, count, false);
    return statics_after(sweep, contender, probes, count, true) != hash;
}

/* Writing a static variable is no fault, as a lock may guard it, but it shows where to look. */
static void race_on_layouts(struct sweep *sweep, struct contender *contender) {
    struct probe probes[MOST_LAYOUTS];
    size_t count = list_layouts(sweep, probes);
    bool suspect = sweep->depth > DEPTH_QUICK || contender->impl->library;
    suspect = suspect && writes_statics(sweep, contender, probes, count);
    for (size_t i = 0, suspects = 0; i < count; i++) {
        int interruptions =
            i < 2 || sweep_affords(sweep, 0, 0.25) ? 2 + MIN((int)sweep->effort / 8, 48) : 0;
        if (suspect && writes_statics(sweep, contender, &probes[i], 1))
            interruptions = SUSPECT_INTERRUPTIONS / (int)++suspects + 100;
        if (interruptions && stage_both(sweep, contender, probes[i]))
            race(sweep, contender, interruptions);
    }
}

void check_threads(struct sweep *sweep) {
    if (!rival)
        rival = allocate(1, sizeof *rival);
    rival->dismissed = false;
    sem_init(&rival->go, 0, 0);
    sem_init(&rival->done, 0, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_way, .sa_flags = SA_RESTART}, NULL);

    cpu_set_t cores, one_core; /* handing over is far quicker on one core */
    sched_getaffinity(0, sizeof cores, &cores);
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);

    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, serve_as_rival, NULL);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    if (error) {
        set_failure("cannot start a thread: %s", strerror(error));
        sweep_refused(sweep);
    } else {
        for (size_t i = 0; i < sweep->count; i++)
            race_on_layouts(sweep, &sweep->contenders[i]);
        rival->dismissed = true;
        sem_post(&rival->go);
        pthread_join(thread, NULL);
    }
    sched_setaffinity(0, sizeof cores, &cores);
}
