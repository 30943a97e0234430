#!/usr/bin/env bats
# cyclometer bench, and suites with a harness, on Google Benchmark. A multiply takes three cycles.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load harness

@test "each of Google Benchmark's has the cycles of one iteration, whatever its timer does" {
    bench "$(google)"
    near multiplies 3000
    between "$(figure multiplies instructions)" 3000 3020
    between "$(figure adds/repeats:2)" 1000 1300
    near sized/10 30
    near sized/1000000 3000000
    near sized/2000/threads:3 6000
    near paused 30000
    near manual/manual_time 30000
    equal "$(figure fixed/iterations:50 iterations)" 50
    equal "$(jq -c '[.harness, .warnings]' <<<"$output")" '["google",[]]'
}

@test "a filter passes through, a stripped program will do, and the profile is an ordinary one" {
    strip -o stripped "$(google)"
    run -0 --separate-stderr cyclometer bench --format csv --events instructions -- ./stripped --benchmark_filter=fixed
    equal "${lines[0]}" name,instructions,iterations
    [[ ${lines[1]} =~ ^fixed/iterations:50,30[01][0-9.]+,50$ ]]

    run -0 cyclometer bench -- "$(google)" --benchmark_filter=multiplies
    run -0 cyclometer annotate --region multiplies
    contains "$output" "imul"
    run -0 cyclometer explain --region multiplies
    contains "$output" "dependence chain of 3.00 cycles"
    contains "$output" "cyclometer bench --explain"
    equal "$(sqlite3 cyclometer.db 'SELECT round(cycles / iterations / 100) FROM by_region')" 30.0
}

google_suite() {
    suite "$(google -DMULTIPLIES="$1") --benchmark_filter=multiplies"
}

@test "Google Benchmark's are gated" {
    skip_if_sanitized
    gates google_suite multiplies
}

@test "one that appears or goes fails the gate until an update, in shards too" {
    skip_if_sanitized
    suite "$(google) '--benchmark_filter=multiplies|fixed'" >cyclometer.ini
    printf '[other]\ncommand = true\n' >>cyclometer.ini
    cyclometer check --update
    cyclometer check --update --only other
    equal "$(jq -c '.benchmarks | keys_unsorted' cyclometer.baseline.json)" '["chains/fixed/iterations:50","chains/multiplies","other"]'

    sed -i 's/fixed/paused/' cyclometer.ini
    run -1 cyclometer check --format json
    equal "$(jq -c '[.benchmarks[] | [.name, .result]]' <<<"$output")" \
        '[["chains/multiplies","passed"],["chains/paused","no baseline"],["other","passed"],["chains/fixed/iterations:50","gone"]]'
    whole=$output
    cyclometer check --shard 1/2 --save 1.json
    cyclometer check --shard 2/2 --save 2.json
    run -1 cyclometer check --format json --merge 1.json 2.json
    equal "$output" "$whole"

    run -0 cyclometer check --update
    contains "$output" gone
    cyclometer check
}

@test "a suite's function and layouts apply to each" {
    skip_if_sanitized
    suite "$(google) --benchmark_filter=fixed" 'function = multiply' 'layouts = 2' >cyclometer.ini
    run -0 cyclometer check --update --format json
    between "$(jq '.benchmarks[0].most.total.instructions' <<<"$output")" 3000 3003
    suite true 'region = parse' >cyclometer.ini
    run -2 cyclometer check
    contains "$output" "has a harness, so it can have no region"
}

@test "diff compares by the iteration, and passes no gate otherwise" {
    cyclometer bench -o old.db -- "$(google)" --benchmark_filter=multiplies
    cyclometer bench -o new.db -- "$(google -DMULTIPLIES=1050)" --benchmark_filter=multiplies
    run -1 cyclometer diff old.db new.db --region multiplies --per iteration --fail-above cycles=4% --format json
    between "$(jq .total.change.cycles <<<"$output")" 140 160
    run -1 cyclometer diff old.db new.db --fail-above cycles=50%
    contains "$output" iterations_vary
}

