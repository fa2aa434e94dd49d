#!/bin/sh
# Links the example bootloader with a public key and, for a first flashing, a signed application.
set -eu

if [ $# -ne 2 ] && [ $# -ne 4 ]; then
    echo "usage: link.sh OUT.elf KEY.c [APPLICATION.bin SIGNATURE]" >&2
    exit 2
fi
here=$(dirname "$0")
out=$1 key=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# place NAME ADDRESS FILE
place() {
    cp -- "$3" "$scratch/$1"
    printf '.section .%s, "ax"\n.incbin "%s"\n' "$1" "$1" >>"$scratch/slot.s"
    printf 'SECTIONS { .%s %s : { KEEP(*(.%s)) } }\n' "$1" "$2" "$1" >>"$scratch/slot.ld"
}
touch "$scratch/slot.s" "$scratch/slot.ld"
if [ $# -gt 0 ]; then
    place signature 0x80000 "$2"
    place application 0x81000 "$1"
fi

# The stack lies lowest in RAM, so outgrowing its 4 KiB is a fault.
arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -nostartfiles -Wl,--gc-sections \
    -Wl,--defsym=board_stack_size=4096 -Wl,-T,"$here/../board/efm32gg11.ld" -Wl,-T,"$scratch/slot.ld" \
    -Wa,-I,"$scratch" -o "$out" "${RAINBOW_FIRMWARE_DIR:-$here/../../build/firmware}/example-bootloader.o" \
    "$key" "$scratch/slot.s"
