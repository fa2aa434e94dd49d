#include "firmware/rig/flash.hpp"

namespace rig {

uint32_t Flash::read_word(uint32_t index) {
    const uint32_t word = contents.words[index];
    const auto &page = contents.torn[index / PAGE_WORDS];
    if (page.empty() || !page[index % PAGE_WORDS].unstable) return word;
    const Contents::Torn &torn = page[index % PAGE_WORDS];
    if (torn.noisy && random_.below(2)) return word ^ ((word ^ torn.other) & random_.word());
    return reads_other_ ? torn.other : word;
}

void Flash::read(void *out, uint32_t offset, size_t size) {
    require(offset % 4 == 0 && size % 4 == 0 && offset <= SIZE && size <= SIZE - offset,
            "reads are whole words of the store");
    // A whole record that comes and goes is more dangerous than noise, which no checksum would pass.
    reads_other_ = random_.below(2);
    for (uint32_t at = 0; at < size; at += 4) {
        const uint32_t word = read_word((offset + at) / 4);
        std::memcpy(static_cast<uint8_t *>(out) + at, &word, 4);
    }
}

void Flash::tear(uint32_t index, uint32_t target, Manner how) {
    uint32_t &word = contents.words[index];
    if (how == complete) word = target;
    if (how == partial) word ^= (word ^ target) & random_.word();
    if (how == garbage) word = random_.word();
    if (how < flickering || word == target) return;
    auto &page = contents.torn[index / PAGE_WORDS];
    page.resize(PAGE_WORDS);
    page[index % PAGE_WORDS] = {target, true, how == noisy};
}

bool Flash::write(uint32_t offset, uint32_t value) {
    require(offset % 4 == 0 && offset < SIZE, "writes are whole words of the store");
    const uint32_t index = offset / 4, page = offset / BOARD_FLASH_PAGE;
    auto &torn = contents.torn[page];
    require(!contents.half_erased[page], "a page whose erase was cut is erased again before use");
    require(contents.writes[index] == 0 || value == 0, "a word's second write can only zero it");
    require(contents.writes[index] < 2, "a word is written at most twice");
    if (++operations == cut_at) {
        // Nobody can know whether a cut write began, so it may be repeated, but only as a zero.
        contents.writes[index] = 1;
        tear(index, contents.words[index] & value, choose_manner());
        throw PowerLost();
    }
    if (worn[page]) return false;
    contents.writes[index]++;
    contents.words[index] &= value;
    if (!torn.empty()) torn[index % PAGE_WORDS] = {};
    return contents.words[index] == value;
}

bool Flash::erase(uint32_t offset) {
    require(offset % BOARD_FLASH_PAGE == 0 && offset < SIZE, "erases are whole pages of the store");
    const uint32_t page = offset / BOARD_FLASH_PAGE;
    contents.erases[page]++;
    if (++operations == cut_at) {
        const Manner how = choose_manner();
        const bool mixed = manner == MANNERS && random_.below(4) == 0;
        for (uint32_t i = 0; i < PAGE_WORDS; i++)
            tear(offset / 4 + i, UINT32_MAX, mixed ? choose_manner() : how);
        contents.half_erased[page] = true;
        throw PowerLost();
    }
    if (worn[page]) return false;
    std::fill_n(&contents.words[offset / 4], PAGE_WORDS, UINT32_MAX);
    std::fill_n(&contents.writes[offset / 4], PAGE_WORDS, 0);
    contents.torn[page].clear();
    contents.half_erased[page] = false;
    return true;
}

Bytes Flash::dump() const {
    return copy({reinterpret_cast<const uint8_t *>(contents.words.data()), SIZE});
}

void Flash::load(rb_bytes image, uint32_t offset) {
    require(offset % 4 == 0 && offset + image.size <= SIZE, "an image fits the store");
    if (image.size > 0) std::memcpy(&contents.words[offset / 4], image.data, image.size);
    for (size_t index = offset / 4; index < (offset + image.size + 3) / 4; index++)
        contents.writes[index] = contents.words[index] != UINT32_MAX;
}

} // namespace rig
