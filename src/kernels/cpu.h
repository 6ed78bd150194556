/* What this CPU can do. */
#pragma once

/* The first feature among compiler flags such as "-mavx2 -mfma" that this CPU lacks, or NULL. */
const char *cpu_missing_feature(const char *flags);
