#include "chip/peripheral.hpp"

#include <fmt/core.h>

namespace emu {

Layout::Layout(const char *name, std::initializer_list<RegisterSpec> registers)
    : name_(name), registers_(registers) {
    for (const RegisterSpec &spec : registers_)
        for (uint32_t i = 0; i < spec.count; i++) {
            const size_t slot = (spec.offset + i * spec.stride) / 4;
            if (slot >= index_.size()) index_.resize(slot + 1);
            index_[slot] = &spec;
        }
}

std::string Layout::name_of(uint32_t offset) const {
    const RegisterSpec *spec = find(offset);
    if (!spec) return fmt::format("{}+{:#x}", name_, offset);
    return name_ + ("." + fmt::format(fmt::runtime(spec->name), (offset - spec->offset) / spec->stride));
}

std::vector<uint32_t> Layout::reset_values() const {
    std::vector<uint32_t> values(index_.size());
    for (size_t slot = 0; slot < index_.size(); slot++)
        if (index_[slot]) values[slot] = index_[slot]->reset;
    return values;
}

} // namespace emu
