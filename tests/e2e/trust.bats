#!/usr/bin/env bats
# Programs that invite a wrong figure, and slowdowns that invite a gate to pass.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load gate

# hide WAY AMOUNT [KEY...]: a suite of one benchmark, which runs programs/hidden_work.c.
hide() {
    printf '%s\n' '[b]' "command = $(guest hidden_work.c) $1 $2" "${@:3}" >cyclometer.ini
}

# regresses WAY AMOUNT MORE [KEY...]: the failure is then in $output.
regresses() {
    hide "$1" "$2" "${@:4}"
    cyclometer check --update
    cyclometer check
    hide "$1" "$3" "${@:4}"
    run -1 cyclometer check --format json
    equal "$(field '.benchmarks[0].result')" regressed
    output=$(field '.benchmarks[0].failure')
}

# row NAME FIELD [REPORT OPTION...]
row() {
    cyclometer report --format json "${@:3}" 2>/dev/null | jq -e ".rows[] | select(.name == \"$1\") | .$2"
}

@test "inclusive costs are the same however many call paths came before" {
    cyclometer run -q "$(guest many_paths.c)" 100000 few
    expected=$(total instructions --function target --inclusive)
    between "$expected" 600006 600050
    cyclometer run -q "$(guest many_paths.c)" 100000
    contains "$(cyclometer report 2>&1)" '[too_many_paths]'
    equal "$(total instructions --function target --inclusive)" "$expected"
    equal "$(row target instructions --inclusive)" "$expected"
    equal "$(row main instructions --callers target)" "$expected"
    equal "$(row target instructions --tree --function target)" "$expected"
    equal "$(row many_paths instructions --by module --inclusive)" "$(row _start instructions --inclusive | head -n 1)"
    equal "$(cyclometer report --format json --by path --function target --inclusive |
        jq '[.rows[] | select(.name | endswith("target")).instructions] | add')" "$expected"
}

@test "a gate sees a slowdown that comes after too many call paths" {
    skip_if_sanitized
    printf '%s\n' '[b]' "command = $(guest many_paths.c) \$ROUNDS" 'function = target' 'untimed = yes' >cyclometer.ini
    ROUNDS=1000 cyclometer check --update
    ROUNDS=1100 run -1 cyclometer check
    contains "$output" 'instructions grew by 600 '
}

@test "bookmarks keep a linker from folding their functions" {
    for linker in lld gold; do
        cyclometer run -q "$(guest merged.c -ffunction-sections -fuse-ld=$linker -Wl,--icf=all)"
        between "$(total instructions --region encode)" 3000 5000
        between "$(total instructions --region decode)" 300000 500000
    done
}

@test "merged functions are told apart by their calls, or else there is a warning" {
    program=$(guest merged.c -ffunction-sections -fno-ipa-icf -fuse-ld=lld -Wl,--icf=all)
    equal "$(nm "$program" | awk '/ (little|much)$/ { print $1 }' | uniq | wc -l)" 1
    cyclometer run -q "$program"
    between "$(total instructions --function little)" 3000 5000
    between "$(total instructions --function much)" 300000 500000
    contains "$(cyclometer run -q --measure little "$program" 2>&1)" '[merged_function]'

    cyclometer run -q "$(guest merged.c -g0)"
    run -0 cyclometer report --function little
    contains "$output" 'merged much and little'
}

@test "--between finds calls that go straight to a part of the function" {
    contains "$(nm "$(guest merged.c)")" split.part.0
    cyclometer run -q --between split,mark "$(guest merged.c)"
    equal "$(row split,mark calls --by region)" 2
}

@test "a file that the program has made shows neither the host's clock nor its umask" {
    cyclometer run -q "$(guest hidden_work.c)" by_own_file 1
    first=$(total instructions)
    (umask 077 && cyclometer run -q "$(guest hidden_work.c)" by_own_file 1)
    equal "$(total instructions)" "$first"
}

