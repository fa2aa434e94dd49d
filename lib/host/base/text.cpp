#include "base/text.hpp"

#include "rainbow/error.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <numeric>

namespace rainbow {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

bool is_surrogate(uint32_t code) {
    return code >= 0xd800 && code <= 0xdfff;
}

void append_utf8(Secret &out, uint32_t code) {
    if (code < 0x80) return out.push_back(static_cast<uint8_t>(code));
    const unsigned trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out.push_back(static_cast<uint8_t>(0xff80U >> trailing | code >> 6 * trailing));
    for (unsigned i = trailing; i-- > 0;) out.push_back(static_cast<uint8_t>(0x80 | (code >> 6 * i & 0x3f)));
}

// Removes one character from `text`. If it does not start with one, removes one byte and gives nothing.
std::optional<uint32_t> take_character(std::string_view &text) {
    const ByteView bytes = as_bytes(text);
    text.remove_prefix(1);
    if (bytes[0] < 0x80) return bytes[0];
    const size_t trailing = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || bytes.size() <= trailing) return std::nullopt;
    uint32_t code = bytes[0] & 0x3fU >> trailing;
    for (size_t i = 1; i <= trailing; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return std::nullopt;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    constexpr uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    if (code < smallest[trailing] || code > 0x10ffff || is_surrogate(code)) return std::nullopt;
    text.remove_prefix(trailing);
    return code;
}

void convert_utf16(Secret &out, ByteView bytes, bool big_endian) {
    const auto unit = [&](size_t at) -> uint32_t {
        return big_endian ? bytes[at] * 256U + bytes[at + 1] : bytes[at + 1] * 256U + bytes[at];
    };
    if (bytes.size() % 2 != 0) throw Error(Origin::input, "is UTF-16 text that ends in mid-character");
    out.clear();
    out.reserve(bytes.size() / 2);
    for (size_t at = 0; at < bytes.size(); at += 2) {
        uint32_t code = unit(at);
        if (code >> 10 == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        if (is_surrogate(code)) throw Error(Origin::input, "is UTF-16 text with a broken character");
        append_utf8(out, code);
    }
}

bool is_unsafe(uint32_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    const bool breaks_or_reorders = code == 0x61c || code == 0x200e || code == 0x200f ||
                                    (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || breaks_or_reorders || code == 0xfeff;
}

size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); j++) {
            const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view decode_text(ByteView bytes, Secret &storage) {
    std::string_view text = as_text(bytes);
    // Without a mark, UTF-16 shows by the zero halves of its first two characters.
    const bool unmarked = bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
                          (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || unmarked) {
        convert_utf16(storage, bytes, unmarked ? bytes[0] == 0 : bytes[0] == 0xfe);
        text = as_text(storage);
    }
    while (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
    return text;
}

Secret normalise_secret(ByteView bytes) {
    Secret storage;
    const std::string_view text = trim(decode_text(bytes, storage));
    if (!is_utf8(text) || text.find('\0') != std::string_view::npos)
        throw Error(Origin::input, "is not UTF-8 or UTF-16 text", "save it as UTF-8");
    return {text.begin(), text.end()};
}

bool is_utf8(std::string_view text) {
    while (!text.empty())
        if (!take_character(text)) return false;
    return true;
}

std::string_view trim(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view take_line(std::string_view &text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

std::string_view take_any_line(std::string_view &text) {
    const std::string_view line(text.begin(),
                                std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    return line;
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char &c : lower)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return lower;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string text;
    for (const std::string &part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

std::optional<uint64_t> parse_number(std::string_view text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

std::string counted(uint64_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string size_text(uint64_t size) {
    if (size != 0 && size % (1 << 20) == 0) return std::to_string(size >> 20) + " MiB";
    if (size != 0 && size % (1 << 10) == 0) return std::to_string(size >> 10) + " KiB";
    return counted(size, "byte");
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
    std::string shown;
    while (!text.empty()) {
        const std::string_view before = text;
        const auto code = take_character(text);
        if (code && !is_unsafe(*code)) {
            shown += before.substr(0, before.size() - text.size());
            continue;
        }
        char escape[16];
        if (code && *code >= 0x80)
            std::snprintf(escape, sizeof escape, "\\u%04x", *code);
        else
            std::snprintf(escape, sizeof escape, "\\x%02x", as_bytes(before)[0]);
        shown += escape;
    }
    return shown;
}

std::string quote(std::string_view text) {
    constexpr size_t longest = 200;
    std::string quoted = "\"";
    for (const char c : printable(text.substr(0, longest))) {
        if (c == '"') quoted += '\\';
        quoted += c;
    }
    return quoted + (text.size() > longest ? "\"..." : "\"");
}

std::vector<std::string> nearest(std::string_view typed, std::span<const std::string> names) {
    constexpr size_t most = 4;
    const std::string wanted = to_lower(typed.substr(0, 100));
    std::vector<std::pair<size_t, size_t>> ranked;
    for (size_t i = 0; i < names.size(); i++) {
        const std::string name = to_lower(names[i]);
        size_t distance = edit_distance(wanted, name);
        // A name that was only left unfinished is as close as one with a slip in it.
        if (wanted.size() >= 3 && name.find(wanted) != std::string::npos)
            distance = std::min<size_t>(distance, name.starts_with(wanted + "-") ? 1 : 2);
        if (distance <= std::max<size_t>(2, wanted.size() / 2)) ranked.emplace_back(distance, i);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> matches;
    for (const auto &[distance, index] : ranked)
        if (matches.size() < most && distance <= ranked[0].first + 1) matches.push_back(names[index]);
    return matches;
}

} // namespace rainbow
