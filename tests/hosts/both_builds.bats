#!/usr/bin/env bats
# The AArch64 build, under QEMU, beside this machine's build: $REFERENCE.

load ../e2e/common

export GUEST_CC=aarch64-linux-gnu-gcc

# everything_from CYCLOMETER ARGUMENT...: all that the command prints, and every row of the profile that it leaves.
# The text of instructions is left out, since each version of Capstone spells some in its own way.
everything_from() {
    local status=0
    rm -rf work && mkdir work
    (cd work && "$@" 2>&1 </dev/null | cat && exit "${PIPESTATUS[0]}") || status=$?
    echo "status $status"
    [ ! -e work/cyclometer.db ] || sqlite3 work/cyclometer.db "UPDATE instruction SET text = ''" .dump
}

# alike ARGUMENT...
alike() {
    everything_from "$REFERENCE" "$@" >here
    everything_from cyclometer "$@" >on_arm
    cmp -s here on_arm || { diff here on_arm | head -20 && fail "the builds differ in: $*"; }
}

# runs_alike OPTION... PROGRAM [ARGUMENT...]
runs_alike() {
    alike run --sysroot "$QEMU_LD_PREFIX" "$@"
    between "$(total instructions work/cyclometer.db)" 1000 1e10
}

# cases_alike PROGRAM CASE...: one of tests/e2e/programs/kernel.
cases_alike() {
    local program case
    program=$(guest "kernel/$1.c" -w -static -pthread -lm 2>/dev/null)
    for case in "${@:2}"; do
        runs_alike "$program" "$case"
        run -1 grep -x 'status 99' here # no such case
    done
}

@test "threads, signals and clocks give the same profiles" {
    cases_alike threads locks inheriting robust futexes cancel main_ends_first deadlock exec_from_thread
    cases_alike signals masks restarts vectors faults illegal jump_into_data aborts
    cases_alike clocks long_waits
}

@test "files, mappings and sockets give the same profiles" {
    cases_alike descriptors files pipes readiness locks own_folder named_pipes copying linked_folder settings limits
    cases_alike mappings anonymous files names_that_move advice reservation generated_code
    cases_alike sockets unix_stream tcp unix_datagrams udp passing options
}

@test "processes, rare flags and bad calls give the same profiles" {
    cases_alike processes memory starting waiting families sharing locks facts lines
    cases_alike corners hints sizes only_named leases splicing nested_epoll locked_memory segments bad_messages bad_settings
    cases_alike bad_calls chosen
}

@test "every Arm model, and every mode, gives the same profile" {
    program=$(guest samples/tour.c -static)
    for model in $("$REFERENCE" cpus | awk '$2 == "aarch64" { print $1 }'); do
        runs_alike --cpu "$model" "$(guest arm_features.c -march=armv8.2-a+crypto+dotprod+fp16)" vectors
    done
    for mode in --explain --untimed --measure=sums --cold; do
        runs_alike $mode "$program"
    done
    runs_alike --cpu neoverse-v2 --isa full "$(guest vector_kernels.c -O3 -march=armv9-a -fno-math-errno -static -lm)"
    runs_alike --cpu neoverse-v1 --isa full "$(guest arm_scalable.c -march=armv8.2-a+sve -static -pthread)" tags
    runs_alike --cores 4 "$(guest samples/false_sharing.c -static -pthread)"
    runs_alike "$(GUEST_CC=aarch64-linux-gnu-g++ guest throws.cpp -static)"
}

@test "reports, advice and exports of a profile are the same" {
    "$REFERENCE" run -q --explain -o a.db "$(guest samples/tour.c -static)"
    "$REFERENCE" run -q --cpu cortex-a55 -o b.db "$(guest samples/tour.c -static)"
    for command in report 'report --by line --format json' 'report --by path' 'report --by data' explain \
        'export --format callgrind' 'export --format folded' 'diff --force ../b.db'; do
        # shellcheck disable=SC2086 # several words
        alike $command ../a.db
        grep -qx 'status 0' here
    done
}

@test "Python, with threads, a signal, files and a child, gives the same profile" {
    python=$QEMU_LD_PREFIX/usr/bin/python3
    [ -e "$python" ] || skip "the sysroot lacks python3"
    # Compiling its modules would take most of the time, so a first run keeps them.
    command=(--argv0 /usr/bin/python3 "$python" -S -X "pycache_prefix=$PWD/compiled" "$BATS_TEST_DIRNAME/everything.py")
    everything_from "$REFERENCE" run --untimed --sysroot "$QEMU_LD_PREFIX" "${command[@]}" >/dev/null
    runs_alike "${command[@]}"
    grep -qx signalled here
    grep -qx 'status 0' here
}
