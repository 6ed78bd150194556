#include "cli/options.h"

#include <getopt.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"

/* What getopt_long() returns, beside 'h', '?' and ':'. */
enum { FOUND_OPTION = 0, FOUND_ARGUMENT = 1 };

/* A command's options without their groups, and the same as getopt_long() takes them. */
struct option_list {
    const struct command_option **items;
    struct option *for_getopt;
    size_t count;
};

static void list_option(void *context, const struct command_option *option) {
    struct option_list *list = context;
    list->items = grow(list->items, list->count, sizeof(struct command_option *));
    list->items[list->count] = option;
    APPEND(list->for_getopt, list->count,
           (struct option){.name = option->name, .has_arg = option->type != OPTION_FLAG});
}

/* An abbreviation is unknown too, since the next new option could change its meaning. */
static const struct command_option *find_option(const struct option_list *list, const char *word) {
    AUTO_FREE char *typed = format_text("%.*s", (int)strcspn(word, "="), word);
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; list->items[i]->name; i++) {
        AUTO_FREE char *name = format_text("--%s", list->items[i]->name);
        if (strcmp(name, typed) == 0)
            return list->items[i];
        nearest_offer(&nearest, name);
    }
    set_unknown_failure(&nearest, "option");
    die("%s", last_failure());
}

static void append_word(const char ***words, const char *word) {
    size_t count = 0;
    while (*words && (*words)[count])
        count++;
    const char **longer = allocate(count + 2, sizeof *longer);
    for (size_t i = 0; i < count; i++)
        longer[i] = (*words)[i];
    longer[count] = word;
    free(*words);
    *words = longer;
}

/* An empty value is most likely an unset shell variable, and "$DIR/x.npy" would be in the root. */
static void store(const struct command_option *option, const char *value) {
    if (option->type == OPTION_FLAG)
        *(int *)option->variable = 1;
    else if (option->type == OPTION_LIST)
        append_word(option->variable, value);
    else if (!*value &&
             (strcmp(option->value_name, "FILE") == 0 || strcmp(option->value_name, "DIR") == 0))
        die("--%s is empty", option->name);
    else
        *(const char **)option->variable = value;
}

static void add_to_job(char **job, const struct command_option *option, const char *value) {
    if (option->incidental)
        return;
    append_text(job, " --%s", option->name);
    if (option->type != OPTION_FLAG) {
        AUTO_FREE char *word = shell_quote(value);
        append_text(job, " %s", word);
    }
}

const char *const *read_options(const struct command *command, int argc, const char **argv,
                                bool *wants_help) {
    static int help;
    static const struct command_option ends[] = {FLAG_OPTION("help", &help, ""), END_OF_OPTIONS};
    struct option_list list = {0};
    for_each_option(command->options, list_option, &list);
    list_option(&list, &ends[0]);
    list_option(&list, &ends[1]);

    static const char **arguments;
    arguments = allocate((size_t)argc, sizeof *arguments);
    size_t count = 0;
    char *job = copy_text(command->name);
    /* The "-" lets options follow arguments, whatever POSIXLY_CORRECT says. */
    for (int at = 1, found;
         (found = getopt_long(argc, (char **)argv, "-:h", list.for_getopt, NULL)) != -1;
         at = optind) {
        if (found == FOUND_ARGUMENT) {
            arguments[count++] = optarg;
        } else if (found == 'h') {
            help = 1;
        } else {
            const struct command_option *option = find_option(&list, argv[at]);
            if (found != FOUND_OPTION)
                die("%s: %s", argv[at], found == ':' ? "missing argument" : "it takes no value");
            store(option, optarg);
            add_to_job(&job, option, optarg);
        }
    }
    while (optind < argc) /* after "--" */
        arguments[count++] = argv[optind++];
    free(list.items);
    free(list.for_getopt);
    command_job = job;
    *wants_help = help;
    return arguments;
}
