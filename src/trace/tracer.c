#include "trace/tracer.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <unwind.h>

#include "core/error.h"
#include "core/memory.h"
#include "engine/workers.h"

/* A signal handler cannot allocate, so the tables have a fixed size. */
enum { SLOTS = 1 << 17, MOST_SITES = SLOTS / 2, PATIENCE = 256, BRIEF_PATIENCE = 8 };

static struct site *slots, **sites, **hits;
static size_t site_count, hit_count;
static atomic_flag lock = ATOMIC_FLAG_INIT; /* a kernel may have threads */

static const void **functions;
static size_t function_count;
static int owner; /* of the sites that are added now */

/* Nearby addresses get nearby slots, so that few pages of the table are touched. */
static struct site *slot_for(uintptr_t address) {
    size_t slot = address / 4 % SLOTS;
    while (slots[slot].address && slots[slot].address != address)
        slot = (slot + 1) % SLOTS;
    return &slots[slot];
}

struct code trace_original_code(uintptr_t address) {
    struct code code = code_read(address);
    const struct site *site = slot_for(address);
    if (site->address)
        memcpy(code.bytes, site->original, breakpoint_size);
    return code;
}

static void set_armed(struct site *site, bool armed) {
    if (site->armed != armed)
        code_write(site->address, armed ? breakpoint_bytes : site->original);
    site->armed = armed;
}

/* NULL where the address is not to be traced. */
static struct site *add_site(uintptr_t address, bool armed) {
    struct site *site = slot_for(address);
    if (!site->address && (!is_users_code(address) || site_count == MOST_SITES))
        return NULL;
    if (!site->address) {
        struct code code = code_read(address);
        *site = (struct site){address, .flow = decode_instruction(&code).flow, .patience = PATIENCE,
                              .owner = owner};
        memcpy(site->original, code.bytes, breakpoint_size);
        sites[site_count++] = site;
    }
    if (armed && !site->reached)
        set_armed(site, true);
    return site;
}

static void add_block(uintptr_t address, bool is_branch, bool armed) {
    struct site *site = add_site(address, armed);
    if (site) {
        site->starts_block = true;
        site->is_branch |= is_branch;
    }
}

static bool is_computed(enum flow flow) {
    return flow == FLOW_COMPUTED_JUMP || flow == FLOW_COMPUTED_CALL;
}

/* After a call that never returns comes another function, or data. */
static bool ends_function(uintptr_t call, uintptr_t next) {
    return _Unwind_FindEnclosingFunction((void *)(call + 1)) !=
           _Unwind_FindEnclosingFunction((void *)(next + 1));
}

/* Adds the sites within a block and after it, with breakpoints if it is about to run. */
static void follow(struct site *block, bool runs) {
    block->followed = runs;
    owner = block->owner;
    for (uintptr_t at = block->address; is_users_code(at);) {
        struct code code = trace_original_code(at);
        struct machine_instruction it = decode_instruction(&code);
        bool calls = it.flow == FLOW_CALL || it.flow == FLOW_COMPUTED_CALL;
        if (runs && (is_computed(it.flow) || it.flow == FLOW_COMPARE))
            add_site(at, true);
        if (it.flow == FLOW_BRANCH || it.flow == FLOW_JUMP || it.flow == FLOW_CALL)
            add_block(it.target, it.flow == FLOW_BRANCH, runs);
        if (it.flow == FLOW_BRANCH || (calls && (runs || !ends_function(at, it.next))))
            add_block(it.next, !calls, runs);
        if (it.flow > FLOW_COMPARE)
            return;
        at = it.next;
    }
}

/* A computed jump may go elsewhere next time, so it keeps its breakpoint while that pays. */
static void pass_computed(struct site *site, ucontext_t *context) {
    struct code code = trace_original_code(site->address);
    size_t known = site_count;
    owner = site->owner;
    add_block(take_computed(&code, context), true, true);
    site->patience = site_count > known ? PATIENCE : site->patience - 1;
    set_armed(site, site->patience > 0);
}

static void pass(struct site *site, ucontext_t *context) {
    if (!site->reached)
        hits[hit_count++] = site;
    site->reached = true;
    site->awaited = false;
    if (site->starts_block && !site->followed)
        follow(site, true);
    if (is_computed(site->flow)) {
        pass_computed(site, context);
        return;
    }
    set_armed(site, false);
    resume_at(context, site->address);
}

bool trace_signal(int number, const siginfo_t *info, ucontext_t *context) {
    uintptr_t address = breakpoint_address(context);
    if (number != SIGTRAP || info->si_code <= 0 || !is_users_code(address))
        return false;
    while (atomic_flag_test_and_set(&lock))
        continue;
    struct site *site = slot_for(address);
    bool is_ours = site->address && memcmp(site->original, breakpoint_bytes, breakpoint_size) != 0;
    if (is_ours)
        pass(site, context);
    atomic_flag_clear(&lock);
    if (is_ours && site->flow == FLOW_COMPARE) {
        struct code code = trace_original_code(address);
        read_compared(&code, context, site->compared);
    }
    return is_ours;
}

bool trace_start(const void *function) {
    if (!slots) {
        slots = allocate(SLOTS, sizeof *slots);
        sites = allocate(MOST_SITES, sizeof(struct site *));
        hits = allocate(MOST_SITES, sizeof(struct site *));
    }
    owner = (int)function_count;
    APPEND(functions, function_count, function);
    if (!site_count && !code_make_writable((uintptr_t)function))
        return false;
    if (!is_users_code((uintptr_t)function))
        return FAIL("its code is in the C library, or was made at run time");
    worker_hook_signals(trace_signal);
    add_block((uintptr_t)function, true, true);
    return true;
}

int trace_owner(const void *function) {
    for (size_t i = 0; i < function_count; i++)
        if (functions[i] == function)
            return (int)i;
    return -1;
}

void trace_stop(void) {
    for (size_t i = 0; i < site_count; i++) {
        set_armed(sites[i], false);
        *sites[i] = (struct site){0};
    }
    site_count = hit_count = function_count = 0;
}

size_t trace_length(void) {
    return hit_count;
}

const struct site *trace_hit(size_t index) {
    return hits[index];
}

void trace_watch(size_t index) {
    hits[index]->patience = MAX(hits[index]->patience, 1);
    set_armed(hits[index], true);
    hits[index]->awaited = true;
}

void trace_rewind(size_t length) {
    while (hit_count > length) {
        struct site *site = hits[--hit_count];
        site->reached = false;
        set_armed(site, true);
    }
    for (size_t i = 0; i < hit_count; i++)
        if (is_computed(hits[i]->flow)) {
            hits[i]->patience = BRIEF_PATIENCE;
            set_armed(hits[i], true);
        }
}

struct site *const *trace_survey(size_t *count) {
    for (size_t i = 0; i < site_count; i++)
        if (sites[i]->starts_block && !sites[i]->followed)
            follow(sites[i], false);
    *count = site_count;
    return sites;
}
