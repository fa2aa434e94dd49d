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
    bool ends_in_credential() const;

private:
    bool has_body_after(std::string_view mark) const;

    Secret text_;
};

bool has_key_marks(std::string_view text);

} // namespace rainbow
