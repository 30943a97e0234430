#!/usr/bin/env bats
# SVE, and what else came after Armv8.2, beside QEMU.

load common

export GUEST_CC=aarch64-linux-gnu-gcc

scalable() {
    guest arm_scalable.c -march=armv8.2-a+sve -static -pthread
}

ask() {
    sqlite3 -separator ' ' cyclometer.db "$1" | xargs
}

# qemu BITS PROGRAM [ARG...]
qemu() {
    qemu-aarch64 -cpu "max,sve$1=on,sve-default-vector-length=$(($1 / 8))" "${@:2}"
}

# like_qemu MODEL PROGRAM [ARG...]: the same output, with every instruction decoded and nearly all costed.
like_qemu() {
    qemu "$(cyclometer cpus "$1" | awk '$1 == "sve_bits" { print $3 }')" "${@:2}" >theirs
    cyclometer run -q --isa full --cpu "$@" >ours
    diff theirs ours
    equal "$(ask "SELECT count(*) FROM by_instruction WHERE text = '(bad)' OR text LIKE '.inst%'")" 0
    between "$(ask 'SELECT 100.0 * guessed_instructions / instructions FROM run, total')" 0 0.1
}

# forms_agree WORDS TRIALS BITS...
forms_agree() {
    "$BUILD/tests/e2e/arm_words" "$1" >words
    between "$(wc -l <words)" $((2100 * $1)) $((3000 * $1))
    program=$(guest arm_forms.c -march=armv8.2-a+sve -fno-tree-vectorize -static)
    for bits in "${@:3}"; do
        qemu "$bits" "$program" "$2" <words >theirs
        cyclometer run -q --untimed --cpu neoverse-v2 --set cpu.sve_bits="$bits" "$program" "$2" <words >ours
        equal "$(wc -l <ours)" "$(wc -l <words)"
        diff theirs ours
    done
}

@test "every later form does what it does under QEMU, at 128 and 256 bits" {
    forms_agree 1 8 128 256
}

@test "every later form does so on many more inputs, and at 512 bits" {
    slow
    forms_agree 6 48 128 256 512
}

@test "the text of every later form assembles to an instruction that binutils prints alike" {
    "$BUILD/tests/e2e/arm_words" 1 >words
    cut -d' ' -f8- words >text.s
    awk '{ print ".inst 0x" $1 }' words >word.s
    for source in text word; do
        aarch64-linux-gnu-as -W -march=armv8.6-a+crypto+sm4+fp16+sve2-aes+sve2-sha3+sve2-bitperm $source.s -o $source.o
        aarch64-linux-gnu-objdump -d $source.o | cut -sf3- | sed 's/#0, lsl #8/#0/' >$source
    done
    equal "$(wc -l <word)" "$(wc -l <words)"
    diff word text
}

@test "both compilers' kernels for the V1 and for Armv9 print what they print under QEMU" {
    for compiler in aarch64-linux-gnu-gcc 'clang --target=aarch64-linux-gnu'; do
        for target in neoverse-v1:-mcpu=neoverse-v1 neoverse-v2:-march=armv9-a; do
            like_qemu "${target%:*}" "$(GUEST_CC=$compiler guest vector_kernels.c -O3 "${target#*:}" -fno-math-errno -static -lm)"
            between "$(ask "SELECT count(*) FROM by_instruction WHERE text GLOB '* {z[0-9]*' AND function != 'main'")" 10 1e4
        done
    done
}

@test "first-fault loads, signal frames, threads and tagged pointers work as they do under QEMU" {
    for model in neoverse-v1 neoverse-v2; do
        for use in strings signals threads tags; do
            like_qemu $model "$(scalable)" $use
        done
    done
}

@test "only the lanes that are on reach the caches, whatever the pointer's tag" {
    cyclometer run -q --cpu neoverse-v1 --set prefetch.enabled=no "$(scalable)" lines
    between "$(total l1d_read_misses --region whole)" 256 258
    between "$(total l1d_read_misses --region off)" 0 2
    between "$(total l1d_read_misses --region gathered)" 256 258
}

# fmla z0.s, p0/m, z1.s, z2.s, alone and into eight accumulators; then ld1w {z0.s}, p0/z, [x0].
@test "each model has its own throughput for whole vectors" {
    eight='2000a265 2300a265 2400a265 2500a265 2600a265 2700a265 2800a265 2900a265'
    equal "$(cyclometer block --cpu neoverse-v1 2000a265)" 2.000
    equal "$(cyclometer block --cpu neoverse-v1 "$eight")" 4.000
    equal "$(cyclometer block --cpu neoverse-v2 "$eight")" 2.000
    equal "$(cyclometer block --cpu neoverse-v1 00a040a5)" 0.500
    between "$(cyclometer block --cpu neoverse-v2 00a040a5)" 0.33 0.34
}

@test "later features always run, and --isa says which are advertised" {
    identity() { cyclometer run -q --cpu "$@" "$(scalable)" identity; }
    equal "$(identity neoverse-v1)" 'bytes 32 32 sve 0 0 sve2 0 0 sha3 0 bf16 0'
    equal "$(identity neoverse-v1 --isa Armv8.4-A+sve)" 'bytes 32 32 sve 1 1 sve2 0 0 sha3 1 bf16 0'
    equal "$(identity neoverse-v1 --isa full)" 'bytes 32 32 sve 1 1 sve2 0 0 sha3 1 bf16 1'
    equal "$(identity neoverse-v2 --isa armv9-a)" 'bytes 16 16 sve 1 1 sve2 1 1 sha3 1 bf16 1'
    run -125 identity neoverse-v1 --isa armv8.4-a+sve2
    contains "$output" 'asks for sve2, which neoverse-v1 lacks'
    run -125 identity neoverse-v1 --set cpu.sve_bits=384
    contains "$output" 'must be 128, 256 or 512'
    run -125 identity neoverse-v1 --set cpu.sve_bits=0
    contains "$output" 'no cpu.sve_bits'
}

@test "what no model has is refused by name" {
    run -125 cyclometer run -q --cpu neoverse-v2 "$(scalable)" streaming
    contains "$output" 'needs SME, which Cyclometer cannot run'
    contains "$output" arm_scalable.c:
}

@test "a run with SVE agrees with the stepwise way" {
    program=$(guest vector_kernels.c -O3 -mcpu=neoverse-v1 -fno-math-errno -static -lm)
    for options in '' --stepwise; do
        cyclometer run -q --cpu neoverse-v1 $options "$program" | cksum
        cyclometer report --by instruction --format json | cksum
    done >sums
    equal "$(sort -u sums | wc -l)" 2
}
