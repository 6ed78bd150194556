/* A case's arrays and hash, from the reference alone. */
#pragma once

#include <stdio.h>

#include "engine/stage.h"

/* Writes one operand of the staged case as a .npy array: an input as it was before the call, or
 * else the reference's output. The user's own arrays keep their shapes. */
void stage_write_npy(struct stage *stage, int operand, bool as_input, FILE *stream);

/* Where an operand goes, from its case's folder; to be freed. It is NAME.npy, or NAME.out.npy for
 * the result in an operand that is also an input. A sweep has a folder for each length. */
char *dump_path(const struct test_case *c, int64_t n, int operand, bool as_input);

/* Writes each input and output to a file of its own. With `nested`, they go in a folder below
 * `folder` that is named after the case. It writes nothing if that would replace one of the
 * command's inputs. */
bool dump_case(const struct test_case *c, const char *folder, bool nested);

/* Adds what the outputs now hold, in their order. */
void stage_hash_into(const struct stage *stage, struct hasher *hasher);

/* The hash of the reference's outputs. */
bool reference_hash(const struct test_case *c, struct hash *hash);
