# The two accelerated files are empty on another CPU.
target_sources(rainbow_core PRIVATE decoder.c kem.c kernels_portable.c ring.c sets.c table.c)
if(NOT RAINBOW_DEVICE)
    target_sources(rainbow_core PRIVATE kernels_avx2.c kernels_neon.c)
endif()
