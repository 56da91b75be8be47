#!/bin/bash
# A crate that depends on the repository's URL runs, with an installed library and without one.
source "$(dirname "$0")/common.bash"
export CARGO_HOME=$work/cargo

commit_tree

quietly cargo new app
cp "$top/bindings/rust/bss/examples/foetal.rs" app/src/main.rs
(cd app && follow docs/rust.md)

# With the build inside Cargo's checkout, the paths that ccache sees never change.
checkout=$(cargo metadata --quiet --format-version 1 --manifest-path app/Cargo.toml |
    grep -o '[^"]*/bindings/rust/bss-sys/Cargo.toml' | head -1)
checkout=${checkout%/bindings/*}

build_app() {
    quietly cargo build --manifest-path app/Cargo.toml --target-dir "$checkout/target"
    mv "$checkout/target/debug/app" "$1"
    rm -rf "$checkout/target"
}

# A library that this machine happens to have must not be found.
if pkg-config --exists bss; then export BSS_NO_PKG_CONFIG=1; fi
build_app static
unset BSS_NO_PKG_CONFIG
test "$(ldd static | grep -c libbss)" = 0
check foetal ./static

install_to "$work/prefix" -Dauto_features=disabled
use_prefix "$work/prefix"
build_app shared
test "$(ldd shared | grep -c "$work/prefix/lib/libbss.so.1")" = 1
check same_matrix ./shared ./static