@test "a scoped bookmark ends on a return and on an exception" {
    cyclometer run -q "$(guest hidden_work.c)" leaves_scope 1000
    between "$(total instructions --region scope)" 2002 2010
    for compiler in g++ clang++; do
        GUEST_CC=$compiler run -0 guest scoped.cpp
        cyclometer run -q "$output"
        equal "$(row thrown calls --by region)" 3
        equal "$(sqlite3 cyclometer.db 'SELECT count(*) FROM note WHERE region NOT NULL')" 0
    done
}

@test "a scoped bookmark works on AArch64" {
    printf '%s\n' '#include <cyclometer.h>' 'int main(int n, char **v) { CYCLOMETER_SCOPE("s"); if (n) return 0; return 1; }' >s.c
    aarch64-linux-gnu-gcc -O2 -static -I"$ROOT/include" s.c -o s
    cyclometer run -q ./s
    between "$(total instructions --region s)" 1 6
}

@test "work in another thread is held to the same limit" {
    for selection in 'function = in_thread' 'region = threaded'; do
        regresses in_thread 10000 20000 "$selection" 'limits = instructions=1%'
        contains "$output" "With other threads' work, instructions grew by 20,000 "
    done
}

@test "--all-threads counts other threads in, and its rows add up" {
    cyclometer run -q "$(guest hidden_work.c)" in_thread 10000
    worker=$(row 'thread 2' instructions --by thread)
    for selection in --function=in_thread --region=threaded; do
        own=$(total instructions $selection --inclusive)
        run -0 --separate-stderr cyclometer report $selection --all-threads --by thread --format json
        equal "$(field .total.instructions)" $((own + worker))
        equal "$(field '[.rows[].instructions] | add')" $((own + worker))
        [[ $stderr != *other_threads* ]]
    done
    equal "$(row work instructions --region threaded --all-threads --by function)" 20002
    run -2 cyclometer report --all-threads --region threaded --function work
    regresses in_thread 10000 20000 'region = threaded' 'all_threads = yes'
    contains "$output" 'It grew most in work'
}

@test "waiting is counted, shown, and gated by its share of the run" {
    run -0 cyclometer run --set cpu.megahertz=1000 "$(guest hidden_work.c)" sleeps 500
    contains "$output" 'wait cycles'
    between "$(total wait_cycles --function sleeps --inclusive)" 499000 500000
    regresses sleeps 1 100
    contains "$output" 'wait_cycles grew'
    hide sleeps 2
    cyclometer check
    hide sleeps 100 'limits = cycles=1%, wait_cycles=1000000'
    cyclometer check
}

@test "a loop that runs for a fixed time gets a warning, and can be gated per call or visit" {
    hide for_fixed_time 5000
    run -0 cyclometer check --update
    contains "$output" '[clock_loop]'
    regresses for_fixed_time 5000 10000 'region = round' 'per = visit' 'limits = instructions=1%'
    contains "$output" 'instructions grew by 10,000 '
    regresses for_fixed_time 5000 10000 'function = work' 'region = round' 'per = call'
    hide for_fixed_time 5000 'per = call'
    run -2 cyclometer check
    contains "$output" 'needs a function'
}

@test "limits can be on calls and on system calls" {
    regresses allocates 10 11 'function = malloc' 'limits = calls=0'
    contains "$output" 'calls grew by 1 '
    regresses allocates 10 13 'limits = syscalls=2'
    contains "$output" 'syscalls grew by 3 '
}

@test "layouts = N passes what is within their spread, and fails what is beyond it" {
    keys=('function = by_address' 'untimed = yes')
    hide by_address 2000 "${keys[@]}"
    cyclometer check --update
    hide by_address 2001 "${keys[@]}"
    run cyclometer check --format json
    [[ $(field '.benchmarks[0].result') != passed ]]

    hide by_address 2000 "${keys[@]}" 'layouts = 6'
    cyclometer check --update
    hide by_address 2001 "${keys[@]}" 'layouts = 6'
    run -0 cyclometer check --format json
    equal "$(field '.benchmarks[0] | [.result, .layouts]')" '["passed",6]'
    hide by_address 3100 "${keys[@]}" 'layouts = 6'
    run -1 cyclometer check
    contains "$output" 'beyond the spread of 6 layouts'
}

