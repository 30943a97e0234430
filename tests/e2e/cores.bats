#!/usr/bin/env bats
# Several cores: what the program sees, how time passes, and how sharing is found and named.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load profile

PROGRAMS=$ROOT/tests/e2e/programs/cores

threads() {
    guest cores/threads.c -pthread -static "$@"
}

# on CORES CASE [THREADS]; OPTIONS has any more for the run.
on() {
    # shellcheck disable=SC2086 # several words
    cyclometer run -q --cpu zen3 --cores "$1" ${OPTIONS-} "$(threads)" "${@:2}"
}

elapsed() {
    total elapsed_cycles --region work 2>/dev/null
}

top_line() {
    cyclometer report --by sharing --format json | jq -r '.rows[0] | "\(.kind): \(.threads): \(.fields)"'
}

# repeats_native PROGRAM [ARG...]
repeats_native() {
    "$@" >native
    cyclometer run -q --cores 4 -o first.db "$@" >ours
    diff native ours
    cyclometer run -q --cores 4 "$@" >ours
    cmp first.db cyclometer.db
    taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" cyclometer run -q --cores 4 "$@" >ours
    cmp first.db cyclometer.db
    between "$(ask 'SELECT count(*) FROM by_core WHERE instructions > 0')" 3 4
    adds_up instruction_cost path_cost
    equal "$(ask 'SELECT sum(coherence_misses) FROM line_use')" "$(total coherence_misses)"
    equal "$(ask 'SELECT sum(slots) FROM core')" "$(ask 'SELECT sum(cycles) FROM context')"
}

@test "the program sees its cores, and can choose among them" {
    equal "$(on 5 cpus)" '5 5 -22 4'
    equal "$(on 64 cpus)" '64 64 -22 63'
    equal "$(cyclometer run -q --cores 3 grep -c ^processor /proc/cpuinfo)" 3
    equal "$(cyclometer run -q --cores 3 cat /sys/devices/system/cpu/cpu2/cache/index{2,3}/shared_cpu_list | xargs)" '2 0-2'
    run -125 cyclometer run --cores 65 true
    contains "$output" 'at most 64'
}

@test "an independent loop gains at least seven times on eight cores" {
    run --separate-stderr -0 cyclometer sweep --cpu zen3 --vary cores=1,8 --region work --format json "$(threads)" multiply
    # Four million multiplies of three cycles each.
    between "$(jq '.rows[0].elapsed_cycles' <<<"$output")" 12000000 12100000
    between "$(jq '.rows[1].speed_up' <<<"$output")" 7 8
    between "$(jq '.rows[1].efficiency' <<<"$output")" 0.875 1
}

@test "threads beyond the cores share them, and so do threads that are pinned to one" {
    on 2 multiply 8
    between "$(elapsed)" 6000000 6500000
    equal "$(on 4 pinned)" 0
    between "$(elapsed)" 12000000 12500000
}

@test "a stream levels off at the model's bandwidth" {
    for cores in 4 8; do
        OPTIONS='--set memory.bandwidth=4 --set memory.saturation=2.5' on $cores stream
        between "$((32 << 20)) / $(elapsed)" 9.5 10.05
    done
}

@test "processes run side by side too" {
    cyclometer run -q --cpu zen3 --cores 2 sh -c "$(threads) multiply 1 & $(threads) multiply 1; wait" >/dev/null
    between "$(total cycles --region work 2>/dev/null)" 24000000 24100000
    between "$(elapsed)" 12000000 14000000
}

@test "elapsed cycles take in sleep, which overlaps another core's work" {
    on 2 sleeper
    # Ten milliseconds at 3.5 GHz.
    between "$(elapsed)" 35000000 35200000
    on 1 sleeper
    between "$(ask 'SELECT elapsed_cycles - cycles - wait_cycles FROM total')" -1 1
    run -2 cyclometer report --function main --events elapsed_cycles
    contains "$output" 'only the whole run and whole regions'
}

@test "the clock never goes back from one core to another" {
    equal "$(on 4 clocks)" 0
}

@test "a spin lasts as long as the other thread takes, and one core says so" {
    on 2 hand_over
    # Each of 100 hand-overs moves the line once or twice, at 80 cycles.
    between "$(elapsed)" 8000 100000
    between "$(ask 'SELECT spin_slots FROM run')" 1 1e9
    cyclometer run -q "$(threads)" hand_over 2
    equal "$(ask 'SELECT name FROM note')" spinning
}

@test "one core says when threads write the same line, and not when they do not" {
    cyclometer run -q "$(threads)" members 2
    equal "$(ask 'SELECT name FROM note')" shared_lines
    cyclometer run -q "$(guest samples/false_sharing.c -pthread -DPADDED)"
    equal "$(ask "SELECT count(*) FROM note WHERE name = 'shared_lines'")" 0
}

