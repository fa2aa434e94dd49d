#!/bin/busybox sh
# shellcheck shell=dash
# The guest's only program. Its signature goes out through the second serial port.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in usb-common usbcore xhci-hcd xhci-pci; do insmod "/$module.ko"; done

tries=0
until [ -e /sys/bus/usb/devices/1-1:1.0 ] || [ $((tries += 1)) -gt 1000 ]; do sleep 0.1; done
echo "the kernel found: $(cat /sys/bus/usb/devices/1-1/serial), $(cat /sys/bus/usb/devices/1-1:1.0/interface)"

export HOME=/ RAINBOW_PIN=pin-246810
rainbow sign -k release.key --token usb image.bin
echo "rainbow exited with $?"
stty -F /dev/ttyS1 raw
cat image.bin.rsig >/dev/ttyS1
dmesg | grep 'usb 1-1'
poweroff -f
