/* An implementation: a named set of kernels, from wherever they came. */
#pragma once

#include "harness/case.h"
#include "harness/contract.h"
#include "kernels/variants.h"

struct kernel {
    kbench_kernel *call; /* NULL where there is no kernel */
    void *data;
    struct contract contract;
};

enum impl_kind { IMPL_REFERENCE, IMPL_BUILT_IN, IMPL_PLUGIN, IMPL_TUNED };

struct impl {
    char *name;
    enum impl_kind kind;
    const struct variant *variant; /* of a built-in */
    char *path;                    /* of a plug-in */
    struct library *library;       /* of a plug-in */

    /* The last row serves the expression, of which a command has at most one. Repeat's one
     * kernel stands under every dtype. */
    struct kernel kernels[FORMULA_COUNT + 1][DTYPE_COUNT];

    /* Where set, it is asked in place of the table, since the kernel depends on the case. */
    struct kernel (*choose)(const struct impl *impl, const struct test_case *c);
    struct contract relaxed; /* by --relax, which a generated kernel may make use of */
};

struct impl_list {
    struct impl **items;
    size_t count;
};

/* With no kernels yet. Implementations live until the program ends. */
struct impl *impl_create(const char *name, enum impl_kind kind);

struct impl *reference_impl(void);
struct impl *built_in_impl(const struct variant *variant);

struct kernel *impl_slot(struct impl *impl, const struct formula *op, const struct dtype *dtype);
struct kernel impl_kernel(const struct impl *impl, const struct test_case *c);

/* Whether there is anything to run. Plug-ins decide where there are any, and the reference only
 * where it is alone. */
bool impls_have_kernel(struct impl_list impls, const struct formula *op, const struct dtype *dtype);
