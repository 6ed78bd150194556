#include "core/file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/text.h"

static char *read_stream(FILE *stream, size_t limit, size_t *length) {
    char *text = NULL;
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        char *larger = realloc(text, capacity + 1);
        if (!larger)
            die("out of memory");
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
        text = read_stream(stream, limit, &size);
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

static void remove_and_raise(int number) {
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

static bool is_device_or_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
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
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_open(struct output_file *file, const char *path) {
    *file = (struct output_file){0};
    if (is_standard_output(path)) {
        file->path = copy_text("standard output");
        file->stream = stdout;
    } else if (is_device_or_pipe(path)) {
        file->path = copy_text(path);
        file->stream = fopen(path, "wbe");
    } else {
        char *target = realpath(path, NULL); /* a symbolic link stays one */
        file->path = target ? target : copy_text(path);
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
        written = fsync(fileno(file->stream)) == 0 && rename(file->temporary, file->path) == 0;
    if (written)
        unfinished = NULL;
    else
        cannot_write(file->path);
    output_discard(file);
    return written;
}

bool check_writable(const char *path) {
    if (is_device_or_pipe(path)) /* opening a pipe and closing it would end its reader */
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
    AUTO_FREE char *prefix = format_text("%s/", path);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST)
            return FAIL("cannot make the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    return true;
}
