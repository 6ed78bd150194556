/* Saves a case's arrays as .npy files. */
#pragma once

#include "harness/operands.h"

/* The output as it now stands, in the shape of the user's inputs if there are any. */
bool save_output(const struct operands *operands, const char *path);

/* Writes <operand>.npy for each input, and out.npy from the reference. For a sweep, each file
 * holds an array for every length, one after another. With `nested`, they go in a folder below
 * `folder` that is named after the case. */
bool dump_case(const struct test_case *c, const char *folder, bool nested);
