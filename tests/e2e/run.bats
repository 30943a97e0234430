#!/usr/bin/env bats
# The main job from end to end: run a program, and get exact counts.
# shellcheck disable=SC2154 # bats sets $stderr

load common

# A checksum of every count of every instruction in ./cyclometer.db, which must have some.
all_counts() {
    sqlite3 cyclometer.db 'SELECT * FROM instruction_cost' >counts && [ -s counts ] && cksum <counts
}

@test "a bookmarked loop has exactly its instructions, and three cycles a dependent multiply" {
    for cpu in zen5 skylake; do
        cyclometer run -q --cpu $cpu "$(guest multiplies.c)"
        equal "$(total instructions --region dependent)" 1400000
        between "$(total cycles --region dependent)" 3564000 3636000
    done
}

@test "independent multiplies cost what the ports allow: three a cycle on Zen 5, one on Skylake" {
    cyclometer run -q --cpu zen5 "$(guest multiplies.c)"
    between "$(total cycles --region independent)" 396000 404000
    cyclometer run -q --cpu skylake "$(guest multiplies.c)"
    between "$(total cycles --region independent)" 1188000 1212000
}

@test "a pass over 4 MiB of untouched memory misses L2 once a line" {
    cyclometer run -q --set prefetch.enabled=no "$(guest untouched.c)"
    run -0 cyclometer report --function walk --events l2_read_misses
    equal "${output% *}" walk
    between "${output#* }" 65536 65538
}

@test "run takes the report options" {
    run -0 cyclometer run --function walk --events loads "$(guest untouched.c)"
    equal "$output" "walk 65537"
}

@test "instruction counts equal Callgrind's" {
    for level in -O0 -O2; do
        program=$(guest bare_sieve.c $level -static -nostdlib)
        valgrind -q --tool=callgrind --callgrind-out-file=theirs "$program"
        cyclometer run -q "$program"
        equal "$(($(total instructions) - $(total instructions --function leave)))" "$(sed -n 's/^totals: //p' theirs)"
    done
}

@test "the fast and stepwise ways agree on every sample" {
    skip_if_sanitized
    for sample in "$ROOT"/samples/*.c; do
        program=$(guest "samples/${sample##*/}" -lm)
        cyclometer run -q --max-instructions 1000000 "$program" || equal $? 125
        fast=$(all_counts)
        rm cyclometer.db
        cyclometer run -q --max-instructions 1000000 --stepwise "$program" || equal $? 125
        equal "$(all_counts)" "$fast"
    done
}

@test "timing and recording give the same counts together as apart" {
    # With no region to enter, --cold only makes the recorder drive the core.
    cyclometer run -q --cold sort <"$ROOT/LICENSE" >/dev/null
    together=$(all_counts)
    cyclometer run -q sort <"$ROOT/LICENSE" >/dev/null
    equal "$(all_counts)" "$together"
}

@test "static, PIE, non-PIE and musl programs print what they print natively" {
    for program in "$(guest tests/bench/kernels.c -lm)" "$(guest tests/bench/kernels.c -static -lm)" \
        "$(guest tests/bench/kernels.c -no-pie -lm)" "$(guest tests/bench/kernels.c -static-pie -lm)" \
        "$(GUEST_CC=musl-gcc guest tests/bench/kernels.c -lm)" \
        "$(GUEST_CC=musl-gcc guest tests/bench/kernels.c -static -lm)"; do
        equal "$(cyclometer run -q "$program" calls)" "$("$program" calls)"
    done
}

@test "gzip, sort and sha256sum are found on PATH and print what they print natively" {
    for command in "gzip -n" sort sha256sum; do
        # shellcheck disable=SC2086 # a command and its options
        cmp <(cyclometer run -q $command <"$ROOT/LICENSE") <(LC_ALL=C $command <"$ROOT/LICENSE")
    done
}

@test "a C++ program that throws keeps its output and status" {
    run -3 "$(guest throws.cpp)"
    native=$output
    run -3 cyclometer run -q "$(guest throws.cpp)"
    equal "$output" "$native"
}

@test "ten runs give the same JSON" {
    skip_if_sanitized
    for _ in $(seq 10); do
        cyclometer run -q sort <"$ROOT/LICENSE" >/dev/null
        echo "$(cyclometer report --format json | cksum) $(all_counts)"
    done >sums
    equal "$(sort -u sums | wc -l)" 1
    between "$(total instructions)" 100000 10000000
}

@test "the summary goes to standard error, and the program's output is untouched" {
    run -0 --separate-stderr cyclometer run echo hello
    equal "$output" hello
    contains "$stderr" zen5
}

@test "a crash names its signal, function and line, and keeps an incomplete profile" {
    run -139 cyclometer run -q "$(guest null_store.c)"
    contains "$output" SIGSEGV
    contains "$output" "poke (null_store.c:6)"
    equal "$(sqlite3 cyclometer.db 'SELECT complete FROM run')" 0
    equal "$(total instructions --function poke 2>/dev/null)" 1
}

@test "Ctrl-C keeps an incomplete profile" {
    run -130 timeout --preserve-status --foreground -s INT 2 cyclometer run -q "$(guest tests/bench/kernels.c -lm)" calls 99999
    equal "$(sqlite3 cyclometer.db 'SELECT complete FROM run')" 0
    between "$(total instructions 2>/dev/null)" 1 1e12
}

@test "an unwritable profile is found before the program runs" {
    run -125 cyclometer run -o missing/out.db touch marker
    equal "$output" "cyclometer: cannot write missing/out.db: No such file or directory"
    [ ! -e marker ]
}

@test "bad usage of run has status 125, and of anything else 2" {
    run -125 cyclometer run
    run -125 cyclometer run --seed many true
    contains "$output" "--seed takes a whole number"
    run -2 cyclometer reprot
    contains "$output" "Did you mean 'report'?"
}

@test "every command has help with an example" {
    commands=$(cyclometer --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
    contains "$commands" report
    for command in $commands; do
        run -0 cyclometer "$command" --help
        contains "$output" Example
    done
}
