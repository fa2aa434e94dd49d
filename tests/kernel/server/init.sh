#!/bin/busybox sh
# shellcheck shell=dash
# Hands the guest over to Debian's systemd.
/bin/busybox --install -s /bin
for module in usb-common usbcore xhci-hcd xhci-pci; do insmod "/$module.ko"; done
mount -o bind /debian /debian
cd /debian || exit
mount -o move . /
exec chroot . /sbin/init --unit=operator.service --show-status=no
