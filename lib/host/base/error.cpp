#include "rainbow/error.hpp"

namespace rainbow {

Error::Error(Origin origin, const std::string &message, std::string hint, std::string code)
    : std::runtime_error(message), origin_(origin), hint_(std::move(hint)), code_(std::move(code)) {}

Error Error::about(const std::string &subject) const {
    return {origin_, subject + ": " + what(), hint_, code_};
}

} // namespace rainbow
