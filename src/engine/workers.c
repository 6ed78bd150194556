#include "engine/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/cpu.h"
#include "call/paging.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/signal_handler.h"
#include "core/text.h"

enum { TICK_NS = 20000000, CLOCK_OVER_CPU = 5, USUAL_WORKER_BYTES = 192 << 20 };

/* What a worker tells its parent. Each has its own cache lines, as it is written on every call. */
struct watch {
    _Alignas(128) atomic_size_t task;
    atomic_ulong beat;
    _Atomic double allowance;
    atomic_int_least64_t reserved; /* bytes */
    bool finished, handing_over;
    struct ending crash;
};

struct worker {
    pid_t pid; /* 0 once there is nothing left for it */
    struct watch *watch;
    unsigned long beat;
    double cpu_at_beat, waited;
    int log;         /* a file that takes what it prints */
    off_t forwarded; /* so much of that has gone on to standard error */
};

struct running_pool {
    const struct pool *pool;
    int count;
    struct worker *workers;
    struct watch *watches; /* one for each worker, and then one whose `task` is the next to take */
    sigset_t mask;         /* as it was before */
};

/* In a worker. */
static const struct running_pool *own_pool;
static struct watch *own_watch;
static signal_hook *volatile hook;

/* Present in a coverage build, where _exit() would lose the worker's counts. */
extern void __gcov_dump(void) __attribute__((weak));

/* Between guard pages, or a kernel that overruns a block of its own could rewrite a verdict. */
void *shared_allocate(size_t count, size_t size) {
    size_t guard = (size_t)getpagesize(), bytes = roundup(MAX(count * size, 1), guard);
    char *memory =
        mmap(NULL, bytes + 2 * guard, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + guard, bytes, PROT_READ | PROT_WRITE) != 0)
        die_refused("memory");
    return memory + guard;
}

void shared_free(void *memory, size_t count, size_t size) {
    size_t guard = (size_t)getpagesize();
    munmap((char *)memory - guard, MAX(count * size, 1) + 2 * guard);
}

void worker_allow(double seconds) {
    if (!own_watch)
        return;
    unsigned long beat = atomic_load_explicit(&own_watch->beat, memory_order_relaxed);
    atomic_store_explicit(&own_watch->beat, beat + 1, memory_order_relaxed);
    atomic_store_explicit(&own_watch->allowance, seconds, memory_order_release);
}

bool worker_reserve(int64_t bytes) {
    if (!memory_holds((double)bytes))
        return false;
    for (int64_t others = 1; own_watch && others;) {
        own_watch->reserved = bytes;
        others = -bytes;
        for (int i = 0; i < own_pool->count; i++)
            others += own_pool->watches[i].reserved;
        if (bytes == 0 || (uint64_t)(bytes + others) <= memory_limit() / 2)
            break;
        if (others) { /* each waits for a different time, so that one gets through */
            own_watch->reserved = 0;
            usleep(1000 * (unsigned)(1 + own_watch - own_pool->watches));
        }
    }
    return true;
}

void worker_hook_signals(signal_hook *new_hook) {
    hook = new_hook;
}

SIGNAL_HANDLER static void handle_signal(int number, siginfo_t *info, void *context) {
    int error = errno;
    bool is_access =
        number == SIGSEGV && (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR);
    if ((is_access && paged_mend((uintptr_t)info->si_addr)) ||
        (hook && hook(number, info, context))) {
        errno = error;
        return;
    }
    struct ending crash = {.kind = ENDED_BY_SIGNAL, .code = number};
    if (is_access) {
        crash.access = fault_was_write(context) ? ACCESS_WRITE : ACCESS_READ;
        crash.address = (uintptr_t)info->si_addr;
    } else if (number != SIGTRAP && info->si_code == (number == SIGBUS ? BUS_ADRALN : SI_KERNEL)) {
        crash.access = ACCESS_MISALIGNED; /* x86 does not say where */
    }
    own_watch->crash = crash;
    _exit(EXIT_WRONG);
}

/* Catching the signal gives the address, and saves writing a core file. The timer of the check of
 * threads is held off, since its handler waits for a thread that may need this one's locks. */
