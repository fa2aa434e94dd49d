#include "base/key_marks.hpp"

#include <algorithm>

namespace rainbow {
namespace {

constexpr size_t npos = std::string_view::npos, line_size = 64;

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
        const std::string_view body = text.substr(at += mark.size(), line_size);
        if (body.size() == line_size && std::ranges::all_of(body, is_base64)) return true;
    }
    return false;
}

bool KeyMarks::has_own_key() const {
    // How the base64 of a secret key starts, and that of its whole PEM file.
    return has_body_after("AAAAFXJhaW5ib3ctc2VjcmV0LWtleS12") ||
           has_body_after("LS0tLS1CRUdJTiBSQUlOQk9XIFNFQ1JF");
}

bool KeyMarks::has_other_key() const {
    return has_body_after("PRIVATEKEY-----") || as_text(text_).find("PRIVATEKEY-----Proc-Type:") != npos;
}

bool KeyMarks::has_label() const {
    return std::ranges::any_of(std::array{"SECRETKEY-----", "PRIVATEKEY-----", "PRIVATEKEYBLOCK-----",
                                          "secretkeyRW", "AGE-SECRET-KEY-1"},
                               [&](const char *label) { return as_text(text_).find(label) != npos; });
}

bool KeyMarks::ends_in_credential() const {
    const std::string_view text = as_text(text_);
    return text.size() > line_size && text.substr(0, text.size() - line_size).ends_with("rainbow_") &&
           text.find_first_not_of("0123456789abcdef", text.size() - line_size) == npos;
}

bool has_key_marks(std::string_view text) {
    const KeyMarks marks(as_bytes(text));
    return marks.has_label() || marks.has_own_key() || marks.ends_in_credential();
}

} // namespace rainbow
