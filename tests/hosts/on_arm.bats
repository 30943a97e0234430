#!/usr/bin/env bats
# What is different on an AArch64 machine.

load ../e2e/common

export GUEST_CC=aarch64-linux-gnu-gcc

@test "the tests that run x86 programs" {
    skip "they need an x86-64 machine"
}

@test "a dynamic program gets the machine's own libraries" {
    cyclometer run -q "$(guest tests/bench/kernels.c -lm)" hello
    libc=$(sqlite3 cyclometer.db "SELECT coalesce(host_path, path) FROM module WHERE path LIKE '%/libc.so.6'")
    contains "$libc" /lib/aarch64-linux-gnu/libc.so.6
    run -126 cyclometer run "$(guest null_store.c -Wl,--dynamic-linker=/lib/absent.so)"
    contains "$output" 'Install its C library'
}

# relabelled FLAG: makes ./x86, whose ELF header says that it is for x86-64.
relabelled() {
    cp "$(guest null_store.c "$1")" x86
    printf '\x3e' | dd of=x86 bs=1 seek=18 conv=notrunc status=none
}

@test "an x86 program is refused, whether static, dynamic or a script's interpreter" {
    printf '#!./x86\n' | install /dev/stdin script
    for linking in -static -pie; do
        relabelled $linking
        for program in ./x86 ./script; do
            run -126 cyclometer run $program
            contains "$output" './x86 is an x86-64 program, and this is an aarch64 machine'
        done
    done
    [ ! -e cyclometer.db ]
}

@test "a profile of an x86 program can be read" {
    contains "$(cyclometer annotate "$ROOT/tests/fixtures/format-2.db")" imul
}

@test "calibrate is refused" {
    run -2 cyclometer calibrate -o mine.ini
    contains "$output" 'calibrate needs an x86-64 machine'
    [ ! -e mine.ini ]
}

# pretending DEFINITION: runs a program, while a function of Cyclometer's libraries has that definition.
pretending() {
    echo "$1" | $GUEST_CC -shared -fPIC -xc - -o pretence.so
    local variable=LD_PRELOAD=$PWD/pretence.so program
    program=$(guest tests/bench/kernels.c -static -lm)
    env "${QEMU_LD_PREFIX:+QEMU_SET_ENV=}$variable" cyclometer run -q "$program" hello
}

@test "large pages and Unicorn 2.0 are refused" {
    ! sanitized || skip "the sanitizers' library must be the first"
    run -125 pretending 'int getpagesize(void) { return 16384; }'
    contains "$output" 'has 16 KiB pages'
    run -125 pretending 'unsigned uc_version(void) { return 0x020001ff; }'
    contains "$output" 'Install Unicorn 2.1 or later'
}
