load common

host_has() {
    grep -qw "$1" /proc/cpuinfo || skip "this machine lacks $1"
}

# same_as_native [RUN OPTION...] -- PROGRAM [ARG...]
same_as_native() {
    local options=()
    while [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    shift
    "$@" >native
    cyclometer run --quiet "${options[@]}" -- "$@" >simulated
    [ -s native ]
    cmp native simulated
}

kernels_match() {
    local level
    for level in x86-64-v2 x86-64-v3 native; do
        same_as_native -- "$(guest vector_kernels.c -O3 -fno-math-errno -march=$level -lm)"
    done
}

# cyclometer_on CPU ARG...: runs Cyclometer itself on an emulated host.
cyclometer_on() {
    ! sanitized || skip "AddressSanitizer cannot run under qemu-user"
    run --separate-stderr qemu-x86_64 -cpu "$1" "$BUILD/cyclometer" "${@:2}"
}

@test "GCC's vectorised kernels print what they print natively" {
    kernels_match
}

@test "Clang's vectorised kernels print what they print natively" {
    GUEST_CC=clang kernels_match
}

@test "kernels with 512-bit vectors match too, beside glibc's AVX-512 routines" {
    host_has avx512vl
    local flags=(-O3 -fno-math-errno -march=skylake-avx512 -mprefer-vector-width=512 -lm)
    same_as_native --isa x86-64-v4 -- "$(guest vector_kernels.c "${flags[@]}")"
    same_as_native --isa x86-64-v4 -- "$(GUEST_CC=clang guest vector_kernels.c "${flags[@]}")"
}

@test "openssl's SHA-256 matches, in AVX2" {
    seq 20000 >input
    same_as_native -- "$(command -v openssl)" dgst -sha256 input
}

@test "openssl's SHA-256 matches, with the SHA extension" {
    host_has sha_ni
    seq 20000 >input
    same_as_native --isa x86-64-v3+sha_ni -- "$(command -v openssl)" dgst -sha256 input
}

@test "zstd compresses to the same bytes" {
    seq 20000 >input
    same_as_native -- "$(command -v zstd)" -c input
}

@test "an AVX2 saxpy takes at most a quarter of its scalar twin's cycles" {
    cyclometer run --quiet "$(guest saxpy.c -O3 -march=x86-64-v3)"
    between "$(total cycles --function scalar_saxpy) / $(total cycles --function vector_saxpy)" 4 9
}

@test "an instruction that the modelled CPU lacks stops the run, with its line and the way out" {
    run -125 cyclometer run --quiet --cpu skylake "$(guest wide_add.c)"
    contains "$output" "'vpaddd zmm3, zmm2, zmm1' needs avx512f, which the modelled CPU, skylake, lacks"
    contains "$output" wide_add.c:4
    contains "$output" --cpu
}

@test "an instruction that the host lacks stops the run" {
    cyclometer_on Haswell run "$(guest wide_add.c)"
    equal "$status" 125
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "needs avx512f, which this machine's processor lacks"
}

@test "a host with only AVX2 gives the same output and the same cycles" {
    local program
    program=$(guest vector_kernels.c -O3 -fno-math-errno -march=x86-64-v3 -lm)
    same_as_native -- "$program"
    cyclometer_on Haswell run --quiet -o haswell.db "$program"
    equal "$output" "$(cat native)"
    equal "$(total cycles haswell.db)" "$(total cycles)"
}

@test "a very long string instruction counts once, and misses each of its lines" {
    run -7 cyclometer run -q --set prefetch.enabled=no "$(guest long_string.c)"
    equal "$(sqlite3 cyclometer.db "SELECT instructions, stores, l1d_write_misses FROM by_instruction
        WHERE function IN ('fill', 'copy') AND stores > 0")" "1|1|327680"$'\n'"1|1|327680"
}