void worker_catch_signals(void) {
    static char stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaddset(&action.sa_mask, SIGALRM);
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(signals) && own_watch; i++)
        sigaction(signals[i], &action, NULL);
}

static _Noreturn void leave(bool *reason) {
    fflush(NULL);
    *reason = true;
    if (__gcov_dump)
        __gcov_dump();
    _exit(EXIT_WELL);
}

/* A kernel may call exit(). The parent's exit handlers must not run then, or change the status. */
static void exit_at_once(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    _exit(status);
}

void worker_start_over(void) {
    leave(&own_watch->handing_over);
}

static _Noreturn void serve(const struct running_pool *running, int number, pid_t parent) {
    const struct pool *pool = running->pool;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_WRONG);
    sigprocmask(SIG_SETMASK, &running->mask, NULL);
    dup2(running->workers[number].log, STDOUT_FILENO);
    dup2(running->workers[number].log, STDERR_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0); /* or a crash would lose the text */
    own_pool = running;
    own_watch = running->workers[number].watch;
    signal(SIGXFSZ, SIG_IGN); /* so that a write fails, and says why */
    on_exit(exit_at_once, NULL);
    worker_catch_signals();
    if (pool->start)
        pool->start(pool->context, number);
    size_t first = own_watch->task;
    for (size_t task = first; task < pool->tasks; task = running->watches[running->count].task++) {
        own_watch->task = task;
        if (pool->owner && pool->owner(pool->context, task) != pool->owner(pool->context, first))
            worker_start_over();
        pool->work(pool->context, task, number);
        worker_allow(0);
    }
    leave(&own_watch->finished);
}

static void start_worker(struct running_pool *running, int number, size_t task) {
    struct worker *worker = &running->workers[number];
    worker->pid = 0;
    worker->beat = 0;
    worker->cpu_at_beat = worker->waited = 0;
    memset(worker->watch, 0, sizeof *worker->watch);
    if (task >= running->pool->tasks)
        return;
    if (!worker->log) {
        worker->log = memfd_create("kbench", MFD_CLOEXEC);
        if (worker->log < 0 || fcntl(worker->log, F_SETFL, O_APPEND) != 0)
            die_refused("to open a file");
    }
    worker->watch->task = task;
    fflush(NULL);
    pid_t parent = getpid();
    worker->pid = fork();
    if (worker->pid < 0)
        die_refused("to start a process");
    if (worker->pid == 0)
        serve(running, number, parent);
}

/* Passes on what the worker printed, but for the last `held` bytes, which go into `tail`. */
static void forward_log(const struct pool *pool, struct worker *worker, off_t held, char *tail) {
    char text[1 << 14];
    struct stat status;
    if (fstat(worker->log, &status) != 0 || status.st_size == worker->forwarded)
        return;
    for (off_t left; (left = status.st_size - held - worker->forwarded) > 0;) {
        ssize_t length =
            pread(worker->log, text, (size_t)MIN(left, (off_t)sizeof text), worker->forwarded);
        if (length <= 0)
            return;
        fwrite(text, 1, pool->silent ? 0 : (size_t)length, stderr);
        worker->forwarded += length;
        fallocate(worker->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, worker->forwarded);
    }
    if (tail && pread(worker->log, tail, (size_t)held, worker->forwarded) >= 0)
        worker->forwarded = status.st_size;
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
        worker->beat = beat;
        worker->cpu_at_beat = cpu;
        worker->waited = 0;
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
    } else if (worker->watch->finished || worker->watch->handing_over) {
        *ending = (struct ending){.kind = ENDED_WELL};
    } else if (worker->watch->crash.kind == ENDED_BY_SIGNAL) {
        *ending = worker->watch->crash;
    } else if (WIFSIGNALED(status)) {
        *ending =
            (struct ending){.kind = ENDED_BY_SIGNAL, .code = WTERMSIG(status), .uncaught = true};
    } else {
        *ending = (struct ending){.kind = ENDED_BY_EXIT, .code = WEXITSTATUS(status)};
    }
    return true;
}

