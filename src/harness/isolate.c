#include "harness/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/memory.h"

enum { TICK_NS = 20000000, CLOCK_OVER_CPU = 5 };

/* What a child tells its parent. Each has cache lines of its own, as it is written on every call.
 */
struct watch {
    _Alignas(128) atomic_size_t task;
    atomic_ulong beat;
    _Atomic double allowance;
    bool finished;
    struct ending crash;
};

struct worker {
    pid_t pid; /* 0 once there is nothing left for it */
    struct watch *watch;
    unsigned long beat;
    double cpu_at_beat, waited;
};

static struct watch *own_watch;
static bool (*volatile fault_mender)(uintptr_t address);

/* Present in a coverage build, where _exit() would lose the child's counts. */
extern void __gcov_dump(void) __attribute__((weak));

struct label ending_label(struct ending ending) {
    struct label label = {"returned"};
    const char *signal_name = sigabbrev_np(ending.code);
    if (ending.kind == ENDED_BY_SIGNAL)
        snprintf(label.text, sizeof label.text, "crashed with SIG%s",
                 signal_name ? signal_name : "RT");
    else if (ending.kind == ENDED_BY_EXIT)
        snprintf(label.text, sizeof label.text, "called exit(%d)", ending.code);
    else if (ending.kind == ENDED_BY_TIME)
        snprintf(label.text, sizeof label.text, "did not return in time");
    return label;
}

