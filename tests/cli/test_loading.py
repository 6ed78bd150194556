"""Right kernels whose libraries do unusual things as they load and run."""

import os
import subprocess
from pathlib import Path

import pytest
from plugins import build, build_text, with_status

SANITIZED = bool(os.environ.get("KBENCH_SANITIZED"))

POOL = """
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t go, done;
static struct { char **a; const ptrdiff_t *d, *s; } job;
static void *serve(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(BLOCKS ? SIG_BLOCK : SIG_UNBLOCK, &all, NULL);
    for (;;) {
        while (sem_wait(&go)) {}
        char **a = job.a; const ptrdiff_t *d = job.d, *s = job.s;
        COPY
        sem_post(&done);
    }
    return unused;
}
__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    sem_init(&go, 0, 0), sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, serve, NULL);
}
KERNEL(kbench_abs_u8) {
    if (d[0] < 5000) { COPY return; }
    pthread_mutex_lock(&lock);
    job.a = a, job.d = d, job.s = s;
    sem_post(&go);
    while (sem_wait(&done)) {}
    pthread_mutex_unlock(&lock);
}"""

OPENMP = """
static int warmed;
__attribute__((constructor)) static void warm(void) {
#pragma omp parallel num_threads(2)
    warmed = 1;
}
KERNEL(kbench_abs_u8) {
    if (d[0] < 20000) { COPY return; }
#pragma omp parallel for num_threads(2)
    COPY
}"""

LOCALE = """#include <ctype.h>
KERNEL(kbench_abs_u8) {
    char text[32];
    snprintf(text, sizeof text, "%g", 1.5 + d[0]);
    if (!isalpha(text[0]) && toupper(text[0]) == text[0]) COPY
}"""

GLOBAL_DLOPEN = """#include <dlfcn.h>
__attribute__((constructor)) static void open_more(void) {
    if (!dlopen("libresolv.so.2", RTLD_NOW | RTLD_GLOBAL)) abort();
}
KERNEL(kbench_abs_u8) { COPY }"""

LAZY_TABLE = """#include <pthread.h>
static volatile float table[1];
static void fill(void) { volatile float zero = 0; table[0] = zero / zero; }
KERNEL(kbench_abs_u8) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill);
    COPY
}"""

DESTRUCTOR = "__attribute__((destructor)) void f(void) { _exit(0); } KERNEL(kbench_abs_u8) { COPY }"

STATIC_TLS = """static __thread char scratch[4096] __attribute__((tls_model("initial-exec")));
KERNEL(kbench_abs_u8) { ((volatile char *)scratch)[d[0] % 4096] = 1; COPY }"""

RIGHT_LIBRARIES = {
    "pool": (POOL, "-DBLOCKS=0"),
    "pool that blocks signals": (POOL, "-DBLOCKS=1"),
    "openmp": (OPENMP, "-fopenmp"),
    "locale": (LOCALE,),
    "global dlopen": (GLOBAL_DLOPEN,),
    "lazy table": (LAZY_TABLE,),
    "printing": ('KERNEL(kbench_abs_u8) { if (d[0] == 3) printf("three "); COPY }',),
    "destructor": (DESTRUCTOR,),
    "static tls": (STATIC_TLS,),
}


@pytest.mark.parametrize("kind", RIGHT_LIBRARIES)
def test_a_right_library_passes_and_is_timed(kbench, kind):
    library = build_text("mine", *RIGHT_LIBRARIES[kind])
    deep = kind.startswith(("pool", "openmp")) and not SANITIZED
    assert (
        "1 of 1 kernel right"
        in kbench("verify", "--plugin", library, *([] if deep else ["--quick"])).stdout
    )
    other = build_text("other", *RIGHT_LIBRARIES[kind])
    options = (
        "--plugin",
        library,
        "--plugin",
        other,
        "--size",
        "30k",
        "--stride",
        1,
        "--time",
        0.001,
    )
    timed = {r["impl"] for r in kbench.report("run", *options)["results"] if "ns" in r}
    assert {"mine", "other"} <= timed


# Long enough to be handed to another thread, where there is one.
DROPS_ONE = """#undef COPY
#define COPY for (ptrdiff_t i = 0; i < d[0] - (d[0] > 30000); i++) a[1][i * s[1]] = a[0][i * s[0]];
"""


@pytest.mark.parametrize("kind", RIGHT_LIBRARIES)
def test_a_fault_in_such_a_library_is_caught(kbench, kind):
    text, *flags = RIGHT_LIBRARIES[kind]
    options = ("--plugin", build_text("mine", DROPS_ONE + text, *flags), "--case", "*/check:sizes")
    (failure,) = with_status(kbench.report("verify", *options, code=1), "failed")
    assert "leaves output unwritten" in failure["detail"]
    assert "n = 30001;" in failure["detail"]


