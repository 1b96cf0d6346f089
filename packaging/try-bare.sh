#!/usr/bin/env bash
# Tests a release in a fresh Debian root file system without CUDA. It installs the packages in dist/,
# and runs the README's commands on a clone of HEAD. It needs root access and a network. All steps
# together compile sigsweep twice and run every test, so they take longer than .ci/run.
#
# Usage: [MIRROR=URL] packaging/try-bare.sh [STEP...]
# The steps are wheel, deb, quickstart, tests and git, which try-bare-steps.sh describes. Each works
# alone, and the default is all of them.
set -euo pipefail
cd "$(dirname "$0")/.."
all_steps=(wheel deb quickstart tests git)

for step in "$@"; do
    [[ " ${all_steps[*]} " == *" $step "* ]] || {
        echo "There is no step '$step'. The steps are: ${all_steps[*]}" >&2
        exit 2
    }
done
steps=()
for step in "${all_steps[@]}"; do
    [[ $# != 0 && " $* " != *" $step "* ]] || steps+=("$step")
done

jobs/install-packages.sh debootstrap git
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
# shellcheck source=/dev/null
debootstrap --variant=minbase --include=ca-certificates "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root" \
    ${MIRROR:+"$MIRROR"} >/dev/null
cp /etc/hosts "$root/etc"
# The new root must trust the same certificates as this machine.
cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
[[ ! -d dist ]] || cp -r dist "$root"
git clone --quiet . "$root/sigsweep"
cp packaging/try-bare-steps.sh "$root/try"

# The mounts are made in a namespace of their own, so they disappear when the command ends.
# shellcheck disable=SC2016
unshare --mount bash -ec 'for folder in dev proc sys; do mount --rbind "/$folder" "$0/$folder"; done
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive chroot "$0" bash /try "$@"' \
    "$root" "${steps[@]}"
echo "These steps work in a fresh Debian root: ${steps[*]}"
