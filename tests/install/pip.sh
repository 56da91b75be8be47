#!/bin/bash
# pip installs from the repository's URL, and from a wheel, into environments that have nothing else.
source "$(dirname "$0")/common.bash"
BSS_DATA_DIR=$(cd "$top" && realpath -m "${BSS_DATA_DIR:-../shared}")
export BSS_DATA_DIR
unset BSS_LIBRARY PYTHONPATH
export TMPDIR=$work

copy_tree repository
git -C repository init --quiet
git -C repository add --all
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message test

python3 -m venv from-git
quietly from-git/bin/pip install --no-compile "git+file://$work/repository"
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
