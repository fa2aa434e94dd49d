// Turns the core's verdict on a binary structure into an error.
#pragma once

#include "envelope/envelope.h"
#include "rainbow/error.hpp"

namespace rainbow {

inline void require_sound(rb_flaw flaw, const std::string &structure) {
    if (flaw == RB_FLAW_NEWER)
        throw Error(Origin::input, "is " + structure + " in a newer format; upgrade rainbow to read it");
    if (flaw != RB_FLAW_NONE)
        throw Error(Origin::input, "is not well-formed as " + structure + ": " + rb_flaw_text(flaw));
}

} // namespace rainbow
