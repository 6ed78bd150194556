/* Text files compiled into the binary by kbench_embed() in cmake/Embed.cmake. */
#pragma once

/* A table of these ends with a NULL name. */
struct embedded_file {
    const char *name;
    const char *text;
};

/* NULL if the table has no such file. */
const char *embedded_text(const struct embedded_file *table, const char *name);

#define EMBED_FILE(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection");     \
    extern const char symbol[] __attribute__((visibility("hidden")))
