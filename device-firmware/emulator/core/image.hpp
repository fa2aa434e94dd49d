#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace emu {

// A Cortex-M4 ELF file: what it loads, and its names.
class Image {
public:
    struct Segment {
        uint32_t address;
        std::vector<uint8_t> bytes;
    };
    struct Symbol {
        uint32_t address, size;
    };

    explicit Image(const std::string &path);

    const std::vector<Segment> &segments() const { return segments_; }
    const Symbol &symbol(const std::string &name) const;
    std::string function_at(uint32_t address) const;
    // "function+0x12 (0x00001234)"
    std::string describe(uint32_t address) const;

private:
    class Reader;
    void read_symbols(const Reader &file);

    std::vector<Segment> segments_;
    std::map<uint32_t, std::string> functions_;
    std::map<std::string, Symbol> symbols_;
};

} // namespace emu
