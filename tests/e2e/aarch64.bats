#!/usr/bin/env bats
# AArch64 programs, beside QEMU, and the promises that hold for x86-64 too.
# shellcheck disable=SC2154 # bats sets $stderr

load common

SYSROOT=/usr/aarch64-linux-gnu

arm_guest() {
    local compiler=aarch64-linux-gnu-gcc
    [[ $1 != *.cpp ]] || compiler=aarch64-linux-gnu-g++
    GUEST_CC=$compiler guest "$@"
}

features() {
    arm_guest arm_features.c -march=armv8.2-a+crypto+dotprod+fp16
}

ask() {
    sqlite3 -separator ' ' cyclometer.db "$1" | xargs
}

# like_qemu PROGRAM [ARG...]: the same output and status, with every instruction decoded and nearly all costed.
like_qemu() {
    local ours=0 theirs=0
    qemu-aarch64 -cpu neoverse-n1 -L $SYSROOT "$@" >theirs || theirs=$?
    cyclometer run -q "$@" >ours || ours=$?
    diff theirs ours
    equal "$*: $ours" "$*: $theirs"
    equal "$(ask "SELECT count(*) FROM by_instruction WHERE text = '(bad)'")" 0
    between "$(ask 'SELECT 100.0 * guessed_instructions / instructions FROM run, total')" 0 0.1
}

@test "dynamic, static and vectorised programs print what they print under QEMU" {
    like_qemu "$(arm_guest tests/bench/kernels.c -lm)" hello
    like_qemu "$(arm_guest tests/bench/kernels.c -static -lm)" nbody
    like_qemu "$(arm_guest tests/bench/kernels.c -O3 -static-pie -mbranch-protection=standard -lm)" matmul
    like_qemu "$(arm_guest throws.cpp)"
}

@test "every sample prints what it prints under QEMU" {
    slow
    for sample in "$ROOT"/samples/*.c; do
        like_qemu "$(arm_guest "samples/${sample##*/}" -lm)"
    done
}

@test "vectors, cryptography, atomics and faults do what they do under QEMU" {
    for use in vectors atomics resume faults; do
        like_qemu "$(features)" $use
    done
}

@test "threads and signals work as they do under QEMU" {
    like_qemu "$(arm_guest kernel/threads.c -w -pthread -lm)" cancel
    like_qemu "$(arm_guest kernel/signals.c -w -pthread -lm)" restarts
}

@test "the count of instructions equals QEMU's" {
    program=$(arm_guest arm_bare.c -O3 -static -nostdlib)
    one_by_one=-singlestep
    ! qemu-aarch64 -h | grep -q one-insn-per-tb || one_by_one=-one-insn-per-tb
    qemu-aarch64 $one_by_one -d exec,nochain -D log "$program"
    cyclometer run -q "$program"
    equal "$(total instructions)" "$(grep -c '^Trace' log)"
}

@test "a bookmarked loop has exactly its instructions, and each model's latency for a multiply" {
    for case in neoverse-n1:4 neoverse-v1:2 neoverse-v2:2 cortex-a55:4; do
        cycles=$((${case#*:} * 10000))
        own_timer=$(cyclometer run -q --cpu "${case%:*}" "$(features)" multiplies)
        equal "$(total instructions --region loop)" 30000
        between "$(total cycles --region loop)" $((cycles - 400)) $((cycles + 400))
        between "$own_timer" $((cycles - 400)) $((cycles + 1000))
    done
}

# ldr x0, [x1]; add x2, x0, x0; then four adds that need neither.
@test "an in-order core holds up what follows a waiting instruction" {
    block='200040f9 0200008b 6400038b 6500038b 6600038b 6700038b'
    equal "$(cyclometer block --cpu cortex-a55 --set core.in_order=no "$block")" 3.000
    equal "$(cyclometer block --cpu cortex-a55 "$block")" 5.000
}

@test "prefetches and dc zva act on the caches" {
    cyclometer run -q --set prefetch.enabled=no "$(features)" lines
    between "$(total l1d_read_misses --function read_lines)" 0 2
    between "$(total l1d_write_misses --function zero_lines)" 256 258
}

@test "the program's view of the CPU comes from the model and --isa" {
    equal "$(cyclometer run -q --cpu neoverse-v1 "$(features)" identity)" \
        'midr 411fd401 hertz 2600000000 line 64 sve 0 atomics 1'
    contains "$(cyclometer run -q --isa armv8-a "$(features)" identity)" 'atomics 0'
    run -125 cyclometer run --isa x86-64-v3 "$(features)" identity
    contains "$output" 'Choose armv8-a, armv8.2-a'
}

@test "what the model lacks is refused by name" {
    run -125 cyclometer run -q "$(features)" sve
    contains "$output" "'ptrue p0.b' needs sve, which the modelled CPU, neoverse-n1, lacks"
    contains "$output" arm_features.c:
    run -125 cyclometer run -q --set cpu.features=crc32 "$(features)" atomics
    contains "$output" 'needs atomics'
}

@test "a model of the other instruction set is refused with a list of the right ones" {
    run -125 cyclometer run --cpu zen5 "$(features)"
    contains "$output" neoverse-n1
    ! built_for_arm || return 0
    run -125 cyclometer run --cpu neoverse-n1 true
    contains "$output" skylake
}

@test "a missing dynamic loader gets the name of the libraries' package" {
    ! built_for_arm || skip "an Arm machine has the libraries as its own"
    run -126 cyclometer run "$(arm_guest null_store.c -Wl,--dynamic-linker=/lib/absent.so)"
    contains "$output" libc6-dev-arm64-cross
}

@test "runs agree with each other, and with the stepwise way" {
    skip_if_sanitized
    for program in "$(features) vectors" "$(features) atomics" "$(arm_guest throws.cpp -static)"; do
        for options in '' '' --stepwise; do
            # shellcheck disable=SC2086 # options, and a program with its argument
            cyclometer run -q $options $program >/dev/null || equal $? 3
            cyclometer report --by instruction --format json | cksum
        done >sums
        equal "$(sort -u sums | wc -l)" 1
    done
}

@test "rows by instruction, line, function and module add up to the total" {
    cyclometer run -q "$(features)" vectors
    for by in instruction line function module; do
        equal "$(ask "SELECT sum(instructions), sum(l2_misses), round(sum(cycles), 2) FROM by_$by")" \
            "$(ask 'SELECT instructions, l2_misses, round(cycles, 2) FROM total')"
    done
}

@test "a listing has the text of instructions that are newer than Capstone" {
    cyclometer run -q "$(features)" atomics
    contains "$(cyclometer annotate --function atomics)" ldaddal
}
