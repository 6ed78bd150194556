/* A case's arrays and hash, from the reference alone. */
#pragma once

#include <stdio.h>

#include "engine/stage.h"

/* Writes one operand of the staged case as a .npy array: an input as it was before the call, or
 * else the reference's output. The user's own arrays keep their shapes. */
void stage_write_npy(struct stage *stage, int operand, bool as_input, FILE *stream);

/* Writes <operand>.npy for each input and output. For a sweep, each file holds an array for every
 * length, one after another. With `nested`, they go in a folder below `folder` that is named after
 * the case. It writes nothing if that would replace one of the command's inputs. */
bool dump_case(const struct test_case *c, const char *folder, bool nested);

/* Adds what the outputs now hold, in their order. */
void stage_hash_into(const struct stage *stage, struct hasher *hasher);

/* The hash of the reference's outputs. */
bool reference_hash(const struct test_case *c, struct hash *hash);
