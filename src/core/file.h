/* Reading whole files, and replacing files so that no reader ever sees half of one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The file's bytes and a NUL, to be freed; NULL if unreadable or longer than `limit` bytes.
 * "-" is standard input. `length` may be NULL. */
char *read_file(const char *path, size_t limit, size_t *length);

/* Written beside its target and renamed over it. "-" is standard output; it, /dev/fd/N, devices
 * and pipes are written directly. Only one may be open at a time; exit or a signal discards it. */
struct output_file {
    FILE *stream;
    char *path;
    char *temporary;
    bool unsynced; /* set for one of many that can be made again: waiting for the disk is slow */
};
bool output_open(struct output_file *file, const char *path);
bool output_commit(struct output_file *file);
void output_discard(struct output_file *file);

/* fwrite, but the disk starts on each part at once, so that little is left to wait for at commit.
 */
void write_long(FILE *stream, const char *bytes, size_t length);

bool is_standard_output(const char *path);

/* Whether what is written to one would replace, or run into, what is written to the other. */
bool is_same_output(const char *a, const char *b);

/* Marks an open file as one of the command's inputs. */
void note_input(FILE *stream);

/* For an output whose name kbench chose: fails if writing it would replace one of those. */
bool check_not_an_input(const char *path);

/* To refuse an unwritable output before long work. Leaves any existing file alone. */
bool check_writable(const char *path);

bool write_text_file(const char *path, const char *text);

/* Like `mkdir -p`. */
bool make_directories(const char *path, unsigned mode);