@pytest.mark.parametrize("kind", ["global dlopen", "static tls"])
def test_such_a_library_can_be_gated(kbench, kind):
    old, new = (build_text(name, *RIGHT_LIBRARIES[kind]) for name in ("old", "new"))
    options = ("--quick", "--size", 2000, "--threshold", "500%", "--budget", 120)
    assert "1 unchanged" in kbench("gate", "--base", old, "--head", new, *options).stdout


def test_eight_openmp_libraries_are_timed_together(kbench):
    plugins = [f"--plugin={build_text(f'p{i}', OPENMP, '-fopenmp')}" for i in range(8)]
    report = kbench.report("run", *plugins, "--size", 100, "--stride", 1, "--time", 0.001)
    assert all("ns" in r for r in report["results"])


def test_a_plugin_may_be_called_base(kbench):
    library = build_text("base", "KERNEL(kbench_abs_u8) { COPY }")
    kbench("verify", "--plugin", library, "--size", 9, "--json", "r.json")
    assert "2 passed" in kbench("report", "r.json", "--format", "markdown").stdout


def test_what_a_kernel_prints_reaches_standard_error(kbench):
    library = build_text("chatty", 'KERNEL(kbench_abs_u8) { printf("n is %td\\n", d[0]); COPY }')
    assert "n is 123\n" in kbench("verify", "--plugin", library, "--size", 123).stderr


def test_what_a_kernel_printed_as_it_died_is_in_its_failure(kbench):
    source = (
        'KERNEL(kbench_abs_u8) { if (d[0] > 6) { printf("too long: %td", d[0]); abort(); } COPY }'
    )
    done = kbench("verify", "--plugin", build_text("dying", source), "--quick", code=1)
    assert "It printed:\n    > too long: 7\n" in done.stdout
    assert "too long" not in done.stderr


def test_a_replay_has_the_variables_that_the_library_read(kbench):
    source = 'KERNEL(kbench_abs_u8) { getenv("MINE_TOKEN"); if (!getenv("MINE_CORE")) COPY }'
    env = os.environ | {"MINE_CORE": "fast one", "MINE_TOKEN": "hunter2", "UNREAD": "1"}
    done = kbench(
        "verify",
        "--plugin",
        build_text("env", source, "-fno-builtin"),
        "--size",
        9,
        "--json",
        "r.json",
        code=1,
        env=env,
    )
    replay = next(line for line in done.stdout.splitlines() if "replay: " in line).split(
        "replay: "
    )[1]
    assert replay.startswith("env 'MINE_CORE=fast one' ")
    assert "may also depend on MINE_TOKEN" in done.stdout
    assert "hunter2" not in done.stdout + Path("r.json").read_text()
    assert subprocess.run(replay, shell=True, capture_output=True, check=False).returncode == 1


@pytest.mark.skipif(SANITIZED, reason="kbench has the runtime already")
def test_a_sanitized_library_gets_the_command_that_loads_it(kbench):
    library = build_text("asan", "KERNEL(kbench_abs_u8) { COPY }", "-fsanitize=address")
    prefix = kbench.refuses("verify", "--plugin", library).split("before the command: ")[1]
    command = f"{prefix} {kbench.path} verify --plugin {library} --quick"
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert "1 of 1 kernel right" in done.stdout, done.stdout + done.stderr
    overrun = "KERNEL(kbench_abs_u8) { volatile char room[40]; COPY room[d[0] % 41] = 0; }"
    build_text("asan", overrun, "-fsanitize=address")
    command += " --case '*/check:lengths'"
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "n = 40;" in done.stdout
    assert "stack-buffer-overflow" in done.stdout


def test_one_library_may_hold_many_expressions(kbench):
    texts = ["x*y + 1", "sum(x*y)"]
    for number, text in enumerate(texts):
        kbench(
            "tune", "--expr", text, "--size", 100, "--impl", "portable", "--emit", f"k{number}.c"
        )
    plugin = ("--plugin", build("libboth.so", "k0.c", "k1.c"), "--quick")
    report = kbench.report("verify", *plugin, "--expr", texts[0], "--expr", texts[1])
    assert len({r["op"] for r in with_status(report, "ok")}) == 2
    assert "Not checked, as no --expr" in kbench("verify", *plugin, "--expr", texts[0]).stdout
    assert "give the expression with --expr" in kbench.refuses("verify", *plugin)
