#pragma once

#include "frame/console.hpp"
#include "rainbow/trust.hpp"

namespace rainbow::cli {

void show_trust(Console &console, Json &entry, const Trust &trust);

} // namespace rainbow::cli