@test "one with no figure is named, and fails" {
    run -1 --separate-stderr cyclometer bench -- "$(google -DSKIPS)" '--benchmark_filter=skipped|fixed'
    contains "$output" fixed
    contains "$stderr" "'skipped' has no figure, since it skipped itself: no <input>. [benchmark_unread]"
    suite "$(google -DSKIPS) '--benchmark_filter=skipped|fixed'" >cyclometer.ini
    run -1 cyclometer check --update
    contains "$output" "chains/skipped on zen5: broken"
    [ ! -e cyclometer.baseline.json ]
}

@test "an unknown harness, a report that cannot be read and a failure each get a message, and no profile" {
    run -125 cyclometer bench -- true
    contains "$output" "has no harness that Cyclometer knows"
    run -125 cyclometer bench --harness nanobench -- true
    contains "$output" "there is no harness 'nanobench'"
    for harness in google catch2 libtest go pytest; do
        run -125 cyclometer bench --harness $harness -- sh -c 'echo "<{"; echo "<{" >/cyclometer/scratch/report'
        contains "$output" "cannot read the report of"
    done
    run -3 cyclometer bench --harness GO -- sh -c 'echo last words; exit 3'
    contains "$output" $'last words\ncyclometer: sh exited with status 3'
    run -1 cyclometer bench -- "$(google)" --benchmark_filter=nothing
    contains "$output" "ran no benchmark"
    [ ! -e cyclometer.db ]
}

@test "a time that the program did not measure is not believed" {
    run -1 cyclometer bench --harness go -- sh -c 'printf "BenchmarkMadeUp \t 100\t 5.0 ns/op\n"'
    contains "$output" "fits none of its readings of the clock"
}

@test "a program may change its files once, but not in every run" {
    program=$(google)
    # shellcheck disable=SC2016 # the guest's variables
    cyclometer bench --harness google -- sh -c '[ -e seen ] || echo >seen; exec "$0" "$@"' "$program" --benchmark_filter=fixed
    # shellcheck disable=SC2016
    run -125 cyclometer bench --harness google -- sh -c 'while read -r _; do :; done <seen; echo >>seen; exec "$0" "$@"' "$program" --benchmark_filter=fixed
    contains "$output" "does not run the same way twice"
}

@test "a timer that runs too briefly gets a warning" {
    run -0 cyclometer bench -- "$(google)" --benchmark_filter=sized/10$ --benchmark_min_time=0.0001
    contains "$output" "[short_laps]"
}

@test "run and check point to bench, and check calls no such figure improved" {
    skip_if_sanitized
    run -0 cyclometer run -q "$(google)" --benchmark_filter=fixed
    contains "$output" "use 'cyclometer bench'"
    for multiplies in 1050 950; do
        printf '[a]\ncommand = %s --benchmark_filter=multiplies --benchmark_min_time=0.000001\n' "$(google -DMULTIPLIES=$multiplies)" >$multiplies.ini
        echo 'function = multiply' >>$multiplies.ini
    done
    cyclometer check 1050.ini --update --baseline b.json
    run -1 cyclometer check 950.ini --baseline b.json
    contains "$output" "harness = auto"
    echo 'accept = harness' >>950.ini
    cyclometer check 950.ini --baseline b.json
}

@test "--clock-scale speeds up the clocks, and changes no count" {
    program=$(guest harness/timed.c -static)
    run -0 cyclometer run -q --cpu zen3 --set cpu.megahertz=1000 -o plain.db "$program"
    read -r nanoseconds ticks <<<"$output"
    between "$nanoseconds" 3000000 3030000
    between "$ticks" 3000000 3030000
    run -0 cyclometer run -q --cpu zen3 --set cpu.megahertz=1000 --clock-scale 1000 "$program"
    equal "$output" "${nanoseconds}000 ${ticks}000"
    equal "$(total cycles --function chain)" "$(total cycles plain.db --function chain)"
    equal "$(total wait_cycles)" 1000000
}

@test "the CMake recipe passes under CTest, and then fails on a slowdown" {
    skip_if_sanitized
    cp "$ROOT"/samples/harness/* .
    cmake -S . -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo
    cmake --build out --target perf-update
    ctest --test-dir out --no-tests=error
    sed -i 's/random() & mask/(random() ^ random()) \& mask/' lookup.cpp
    cmake --build out
    run ! ctest --test-dir out --output-on-failure
    contains "$output" "lookup/hash/256 on zen5: regressed"
}
