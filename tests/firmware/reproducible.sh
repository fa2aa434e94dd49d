#!/usr/bin/env bash
# reproducible.sh USB-VENDOR USB-PRODUCT
# Builds the firmware again from a copy in another folder, and expects the same token.bin.
set -euo pipefail

if [[ ! -f $RAINBOW_FIRMWARE_DIR/token.bin ]]; then
    echo "skipped: the firmware was not built"
    exit 77
fi
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$RAINBOW_SOURCE"/{CMakeLists.txt,lib,protocol,device-firmware} "$copy"

export TZ=Pacific/Auckland LC_ALL=C CCACHE_DISABLE=1
cmake -G Ninja -S "$copy" -B "$copy/elsewhere" --toolchain "$copy/device-firmware/toolchain.cmake" \
    -DRAINBOW_TESTS=OFF -DRAINBOW_USB_VENDOR="$1" -DRAINBOW_USB_PRODUCT="$2" >/dev/null
cmake --build "$copy/elsewhere" --target token >/dev/null
cmp "$RAINBOW_FIRMWARE_DIR/token.bin" "$copy/elsewhere/firmware/token.bin"
