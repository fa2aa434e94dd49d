// The marks by which a key or a credential shows in text, however that is wrapped, quoted or escaped.
#pragma once

#include "rainbow/bytes.hpp"

namespace rainbow {

class KeyMarks {
public:
    explicit KeyMarks(ByteView bytes);

    // These two demand a body after the mark, which a program or a manual lacks.
    bool has_own_key() const;
    bool has_other_key() const;
    // The label alone.
    bool has_label() const;
    bool has_credential() const;

private:
    bool has_body_after(std::string_view mark) const;

    Secret text_;
};

// The first line of a secret key's base64, as it is written. Quick enough for a whole image.
inline constexpr size_t key_line_size = 64;
bool has_key_line(ByteView bytes);

bool has_key_marks(std::string_view text);

} // namespace rainbow
