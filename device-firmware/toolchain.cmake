set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_ASM_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_EXECUTABLE_SUFFIX_C .elf)

set(cpu "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16")
# Set outright, so that the host's CFLAGS never reach the image.
set(CMAKE_C_FLAGS "${cpu} -O2 -g" CACHE STRING "")
set(CMAKE_CXX_FLAGS "${cpu}" CACHE STRING "")
set(CMAKE_ASM_FLAGS "${cpu} -g" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "-nostartfiles" CACHE STRING "")
