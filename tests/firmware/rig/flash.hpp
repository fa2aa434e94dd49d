// Flash that is stricter than the chip's, and that a power cut leaves in a worse state.
#pragma once

#include "board/board.h"
#include "firmware/rig/token.hpp"

namespace rig {

class Flash {
public:
    static constexpr uint32_t PAGE_WORDS = BOARD_FLASH_PAGE / 4, SIZE = BOARD_STORE_PAGES * BOARD_FLASH_PAGE;

    // What a cut leaves of an operation. From `flickering` on, it reads differently each time.
    enum Manner : uint8_t { untouched, complete, partial, garbage, flickering, noisy, MANNERS };

    struct Contents {
        struct Torn {
            uint32_t other; // what the word may also read as
            bool unstable, noisy;
        };
        std::vector<uint32_t> words = std::vector<uint32_t>(SIZE / 4, UINT32_MAX);
        std::vector<uint8_t> writes = std::vector<uint8_t>(SIZE / 4);
        std::vector<Torn> torn[BOARD_STORE_PAGES]; // empty for a stable page
        bool half_erased[BOARD_STORE_PAGES] = {};
        uint32_t erases[BOARD_STORE_PAGES] = {};
    };

    explicit Flash(uint64_t seed) : random_(seed) {}

    // These three throw if the firmware breaks a rule, and the last two PowerLost at the cut.
    void read(void *out, uint32_t offset, size_t size);
    bool write(uint32_t offset, uint32_t value);
    bool erase(uint32_t offset);

    Bytes dump() const;
    // As if each word that is not all ones had been written once.
    void load(rb_bytes image, uint32_t offset = 0);

    Contents contents;
    uint64_t operations = 0;
    uint64_t cut_at = 0;     // the value of `operations` at which the power goes
    Manner manner = MANNERS; // of the next cut; by default a random one
    std::vector<bool> worn = std::vector<bool>(BOARD_STORE_PAGES); // such a page fails every operation

private:
    uint32_t read_word(uint32_t index);
    Manner choose_manner() { return manner == MANNERS ? Manner(random_.below(MANNERS)) : manner; }
    void tear(uint32_t index, uint32_t target, Manner how);

    Random random_;
    bool reads_other_ = false;
};

} // namespace rig
