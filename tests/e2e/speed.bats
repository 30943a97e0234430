#!/usr/bin/env bats
# What makes simulation fast changes no result, or hardly.

load common

# digest RUN_ARGUMENT...: of the whole profile.
digest() {
    cyclometer run -q "$@" >/dev/null </dev/null
    cksum <cyclometer.db
}

@test "every sample has the same profile, compiled or interpreted, on 1, 2 and 7 threads" {
    skip_if_sanitized
    for source in "$ROOT"/samples/*.c; do
        program=$(guest "samples/${source##*/}" -lm)
        run=(--max-instructions 6000000 "$program")
        expected=$(digest --interpret --host-threads 1 "${run[@]}")
        for threads in 1 2 7; do
            equal "$source $(digest --host-threads $threads "${run[@]}")" "$source $expected"
        done
    done
}

@test "so has a real program, in each mode and on each kind of core" {
    seq 3000 >text
    for mode in --explain --untimed --cpu=skylake --set=core.in_order=yes; do
        equal "$(digest $mode --host-threads 7 gzip -c text)" "$(digest $mode --interpret --host-threads 1 gzip -c text)"
    done
}

@test "chunks change a total by under 0.1%" {
    skip_if_sanitized
    seq 20000 >text
    for program in 'gzip -c text' 'sort -r text'; do
        read -ra words <<<"$program"
        cyclometer run -q --one-chunk "${words[@]}" >/dev/null
        whole=$(total cycles)
        cyclometer run -q "${words[@]}" >/dev/null
        between "$(total cycles) / $whole" 0.999 1.001
    done
}

@test "unrelated work long before a function changes its cycles by under 0.1%" {
    program=$(guest unrelated_work.c)
    for rounds in 000000 012345 333333; do
        cyclometer run -q --cold "$program" $rounds
        cycles=$(total cycles --region hot)
        between "$cycles / ${first:=$cycles}" 0.999 1.001
    done
}

@test "no memory is ever both writable and executable" {
    mkfifo input
    # shellcheck disable=SC2016 # the guest expands it
    cyclometer run -q sh -c 'i=0; while [ $((i += 1)) -lt 500 ]; do :; done; : >ready; read -r _' <input &
    exec {input}>input
    until [ -e ready ]; do sleep 0.05; done
    # Unicorn's own buffer, of a gigabyte, is not ours to choose.
    ours=$(awk '$2 ~ /x/ && $6 !~ /^(\/usr|\/lib|\[v)/' "/proc/$!/maps" | while read -r range rights _; do
        ((16#${range#*-} - 16#${range%-*} > 1 << 28)) || echo "$rights"
    done)
    echo >&$input
    wait $!
    contains "$ours" r-xs
    [[ $ours != *wx* ]]
}

@test "--time-stages names every stage" {
    run -0 cyclometer run -q --time-stages true
    [[ $output =~ ^CPU\ seconds:\ engine\ [0-9.]+\ annotator\ [0-9.]+\ pipeline\ [0-9.]+\ recorder\ [0-9.]+\ writer ]]
}
