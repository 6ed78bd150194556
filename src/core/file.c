#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/signal_handler.h"
#include "core/text.h"

static char *read_stream(FILE *stream, size_t expected, size_t limit, size_t *length) {
    char *text = NULL;
    for (size_t capacity = expected + 4096;; capacity *= 2) {
        char *larger = realloc(text, capacity + 1);
        if (!larger)
            die_refused("memory");
        text = larger;
        *length += fread(text + *length, 1, capacity - *length, stream);
        text[*length] = '\0';
        if (*length < capacity || *length > limit)
            return text;
    }
}

char *read_file(const char *path, size_t limit, size_t *length) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream) {
        set_failure("cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct stat status;
    size_t size = 0;
    char *text = NULL;
    if (fstat(fileno(stream), &status) == 0 && (size_t)status.st_size <= limit)
        text = read_stream(stream, status.st_size, limit, &size);
    bool whole = true;
    if (ferror(stream))
        whole = FAIL("cannot read %s: %s", path, strerror(errno));
    else if (!text || size > limit)
        whole = FAIL("%s is larger than the limit of %zu bytes", path, limit);
    if (stream != stdin)
        fclose(stream);
    if (!whole) {
        free(text);
        return NULL;
    }
    if (length)
        *length = size;
    return text;
}

static const char *volatile unfinished;

static void remove_unfinished(void) {
    if (unfinished)
        unlink(unfinished);
}

SIGNAL_HANDLER static void remove_and_raise(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_unfinished(void) {
    static bool installed;
    if (installed)
        return;
    installed = true;
    atexit(remove_unfinished);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and says why */
    const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            signal(fatal[i], remove_and_raise);
    }
}

static bool cannot_write(const char *path) {
    return FAIL("cannot write %s: %s", path, strerror(errno));
}

/* The open descriptor that the path stands for, or -1. It may be a log, which must not be replaced
 * or cut short. */
static int named_descriptor(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    const char *digits = after_prefix(path, "/dev/fd/") ?: after_prefix(path, "/proc/self/fd/");
    int64_t number;
    return digits && parse_integer_in(digits, 0, INT_MAX, &number) ? (int)number : -1;
}

static bool is_device_or_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* Without links or dots, as far as it exists: a symbolic link stays one when it is written to. */
static char *resolved_path(const char *path) {
    char *target = realpath(path, NULL);
    if (target)
        return target;
    const char *name = basename(path);
    AUTO_FREE char *typed_folder = format_text("%.*s.", (int)(name - path), path);
    AUTO_FREE char *folder = realpath(typed_folder, NULL);
    return folder && *name ? format_text("%s/%s", folder, name) : copy_text(path);
}

static bool open_temporary(struct output_file *file) {
    struct stat existing;
    bool exists = stat(file->path, &existing) == 0;
    if (!*file->path || (exists && S_ISDIR(existing.st_mode))) {
        errno = exists ? EISDIR : ENOENT;
        return false;
    }
    if (exists && access(file->path, W_OK) != 0)
        return false;
    guard_unfinished();
    file->temporary = format_text("%s.XXXXXX", file->path);
    unfinished = file->temporary;
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0)
        return false;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    file->stream = fdopen(descriptor, "wb");
    return file->stream;
}

bool is_standard_output(const char *path) {
    return named_descriptor(path) == STDOUT_FILENO;
}

bool is_same_output(const char *a, const char *b) {
    if (named_descriptor(a) >= 0)
        return named_descriptor(a) == named_descriptor(b);
    AUTO_FREE char *first = resolved_path(a), *second = resolved_path(b);
    return strcmp(first, second) == 0 && !is_device_or_pipe(a);
}

bool output_open(struct output_file *file, const char *path) {
    *file = (struct output_file){0};
    if (is_standard_output(path)) {
        file->path = copy_text("standard output");
        file->stream = stdout;
    } else if (named_descriptor(path) >= 0) {
        file->path = copy_text(path);
        file->stream = fdopen(fcntl(named_descriptor(path), F_DUPFD_CLOEXEC, 0), "wb");
    } else if (is_device_or_pipe(path)) {
        file->path = copy_text(path);
        file->stream = fopen(path, "wbe");
    } else {
        file->path = resolved_path(path);
        open_temporary(file);
    }
    if (file->stream)
        return true;
    cannot_write(path);
    output_discard(file);
    return false;
}

void output_discard(struct output_file *file) {
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    remove_unfinished();
    unfinished = NULL;
    free(file->temporary);
    free(file->path);
    *file = (struct output_file){0};
}

bool output_commit(struct output_file *file) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    if (written && file->temporary)
        written = (file->unsynced || fsync(fileno(file->stream)) == 0) &&
                  rename(file->temporary, file->path) == 0;
    if (written)
        unfinished = NULL;
    else
        cannot_write(file->path);
    output_discard(file);
    return written;
}

void write_long(FILE *stream, const char *bytes, size_t length) {
    enum { PART_BYTES = 16 << 20 };
    for (; length > PART_BYTES && !ferror(stream); bytes += PART_BYTES, length -= PART_BYTES)
        if (fwrite(bytes, 1, PART_BYTES, stream) == PART_BYTES)
            sync_file_range(fileno(stream), 0, 0, SYNC_FILE_RANGE_WRITE); /* a pipe refuses */
    if (!ferror(stream))
        fwrite(bytes, 1, length, stream);
}

static struct stat *inputs;
static size_t input_count;

void note_input(FILE *stream) {
    struct stat status;
    if (fstat(fileno(stream), &status) == 0)
        APPEND(inputs, input_count, status);
}

bool check_not_an_input(const char *path) {
    struct stat status;
    for (size_t i = 0; i < input_count && stat(path, &status) == 0; i++)
        if (status.st_dev == inputs[i].st_dev && status.st_ino == inputs[i].st_ino)
            return FAIL("writing %s would replace one of the inputs; choose another folder", path);
    return true;
}

bool check_writable(const char *path) {
    /* Opening a named pipe and closing it would end its reader. */
    if (named_descriptor(path) < 0 && is_device_or_pipe(path))
        return access(path, W_OK) == 0 || cannot_write(path);
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    output_discard(&file);
    return true;
}

bool write_text_file(const char *path, const char *text) {
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    fputs(text, file.stream);
    return output_commit(&file);
}

bool make_directories(const char *path, unsigned mode) {
    if (!*path)
        return FAIL("a folder's name cannot be empty");
    AUTO_FREE char *prefix = format_text("%s/", path);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST)
            return FAIL("cannot make the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    return true;
}
