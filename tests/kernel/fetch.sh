#!/usr/bin/env bash
# Unpacks Debian's kernel and its USB modules into a folder. Installing the package would change how this
# machine boots.
set -euo pipefail
folder=${1:?usage: fetch.sh FOLDER}
[[ ! -e $folder/vmlinuz ]] || exit 0

package=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p' | head -n 1)
[[ -n $package ]] || { echo "fetch.sh: apt knows no linux-image-amd64; run apt-get update" >&2; exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo "fetch.sh: unpacking $package into $folder, without installing it" >&2
(cd "$scratch" && apt-get download -qq "$package")
dpkg-deb --fsys-tarfile "$scratch"/*.deb | tar -x -C "$scratch" --wildcards './boot/vmlinuz-*' '*/drivers/usb/*'

mkdir -p "$folder"
for module in usb-common usbcore xhci-hcd xhci-pci; do
    find "$scratch" -name "$module.ko*" -exec cp {} "$folder/$module.ko" \;
done
mv "$scratch"/boot/vmlinuz-* "$folder/vmlinuz"
