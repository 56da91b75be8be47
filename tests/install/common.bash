# Shared by the install tests. Each works on a copy of the tree, in a folder that goes at exit.
set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

BSS_DATA_DIR=$(cd "$top" && realpath -m "${BSS_DATA_DIR:-../shared}")
export BSS_DATA_DIR

# Nothing of the caller's may help to find the library.
unset PKG_CONFIG_PATH LD_LIBRARY_PATH BSS_PLUGIN_PATH DESTDIR
# Every copy compiles to the same objects, so only the first pays.
export CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1

# Shows a command's output only if it fails.
quietly() {
    "$@" > "$work/log" 2>&1 || { cat "$work/log"; echo "FAILED: $*"; return 1; }
}

# manual PAGE: the commands that the page says this script runs, for the repository in $work.
manual() {
    sed -n "\|<!-- run by: tests/install/${0##*/} -->|,/^\`\`\`\$/p" "$top/$1" |
        grep -v '^<!--\|^```' | sed "s|/path/to/libbss|$work/repository|; s/sudo //"
}

# follow PAGE: runs them.
follow() {
    local commands
    commands=$(manual "$1")
    quietly bash -ec "$commands"
}

# commit_tree: the sources as they are now, in a repository of their own.
commit_tree() {
    copy_tree repository
    git -C repository init --quiet
    git -C repository add --all
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message test
}

# copy_tree FOLDER: the sources as they are now, committed or not.
copy_tree() {
    mkdir -p "$1"
    git -C "$top" ls-files -z --cached --others --exclude-standard |
        tar -C "$top" --null --files-from - --ignore-failed-read -c | tar -C "$1" -x
}

# install_from FOLDER [OPTION...]: the plain Meson commands. FOLDER goes, so that nothing can use it.
install_from() {
    local source=$1
    shift
    quietly meson setup "$source/build" "$source" -Dtests=disabled "$@"
    quietly meson install -C "$source/build"
    rm -rf "$source"
}

# install_to PREFIX [OPTION...]
install_to() {
    copy_tree bss
    install_from bss --prefix "$1" --libdir lib "${@:2}"
}

# use_prefix PREFIX: the variables that a private prefix needs.
use_prefix() {
    export PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib
}

# Prints a table of two mixed signals.
recording() {
    awk 'BEGIN { for (t = 0; t < 999; t++) { u = rand(); print sin(t) + u "," sin(t) - u } }'
}

# check EXAMPLE COMMAND...
check() {
    quietly python3 "$top/tests/examples/check.py" "$@"
}

# Builds and runs the README's example, as the manual says to.
check_first_example() {
    cp "$top/bindings/c/first.c" .
    cc first.c $(pkg-config --cflags --libs bss) -o first
    check first ./first
}

check_fortran_example() {
    cp "$top/bindings/fortran/examples/beamforming.f90" .
    gfortran beamforming.f90 $(pkg-config --cflags --libs bss-fortran) -o beamforming
    check beamforming ./beamforming
}
