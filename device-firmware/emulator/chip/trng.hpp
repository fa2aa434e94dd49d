#pragma once

#include "chip/world.hpp"

#include <array>
#include <deque>
#include <optional>

namespace emu {

class Trng final : public Peripheral {
public:
    Trng();
    uint32_t read(Chip &chip, uint32_t offset) override;
    void write(Chip &chip, uint32_t offset, uint32_t value) override;
    // Output that is already waiting is dropped, so that the change shows at the next read.
    void set_noise(Chip &chip, Noise noise);

private:
    void gather_noise(Chip &chip);
    void produce_block(Chip &chip);
    void condition_test_word(Chip &chip, uint32_t word);
    void control(Chip &chip, uint32_t value);

    std::deque<std::optional<uint32_t>> fifo_; // good noise is drawn as it is read, so that a seed fixes it
    Time next_block_ = NEVER, test_busy_until_ = 0;
    std::array<uint32_t, 4> mac_{};
    unsigned test_words_ = 0;
    bool changed_ = false;
};

} // namespace emu
