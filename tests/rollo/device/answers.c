#include "m4/device/runtime.h"
#include "rollo/known_answers.h"

int main(void) {
    for (size_t i = 0; rb_kem_at(i); i++) {
        require(rollo_gives_known_answer(rb_backend_at(0), rb_kem_at(i)), rb_kem_name(rb_kem_at(i)));
        print(rb_kem_name(rb_kem_at(i)));
        print("\n");
    }
    return 0;
}
