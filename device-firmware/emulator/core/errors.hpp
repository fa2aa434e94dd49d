#pragma once

#include <stdexcept>

namespace emu {

// The guest did something that the chip would not allow, or that no model covers.
struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A file, an option or a control is unusable.
struct SetupError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Another emulator holds the state file.
struct BusyError : SetupError {
    using SetupError::SetupError;
};

enum ExitStatus { EXIT_CYCLE_LIMIT = 124, EXIT_SETUP = 125, EXIT_VIOLATION = 126, EXIT_NO_COMMAND = 127 };

} // namespace emu
