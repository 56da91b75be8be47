#!/bin/bash
# The manual's plugin builds in plain C against the installed headers, and runs in a pipeline.
source "$(dirname "$0")/common.bash"

install_to "$work/prefix" -Dauto_features=disabled -Dcommand=enabled
use_prefix "$work/prefix"
cp "$top/bindings/c/plugin/fobi.c" "$top/tests/examples/plugin_test.c" .
cc plugin_test.c $(pkg-config --cflags --libs bss) -lm -o plugin_test

mkdir modules
recording > recording.csv
PATH=$work/prefix/bin:$PATH follow docs/plugins.md
test "$(wc -l < sources.csv)" = 1000
export BSS_PLUGIN_PATH=$PWD/modules

quietly ./plugin_test
if env -u BSS_PLUGIN_PATH ./plugin_test > /dev/null; then
    echo "FAILED: the stage was found without its module"
    exit 1
fi