void *shared_allocate(size_t count, size_t size) {
    void *memory =
        mmap(NULL, MAX(count * size, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        die("out of memory");
    return memory;
}

void shared_free(void *memory, size_t count, size_t size) {
    munmap(memory, MAX(count * size, 1));
}

void isolate_allow(double seconds) {
    if (!own_watch)
        return;
    unsigned long beat = atomic_load_explicit(&own_watch->beat, memory_order_relaxed);
    atomic_store_explicit(&own_watch->beat, beat + 1, memory_order_relaxed);
    atomic_store_explicit(&own_watch->allowance, seconds, memory_order_release);
}

void isolate_mend_faults(bool (*mend)(uintptr_t address)) {
    fault_mender = mend;
}

static bool was_write(const ucontext_t *context) {
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_ERR] & 2;
#else
    const unsigned char *record = context->uc_mcontext.__reserved;
    for (struct esr_context esr; memcpy(&esr, record, sizeof esr), esr.head.size;
         record += esr.head.size)
        if (esr.head.magic == ESR_MAGIC)
            return esr.esr & 0x40;
    return false;
#endif
}

static void record_crash(int number, siginfo_t *info, void *context) {
    struct ending crash = {.kind = ENDED_BY_SIGNAL, .code = number};
    if (number == SIGSEGV && (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR)) {
        crash.access = was_write(context) ? ACCESS_WRITE : ACCESS_READ;
        crash.address = (uintptr_t)info->si_addr;
        if (fault_mender && fault_mender(crash.address))
            return;
    } else if (info->si_code == (number == SIGBUS ? BUS_ADRALN : SI_KERNEL)) {
        crash.access = ACCESS_MISALIGNED; /* x86 does not say where */
    }
    own_watch->crash = crash;
    _exit(EXIT_WRONG);
}

/* Catching the signal gives the address, and saves writing a core file. */
static void catch_crashes(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = record_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

struct crew {
    const struct pool *pool;
    struct worker *workers;
    atomic_size_t *next_task;
    sigset_t mask; /* as it was before */
};

static _Noreturn void serve(const struct crew *crew, int number, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_WRONG);
    sigprocmask(SIG_SETMASK, &crew->mask, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    own_watch = crew->workers[number].watch;
    catch_crashes();
    for (size_t task = own_watch->task; task < crew->pool->tasks; task = (*crew->next_task)++) {
        own_watch->task = task;
        crew->pool->work(crew->pool->context, task, number);
        isolate_allow(0);
    }
    own_watch->finished = true;
    if (__gcov_dump)
        __gcov_dump();
    _exit(EXIT_WELL);
}

static void start_worker(struct crew *crew, int number, size_t task) {
    struct worker *worker = &crew->workers[number];
    *worker = (struct worker){.watch = worker->watch};
    if (task >= crew->pool->tasks)
        return;
    memset(worker->watch, 0, sizeof *worker->watch);
    worker->watch->task = task;
    fflush(NULL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start a process: %s", strerror(errno));
    if (pid == 0)
        serve(crew, number, parent);
    worker->pid = pid;
}

static double cpu_seconds(pid_t pid) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static bool is_overdue(struct worker *worker, double elapsed) {
    double cpu = cpu_seconds(worker->pid);
    double allowance = worker->watch->allowance;
    unsigned long beat = worker->watch->beat;
    worker->waited += elapsed;
    if (beat != worker->beat || allowance == 0) {
        *worker = (struct worker){worker->pid, worker->watch, beat, cpu, 0};
        return false;
    }
    return cpu - worker->cpu_at_beat > allowance || worker->waited > CLOCK_OVER_CPU * allowance;
}

/* Whether the worker is gone, and then how it went. */
static bool has_ended(struct worker *worker, double elapsed, struct ending *ending) {
    int status = 0;
    if (waitpid(worker->pid, &status, WNOHANG) == 0) {
        if (!is_overdue(worker, elapsed))
            return false;
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
        *ending = (struct ending){.kind = ENDED_BY_TIME};
    } else if (worker->watch->finished) {
        *ending = (struct ending){.kind = ENDED_WELL};
    } else if (worker->watch->crash.kind == ENDED_BY_SIGNAL) {
        *ending = worker->watch->crash;
    } else if (WIFSIGNALED(status)) {
        *ending = (struct ending){.kind = ENDED_BY_SIGNAL, .code = WTERMSIG(status)};
    } else {
        *ending = (struct ending){.kind = ENDED_BY_EXIT, .code = WEXITSTATUS(status)};
    }
    return true;
}

/* Replaces the workers that ended badly. Returns whether any is still at work. */
static bool tend(struct crew *crew, double elapsed) {
    const struct pool *pool = crew->pool;
    bool busy = false;
    for (int number = 0; number < pool->workers; number++) {
        struct worker *worker = &crew->workers[number];
        struct ending ending;
        if (worker->pid && has_ended(worker, elapsed, &ending)) {
            size_t task = worker->watch->task;
            if (ending.kind == ENDED_WELL || !pool->ended(pool->context, task, number, ending))
                task = (*crew->next_task)++;
            start_worker(crew, number, task);
        }
        if (worker->pid && !busy && pool->progress)
            pool->progress(pool->context, worker->watch->task);
        busy |= worker->pid != 0;
    }
    return busy;
}

void isolate_pool(const struct pool *pool) {
    size_t count = (size_t)pool->workers;
    struct watch *watches = shared_allocate(count + 1, sizeof *watches);
    AUTO_FREE struct worker *workers = allocate(count, sizeof *workers);
    struct crew crew = {.pool = pool, .workers = workers, .next_task = &watches[count].task};
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    sigprocmask(SIG_BLOCK, &children, &crew.mask);
    for (int number = 0; number < pool->workers; number++) {
        workers[number].watch = &watches[number];
        start_worker(&crew, number, (*crew.next_task)++);
    }
    for (double elapsed = 0; tend(&crew, elapsed);) {
        double before = now_seconds();
        sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = TICK_NS});
        elapsed = now_seconds() - before;
        elapsed = MIN(elapsed, 2e-9 * TICK_NS); /* time spent suspended does not count */
    }
    sigprocmask(SIG_SETMASK, &crew.mask, NULL);
    shared_free(watches, count + 1, sizeof *watches);
}

struct lone_task {
    void (*work)(void *context);
    void *context;
    double seconds;
    struct ending ending;
};

static void run_lone_task(void *context, size_t task, int worker) {
    (void)task, (void)worker;
    struct lone_task *lone = context;
    isolate_allow(lone->seconds);
    lone->work(lone->context);
}

static bool keep_ending(void *context, size_t task, int worker, struct ending ending) {
    (void)task, (void)worker;
    ((struct lone_task *)context)->ending = ending;
    return false;
}

struct ending isolate(void (*work)(void *context), void *context, double seconds) {
    struct lone_task lone = {work, context, seconds, {.kind = ENDED_WELL}};
    isolate_pool(&(struct pool){1, 1, &lone, run_lone_task, keep_ending, NULL});
    return lone.ending;
}
