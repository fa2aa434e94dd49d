// The response file of NIST's known-answer program.
#pragma once

#include "rainbow/scheme.hpp"

#include <functional>

namespace rainbow {

inline constexpr size_t known_answer_count = 100;

// Gives the heading and then each record. Throws if a signature does not verify.
void write_known_answers(Scheme scheme, size_t count, const std::function<void(std::string_view)> &write);

} // namespace rainbow
