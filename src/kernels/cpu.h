/* What this CPU can do. */
#pragma once

/* The first feature among compiler flags such as "-mavx2 -mfma" that this CPU lacks, or NULL. */
const char *cpu_missing_feature(const char *flags);

/* The designs on which a strategy was measured. */
enum cpu_design { CPU_OTHER, CPU_ZEN_3, CPU_ZEN_5 };
enum cpu_design cpu_design(void);
