#include "io/secret_text.hpp"

#include "base/text.hpp"
#include "io/input.hpp"
#include "io/recognise.hpp"

#include <algorithm>

namespace rainbow {
namespace {

using namespace std::string_view_literals;

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                           hex = "0123456789abcdef";

// Without white space, UTF-16's zero bytes, and the \n and \r that stand for line breaks in a quoted string.
Secret squeezed(ByteView bytes) {
    Secret text(bytes.size());
    size_t size = 0;
    for (size_t i = 0; i < bytes.size(); i++) {
        const bool escape = bytes[i] == '\\' && i + 1 < bytes.size();
        if (escape && (bytes[i + 1] == 'n' || bytes[i + 1] == 'r')) i++;
        text[size] = bytes[i];
        size += !escape && bytes[i] > ' ' ? 1U : 0U;
    }
    text.resize(size);
    return text;
}

// A program or a manual may hold a marker, but not with a body after it.
bool has_body_after(std::string_view text, std::string_view marker, std::string_view digits, size_t count) {
    for (size_t at = 0; (at = text.find(marker, at)) != npos;) {
        const std::string_view body = text.substr(at += marker.size(), count);
        if (body.size() == count && body.find_first_not_of(digits) == npos) return true;
    }
    return false;
}

bool has_own_key(std::string_view squeezed_text) {
    // The base64 of a key's tag, and of its whole PEM file.
    return has_body_after(squeezed_text, "AAAAFXJhaW5ib3ctc2VjcmV0LWtleS12", base64, 64) ||
           has_body_after(squeezed_text, "LS0tLS1CRUdJTiBSQUlOQk9XIFNFQ1JF", base64, 64);
}

bool has_credential(std::string_view text) {
    return has_body_after(text, "rainbow_", hex, 64);
}

// A run of base64 as long as a 32-byte key's, which has the mixed look that a path or a digest lacks.
bool is_encoded_data(std::string_view text) {
    text = text.substr(0, text.find_last_not_of("=\r\n") + 1);
    const auto has = [&](std::string_view some) { return text.find_first_of(some) != npos; };
    if (text.size() > 128 && text.find_first_not_of("0123456789abcdefABCDEF\r\n") == npos) return true;
    const auto allowed = [](char c) { return base64.find(c) != npos || c == '\r' || c == '\n'; };
    return text.size() >= 43 && std::ranges::all_of(text, allowed) && has(base64.substr(0, 26)) &&
           has(base64.substr(26, 26)) && has(base64.substr(52, 10));
}

} // namespace

std::optional<std::string> secret_in_file(const std::string &path) {
    const Secret head = read_head(path);
    const Secret storage = squeezed(head);
    const std::string_view text = as_text(storage);
    if (has_own_key(text) || as_text(head).starts_with("\0\0\0\x15rainbow-secret-key-v"sv))
        return describe(FileType::secret_key);
    if (text.size() < 80 && has_credential(text)) return "a credential for the service";
    const Recognised found = recognise(head);
    if (found.nature == Nature::secret && found.type == FileType::other) return found.description;
    // Firmware may carry a key on purpose.
    if (found.description != binary_data && (has_body_after(text, "PRIVATEKEY-----", base64, 64) ||
                                             text.find("PRIVATEKEY-----Proc-Type:") != npos))
        return "a private key";
    return std::nullopt;
}

bool may_be_secret(std::string_view text) {
    const Secret storage = squeezed(as_bytes(text));
    const std::string_view joined = as_text(storage);
    const bool labelled =
        std::ranges::any_of(std::array{"SECRETKEY-----"sv, "PRIVATEKEY-----"sv, "PRIVATEKEYBLOCK-----"sv,
                                       "secretkeyRW"sv, "AGE-SECRET-KEY-1"sv},
                            [&](std::string_view label) { return joined.find(label) != npos; });
    if (labelled || has_own_key(joined) || has_credential(text)) return true;
    if (!is_encoded_data(trim(text))) return false;
    // A long path without a dot can look like base64.
    const std::string path(text), folder = folder_of(path);
    return !path_exists(path) && (folder == "." || folder == "/" || !is_folder(folder));
}

} // namespace rainbow
