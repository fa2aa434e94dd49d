#include "core/image.hpp"

#include "core/errors.hpp"
#include "core/memory_map.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstring>
#include <memory>

namespace emu {

class Image::Reader {
public:
    explicit Reader(const std::string &path) : path_(path) {
        constexpr size_t MAX_BYTES = 256 << 20;
        const std::unique_ptr<FILE, int (*)(FILE *)> file(fopen(path.c_str(), "rbe"), fclose);
        if (!file) refuse(strerror(errno));
        char chunk[1 << 16];
        while (const size_t size = fread(chunk, 1, sizeof chunk, file.get())) {
            bytes_.append(chunk, size);
            if (bytes_.size() > MAX_BYTES) refuse("too large for a Cortex-M4 program");
        }
        if (ferror(file.get())) refuse(strerror(errno));
        if (!bytes_.starts_with(ELFMAG)) refuse("not an ELF file");
        header = get<Elf32_Ehdr>(0);
        if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
            header.e_machine != EM_ARM)
            refuse("not a little-endian 32-bit Arm ELF file");
        // With entries of no size, a tiny file could repeat one 65,535 times.
        if ((header.e_phnum && header.e_phentsize != sizeof(Elf32_Phdr)) ||
            (header.e_shnum && header.e_shentsize != sizeof(Elf32_Shdr)))
            refuse("the ELF file's tables have entries of the wrong size");
    }

    [[noreturn]] void refuse(const std::string &why) const { throw SetupError(path_ + ": " + why); }

    const char *at(uint64_t offset, uint64_t size) const {
        if (offset + size > bytes_.size()) refuse("the ELF file is truncated");
        return bytes_.data() + offset;
    }

    template <class T>
    T get(uint64_t offset) const {
        T value;
        memcpy(&value, at(offset, sizeof value), sizeof value);
        return value;
    }

    Elf32_Shdr section(uint64_t index) const {
        return get<Elf32_Shdr>(header.e_shoff + index * header.e_shentsize);
    }

    Elf32_Ehdr header{};

private:
    std::string path_, bytes_;
};

Image::Image(const std::string &path) {
    const Reader file(path);
    bool has_vectors = false;
    for (uint64_t i = 0; i < file.header.e_phnum; i++) {
        const auto segment = file.get<Elf32_Phdr>(file.header.e_phoff + i * file.header.e_phentsize);
        if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
        if (!in_flash(segment.p_paddr, segment.p_filesz) && !in_ram(segment.p_paddr, segment.p_filesz))
            file.refuse(fmt::format("the segment at {:#010x} is outside flash and RAM", segment.p_paddr));
        const char *bytes = file.at(segment.p_offset, segment.p_filesz);
        segments_.push_back({segment.p_paddr, {bytes, bytes + segment.p_filesz}});
        has_vectors |= segment.p_paddr == 0 && segment.p_filesz >= 8 && (bytes[4] & 1);
    }
    if (!has_vectors) file.refuse("no Thumb reset vector at address 4");
    read_symbols(file);
}

void Image::read_symbols(const Reader &file) {
    std::map<uint32_t, std::string> labels;
    std::vector<uint32_t> function_ends;
    for (uint64_t i = 0; i < file.header.e_shnum; i++) {
        const Elf32_Shdr table = file.section(i);
        if (table.sh_type != SHT_SYMTAB) continue;
        const uint64_t names = file.section(table.sh_link).sh_offset;
        for (uint64_t at = 0; at + sizeof(Elf32_Sym) <= table.sh_size; at += sizeof(Elf32_Sym)) {
            const auto entry = file.get<Elf32_Sym>(table.sh_offset + at);
            const std::string name = file.at(names + entry.st_name, 1);
            if (entry.st_shndx == SHN_UNDEF || name.empty() || name[0] == '$') continue;
            const int type = ELF32_ST_TYPE(entry.st_info);
            const uint32_t address = type == STT_FUNC ? entry.st_value & ~1u : entry.st_value;
            symbols_.emplace(name, Symbol{address, entry.st_size});
            if (entry.st_shndx == SHN_ABS) continue;
            if (type == STT_FUNC) {
                functions_[address] = name;
                if (entry.st_size) function_ends.push_back(address + entry.st_size);
            } else if (type == STT_NOTYPE) {
                (ELF32_ST_BIND(entry.st_info) == STB_LOCAL ? labels : functions_)
                    .emplace(address & ~1u, name);
            }
        }
    }
    // A local label names code only where it is the first name after the end of a function.
    for (const uint32_t end : function_ends) {
        const auto label = labels.lower_bound(end), next = functions_.lower_bound(end);
        if (label != labels.end() && (next == functions_.end() || label->first < next->first))
            functions_.insert(*label);
    }
}

const Image::Symbol &Image::symbol(const std::string &name) const {
    const auto found = symbols_.find(name);
    if (found == symbols_.end()) throw SetupError("the image has no symbol " + name);
    return found->second;
}

std::string Image::function_at(uint32_t address) const {
    const auto next = functions_.upper_bound(address);
    return next == functions_.begin() ? "?" : std::prev(next)->second;
}

std::string Image::describe(uint32_t address) const {
    const auto next = functions_.upper_bound(address);
    if (next == functions_.begin()) return fmt::format("{:#010x}", address);
    const auto &[start, name] = *std::prev(next);
    return fmt::format("{}+{:#x} ({:#010x})", name, address - start, address);
}

} // namespace emu
