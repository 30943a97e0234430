#!/usr/bin/env bats
# The other five harnesses. A multiply takes three cycles.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load harness

catch2_suite() {
    suite "$(catch2 -DMULTIPLIES="$1") chains"
}

@test "Catch2" {
    skip_if_sanitized
    bench "$(catch2)"
    near multiplies 3000
    between "$(figure adds)" 1000 1300
    near 'set up <&>' 30000
    near sized 300
    near 'sized #7' 2100
    gates catch2_suite multiplies
}

# variable_suite MULTIPLIES: for $COMMAND.
variable_suite() {
    suite "$COMMAND" "env = MULTIPLIES=$1"
}

@test "Criterion, and cargo bench through its runner" {
    slow
    program=$(cargo_bench --no-run --message-format json | jq -r 'select(.executable) | .executable')
    bench "$program"
    near multiplies 3000
    near 'set up' 30000
    near sized/chain/800 2400
    COMMAND="$program multiplies" gates variable_suite multiplies

    run -0 cargo_bench --config "target.'cfg(unix)'.runner = 'cyclometer bench -o $PWD/runner.db --'" multiplies
    [[ $output =~ multiplies\ +3,0[0-9][0-9] ]]
}

@test "libtest" {
    skip_if_sanitized
    RUSTC_BOOTSTRAP=1 /usr/bin/rustc -O -g -C prefer-dynamic --test "$SOURCES/libtest.rs"
    bench ./libtest
    near multiplies 3000
    near m10 30
    near m10000 30000
    COMMAND='./libtest multiplies' gates variable_suite multiplies

    run -0 cyclometer bench -- ./libtest --bench nothing # as Cargo runs a library's tests
    contains "$output" "ran no benchmark"
}

@test "Go, and go test -exec" {
    skip_if_sanitized
    export GOCACHE=$ROOT/build/guests/go
    go test -c -o chains "$SOURCES/chains_test.go"
    bench ./chains
    near BenchmarkMultiplies 3000
    near BenchmarkPaused 30000
    between "$(figure BenchmarkTalkative)" 30000 32000
    near BenchmarkSized/600 1800
    COMMAND='./chains -test.bench=Multiplies' gates variable_suite BenchmarkMultiplies

    run -0 go test -bench Multiplies -exec "cyclometer bench -o $PWD/exec.db --" "$SOURCES/chains_test.go"
    [[ $output =~ BenchmarkMultiplies\ +3,0[0-9][0-9] ]]
}

@test "pytest-benchmark: twice the work takes twice the cycles" {
    slow
    cp "$SOURCES/test_chains.py" .
    bench /usr/bin/python3 -m pytest
    between "$(figure 'test_sized[800]') / $(figure 'test_sized[400]')" 1.9 2.1
    between "$(figure test_set_up instructions) / $(figure 'test_sized[200]' instructions)" 0.97 1.03
}

@test "pytest-benchmark's are gated" {
    slow
    cp "$SOURCES/test_chains.py" .
    COMMAND='/usr/bin/pytest-3 -k multiplies' gates variable_suite test_multiplies
}
