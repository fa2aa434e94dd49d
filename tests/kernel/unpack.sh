#!/usr/bin/env bash
# unpack.sh FOLDER RELEASE PACKAGE...: unpacks packages of a Debian release, with all that they depend on, from this
# machine's mirror. Nothing is installed, so none of their scripts runs.
set -euo pipefail
folder=$1 release=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{lists,archives}/partial
touch "$scratch/status"

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
[[ -n $mirror ]] || { echo "unpack.sh: apt knows no Debian mirror; run apt-get update" >&2; exit 1; }
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >"$scratch/sources.list"
apt=(apt-get -qq -o Dir::Etc::sourcelist="$scratch/sources.list" -o Dir::Etc::sourceparts=- -o Dir::Cache="$scratch"
    -o Dir::State::lists="$scratch/lists" -o Dir::State::status="$scratch/status" -o Debug::NoLocking=1)
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends "$@"

for name in bin sbin lib lib64; do
    mkdir -p "$folder/usr/$name"
    ln -s "usr/$name" "$folder/$name"
done
for package in "$scratch"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -xp -C "$folder" --keep-directory-symlink --exclude=./usr/share/locale
done
