#include "chip/chip.hpp"
#include "chip/primitives.hpp"

namespace emu {
namespace {

enum : uint32_t {
    CONTROL = 0x000,
    FIFOLEVEL = 0x004,
    FIFODEPTH = 0x00C,
    KEY0 = 0x010,
    TESTDATA = 0x020,
    STATUS = 0x030,
    INITWAITVAL = 0x034,
    FIFO = 0x100,
};
enum : uint32_t {
    ENABLE = bit(0),
    TESTEN = bit(2),
    SOFTRESET = bit(8),
    BYPASSES = bit(3) | bit(12) | bit(13)
};
enum : uint32_t { TESTDATABUSY = bit(0), FULLIF = bit(7), PREIF = bit(8), PREIEN = bit(9) };
constexpr uint32_t FIFO_WORDS = 64, START_UP_CLOCKS = 4352, BLOCK_CLOCKS = 512;

struct Alarm {
    uint32_t enable, flag;
};
constexpr Alarm ALARMS[] = {{bit(4), bit(4)}, {bit(5), bit(5)}, {bit(6), bit(6)}, {bit(10), bit(9)}};

const Layout LAYOUT("TRNG0", {
                                 {CONTROL, "CONTROL", 0, 0x3FFD},
                                 {FIFOLEVEL, "FIFOLEVEL", 0, READ_ONLY},
                                 {FIFODEPTH, "FIFODEPTH", FIFO_WORDS, READ_ONLY},
                                 {KEY0, "KEY{}", 0, ANY, 4},
                                 {TESTDATA, "TESTDATA", 0, ANY},
                                 {STATUS, "STATUS", 0, ANY},
                                 {INITWAITVAL, "INITWAITVAL", 0xFF, 0xFF},
                                 {FIFO, "FIFO", 0, READ_ONLY},
                             });

Time clocks(Chip &chip, uint64_t count) {
    return count * SECOND / chip.cmu.peripheral_hertz();
}

} // namespace

Trng::Trng() : Peripheral(LAYOUT) {}

void Trng::set_noise(Chip &chip, Noise noise) {
    chip.world.noise = noise;
    changed_ = true;
}

void Trng::gather_noise(Chip &chip) {
    if (next_block_ == NEVER) return;
    const Time now = chip.now(), interval = clocks(chip, BLOCK_CLOCKS);
    for (; next_block_ <= now; next_block_ += interval) {
        if (fifo_.size() + 4 > FIFO_WORDS || chip.world.noise == Noise::Dead) {
            next_block_ = now + interval;
            break;
        }
        produce_block(chip);
    }
}

// Bad output is still delivered, so that a driver which ignores STATUS is seen to use it.
void Trng::produce_block(Chip &chip) {
    World &world = chip.world;
    const bool alarm = world.noise == Noise::Alarm || world.noise == Noise::AlarmOnce;
    if (alarm) {
        const Alarm &raised = ALARMS[world.random.below(std::size(ALARMS))];
        if (at(CONTROL) & raised.enable) at(STATUS) |= raised.flag;
    }
    if ((world.noise == Noise::Warning || (!world.entropy && world.random.one_in(512))) &&
        (at(CONTROL) & PREIEN))
        at(STATUS) |= PREIF;
    for (int i = 0; i < 4; i++) {
        const bool bad = alarm || world.noise == Noise::Stuck;
        fifo_.push_back(bad ? std::optional(0x55555555u) : std::nullopt);
    }
    if (world.noise == Noise::Warning || world.noise == Noise::AlarmOnce) world.noise = Noise::Good;
}

uint32_t Trng::read(Chip &chip, uint32_t offset) {
    if (offset == FIFO) {
        require(!fifo_.empty(), "the FIFO is empty: check FIFOLEVEL first");
        const std::optional<uint32_t> word = fifo_.front();
        fifo_.pop_front();
        if (word) return *word;
        return chip.world.entropy ? chip.world.entropy->word() : uint32_t(system_random());
    }
    if (offset == FIFOLEVEL && !(at(CONTROL) & TESTEN) && std::exchange(changed_, false)) fifo_.clear();
    gather_noise(chip);
    if (offset == FIFOLEVEL) return uint32_t(fifo_.size());
    if (offset != STATUS) return at(offset);
    return at(STATUS) | (chip.now() < test_busy_until_ ? TESTDATABUSY : 0u) |
           (fifo_.size() == FIFO_WORDS ? FULLIF : 0u);
}

void Trng::write(Chip &chip, uint32_t offset, uint32_t value) {
    switch (offset) {
    case CONTROL: return control(chip, value);
    case TESTDATA: return condition_test_word(chip, value);
    case STATUS: at(STATUS) &= value | ~PREIF; return; // the alarms need a soft reset
    case INITWAITVAL: return require(value == 0xFF, "leave the start-up wait at 255");
    default: at(offset) = value;
    }
}

void Trng::control(Chip &chip, uint32_t value) {
    require(!(value & BYPASSES), "the conditioner and the health tests must never be bypassed");
    at(CONTROL) = value;
    if (value & SOFTRESET) {
        fifo_.clear();
        at(STATUS) = test_words_ = 0;
        mac_ = {};
    }
    if ((value & (ENABLE | TESTEN | SOFTRESET)) != ENABLE)
        next_block_ = NEVER;
    else if (next_block_ == NEVER)
        next_block_ =
            chip.after(clocks(chip, START_UP_CLOCKS + BLOCK_CLOCKS), clocks(chip, 2 * START_UP_CLOCKS));
}

// The conditioner is AES-128 CBC-MAC over 512 bits.
void Trng::condition_test_word(Chip &chip, uint32_t word) {
    require((at(CONTROL) & (TESTEN | SOFTRESET)) == TESTEN, "set CONTROL.TESTEN, and clear SOFTRESET, first");
    require(chip.now() >= test_busy_until_, "wait for STATUS.TESTDATABUSY to clear first");
    test_busy_until_ = chip.after(clocks(chip, 32), clocks(chip, 64));
    mac_[test_words_++ % 4] ^= word;
    if (test_words_ % 4 == 0) aes_encrypt({&at(KEY0), 4}, mac_.data());
    if (test_words_ < 16) return;
    for (const uint32_t result : mac_)
        fifo_.push_back(chip.world.noise == Noise::Stuck ? 0x55555555 : result);
    mac_ = {};
    test_words_ = 0;
}

} // namespace emu
