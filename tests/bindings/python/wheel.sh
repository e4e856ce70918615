#!/bin/bash
# wheel.sh PYTHON: pip installs the last commit from a git URL, and the wheel that this made, each
# in a new virtual environment. Both are then used with the source and the build gone.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
python=$1
export YOKE_CACHE_DIR=$scratch/kernels
cd "$scratch" || exit

from_a_git_url() {
    git clone -q "$YOKE_SOURCE_DIR" clone
    "$python" -m venv from-git
    # pip keeps the wheel of a URL that names a commit. Optimising would only take longer.
    from-git/bin/pip install --no-compile --cache-dir pip \
        --config-settings setup-args=-Doptimization=0 \
        "git+file://$scratch/clone@$(git -C clone rev-parse HEAD)"
    rm -rf clone
}

from_the_wheel() {
    "$python" -m venv from-wheel
    from-wheel/bin/pip install --no-compile --cache-dir pip "$(find pip -name 'yoke-*-abi3-*.whl')"
}

# first_program ENVIRONMENT PAGE
first_program() {
    local page=$YOKE_SOURCE_DIR/$2
    awk '/^```/ && inside { exit } inside; /^```python$/ { inside = 1 }' "$page" >program.py
    grep -q 'import yoke' program.py || skip "$2 has no Python program"
    rm -rf "$YOKE_CACHE_DIR"
    "$1/bin/python" program.py
}

has_its_commands_and_types() {
    from-wheel/bin/yoke info host | grep host:0
    prints "yoke $(from-wheel/bin/python -c 'import yoke; print(yoke.__version__)')" \
        from-wheel/bin/python -m yoke --version
    ls from-wheel/lib/*/site-packages/yoke/{py.typed,_native.pyi,yoke-cc}
    if command -v clinfo; then
        from-wheel/bin/yoke run --devices host -- clinfo -l | grep 'Platform #0: Yoke'
    fi
}

[[ -e $YOKE_SOURCE_DIR/.git ]] || skip "# skipped: the source is not a git checkout"
check "pip installs from a git URL" from_a_git_url
check "the manual's first program runs there" first_program from-git docs/python.md
check "pip installs the wheel" from_the_wheel
rm -rf from-git
check "the manual's first program runs from the wheel" first_program from-wheel docs/python.md
check "the README's program runs from the wheel" first_program from-wheel README.md
check "the wheel has the commands and the types" has_its_commands_and_types
finish
