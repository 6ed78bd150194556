/* Golden cases as files that a port in another language can test itself on. */
#pragma once

#include "call/case.h"

#define DUMP_INDEX "index.json"

/* Writes each case's arrays below the folder, and then the index that docs/formats.md describes. */
bool golden_dump(struct case_list cases, const char *folder);
