#!/usr/bin/env bats
# Every warning, against every command and format.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load gate

# The names in the source, so that a new one cannot be left out.
all_warnings() {
    sed -n 's/^ *X([A-Z_]*, \([a-z_]*\), \(true\|false\)).*/\1/p' "$ROOT/emu/profile/warning.h"
}

# names_all: standard input has each of the warnings in $names.
names_all() {
    local text name
    text=$(tr -d '\0\134') # NULs, and Markdown's backslashes
    for name in $names; do
        [[ $text == *"[$name]"* || $text == *"\"$name\""* ]] || fail "$1 lacks $name"
    done
}

# errors_of COMMAND...
errors_of() {
    { "$@" >/dev/null || :; } 2>&1
}

@test "each warning in a profile is shown by every command that reads one, in every format" {
    build gated
    cyclometer run -q ./gated
    names=$(all_warnings)
    between "$(wc -w <<<"$names")" 20 64
    cyclometer report --format csv >before
    for name in $names; do
        sqlite3 cyclometer.db "INSERT INTO note (text, name) VALUES ('Mind $name.', '$name')"
    done
    cyclometer report --format csv 2>/dev/null | cmp - before

    for command in 'report --format '{table,csv,json} 'report --function chain --events cycles' annotate explain \
        'export --format '{callgrind,pprof,folded,html}; do
        # shellcheck disable=SC2086 # several words
        errors_of cyclometer $command | names_all "$command"
    done
    cyclometer report --format json 2>/dev/null | names_all json
    cyclometer export --format callgrind 2>/dev/null | names_all callgrind
    cyclometer export --format pprof 2>/dev/null | gunzip | names_all pprof
    cyclometer export --format html -o page.html 2>/dev/null
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir="$PWD/chromium" \
        --dump-dom "file://$PWD/page.html" 2>/dev/null |
        grep -o '<p class="warning">[^<]*' | names_all html
    for format in table markdown json; do
        cyclometer diff cyclometer.db cyclometer.db --format $format | names_all "diff $format"
    done
    run -1 cyclometer diff cyclometer.db cyclometer.db --fail-above cycles=1%
    cyclometer diff cyclometer.db cyclometer.db --fail-above cycles=1% --accept "${names//$'\n'/,}"
}

@test "each warning in a result is shown by check, in every format" {
    build gated
    names=$(all_warnings)
    printf '%s\n' '[b]' 'command = ./gated' >cyclometer.ini
    cyclometer check --update
    cyclometer check --save plain.json
    jq --arg names "$names" '.jobs[0].warnings = [$names | split("\n")[] | {name: ., text: "Mind.", spoils: false}]' \
        plain.json >warned.json
    for format in table markdown json junit bencher bencher-v1 github; do
        cyclometer check --format $format --write $format=written --merge warned.json 2>&1 | names_all $format
        [[ $format == bencher* ]] || names_all "written $format" <written
    done
    equal "$(cyclometer check --merge warned.json 2>/dev/null)" "$(cyclometer check --merge plain.json)"
}

# arises NAME SELECTION PROGRAM ARG...: every command that runs a program gives the warning.
arises() {
    names=$1
    local selection=$2 options=()
    [ -z "$selection" ] || options=("--$selection")
    shift 2
    errors_of cyclometer run "${options[@]}" "$@" | names_all run
    errors_of cyclometer run "${options[@]}" --format csv "$@" | names_all 'run --format csv'
    errors_of cyclometer sweep --vary l2.size=1M "${options[@]}" "$@" | names_all sweep
    printf '%s\n' '[b]' "command = $*" "$selection" >cyclometer.ini
    { cyclometer check --update 2>&1 || :; } | names_all check
}

@test "warnings arise from real programs in run, sweep and check" {
    program=$(guest hidden_work.c -static)
    arises refused_process '' "$program" forks 1
    arises refused_call '' "$program" traces 1
    arises clock_loop '' "$program" for_fixed_time 100
    arises region_unended region=early "$program" leaves_early 1
    arises region_unbegun '' "$program" ends_unbegun 1
    arises region_unreached '' "$program" work 1
    arises between_not_found between=work,missing "$program" work 1
    arises skipped measure=work "$program" work 1
    arises other_threads function=in_thread "$program" in_thread 1
    arises merged_function function=little "$(guest merged.c -g0 -static)"
    arises shared_code '' "$(guest merged.c -g0 -static)"
}

@test "a quiet run still names what was refused" {
    run -0 cyclometer run -q "$(guest hidden_work.c)" traces 1
    contains "$output" 'Not supported: most of ptrace'
}

@test "bookmarks that were folded together get a warning" {
    mkdir old
    sed 's/^#define CYCLOMETER_UNIQUE_ .*/#define CYCLOMETER_UNIQUE_/' "$ROOT/include/cyclometer.h" >old/cyclometer.h
    gcc -O2 -Iold -ffunction-sections -fuse-ld=lld -Wl,--icf=all "$ROOT/tests/e2e/programs/merged.c"
    arises merged_bookmark region=encode ./a.out
}