@test "false sharing of two members is named, with its lines and what to move" {
    on 2 members
    equal "$(top_line)" 'false: 1, 2: statistics.produced, statistics.consumed'
    run -0 cyclometer explain
    contains "$output" "Thread 1 updates statistics.produced in members (threads.c:$(line_of cores/threads.c producer))"
    contains "$output" 'with alignas(64) on statistics.consumed'
}

@test "so is that of a heap block's elements, with or without --explain" {
    on 2 elements
    equal "$(top_line)" 'false: 1, 2: worker[0].steps, worker[1].steps'
    contains "$(cyclometer explain)" 'padding each element of worker[] to 64 bytes'
    misses=$(total coherence_misses --function elements 2>/dev/null)
    OPTIONS=--explain on 2 elements
    equal "$(top_line)" 'false: 1, 2: worker[0].steps, worker[1].steps'
    equal "$(total coherence_misses --function elements 2>/dev/null)" "$misses"
    equal "$(ask 'SELECT sum(coherence_misses) FROM by_data')" "$(total coherence_misses)"
}

@test "true sharing is told apart" {
    on 3 same
    equal "$(top_line)" 'true: 1, 2, 3: total'
    contains "$(cyclometer explain)" 'padding would not help'
}

@test "padding the sample removes its misses, and a gate on elapsed cycles sees them come back" {
    cyclometer run -q --cores 4 -o padded.db "$(guest samples/false_sharing.c -pthread -DPADDED)"
    cyclometer run -q --cores 4 "$(guest samples/false_sharing.c -pthread)"
    between "$(total coherence_misses --function count_multiples padded.db 2>/dev/null)" 0 8
    run -1 cyclometer diff padded.db cyclometer.db --fail-above elapsed_cycles=100%
    contains "$output" elapsed_cycles
    cyclometer diff cyclometer.db padded.db --fail-above elapsed_cycles=0
}

@test "a suite has cores, and limits on what they count" {
    printf '[work]\ncommand = %s same\ncores = 2\nlimits = elapsed_cycles=1%%, coherence_misses=0\n' "$(threads)" >cyclometer.ini
    cyclometer check --update
    cyclometer check
    sed -i 's/cores = 2/cores = 3/' cyclometer.ini
    run -1 cyclometer check
    sed -i '/cores/d' cyclometer.ini
    run -2 cyclometer check
    contains "$output" 'needs: cores = N'
}

@test "a seed gives another interleaving, and the same answer" {
    equal "$(on 3 same)" $((6 * 3000))
    misses=$(total coherence_misses)
    equal "$(OPTIONS='--seed 1' on 3 same)" $((6 * 3000))
    [ "$(total coherence_misses)" != "$misses" ]
}

@test "the interpreter, --measure, --cold and --untimed all work with cores" {
    on 3 locked
    mv cyclometer.db compiled.db
    OPTIONS=--interpret on 3 locked
    cmp compiled.db cyclometer.db
    for OPTIONS in '--measure work' '--cold --explain' --untimed; do
        equal "$(on 2 members)" 0
        contains "$(top_line)" 'false: 1, 2'
    done
}

@test "AArch64 has cores, and no store-exclusive pairs with another thread's load" {
    program=$(GUEST_CC=aarch64-linux-gnu-gcc threads -mno-outline-atomics)
    for case in same locked; do
        equal "$(cyclometer run -q --cores 4 "$program" $case)" $((10 * 3000))
    done
    cyclometer run -q --cores 2 "$program" members
    equal "$(top_line)" 'false: 1, 2: statistics.produced, statistics.consumed'
}

@test "what cannot have several cores says why" {
    run -125 cyclometer run --cores 2 --set coherence.latency=0 true
    contains "$output" 'describes only one core'
    run -125 cyclometer run --by sharing true
    contains "$output" 'Add --cores N'
    cyclometer run -q true
    run -2 cyclometer report --by sharing
    contains "$output" 'run --cores N'
}

@test "pthreads give native output, and the same profile twice and on one host core" {
    repeats_native "$(threads)" locked 4
}

@test "so does OpenMP" {
    repeats_native "$(guest cores/openmp.c -fopenmp)"
}

@test "so does Rust" {
    skip_if_sanitized
    rustc -O -g "$PROGRAMS/channels.rs"
    repeats_native ./channels
}

@test "so does Go" {
    skip_if_sanitized
    GOCACHE=$ROOT/build/guests/go go build "$PROGRAMS/channels.go"
    repeats_native ./channels
}
