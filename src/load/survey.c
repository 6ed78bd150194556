#include "load/survey.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "arch/fp_state.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/mailbox.h"
#include "engine/workers.h"

#define CONTRACT "kbench_contract"

enum { LARGEST_LIBRARY = 1 << 30 };
enum { SENT_FUNCTION, SENT_VARIABLE, SENT_CONTRACT, SENT_CONTROL };

struct surveyor {
    struct library *library;
    char *const *wanted;
    struct mailbox box;
};

/* `export` is the library's own symbol of that name, or NULL. A pointer starts with an address
 * inside some library; so does Rust's &str. */
static bool send_contract(const struct surveyor *surveyor, const struct export *export) {
    struct found found = library_find(surveyor->library, CONTRACT);
    const char *text = found.address;
    if (found.by_lookup)
        mailbox_send_text(&surveyor->box, SENT_CONTRACT, 0, text);
    if (found.by_lookup || !export)
        return true;
    bool is_pointer = export->is_data && (export->size == 8 || export->size == 16) &&
                      dladdr((void *)load_bits(text, sizeof(void *)), &(Dl_info){0});
    if (!export->is_data || is_pointer)
        return FAIL(CONTRACT " must be an array: const char " CONTRACT "[] = \"...\" in C, or a "
                             "static [u8; N] in Rust");
    mailbox_send(&surveyor->box, SENT_CONTRACT, 0, text, strnlen(text, export->size));
    return true;
}

static const struct export *export_named(const struct export *exports, size_t count,
                                         const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(exports[i].name, name) == 0)
            return &exports[i];
    return NULL;
}

static bool look_inside(void *context) {
    const struct surveyor *surveyor = context;
    struct library *library = surveyor->library;
    if (!library_load(library, false))
        return false;
    uint64_t controls[] = {library->control_before, library->control_after};
    mailbox_send(&surveyor->box, SENT_CONTROL, 0, controls, sizeof controls);
    library->variables->incomplete |= library_reads_whole_environment(library);
    size_t count = 0;
    AUTO_FREE struct export *exports = library_exports(library, &count);
    for (char *const *name = surveyor->wanted; *name; name++)
        if (library_find(library, *name).by_lookup && !export_named(exports, count, *name))
            mailbox_send_text(&surveyor->box, SENT_FUNCTION, 0, *name);
    for (size_t i = 0; i < count; i++)
        mailbox_send_text(&surveyor->box, exports[i].is_data ? SENT_VARIABLE : SENT_FUNCTION, 0,
                          exports[i].name);
    return send_contract(surveyor, export_named(exports, count, CONTRACT));
}

/* GCC's runtime is a dependency that must come first; Clang leaves its own to the program. */
static void explain_sanitizer(const char *file) {
    size_t size = 0;
    AUTO_FREE char *cause = copy_text(last_failure());
    AUTO_FREE char *bytes =
        strcasestr(cause, "asan") ? read_file(file, LARGEST_LIBRARY, &size) : NULL;
    const char *runtime = bytes ? memmem(bytes, size, "libasan.so", strlen("libasan.so")) : NULL;
    if (!bytes || !memmem(bytes, size, "__asan_init", strlen("__asan_init")))
        set_failure("%s", cause);
    else
        set_failure("it was built with -fsanitize=address, whose runtime must be loaded first. Put "
                    "this before the command: ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=%.40s%s",
                    runtime ?: "",
                    runtime ? "" : "$(clang -print-file-name=libclang_rt.asan-$(uname -m).so)");
}

bool survey_library(const char *file, char *const *wanted, struct survey *survey) {
    struct surveyor surveyor = {library_create(file), wanted, mailbox_open()};
    struct library *library = surveyor.library;
    *survey = (struct survey){.library = library};
    bool surveyed = try_in_worker(look_inside, &surveyor, "it", "while being loaded");
    if (!surveyed && strstr(last_failure(), "SIGBUS"))
        set_failure("%s; is the file cut short?", last_failure());
    if (!surveyed)
        explain_sanitizer(file);
    EACH_MESSAGE (message, &surveyor.box) {
        if (message->kind == SENT_FUNCTION)
            APPEND(survey->functions, survey->function_count, copy_text(message->bytes));
        if (message->kind == SENT_VARIABLE)
            APPEND(survey->variables, survey->variable_count, copy_text(message->bytes));
        if (message->kind == SENT_CONTRACT)
            append_text(&survey->contract, "%s\n", message->bytes);
        if (message->kind == SENT_CONTROL) {
            library->control_before = load_bits(message->bytes, 8);
            library->control_after = load_bits(message->bytes + 8, 8);
        }
    }
    mailbox_close(&surveyor.box);
    return surveyed;
}

void survey_free(struct survey *survey) {
    for (size_t i = 0; i < survey->function_count; i++)
        free(survey->functions[i]);
    for (size_t i = 0; i < survey->variable_count; i++)
        free(survey->variables[i]);
    free(survey->functions);
    free(survey->variables);
    free(survey->contract);
}

char *loadable_path(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        set_failure("%s", stat(path, &status) ? strerror(errno) : "it is not a file");
        return NULL;
    }
    /* The loader would search its own folders for a name without a slash. */
    return format_text("%s%s", strchr(path, '/') ? "" : "./", path);
}

char *library_loading_fault(const struct library *library) {
    if (!library || library->control_before == library->control_after)
        return NULL;
    return format_text("floating-point state: loading the library changes the control bits\n"
                       "The " FP_CONTROL_NAME " went from %#" PRIx64 " to %#" PRIx64 ", for the\n"
                       "whole program. Linking with -ffast-math or -Ofast does this.",
                       library->control_before, library->control_after);
}
