#!/bin/busybox sh
# shellcheck shell=dash
/bin/busybox --install -s /bin
check_backends known_answers.txt --expect=avx512,gfni,avx2,portable --kernels --kems --all-sets
echo "check_backends exited with $?"
sleep 1 # for the serial port to drain
poweroff -f
