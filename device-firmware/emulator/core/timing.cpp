#include "core/timing.hpp"

#include "core/errors.hpp"

#include <capstone/capstone.h>

namespace emu {
namespace {

int core_index(int reg) {
    if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12) return reg - ARM_REG_R0;
    return reg == ARM_REG_SP ? 13 : reg == ARM_REG_LR ? 14 : reg == ARM_REG_PC ? 15 : -1;
}

uint64_t register_mask(int reg) {
    if (reg >= ARM_REG_S0 && reg <= ARM_REG_S31) return 1ull << (16 + reg - ARM_REG_S0);
    if (reg >= ARM_REG_D0 && reg <= ARM_REG_D15) return 3ull << (16 + 2 * (reg - ARM_REG_D0));
    return core_index(reg) < 0 ? 0 : 1ull << core_index(reg);
}

Instruction classify(const cs_insn &cs) {
    constexpr uint64_t SP = 1 << 13, PC = 1 << 15;
    constexpr int REFILL_DIRECT = 1, REFILL_REGISTER = 2, REFILL_LOADED = 3;
    const cs_arm &arm = cs.detail->arm;
    const unsigned half0 = unsigned(cs.bytes[0] | cs.bytes[1] << 8);

    Instruction in;
    in.address = uint32_t(cs.address);
    in.size = uint8_t(cs.size);
    in.fpu = in.size == 4 && (half0 & 0xEC00) == 0xEC00;

    uint64_t first = 0, second = 0, rest = 0; // operand 0, operand 1, all but operand 0
    bool indexed = false;
    for (int i = 0; i < arm.op_count; i++) {
        const cs_arm_op &op = arm.operands[i];
        if (op.type == ARM_OP_REG) {
            (i == 0 ? first : rest) |= register_mask(op.reg);
            if (i == 1) second = register_mask(op.reg);
        } else if (op.type == ARM_OP_MEM) {
            indexed = core_index(op.mem.index) >= 0;
            in.address_regs = register_mask(op.mem.base) | register_mask(op.mem.index);
            if (arm.writeback) in.writeback = register_mask(op.mem.base);
        }
    }
    in.sources = rest;

    auto transfer = [&](bool load, uint64_t regs, bool list) {
        const int words = __builtin_popcountll(regs);
        const bool slow_store = indexed || in.fpu;
        if (list || words > 1)
            in.kind = load ? Kind::LoadMany : Kind::StoreMany;
        else
            in.kind = load ? Kind::Load : slow_store ? Kind::StoreIndexed : Kind::Store;
        in.cycles = in.kind == Kind::Store ? 1 : uint8_t(1 + words);
        in.results = load ? regs : 0;
        in.sources = load ? 0 : regs;
        if (in.results & PC) {
            in.if_taken = uint8_t(words + REFILL_LOADED);
            in.cycles = 1;
        }
    };

    // clang-format off
    switch (cs.id) {
    case ARM_INS_LDR: case ARM_INS_LDRB: case ARM_INS_LDRH: case ARM_INS_LDRSB: case ARM_INS_LDRSH:
    case ARM_INS_LDRT: case ARM_INS_LDRBT: case ARM_INS_LDRHT: case ARM_INS_LDRSBT: case ARM_INS_LDRSHT:
    case ARM_INS_LDREX: case ARM_INS_LDREXB: case ARM_INS_LDREXH: case ARM_INS_VLDR:
    case ARM_INS_STREX: case ARM_INS_STREXB: case ARM_INS_STREXH: // timed like a load
        transfer(true, first, false);
        break;
    case ARM_INS_STR: case ARM_INS_STRB: case ARM_INS_STRH:
    case ARM_INS_STRT: case ARM_INS_STRBT: case ARM_INS_STRHT: case ARM_INS_VSTR:
        transfer(false, first, false);
        break;
    case ARM_INS_LDRD: case ARM_INS_STRD:
        transfer(cs.id == ARM_INS_LDRD, first | second, true);
        in.cycles = 3; // strd may name one register twice
        break;
    case ARM_INS_LDM: case ARM_INS_LDMDB: case ARM_INS_VLDMIA: case ARM_INS_VLDMDB:
        in.address_regs = first;
        transfer(true, rest, true);
        break;
    case ARM_INS_STM: case ARM_INS_STMDB: case ARM_INS_VSTMIA: case ARM_INS_VSTMDB:
        in.address_regs = first;
        transfer(false, rest, true);
        break;
    case ARM_INS_POP: case ARM_INS_VPOP: case ARM_INS_PUSH: case ARM_INS_VPUSH:
        in.address_regs = SP;
        transfer(cs.id == ARM_INS_POP || cs.id == ARM_INS_VPOP, first | rest, true);
        break;

    case ARM_INS_B: case ARM_INS_BL: case ARM_INS_CBZ: case ARM_INS_CBNZ:
        in.kind = Kind::Other;
        in.if_taken = REFILL_DIRECT;
        in.conditional = cs.id == ARM_INS_CBZ || cs.id == ARM_INS_CBNZ ||
                         (arm.cc != ARM_CC_AL && arm.cc != ARM_CC_INVALID);
        break;
    case ARM_INS_BX: case ARM_INS_BLX:
        in.kind = Kind::Other;
        in.if_taken = REFILL_REGISTER;
        break;
    case ARM_INS_TBB: case ARM_INS_TBH:
        in.kind = Kind::Other;
        in.if_taken = 2 + REFILL_LOADED;
        break;
    case ARM_INS_IT:
        in.kind = Kind::It;
        in.it_length = uint8_t(4 - __builtin_ctz(half0 & 15));
        break;

    case ARM_INS_ISB:
        in.cycles = 1 + REFILL_REGISTER;
        break;
    case ARM_INS_MRS: case ARM_INS_MSR: case ARM_INS_CPS:
        in.cycles = 2;
        break;
    case ARM_INS_CMP: case ARM_INS_CMN: case ARM_INS_TST: case ARM_INS_TEQ:
    case ARM_INS_VCMP: case ARM_INS_VCMPE: case ARM_INS_VMSR:
        in.sources |= first;
        break;
    case ARM_INS_SDIV: case ARM_INS_UDIV:
        in.cycles = 12;
        in.divides = true;
        in.results = first;
        break;
    case ARM_INS_UMULL: case ARM_INS_SMULL: case ARM_INS_UMLAL: case ARM_INS_SMLAL: case ARM_INS_UMAAL:
    case ARM_INS_SMLALBB: case ARM_INS_SMLALBT: case ARM_INS_SMLALTB: case ARM_INS_SMLALTT:
    case ARM_INS_SMLALD: case ARM_INS_SMLALDX: case ARM_INS_SMLSLD: case ARM_INS_SMLSLDX:
        in.results = first | second;
        break;

    case ARM_INS_VMOV:
        in.cycles = arm.op_count > 2 ? 2 : 1;
        in.results = arm.op_count > 2 && (first & 0xFFFF) ? first | second : first;
        break;
    case ARM_INS_VDIV: case ARM_INS_VSQRT:
        in.kind = Kind::FpAlu, in.cycles = 14, in.results = first;
        break;
    case ARM_INS_VMLA: case ARM_INS_VMLS: case ARM_INS_VNMLA: case ARM_INS_VNMLS:
    case ARM_INS_VFMA: case ARM_INS_VFMS: case ARM_INS_VFNMA: case ARM_INS_VFNMS:
        in.kind = Kind::FpAlu, in.cycles = 3, in.results = first;
        break;
    case ARM_INS_VADD: case ARM_INS_VSUB: case ARM_INS_VMUL: case ARM_INS_VNMUL: case ARM_INS_VCVT:
        in.kind = Kind::FpAlu, in.results = first;
        break;

    default:
        in.results = first;
        if (first == PC) in.if_taken = REFILL_REGISTER; // mov pc, add pc
        // Transfers that Unicorn runs but no rule above prices: fldmx, fstmx, ldrexd, NEON.
        in.priceable = (half0 & 0xFA00) != 0xE800 && (half0 & 0xFF10) != 0xF900;
    }
    // clang-format on
    return in;
}

} // namespace

Decoder::Decoder() {
    if (cs_open(CS_ARCH_ARM, cs_mode(CS_MODE_THUMB | CS_MODE_MCLASS), &capstone_) != CS_ERR_OK)
        throw SetupError("this Capstone library cannot decode Arm code");
    cs_option(capstone_, CS_OPT_DETAIL, CS_OPT_ON);
}

Decoder::~Decoder() {
    cs_close(&capstone_);
}

Instruction Decoder::decode(std::span<const uint8_t> code, uint32_t address) const {
    cs_insn *decoded = nullptr;
    if (!cs_disasm(capstone_, code.data(), code.size(), address, 1, &decoded))
        return {.address = address, .priceable = false};
    const Instruction instruction = classify(*decoded);
    cs_free(decoded, 1);
    return instruction;
}

} // namespace emu
