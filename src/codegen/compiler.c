#include "codegen/compiler.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/text.h"

static const char *compiler_command(void) {
    const char *command = getenv("CC");
    return command && command[strspn(command, " \t")] ? command : "cc";
}

/* Finds a program as exec would. */
static bool find_program(const char *name, struct stat *status) {
    const char *search = getenv("PATH");
    AUTO_FREE char *folders = copy_text(strchr(name, '/') ? "" : search ? search : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        AUTO_FREE char *path = format_text("%s%s%s", folder, *folder ? "/" : "", name);
        if (access(path, X_OK) == 0 && stat(path, status) == 0 && S_ISREG(status->st_mode))
            return true;
    }
    return false;
}

char *compiler_identity(void) {
    AUTO_FREE char *words = copy_text(compiler_command());
    char *identity = NULL, *rest;
    /* Any word may be the real compiler, as in "ccache gcc". */
    for (char *word = words; (word = strtok_r(word, " \t", &rest)); word = NULL) {
        struct stat status = {0};
        if (!find_program(word, &status) && !identity) {
            set_failure("generating a kernel needs a C compiler, and there is no '%s': install GCC "
                        "or Clang, or name one in CC",
                        word);
            return NULL;
        }
        append_text(&identity, "%s %lld %lld\n", word, (long long)status.st_size,
                    (long long)status.st_mtime);
    }
    return identity;
}

static bool explain_failure(int log, int status) {
    char text[4096] = {0};
    char *cause = pread(log, text, sizeof text - 1, 0) > 0 ? strstr(text, "error") : NULL;
    cause = cause ? cause : text;
    cause[strcspn(cause, "\n")] = '\0';
    if (!*cause)
        return FAIL("%s %s %d", compiler_command(),
                    WIFEXITED(status) ? "exited with status" : "was ended by signal",
                    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return FAIL("%s failed on generated code: %s%s", compiler_command(), cause,
                strstr(cause, "simde/") ? " (install SIMDe's headers: libsimde-dev)" : "");
}

static bool run_program(char **argv, int input, int log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawnattr_t attributes; /* Ctrl-C ends the compiler at once, whatever the caller blocks */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int status = 0, error = posix_spawnp(&child, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return FAIL("cannot run %s: %s", argv[0], strerror(error ? error : errno));
    return status == 0 || explain_failure(log, status);
}

bool compiler_run(const char *flags, const char *const *arguments, const char *input) {
    AUTO_FREE char *words = format_text("%s %s", compiler_command(), flags);
    AUTO_FREE char **argv = NULL;
    size_t count = 0;
    for (char *word = words, *rest; (word = strtok_r(word, " \t", &rest)); word = NULL)
        APPEND(argv, count, word);
    do
        APPEND(argv, count, (char *)*arguments);
    while (*arguments++);
    int source = memfd_create("source", MFD_CLOEXEC), log = memfd_create("log", MFD_CLOEXEC);
    bool ran = log >= 0 && pwrite(source, input, strlen(input), 0) == (ssize_t)strlen(input)
                   ? run_program(argv, source, log)
                   : FAIL("cannot pass the source to the compiler: %s", strerror(errno));
    close(source);
    close(log);
    return ran;
}
