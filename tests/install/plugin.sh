#!/bin/bash
# The manual's plugin builds in plain C against the installed headers, and runs in a pipeline.
source "$(dirname "$0")/common.bash"

install_to "$work/prefix" -Dauto_features=disabled
use_prefix "$work/prefix"
cp "$top/bindings/c/plugin/fobi.c" "$top/tests/examples/plugin_test.c" .
cc plugin_test.c $(pkg-config --cflags --libs bss) -lm -o plugin_test

mkdir plugins
cc -O2 -shared -fPIC fobi.c $(pkg-config --cflags bss) -lm -o plugins/fobi.so
export BSS_PLUGIN_PATH=$PWD/plugins

quietly ./plugin_test
if env -u BSS_PLUGIN_PATH ./plugin_test > /dev/null; then
    echo "FAILED: the stage was found without its module"
    exit 1
fi
