#include "arch/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"

const uint8_t breakpoint_bytes[] = {0xcc};
const size_t breakpoint_size = sizeof breakpoint_bytes;

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uintptr_t next;
};

static bool decode(const struct code *code, struct decoded *it) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes, code->size, &it->instruction,
                                             it->operands)))
        return false;
    it->next = code->address + it->instruction.length;
    return true;
}

static enum flow flow_of(const struct decoded *it) {
    const ZydisDecodedInstruction *instruction = &it->instruction;
    bool direct = instruction->raw.imm[0].is_relative;
    /* A signal's context does not say where thread-local storage is. */
    bool readable =
        !(instruction->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS));
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return direct ? FLOW_BRANCH : FLOW_ON;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return direct ? FLOW_JUMP : readable ? FLOW_COMPUTED_JUMP : FLOW_END;
    case ZYDIS_CATEGORY_CALL:
        return direct ? FLOW_CALL : readable ? FLOW_COMPUTED_CALL : FLOW_ON;
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_INTERRUPT:
        return FLOW_END;
    default:
        break;
    }
    ZydisMnemonic name = instruction->mnemonic;
    if (name == ZYDIS_MNEMONIC_UD2 || name == ZYDIS_MNEMONIC_HLT)
        return FLOW_END;
    return name == ZYDIS_MNEMONIC_CMP && readable && instruction->operand_width >= 32 ? FLOW_COMPARE
                                                                                      : FLOW_ON;
}

struct machine_instruction decode_instruction(const struct code *code) {
    struct decoded it;
    if (!decode(code, &it))
        return (struct machine_instruction){.flow = FLOW_END};
    return (struct machine_instruction){flow_of(&it), it.next,
                                        it.next + (uintptr_t)it.instruction.raw.imm[0].value.s};
}

uintptr_t breakpoint_address(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP] - breakpoint_size;
}

void resume_at(ucontext_t *context, uintptr_t address) {
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)address;
}

static uint64_t register_value(const struct decoded *it, ZydisRegister name,
                               const ucontext_t *context) {
    static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
    if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP)
        return name == ZYDIS_REGISTER_RIP ? it->next : 0;
    return (uint64_t)context->uc_mcontext.gregs[places[ZydisRegisterGetId(name) & 15]];
}

__attribute__((no_sanitize("address", "undefined"))) static uint64_t
operand_value(const struct decoded *it, int index, const ucontext_t *context) {
    const ZydisDecodedOperand *operand = &it->operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return operand->imm.value.u;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return register_value(it, operand->reg.value, context);
    uintptr_t address = register_value(it, operand->mem.base, context) +
                        register_value(it, operand->mem.index, context) * operand->mem.scale +
                        (uint64_t)operand->mem.disp.value;
    return operand->size == 32 ? *(const uint32_t *)address : *(const uint64_t *)address;
}

__attribute__((no_sanitize("address"))) uintptr_t take_computed(const struct code *code,
                                                                ucontext_t *context) {
    struct decoded it;
    if (!decode(code, &it))
        return 0;
    uintptr_t target = operand_value(&it, 0, context);
    if (it.instruction.meta.category == ZYDIS_CATEGORY_CALL) {
        context->uc_mcontext.gregs[REG_RSP] -= sizeof it.next;
        *(uintptr_t *)context->uc_mcontext.gregs[REG_RSP] = it.next;
    }
    resume_at(context, target);
    return target;
}

void read_compared(const struct code *code, const ucontext_t *context, int64_t values[2]) {
    struct decoded it;
    for (int i = 0; i < 2 && decode(code, &it); i++) {
        uint64_t value = operand_value(&it, i, context);
        values[i] = it.instruction.operand_width == 32 ? (int32_t)value : (int64_t)value;
    }
}

/* Zydis names most sets as compilers name the feature, and those of AVX-512 end in their width. */
static feature_set features_of_set(const char *set) {
    static const struct {
        const char *name;
        feature_set features;
    } others[] = {{"SSE3X87", FEATURE(SSE3)},
                  {"SSSE3MMX", FEATURE(SSSE3)},
                  {"SSE4", FEATURE(SSE4_1)},
                  {"AVX2GATHER", FEATURE(AVX2)},
                  {"ADOX_ADCX", FEATURE(ADX)},
                  {"AVXAES", FEATURE(AVX) | FEATURE(AES)},
                  {"AVX_GFNI", FEATURE(AVX) | FEATURE(GFNI)},
                  {"AVX512_GFNI", FEATURE(AVX512F) | FEATURE(GFNI)},
                  {"AVX512_VAES", FEATURE(AVX512F) | FEATURE(VAES)},
                  {"AVX512_VPCLMULQDQ", FEATURE(AVX512F) | FEATURE(VPCLMULQDQ)}};
    AUTO_FREE char *name = copy_text(set);
    char *width = after_prefix(name, "AVX512") ? strrchr(name, '_') : NULL;
    feature_set narrow =
        width && (!strcmp(width, "_128") || !strcmp(width, "_256")) ? FEATURE(AVX512VL) : 0;
    if (width)
        *width = '\0';
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i].name) == 0)
            return others[i].features | narrow;
    return (features_named(name) & ~FEATURE(SSE2)) | narrow;
}

/* Compilers emit tzcnt for any CPU, since an older one runs it as bsf. */
struct requirement instruction_requirement(const struct code *code) {
    struct decoded it;
    if (!decode(code, &it) || it.instruction.mnemonic == ZYDIS_MNEMONIC_TZCNT)
        return (struct requirement){0};
    return (struct requirement){features_of_set(ZydisISASetGetString(it.instruction.meta.isa_set)),
                                ZydisMnemonicGetString(it.instruction.mnemonic)};
}
