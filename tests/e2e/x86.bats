load common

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

# same_in_software [RUN OPTION...] -- PROGRAM [ARG...]: it prints what ./native holds, and leaves the same profile,
# with all of the host and with only x86-64-v3.
same_in_software() {
    [ -s native ]
    cyclometer run --quiet "$@" | cmp native
    mv cyclometer.db hardware.db
    cyclometer run --quiet --host-isa x86-64-v3 "$@" | cmp native
    cmp -s hardware.db cyclometer.db || diff <(sqlite3 hardware.db .dump) <(sqlite3 cyclometer.db .dump)
}

# ran PATTERN: an instruction whose text matches it is in ./cyclometer.db.
ran() {
    [ "$(sqlite3 cyclometer.db "SELECT count(*) FROM by_instruction WHERE text GLOB '$1'")" -gt 0 ] || fail "no $1 ran"
}

# wide_kernels_match CPU FLAG...
wide_kernels_match() {
    "$(guest vector_kernels.c -O3 -fno-math-errno -march=x86-64-v3 -lm)" >native
    same_in_software --cpu "$1" --isa full -- "$(guest vector_kernels.c -O3 -fno-math-errno "${@:2}" -lm)"
    ran 'vpmullq*'
}

KEY=000102030405060708090a0b0c0d0e0f

# openssl_matches ARG...: they may name the file ./input.
openssl_matches() {
    seq 5000 >input
    openssl "$@" >native
    same_in_software --cpu icelake --isa full -- "$(command -v openssl)" "$@"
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

@test "both compilers' kernels for skylake-avx512 print what an AVX2 build does, in software too" {
    skip_if_sanitized
    for compiler in gcc clang; do
        GUEST_CC=$compiler wide_kernels_match icelake -march=skylake-avx512
    done
}

@test "so do their kernels for icelake-server" {
    for compiler in gcc clang; do
        GUEST_CC=$compiler wide_kernels_match icelake -march=icelake-server -mprefer-vector-width=512
        ran 'vpopcntq zmm*'
    done
}

@test "so do their kernels for znver4" {
    skip_if_sanitized
    GUEST_CC=clang-19 wide_kernels_match zen4 -march=znver4
    # GCC knows that name from version 12.3 on.
    local target=(-march=znver4)
    gcc "${target[@]}" -E -x c /dev/null &>/dev/null ||
        target=(-march=znver3 -mavx512{f,cd,dq,bw,vl,ifma,vbmi,vbmi2,vnni,bitalg,vpopcntdq,bf16} -mgfni)
    wide_kernels_match zen4 "${target[@]}"
}

@test "glibc's EVEX routines give what its others do, up to the end of a mapping" {
    "$(guest strings.c -fno-builtin)" >native
    same_in_software --cpu icelake --isa x86-64-v4 -- "$(guest strings.c -fno-builtin)"
    ran 'kortestd*'
    ran 'vmovdqu8*{k*'
}

@test "openssl's ChaCha20 matches, with AVX-512" {
    skip_if_sanitized
    openssl_matches enc -chacha20 -K $KEY$KEY -iv $KEY -in input
    ran 'vprold zmm*'
}

@test "openssl's GMAC and RSA match, with AES, PCLMULQDQ, SHA and IFMA" {
    slow
    openssl_matches mac -cipher aes-128-gcm -macopt hexkey:$KEY -macopt hexiv:$KEY -in input gmac
    ran '*pclmul*'
    openssl genrsa -out key.pem 2048
    openssl_matches dgst -sha1 -sign key.pem input
    ran 'vpmadd52luq*'
    ran 'sha1rnds4*'
}

@test "openssl's SHA-256 matches, in AVX2" {
    seq 20000 >input
    same_as_native -- "$(command -v openssl)" dgst -sha256 input
}

@test "openssl's SHA-256 matches, with the SHA extension" {
    seq 20000 >input
    openssl dgst -sha256 input >native
    same_in_software --isa x86-64-v3+sha_ni -- "$(command -v openssl)" dgst -sha256 input
    ran 'sha256rnds2*'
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

@test "an instruction that the host lacks stops the run, if software lacks it too" {
    cyclometer_on Haswell run "$(guest brain_float.c)"
    equal "$status" 125
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "needs avx512_bf16, which this machine's processor lacks"
}

@test "--host-isa says when it is what stops a run, and when it is misspelt" {
    run -125 cyclometer run --quiet --isa x86-64-v2 --host-isa x86-64-v2 "$(guest wide_add.c)"
    contains "$output" "needs avx, which --host-isa x86-64-v2 leaves out"
    run -125 cyclometer run --quiet --host-isa avx2 "$(guest wide_add.c)"
    contains "$output" "unknown --host-isa 'avx2'"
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
