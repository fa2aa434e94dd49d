#include "app/engine_backend.h"
#include "m4/device/bench.h"

const rb_backend *bench_backend(void) {
    return engine_backend();
}
