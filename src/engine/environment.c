#include "engine/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kbench.h"

static struct variables_read *watched;

void watch_environment(struct variables_read *variables) {
    watched = variables;
}

static void note(const char *name) {
    for (int i = 0; i < watched->count && i < MOST_VARIABLES; i++)
        if (strcmp(watched->names[i], name) == 0)
            return;
    int place = strlen(name) < LONGEST_VARIABLE ? watched->count++ : MOST_VARIABLES;
    if (place < MOST_VARIABLES)
        memcpy(watched->names[place], name, strlen(name) + 1);
    else
        watched->incomplete = true;
}

/* The program's own definition comes before the C library's, for every library that it loads. */
KBENCH_EXPORT char *getenv(const char *name) {
    for (char **entry = environ; entry && *entry; entry++) {
        size_t same = 0;
        while (name[same] && name[same] == (*entry)[same])
            same++;
        if (name[same] || (*entry)[same] != '=')
            continue;
        if (watched)
            note(name);
        return *entry + same + 1;
    }
    return NULL;
}
