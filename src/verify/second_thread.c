#include "verify/second_thread.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/time.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/signal_handler.h"
#include "engine/workers.h"

enum { WAIT_NS = 500000 };

/* These count time on a core, so that a busy machine finds the same races. A call that takes longer
 * is thought to spin on a lock. A race ends whatever is left of it, as locks are slow here. */
static const double longest_call_seconds = 0.1, longest_race_seconds = 0.25;

static struct {
    struct stage stage;
    const struct kernel *kernel;
    struct finding finding;
    pthread_t thread;
    cpu_set_t cores; /* as they were before */
    sem_t go, done;
    atomic_bool busy, interrupted, dismissed;
    clockid_t clock;
    int stat_file;
    bool spins;
    double seconds_asleep;
} second;

static void *serve(void *unused) {
    second.stat_file = open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
    sem_post(&second.done);
    while (sem_wait(&second.go) != 0 || !second.dismissed) {
        if (!second.finding.fault)
            trial(&second.stage, second.kernel, &second.finding);
        second.busy = false;
        sem_post(&second.done);
    }
    close(second.stat_file);
    return unused;
}

/* The state follows the thread's name, which is in brackets. */
static bool second_is_asleep(void) {
    char text[64] = "";
    const char *name_end =
        pread(second.stat_file, text, sizeof text - 1, 0) > 0 ? strrchr(text, ')') : NULL;
    return !name_end || name_end[2] == 'S';
}

static void wait_a_while(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += WAIT_NS;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    while (second.busy && sem_timedwait(&second.done, &deadline) == 0)
        continue;
}

/* It may sleep or spin on a lock that this thread rightly holds, and is then left to end later. */
void second_thread_call(const struct kernel *kernel) {
    double limit =
        clock_seconds(second.clock) + (second.spins ? 1e-9 * WAIT_NS : longest_call_seconds);
    second.kernel = kernel;
    if (!atomic_exchange(&second.busy, true))
        sem_post(&second.go);
    for (wait_a_while(); second.busy; wait_a_while()) {
        if (second_is_asleep()) {
            second.seconds_asleep += 1e-9 * WAIT_NS;
            return;
        }
        if (clock_seconds(second.clock) > limit) {
            second.spins = true;
            return;
        }
    }
}

SIGNAL_HANDLER static void give_way(int number) {
    (void)number;
    second_thread_call(second.kernel);
    second.interrupted = true;
}

bool second_thread_start(struct sweep *sweep) {
    second.dismissed = false;
    second.stage.first_slot = MAX_OPERANDS;
    second.stage.unpaged = sweep->stage->unpaged;
    sem_init(&second.go, 0, 0);
    sem_init(&second.done, 0, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_way, .sa_flags = SA_RESTART}, NULL);

    cpu_set_t one_core; /* handing over is far quicker on one core */
    sched_getaffinity(0, sizeof second.cores, &second.cores);
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);

    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    int error = pthread_create(&second.thread, NULL, serve, NULL);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    if (error) {
        sched_setaffinity(0, sizeof second.cores, &second.cores);
        set_failure("the system refused a thread: %s", strerror(error));
        sweep_refused(sweep);
        return false;
    }
    pthread_getcpuclockid(second.thread, &second.clock);
    while (sem_wait(&second.done) != 0)
        continue;
    return true;
}

void second_thread_stop(void) {
    second.dismissed = true;
    sem_post(&second.go);
    pthread_join(second.thread, NULL);
    sched_setaffinity(0, sizeof second.cores, &second.cores);
    stage_trim(&second.stage);
}

struct call counterpart(struct call call) {
    const struct op *op = call.op;
    call.first += PATTERN_PERIOD / 2;
    call.n += 2;
    if (op_has_counts(op) && call.counts.high > 0) {
        call.counts.low++;
        call.counts.high++;
    }
    if (op_reduces(op)) /* so that its result differs */
        call.pattern = op->decider == DECIDED_BY_GREATEST ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
    return call;
}

bool second_thread_stage(struct sweep *sweep, struct call call) {
    second.finding = (struct finding){0};
    return sweep_stage(sweep, sweep->stage, call) &&
           sweep_stage(sweep, &second.stage, counterpart(call));
}

void second_thread_finish(struct sweep *sweep) {
    while (second.busy)
        wait_a_while();
    second.finding.in_a_race = true;
    if (second.finding.fault)
        sweep_fail(sweep, 0, &second.stage.call, &second.finding);
}

static double race_seconds(void) {
    return clock_seconds(CLOCK_PROCESS_CPUTIME_ID) + second.seconds_asleep;
}

/* The timer fires at places spread over a call, however long that takes. */
void second_thread_race(struct sweep *sweep, int interruptions) {
    struct finding finding = {0};
    double elements = layout_elements(sweep->op, &sweep->stage->layout);
    if (!sweep_announce(sweep, 0))
        return;
    double start = race_seconds(), deadline = start + longest_race_seconds;
    if (!trial_in_time(sweep->stage, sweep->kernels, &finding)) {
        sweep_fail(sweep, 0, &sweep->stage->call, &finding);
        return;
    }
    double span = MIN(1e6 * (race_seconds() - start), 9e5);
    second.kernel = sweep->kernels;
    sweep->activity->racing = true;
    for (int i = 0; i < interruptions && !finding.fault && (i < 4 || race_seconds() < deadline);
         i++) {
        long microseconds = 8 + i % 8 + (long)(span * ((i * 5 + 7) % 13) / 13);
        worker_allow(1 + 4 * call_limit(elements));
        second.interrupted = false;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
        while (!second.interrupted)
            if (!finding.fault)
                trial(sweep->stage, sweep->kernels, &finding);
    }
    finding.in_a_race = true;
    if (finding.fault)
        sweep_fail(sweep, 0, &sweep->stage->call, &finding);
    second_thread_finish(sweep);
    sweep->activity->racing = false;
    worker_allow(0);
}
