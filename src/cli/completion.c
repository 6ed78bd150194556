#include "call/case.h"
#include "cli/help.h"
#include "kernels/variants.h"
#include "ops/registry.h"

static void print_option(void *context, const struct command_option *option) {
    (void)context;
    printf(" --%s", option->name);
}

static void print_values(void) {
    fputs("    --op) words='", stdout);
    for (size_t i = 0; i < family_count(); i++)
        printf(" %s", family_at(i)->name);
    fputs("' ;;\n    --dtype) words='", stdout);
    for (int i = 0; i < DTYPE_COUNT; i++)
        printf(" %s", dtypes[i].name);
    fputs("' ;;\n    --impl) words='scalar tuned", stdout);
    for (int i = 0; i < variant_count(); i++)
        printf(" %s", variant_at(i)->name);
#define DATA_WORD(id, name) " " name
    puts("' ;;\n    --data) words='" DATA_KINDS(DATA_WORD) "' ;;");
}

/* Where it offers nothing, bash falls back to file names. */
void print_bash_completion(void) {
    puts("_kbench() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} words='' listed=''\n"
         "    [[ $word == -* ]] && case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands; *command; command++) {
        printf("    %s) words='--help", (*command)->name);
        for_each_option((*command)->options, print_option, NULL);
        puts("' ;;");
    }
    puts("    esac\n    case ${COMP_WORDS[COMP_CWORD - 1]} in");
    print_values();
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help --version", stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n"
         "    [[ $word == *,* ]] && listed=${word%,*},\n"
         "    mapfile -t COMPREPLY < <(compgen -P \"$listed\" -W \"$words\" -- \"${word##*,}\")\n"
         "}\n"
         "complete -o default -F _kbench kbench");
}
