/* An implementation: a named set of kernels, from wherever they came. */
#pragma once

#include "engine/kernel.h"
#include "kernels/variants.h"

enum impl_kind { IMPL_REFERENCE, IMPL_BUILT_IN, IMPL_PLUGIN, IMPL_TUNED };

struct impl {
    char *name;
    enum impl_kind kind;
    const struct variant *variant; /* of a built-in */
    char *origin;                  /* of a plug-in: its file, as the user typed it */
    char *options;                 /* that select it on a command line, quoted for a shell */

    /* Where several libraries take the place of a manifest's: its name without the library's, and
     * the same implementation in the first library. */
    const char *short_name;
    struct impl *base;

    /* The reference and the built-in variants need none listed. */
    struct kernel *kernels;
    size_t count;

    /* Where set, it is asked for the ops that have no kernel otherwise, since the kernel depends on
     * the case. It may still have none. */
    struct kernel (*choose)(const struct impl *impl, const struct test_case *c);

    struct contract relaxed; /* by --relax, which a generated kernel may make use of */
    char *unchecked;         /* exports that need an --expr which was not given, or NULL */
};

struct impl_list {
    struct impl **items;
    size_t count;
};

/* With no kernels yet. Implementations live until the program ends. */
struct impl *impl_create(const char *name, enum impl_kind kind);

struct impl *reference_impl(void);
struct impl *built_in_impl(const struct variant *variant);

bool impls_have_kind(struct impl_list impls, enum impl_kind kind);

/* Whether it is what the user asks about: a plug-in if there is any, and the reference only alone.
 */
bool impl_is_subject(const struct impl *impl, struct impl_list among);

/* Lists a kernel for `kernel.op`. */
void impl_add(struct impl *impl, struct kernel kernel);

/* The listed kernel that serves the op, or NULL. */
struct kernel *impl_listed(const struct impl *impl, const struct op *op);

/* Its function does not exist if there is none. */
struct kernel impl_kernel(const struct impl *impl, const struct test_case *c);

/* Without generating any kernel. */
bool impl_has_op(const struct impl *impl, const struct op *op);
struct contract impl_contract(const struct impl *impl, const struct op *op);

/* Those that have a kernel for it. The list is to be freed. */
struct impl_list impls_with_op(struct impl_list impls, const struct op *op);

/* Whether there is anything to run. Plug-ins decide where there are any, and the reference only
 * where it is alone. */
bool impls_have_kernel(struct impl_list impls, const struct op *op);

/* Whether two kernels can be checked on one stage, in one process. */
bool kernels_go_together(const struct kernel *a, const struct kernel *b);
