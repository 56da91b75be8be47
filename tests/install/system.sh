#!/bin/bash
# After `meson install` to the default prefix, programs build and run with no variable set.
# The test sees /usr/local and the linker's cache through private overlays, which vanish with it, so
# a real installation is never touched.
if [ "${1-}" != --inside ]; then
    if ! unshare --mount true; then
        echo "Skipped: private mounts need root."
        exit 77
    fi
    exec unshare --mount bash "$0" --inside
fi
source "$(dirname "$0")/common.bash"

mkdir layers
mount -t tmpfs layers layers
trap 'umount --lazy "$work/layers"; rm -rf "$work"' EXIT
for folder in /usr/local /etc /var/cache; do
    layer=$work/layers$folder
    mkdir -p "$layer/upper" "$layer/work"
    mount -t overlay overlay -o "lowerdir=$folder,upperdir=$layer/upper,workdir=$layer/work" "$folder"
done

copy_tree bss
(cd bss && follow docs/install.md)
recording > recording.csv
quietly bss separate recording.csv --rate 111 -p whiten -o bss/recording.edf
(cd bss && follow README.md && test -s sources.edf && test -s sources.svg)
rm -rf bss
check_first_example
check_fortran_example
env -i /usr/local/bin/bss stages > stages.txt
grep -q oforia stages.txt
