#!/usr/bin/env bats
# Child processes: what they do, with the host's kernel as the oracle, and how they are counted.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load kernel

kernel_guest() {
    guest "kernel/$1.c" -w -static -pthread 2>/dev/null
}

rows() {
    cyclometer report --format json "${@:2}" 2>/dev/null | jq -c "[.rows[] | $1]"
}

@test "a child has a copy of private memory, and the same shared memory" {
    as_native 0 processes memory sharing
}

@test "vfork, posix_spawn and clone share what they do natively" {
    as_native 0 processes starting
}

@test "waiting, stopping, groups, sessions and orphans are as they are natively" {
    as_native 0 processes waiting families
}

@test "locks on files belong to processes" {
    as_native 0 processes locks
}

@test "times of files, resident pages and names of threads are as they are natively" {
    as_native 0 processes facts
}

@test "AArch64 has the same processes" {
    program=$(GUEST_CC=aarch64-linux-gnu-gcc kernel_guest processes)
    for case in memory sharing starting waiting families locks; do
        "$(kernel_guest processes)" $case >native
        cyclometer run -q "$program" $case >ours
        diff native ours
    done
}

@test "each process has its row, and every view covers them all" {
    simulate processes divided
    equal "$(rows '[.process, .parent, .command]' --by process)" '[[2,1,"processes divided"],[1,null,"processes divided"]]'
    # Three instructions a round, of which one multiplies.
    equal "$(rows '.instructions / 300000 | round' --by process --function multiply)" '[3,1]'
    equal "$(rows '.name | endswith("main;divided;multiply")' --by path --function multiply)" '[true]'
    equal "$(total instructions --region whole --all-threads | jq '. / 300000 | round')" 4
    equal "$(sqlite3 cyclometer.db 'SELECT count(*) FROM note WHERE name LIKE "region%"')" 0

    instructions=$(total instructions)
    for view in process thread function line module path; do
        equal "$(sqlite3 cyclometer.db "SELECT sum(instructions) FROM by_$view")" "$instructions"
    done
    equal "$(cyclometer export --format folded --event instructions | awk '{ sum += $NF } END { print sum }')" "$instructions"
}

@test "--measure and --explain follow children" {
    cyclometer run -q --measure multiply "$(kernel_guest processes)" divided
    equal "$(rows '.instructions / 300000 | round' --by process)" '[3,1]'
    cyclometer run -q --explain "$(kernel_guest processes)" lines
    contains "$(rows .name --by data --function write_own)" "mmap from"
}

@test "a gate sees a child's work grow" {
    for rounds in 1000 2000; do
        printf '%s\n' '[b]' "command = sh -c '/usr/bin/seq \$ROUNDS >/dev/null; true'" "env = ROUNDS=${rounds}0" >cyclometer.ini
        [ $rounds = 2000 ] || cyclometer check --update
    done
    run -1 cyclometer check
    contains "$output" regressed
}

@test "caches tell apart what processes do not share" {
    cyclometer run -q --set prefetch.enabled=no "$(kernel_guest processes)" lines
    between "$(total l2_misses --function read_inherited)" 0 2
    between "$(total l2_misses --function write_shared)" 0 2
    between "$(total l2_misses --function write_own)" 1000 1002
    equal "$(total page_faults --function write_own)" 16
}

@test "code at one address in two programs is each one's own" {
    for name in one other; do
        echo "int $name(int x) { return x + 1; } int main(void) { return $name(-1); }" | gcc -x c -o $name -
    done
    cyclometer run -q sh -c './one; ./other; ./one'
    equal "$(rows 'select(.name == "one" or .name == "other") | [.module, .calls]' --threshold 0 --events instructions)" '[["one",2],["other",1]]'
}

@test "a fork bomb ends at the limit" {
    run -125 simulate processes bomb
    contains "$output" "stopped at the limit of 512 processes at once"
}

@test "a deadlock between processes is reported with each one's stack" {
    run -125 simulate processes deadlock
    contains "$output" "thread 1 waits for a child process, in wait4"
    contains "$output" "thread 2 waits for a descriptor, in read"
    contains "$output" "thread 2, of process 2 (processes deadlock):"
    equal "$(grep -c '^  deadlock (' <<<"$output")" 2
}

@test "children that outlive the program run until they wait" {
    run -4 --separate-stderr simulate processes outlived
    equal "$output" late
    contains "$stderr" "while waiting: process 3 (processes outlived). To count the rest, have the program wait. [left_waiting]"
}

@test "one that never waits is ended after a billion instructions" {
    skip_if_sanitized
    run -0 cyclometer run -q --untimed "$(kernel_guest processes)" abandoned
    contains "$output" "[left_running]"
    between "$(total instructions 2>/dev/null)" 1000000000 1000100000
}

@test "a child's crash is named" {
    run -0 --separate-stderr simulate processes families
    contains "$stderr" "killed by SIGSEGV (a write to unmapped address 0x0). [child_crashed]"
}

@test "a child of another instruction set ends the run" {
    run -125 cyclometer run -q sh -c "$(GUEST_CC=aarch64-linux-gnu-gcc kernel_guest processes) greet; echo on"
    contains "$output" "a run has one instruction set"
}

@test "an interrupt ends every process" {
    coproc { exec cyclometer run -q "$(kernel_guest processes)" endless_child; }
    local process=$COPROC_PID status=0
    read -r <&"${COPROC[0]}"
    kill -TERM "$process"
    wait "$process" || status=$?
    equal "$status $(sqlite3 cyclometer.db 'SELECT count(*) FROM by_process')" "143 2"
}

@test "Cyclometer profiles Cyclometer" {
    slow
    ! sanitized || skip "a sanitized build is slow to run under itself"
    program=$(kernel_guest processes)
    cyclometer run -q -o direct.db "$program" divided
    cyclometer run -q -o outer.db "$BUILD/cyclometer" run -q -o inner.db "$program" divided
    equal "$(sqlite3 inner.db 'SELECT * FROM by_process')" "$(sqlite3 direct.db 'SELECT * FROM by_process')"
    between "$(total instructions outer.db --function kernel_run --inclusive 2>/dev/null)" 1200000 1e10
}
