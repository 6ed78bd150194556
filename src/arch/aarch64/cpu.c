#include "arch/cpu.h"

#include <signal.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"

void describe_cpu(struct machine *machine) {
    AUTO_FREE char *id =
        read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 1 << 16, NULL);
    unsigned long long midr = id ? strtoull(id, NULL, 16) : 0;
    snprintf(machine->cpu, sizeof machine->cpu, "ARM (implementer 0x%02llx, part 0x%03llx)",
             midr >> 24 & 0xff, midr >> 4 & 0xfff);
    snprintf(machine->features, sizeof machine->features, "neon");
}

bool fault_was_write(const ucontext_t *context) {
    const unsigned char *record = context->uc_mcontext.__reserved;
    for (struct esr_context esr; memcpy(&esr, record, sizeof esr), esr.head.size;
         record += esr.head.size)
        if (esr.head.magic == ESR_MAGIC)
            return esr.esr & 0x40;
    return false;
}
