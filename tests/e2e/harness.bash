# Builds of programs/harness, each with its real library. Each has a benchmark of MULTIPLIES dependent multiplies:
# a macro in C++, and otherwise a variable.
# shellcheck disable=SC2154 # bats sets $output

SOURCES=$ROOT/tests/e2e/programs/harness
BUILT=$ROOT/build/guests/harness

google() {
    guest harness/google.cpp "$@" -lbenchmark -pthread
}

catch2() {
    mkdir -p "$BUILT"
    [ -e "$BUILT/catch2.o" ] ||
        g++ -w -DCATCH_CONFIG_MAIN -DCATCH_CONFIG_ENABLE_BENCHMARKING -x c++ -c /usr/include/catch2/catch.hpp -o "$BUILT/catch2.o"
    guest harness/catch2.cpp "$@" "$BUILT/catch2.o"
}

# cargo_bench ARGUMENT...: in a copy of the crate, with Debian's libraries.
cargo_bench() {
    mkdir -p "$BUILT"
    cp -ru "$SOURCES/criterion" "$SOURCES/multiply.rs" "$BUILT"
    cargo bench --offline --manifest-path "$BUILT/criterion/Cargo.toml" --target-dir "$BUILT/target" \
        --config 'source.crates-io.replace-with = "debian"' \
        --config 'source.debian.directory = "/usr/share/cargo/registry"' "$@"
}

# figure NAME [EVENT]: from the JSON in $output.
figure() {
    jq -e --arg name "$1" ".rows[] | select(.name == \$name) | .${2:-cycles}" <<<"$output"
}

# near NAME CYCLES: within 3%.
near() {
    between "$(figure "$1")" "$2 * 0.97" "$2 * 1.03"
}

# bench COMMAND...: leaves JSON in $output, which must have ten rows.
bench() {
    run -0 --separate-stderr cyclometer bench --cpu zen3 --format json -- "$@"
    equal "$(jq '.rows | length' <<<"$output")" 10
}

# gates SUITE_WRITER NAME: 5% more work fails, less passes, and the same gives the same bytes. The function gets the
# number of multiplies.
gates() {
    "$1" 1000 >cyclometer.ini
    cyclometer check --update
    local first
    first=$(<cyclometer.baseline.json)
    cyclometer check --update
    equal "$(<cyclometer.baseline.json)" "$first"

    "$1" 1050 >cyclometer.ini
    run -1 cyclometer check
    contains "$output" "chains/$2 on zen5: regressed"
    contains "$output" "more instructions"
    "$1" 950 >cyclometer.ini
    run -0 cyclometer check
    contains "$output" "chains/$2 on zen5: improved"
}

# suite COMMAND [LINE...]
suite() {
    printf '%s\n' '[chains]' 'harness = auto' "command = $1" "${@:2}"
}
