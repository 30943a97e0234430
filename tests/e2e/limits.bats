#!/usr/bin/env bats
# Cyclometer when its own surroundings fail it, and when its counts grow large.
# shellcheck disable=SC2154 # bats sets $stderr and $stderr_lines

load common

@test "under ulimit -v there is one message, with the remedy" {
    ! sanitized || skip "ASan cannot start under ulimit -v"
    program=$(guest multiplies.c)
    for kibibytes in 200000 800000 2000000; do
        run -125 --separate-stderr bash -c "ulimit -v $kibibytes; cyclometer run ${program@Q}"
        equal "${#stderr_lines[@]}" 1
        contains "$stderr" "ulimit -v"
    done
}

@test "a report that cannot be written says why, unless its reader has simply left" {
    cyclometer run -q "$(guest multiplies.c)"
    long_report=(cyclometer report --by instruction --threshold 0)
    run -2 --separate-stderr bash -c "${long_report[*]} >/dev/full"
    equal "$stderr" "cyclometer: cannot write to standard output: No space left on device"
    run -2 --separate-stderr bash -c "set -o pipefail; trap '' PIPE; ${long_report[*]} | head -1"
    equal "$stderr" "cyclometer: cannot write to standard output: Broken pipe"
    run -141 --separate-stderr env --default-signal=PIPE bash -c "set -o pipefail; ${long_report[*]} | head -1"
    equal "$stderr" ""
}

@test "cycles are right past 2^32" {
    skip_if_sanitized
    cyclometer run -q --set core.system_call=3000 --set kernel.entry=1000 "$(guest long_run.c)" 1200000
    between "$(total cycles --region calls)" 4.8e9 4.83e9
    between "$(total cycles --function getppid)" 4.8e9 4.83e9
}

@test "instructions are exact past 2^32" {
    slow
    cyclometer run -q "$(guest long_run.c)" 17000000 nops
    equal "$(total instructions --region nops)" $((17000000 * 256))
}
