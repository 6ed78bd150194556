/* Checks that the shards of each sharded run are all there, once each. */
#pragma once

#include "report/archive.h"

/* Shards belong to one run if their job, seed, commit, label and architecture agree. They may come
 * from unlike CPUs, as hosted runners do, unless each CPU has a whole set of its own. */
bool check_shards(const struct archive *archive);
