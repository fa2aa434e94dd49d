#include "chip/chip.hpp"
#include "chip/primitives.hpp"

#include <fmt/core.h>

namespace emu {
namespace {

enum : uint32_t {
    CTRL = 0x000,
    WAC = 0x004,
    CMD = 0x008,
    STATUS = 0x010,
    KEYBUF = 0x024,
    SEQCTRL = 0x030,
    SEQCTRLB = 0x034,
    SEQ0 = 0x050,
    SEQ_END = SEQ0 + 20,
    DATA0_PORT = 0x080,
    DDATA0_PORT = 0x100,
    DDATA4_PORT = 0x110,
    DDATA0BIG = 0x130,
    QDATA1BIG = 0x1A4,
};
enum : uint32_t {
    AES256 = bit(0),
    SHA256 = bit(2),
    SEQSTART = bit(9),
    SEQRUNNING = bit(0),
    INSTRRUNNING = bit(1)
};
enum Opcode : uint8_t {
    END = 0x00,
    EXEC = 0x01,
    DATA1INC = 0x03,
    AESENC = 0x05,
    SHA = 0x07,
    MADD32 = 0x0D,
    DATA1TODATA0 = 0x48,
    DDATA0TODDATA1 = 0x81,
    DDATA1TODDATA0 = 0x88,
    SELDDATA0DDATA1 = 0xC8,
};
// Unconfirmed on silicon. The other instructions are given two cycles each.
constexpr uint64_t AES_CYCLES = 75, SHA_CYCLES = 66, OTHER_CYCLES = 2;

const Layout LAYOUT("CRYPTO0", {
                                   {CTRL, "CTRL", 0, AES256 | SHA256 | bit(10) | 0xC000},
                                   {WAC, "WAC", 0, 0xF1F},
                                   {CMD, "CMD", 0, SEQSTART | 0xFF},
                                   {STATUS, "STATUS", 0, READ_ONLY},
                                   {KEYBUF, "KEYBUF", 0, ANY},
                                   {SEQCTRL, "SEQCTRL", 0, 0x303FFF},
                                   {SEQCTRLB, "SEQCTRLB", 0, 0x3FFF},
                                   {SEQ0, "SEQ{}", 0, ANY, 5},
                                   {DATA0_PORT, "DATA{}", 0, ANY, 2},
                                   {DDATA0_PORT, "DDATA{}", 0, ANY, 5},
                                   {DDATA0BIG, "DDATA0BIG", 0, ANY},
                                   {QDATA1BIG, "QDATA1BIG", 0, ANY},
                               });

bool is_wide(uint32_t offset) {
    return offset >= DATA0_PORT || offset == KEYBUF;
}

uint32_t as_seen_through(uint32_t offset, uint32_t word) {
    return offset >= DDATA0BIG ? __builtin_bswap32(word) : word;
}

} // namespace

Crypto::Crypto() : Peripheral(LAYOUT) {}

void Crypto::require_idle(Chip &chip) const {
    require(awaited_ && (!running_ || chip.clock() >= done_at_), "wait until STATUS shows the engine idle");
}

void Crypto::spoil_others(Name name) {
    for (int other = 0; other < NAMES; other++)
        if ((other <= KEY) != (name <= KEY)) wide_[size_t(other)].loaded = false;
}

uint32_t *Crypto::operand(Name name) {
    static const char *const NAME[] = {"DATA0",  "DATA1",  "DDATA4", "DDATA0",
                                       "DDATA1", "DDATA2", "DDATA3", "QDATA1"};
    if (!wide_[name].loaded) [[unlikely]]
        throw Violation(fmt::format("{} is not loaded: SHA destroys its input, and switching between AES and "
                                    "SHA spoils every register",
                                    NAME[name]));
    return wide_[name].words.data();
}

uint32_t &Crypto::next_word(uint32_t offset, bool writing) {
    const Name name = offset == KEYBUF || offset == DDATA4_PORT ? KEY
                      : offset == QDATA1BIG                     ? QDATA1
                      : offset == DDATA0BIG                     ? DDATA0
                      : offset >= DDATA0_PORT                   ? Name(DDATA0 + (offset - DDATA0_PORT) / 4)
                                                                : Name(DATA0 + (offset - DATA0_PORT) / 4);
    if (transferred_ == 0) {
        transfer_offset_ = offset;
        transfer_writes_ = writing;
        if (writing) spoil_others(name);
        wide_[name].loaded |= writing;
        operand(name);
    }
    require(offset == transfer_offset_ && writing == transfer_writes_,
            "another wide register is in mid-transfer");
    const uint32_t index = transferred_++;
    const bool narrow = name <= DATA1 || (offset == KEYBUF && !(at(CTRL) & AES256));
    if (name == KEY && writing) key_words_ = transferred_;
    if (transferred_ == (narrow ? 4u : name == QDATA1 ? 16u : 8u)) transferred_ = 0;
    return wide_[name].words[index];
}

uint32_t Crypto::read(Chip &chip, uint32_t offset) {
    if (offset == STATUS) {
        const uint64_t now = chip.clock();
        awaited_ = now >= done_at_;
        if (!awaited_) chip.cpu().unchanged_for(done_at_ - now);
        return running_ = awaited_ ? 0 : running_;
    }
    if (!is_wide(offset)) return at(offset);
    if (!transferred_) require_idle(chip);
    return as_seen_through(offset, next_word(offset, false));
}

void Crypto::write(Chip &chip, uint32_t offset, uint32_t value) {
    if (!transferred_) require_idle(chip);
    if (is_wide(offset)) {
        next_word(offset, true) = as_seen_through(offset, value);
        return;
    }
    require(!transferred_, "a wide register is in mid-transfer: always move all of its words");
    require((offset != WAC && offset != SEQCTRLB) || value == 0, "AES and SHA need 0 here");
    if (offset == CMD && (value & SEQSTART)) {
        require(value == SEQSTART, "give either an opcode or SEQSTART");
        run_sequence(chip, SEQ_END);
    } else if (offset == CMD) {
        running_ = INSTRRUNNING;
        done_at_ = chip.clock();
        execute(uint8_t(value));
    } else {
        at(offset) = value;
        for (unsigned i = 0; offset >= SEQ0 && i < 4; i++)
            if (uint8_t(value >> 8 * i) == EXEC) return run_sequence(chip, offset + i);
    }
}

void Crypto::run_sequence(Chip &chip, uint32_t end) {
    require(at(SEQCTRL) <= 16,
            "a sequence over more than one 16-byte block needs DMA, which is not modelled");
    running_ = SEQRUNNING;
    done_at_ = chip.clock();
    for (uint32_t position = SEQ0; position < end; position++) {
        const auto opcode = uint8_t(at(position & ~3u) >> position % 4 * 8);
        if (opcode == END || opcode == EXEC) break;
        execute(opcode);
    }
}

void Crypto::move(Name from, Name to) {
    operand(from);
    wide_[to] = wide_[from];
}

void Crypto::execute(uint8_t opcode) {
    done_at_ += opcode == AESENC ? AES_CYCLES : opcode == SHA ? SHA_CYCLES : OTHER_CYCLES;
    awaited_ &= opcode != AESENC && opcode != SHA;
    switch (opcode) {
    case END: break;
    case AESENC:
        operand(KEY);
        require(key_words_ == (at(CTRL) & AES256 ? 8 : 4),
                "the key that was loaded has not the size that CTRL.AES names");
        aes_encrypt({operand(KEY), key_words_}, operand(DATA0));
        break;
    case DATA1INC: {
        uint32_t &last = operand(DATA1)[3];
        const uint32_t counter = __builtin_bswap32(last),
                       counting = UINT32_MAX >> 8 * (3 - field(at(CTRL), 15, 14));
        last = __builtin_bswap32((counter & ~counting) | ((counter + 1) & counting));
        break;
    }
    case SHA:
        require(at(CTRL) & SHA256, "only SHA-256 is modelled: set CTRL.SHA");
        sha256_rounds(operand(DDATA0), operand(QDATA1));
        wide_[QDATA1].loaded = false;
        break;
    case MADD32:
        require(adder_selected_, "MADD32 needs SELDDATA0DDATA1 first");
        for (int i = 0; i < 8; i++) operand(DDATA0)[i] += operand(DDATA1)[i];
        break;
    case SELDDATA0DDATA1: adder_selected_ = true; break;
    case DATA1TODATA0: move(DATA1, DATA0); break;
    case DDATA0TODDATA1: move(DDATA0, DDATA1); break;
    case DDATA1TODDATA0: move(DDATA1, DDATA0); break;
    default: throw Violation(fmt::format("opcode {:#04x} is not modelled", opcode));
    }
}

} // namespace emu