static void replace(struct running_pool *running, int number, struct ending ending) {
    const struct pool *pool = running->pool;
    struct worker *worker = &running->workers[number];
    struct death death = {worker->watch->task, number, ending, ""};
    bool well = ending.kind == ENDED_WELL;
    forward_log(pool, worker, well ? 0 : sizeof death.words - 1, death.words);
    bool again = well ? worker->watch->handing_over : pool->ended(pool->context, &death);
    start_worker(running, number, again ? death.task : running->watches[running->count].task++);
}

/* Replaces the workers that ended. Returns whether any is still at work. */
static bool tend(struct running_pool *running, double elapsed) {
    const struct pool *pool = running->pool;
    bool busy = false;
    for (int number = 0; number < running->count; number++) {
        struct worker *worker = &running->workers[number];
        struct ending ending;
        if (worker->pid && has_ended(worker, elapsed, &ending))
            replace(running, number, ending);
        else if (worker->pid)
            forward_log(pool, worker, LAST_WORDS - 1, NULL);
        if (worker->pid && !busy && pool->progress)
            pool->progress(pool->context, worker->watch->task);
        busy |= worker->pid != 0;
    }
    return busy;
}

int pool_workers(int jobs, size_t tasks) {
    return (int)MAX(MIN(MIN((size_t)jobs, tasks), memory_limit() / 2 / USUAL_WORKER_BYTES), 1);
}

void pool_run(const struct pool *pool) {
    size_t count = (size_t)pool->workers;
    AUTO_FREE struct worker *workers = allocate(count, sizeof *workers);
    struct running_pool running = {pool, pool->workers, workers,
                                   .watches = shared_allocate(count + 1, sizeof(struct watch))};
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    sigprocmask(SIG_BLOCK, &children, &running.mask);
    for (int number = 0; number < pool->workers; number++) {
        workers[number].watch = &running.watches[number];
        start_worker(&running, number, running.watches[count].task++);
    }
    for (double elapsed = 0; tend(&running, elapsed);) {
        double before = now_seconds();
        sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = TICK_NS});
        elapsed = now_seconds() - before;
        elapsed = MIN(elapsed, 2e-9 * TICK_NS); /* time spent suspended does not count */
    }
    sigprocmask(SIG_SETMASK, &running.mask, NULL);
    for (size_t i = 0; i < count; i++)
        if (workers[i].log)
            close(workers[i].log);
    shared_free(running.watches, count + 1, sizeof(struct watch));
}

struct lone_task {
    void (*work)(void *context);
    void *context;
    double seconds;
    struct death death;
};

static void run_lone_task(void *context, size_t task, int worker) {
    (void)task, (void)worker;
    struct lone_task *lone = context;
    worker_allow(lone->seconds);
    lone->work(lone->context);
}

static bool keep_death(void *context, const struct death *death) {
    ((struct lone_task *)context)->death = *death;
    return false;
}

struct death in_worker(void (*work)(void *context), void *context, double seconds, bool silent) {
    struct lone_task lone = {work, context, seconds, {0}};
    pool_run(&(struct pool){1, 1, &lone, run_lone_task, keep_death, .silent = silent});
    return lone.death;
}

struct errand {
    bool (*work)(void *context);
    void *context;
    bool done;
    char failure[4096];
};

static void run_errand(void *context) {
    struct errand *errand = context;
    errand->done = errand->work(errand->context);
    snprintf(errand->failure, sizeof errand->failure, "%s", last_failure());
}

bool try_in_worker(bool (*work)(void *context), void *context, const char *who, const char *when) {
    struct errand *errand = shared_allocate(1, sizeof *errand);
    errand->work = work;
    errand->context = context;
    struct death death = in_worker(run_errand, errand, 0, false);
    char *rest = death.words;
    const char *words = next_field(&rest, "");
    bool done = errand->done || FAIL("%s", errand->failure);
    if (death.ending.kind != ENDED_WELL)
        done = FAIL("%s %s %s%s%s", who, ending_label(death.ending).text, when,
                    *words ? ", after printing: " : "", words);
    shared_free(errand, 1, sizeof *errand);
    return done;
}
