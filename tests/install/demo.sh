#!/bin/bash
# The README's first command works in a new checkout. Its second is what CI runs.
source "$(dirname "$0")/common.bash"

copy_tree bss
cd bss
quietly bash -ec "$(manual README.md | grep 'run demo')"
test -s build/demo.svg
