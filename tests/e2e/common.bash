# Shared by the end-to-end tests. Each test starts in an empty folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# guest SOURCE [FLAG...]: compiles a program, once for each content and set of flags, and prints
# its path. SOURCE is relative to tests/e2e/programs, or to the project. GUEST_CC names the compiler.
guest() {
    local source=$ROOT/tests/e2e/programs/$1 compiler=gcc
    [ -e "$source" ] || source=$ROOT/$1
    shift
    [[ $source != *.cpp ]] || compiler=g++
    compiler=${GUEST_CC:-$compiler}

    local name=${source##*/} key
    key=$({ cat "$source" "$ROOT"/include/*.h && echo "$source $compiler $*"; } | cksum | tr ' ' -)
    local program=$ROOT/build/guests/$key/${name%.*}
    if [ ! -e "$program" ]; then
        mkdir -p "${program%/*}"
        $compiler -O2 -g -I"$ROOT/include" "$source" "$@" -o "$program.$BASHPID" >&2 || return
        mv "$program.$BASHPID" "$program"
    fi
    echo "$program"
}

sanitized() {
    ldd "$BUILD/cyclometer" | grep -q libasan
}

# For a long test whose code the sanitizers also see in shorter ones.
skip_if_sanitized() {
    [ -n "${SLOW_TESTS-}" ] || ! sanitized || skip "slow under sanitizers: set SLOW_TESTS=1"
}

# For a test that would take `make test` past its six minutes.
slow() {
    [ -n "${SLOW_TESTS-}" ] || skip "slow: set SLOW_TESTS=1"
}

built_for_arm() {
    [ "${HOST_ARCH:-$(uname -m)}" = aarch64 ]
}

# total EVENT [REPORT OPTION...]: one figure from ./cyclometer.db.
total() {
    cyclometer report --format json "${@:2}" | jq -e ".total.$1"
}

# equal ACTUAL EXPECTED
equal() {
    [ "$1" = "$2" ] || fail "got '$1', expected '$2'"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || fail "no '$2' in: $1"
}

# between ACTUAL LOW HIGH, ends included
between() {
    jq -en "$2 <= $1 and $1 <= $3" >/dev/null || fail "$1 is not between $2 and $3"
}

fail() {
    echo "$*" >&2
    return 1
}