@test "a warning that spoils the figure breaks a benchmark, unless the suite accepts it" {
    hide forks 1
    run -1 cyclometer check --update
    contains "$output" 'accept = refused_process'
    [ ! -e cyclometer.baseline.json ]
    hide forks 1 'accept = Refused_Process'
    cyclometer check --update
    hide forks 1 'accept = refused_proces'
    run -2 cyclometer check
    contains "$output" "Did you mean 'refused_process'"

    hide leaves_early 1 'region = early'
    run -1 cyclometer check --update
    hide leaves_early 1
    cyclometer check --update
}

@test "diff claims no other instructions when only debug information differs" {
    cp "$(guest merged.c -static)" program
    cyclometer run -q -o old.db ./program
    strip --strip-debug program
    cyclometer run -q -o new.db ./program
    run -0 cyclometer diff old.db new.db
    contains "$output" 'Every total is equal'
}

@test "diff marks a line whose pairing is in doubt" {
    loop() { echo "for (int i = 0; i < $1; i++) s = i;"; }
    printf '%s\n' 'volatile int s;' 'int main(void) {' "$(loop 1000)" "$(loop 5000)" '}' >old.c
    printf '%s\n' 'volatile int s;' 'int main(void) {' "$(loop 5000)" "$(loop 1100)" '}' >new.c
    for side in old new; do
        cp $side.c a.c && gcc -O1 -g a.c && cyclometer run -q -o $side.db ./a.out
    done
    run -0 cyclometer diff old.db new.db --function main
    contains "$output" 'a.c:3 ?'
}

@test "many short threads do not multiply the profile, and their totals stay exact" {
    skip_if_sanitized
    cyclometer run -q --untimed "$(guest scoped.cpp)" 400
    smaller=$(stat -c %s cyclometer.db)
    cyclometer run -q --untimed "$(guest scoped.cpp)" 1200
    between "$(stat -c %s cyclometer.db)" "$smaller" $((smaller * 5 / 4))
    equal "$(row 'thread 1100' instructions --by thread)" "$(row 'thread 20' instructions --by thread)"
    equal "$(cyclometer report --function malloc --by thread --format json | jq '[.rows[].instructions] | add')" \
        "$(total instructions --function malloc)"
}

@test "a suite keeps ; inside quotes, and takes several variables on a line" {
    cat >cyclometer.ini <<'END'
[b]
command = /bin/sh -c 'test "$A|$B|$C|$D" = "1|a=1,b=2|x, E=y|p ; q" ; exit $?' ; a comment
env = A=1, B=a=1,b=2, C="x, E=y", "D=p ; q"
END
    cyclometer check --update
}

@test "a broken benchmark keeps its JUnit class, and Bencher's version 1 has the CPU as a parameter" {
    build gated
    printf '%s\n' '[b]' 'command = ./gated' >cyclometer.ini
    run -0 cyclometer check --update --format bencher-v1
    equal "$(field '.b[0] | [.parameters.cpu, (.measures.cycles.value | type)]')" '["zen5","number"]'
    build gated -DSTATUS=3
    contains "$(cyclometer check --format junit)" 'classname="zen5"'
    rm gated
    contains "$(cyclometer check --format junit)" 'classname="zen5"'
}

@test "a program is told that it runs on Valgrind only with --as-valgrind" {
    printf '%s\n' '#include <valgrind/valgrind.h>' 'int main(void) { return RUNNING_ON_VALGRIND; }' >v.c
    gcc v.c
    run -0 cyclometer run -q ./a.out
    run -1 cyclometer run -q --as-valgrind ./a.out
    printf '%s\n' '[b]' 'command = ./a.out' 'as_valgrind = yes' 'exit_status = 1' >cyclometer.ini
    cyclometer check --update
}

@test "exports name the program where a viewer can find it" {
    build gated
    cyclometer run -q ./gated
    contains "$(cyclometer export --format callgrind)" "$(realpath gated)"
    cyclometer export --format pprof | gunzip | grep -aqF "$(realpath gated)"
}
