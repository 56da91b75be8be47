#!/bin/bash
# pip installs from the repository's URL, and from a wheel, into environments that have nothing else.
source "$(dirname "$0")/common.bash"
unset BSS_LIBRARY PYTHONPATH
export TMPDIR=$work

commit_tree

python3 -m venv from-git
PATH=$work/from-git/bin:$PATH follow docs/python.md
quietly from-git/bin/pip wheel --no-deps --wheel-dir wheels ./repository
rm -rf repository
python3 -m venv from-wheel
quietly from-wheel/bin/pip install --no-compile wheels/libbss-*.whl

for environment in from-git from-wheel; do
    { echo "#!$work/$environment/bin/python"; cat "$top/bindings/python/examples/foetal.py"; } > "$environment.py"
    chmod +x "$environment.py"
    test -f "$environment"/lib/python*/site-packages/libbss/py.typed
done
check foetal ./from-wheel.py
check same_matrix ./from-git.py ./from-wheel.py
