#include "base/key_marks.hpp"

#include <algorithm>
#include <cstring>

namespace rainbow {
namespace {

constexpr size_t npos = std::string_view::npos;
// How the base64 of a secret key starts, and that of its whole PEM file.
constexpr std::string_view key_start = "AAAAFXJhaW5ib3ctc2VjcmV0LWtleS12",
                           wrapped_key_start = "LS0tLS1CRUdJTiBSQUlOQk9XIFNFQ1JF";

// Without a branch, since the digit may be a key's.
bool is_base64(char c) {
    const auto within = [](int value, char low, char high) -> unsigned {
        return static_cast<unsigned>(value - low) <= static_cast<unsigned>(high - low);
    };
    return (within(c | 0x20, 'a', 'z') | within(c, '/', '9') | within(c, '+', '+')) != 0;
}

} // namespace

// Drops white space, UTF-16's zero bytes, and the escapes of a quoted string.
KeyMarks::KeyMarks(ByteView bytes) : text_(bytes.size()) {
    size_t size = 0;
    for (size_t i = 0; i < bytes.size(); i++) {
        const bool escape = bytes[i] == '\\' && i + 1 < bytes.size();
        if (escape && (bytes[i + 1] == 'n' || bytes[i + 1] == 'r')) i++;
        text_[size] = bytes[i];
        size += !escape && bytes[i] > ' ' ? 1U : 0U;
    }
    text_.resize(size);
}

bool KeyMarks::has_body_after(std::string_view mark) const {
    const std::string_view text = as_text(text_);
    for (size_t at = 0; (at = text.find(mark, at)) != npos;) {
        const std::string_view body = text.substr(at += mark.size(), key_line_size);
        if (body.size() == key_line_size && std::ranges::all_of(body, is_base64)) return true;
    }
    return false;
}

bool KeyMarks::has_own_key() const {
    return has_body_after(key_start) || has_body_after(wrapped_key_start);
}

bool KeyMarks::has_other_key() const {
    return has_body_after("PRIVATEKEY-----") || as_text(text_).find("PRIVATEKEY-----Proc-Type:") != npos;
}

bool KeyMarks::has_label() const {
    return std::ranges::any_of(std::array{"SECRETKEY-----", "PRIVATEKEY-----", "PRIVATEKEYBLOCK-----",
                                          "secretkeyRW", "AGE-SECRET-KEY-1"},
                               [&](const char *label) { return as_text(text_).find(label) != npos; });
}

bool KeyMarks::has_credential() const {
    constexpr std::string_view start = "rainbow_";
    constexpr size_t digits = 64;
    const std::string_view text = as_text(text_);
    for (size_t at = 0; (at = text.find(start, at)) != npos;) {
        const std::string_view body = text.substr(at += start.size(), digits);
        // With a dot after it, it is a file that is named for its digest.
        if (body.size() == digits && body.find_first_not_of("0123456789abcdef") == npos &&
            !text.substr(at + digits).starts_with('.'))
            return true;
    }
    return false;
}

bool has_key_line(ByteView bytes) {
    for (std::string_view text = as_text(bytes); text.size() >= key_line_size; text.remove_prefix(1)) {
        const void *found = memmem(text.data(), text.size(), key_start.data(), key_start.size());
        if (found == nullptr) break;
        text = {static_cast<const char *>(found), text.data() + text.size()};
        if (text.size() >= key_line_size && std::ranges::all_of(text.substr(0, key_line_size), is_base64))
            return true;
    }
    return false;
}

bool has_key_marks(std::string_view text) {
    const KeyMarks marks(as_bytes(text));
    return marks.has_label() || marks.has_own_key() || marks.has_credential();
}

} // namespace rainbow
