# run --measure and --untimed, against a full run of the same program.
load common

CACHE_EVENTS='.total | del(.cycles, .elapsed_cycles, .retiring) | with_entries(select(.key | startswith("stall_") | not))'

setup_file() {
    export X86 ARM
    X86=$(guest measured.cpp -pthread)
    ARM=$(GUEST_CC=aarch64-linux-gnu-g++ guest measured.cpp -pthread -static -idirafter /usr/include)
    for isa in X86 ARM; do
        run -7 cyclometer run -q -o "$BATS_FILE_TMPDIR/$isa.db" --between recursive,thrower "${!isa}"
    done
}

# counts PROFILE [REPORT OPTION...]: every event that does not depend on time.
counts() {
    cyclometer report "$@" --format json | jq -ec "$CACHE_EVENTS"
}

# agrees X86|ARM NAME [REPORT OPTION...]: measuring NAME gives what those options find in the full run.
agrees() {
    local full=$BATS_FILE_TMPDIR/$1.db
    run -7 cyclometer run -q --between recursive,thrower --measure "$2" --warm-up all "${!1}"
    equal "$(counts cyclometer.db --region "$2")" "$(counts "$full" "${@:3}")"
    between "$(total cycles --region "$2") / $(total cycles "$full" "${@:3}")" 0.999 1.001
}

@test "a bookmarked region has a full run's counts, on both instruction sets" {
    agrees X86 kernel --region kernel
    agrees ARM kernel --region kernel
}

@test "so have a region from --between, and those of client requests" {
    agrees X86 recursive,thrower --region recursive,thrower
    agrees X86 instrumentation --region instrumentation
    agrees X86 dumped --region dumped
    agrees ARM dumped --region dumped
}

@test "so has a region on several threads" {
    agrees X86 threaded --region threaded
}

@test "a function is measured until it returns, throws or jumps out, whatever it calls" {
    for function in recursive tail_caller thrower jumper on_own_stack; do
        agrees X86 $function --function $function --inclusive
    done
}

@test "likewise where calls push nothing" {
    for function in recursive tail_caller thrower jumper; do
        agrees ARM $function --function $function --inclusive
    done
}

@test "a short warm-up gives the same instructions, and the same bytes on one core" {
    run -7 cyclometer run -q --measure kernel --warm-up 1000000 "$X86"
    run -7 taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" \
        cyclometer run -q -o alone.db --measure kernel --warm-up 1000000 "$X86"
    cmp cyclometer.db alone.db
    equal "$(total instructions)" "$(total instructions "$BATS_FILE_TMPDIR/X86.db" --region kernel)"
    between "$(total cycles) / $(total cycles "$BATS_FILE_TMPDIR/X86.db" --region kernel)" 0.98 1.02
}

@test "with no warm-up the data is cold, and a warning says so" {
    run -7 cyclometer run --measure kernel --warm-up 0 "$X86"
    contains "$output" "after a longer warm-up"
    between "$(total l3_misses)" 100 5000
}

@test "counted and skipped instructions add up to the full run's" {
    run -7 cyclometer run --between recursive,thrower --measure kernel "$X86"
    contains "$output" "Only 'kernel' was measured"
    equal "$(sqlite3 cyclometer.db 'SELECT skipped_instructions + instructions FROM run, total')" \
        "$(total instructions "$BATS_FILE_TMPDIR/X86.db")"
}

@test "--visits stops the program, with a complete profile" {
    run -0 cyclometer run -q --measure kernel --visits 2 "$X86"
    equal "$(sqlite3 cyclometer.db 'SELECT complete, ending, visits FROM run, by_region WHERE name = "kernel"')" \
        "1|stopped after 2 visits|2"
    equal "$(cyclometer report --function branchy --format json | jq '.rows[0].calls')" 2
}

@test "asking for what was skipped gets a message" {
    run -7 cyclometer run -q --measure kernel "$X86"
    run -1 cyclometer report --function set_up
    contains "$output" "did not run inside 'kernel'"
    run -1 cyclometer report --region everything
    contains "$output" "it began outside 'kernel'"
    run -2 cyclometer report --callers main
    contains "$output" "run without --measure"
    equal "$(total instructions --region inner)" "$(total instructions "$BATS_FILE_TMPDIR/X86.db" --region inner)"
}

@test "a name that is never reached is an error, and leaves the last profile" {
    run -7 cyclometer run -q --measure kernel "$X86"
    cp cyclometer.db before.db
    run -125 cyclometer run --measure never_called "$X86"
    contains "$output" "never reached it"
    run -125 cyclometer run --measure kernal "$X86"
    contains "$output" "no region or function of that name"
    run -125 cyclometer run --measure only_inlined "$X86"
    contains "$output" "it is inlined"
    cmp cyclometer.db before.db
    run -125 cyclometer run --visits 2 "$X86"
    run -125 cyclometer run --measure kernel --warm-up lots "$X86"
}

@test "--explain names data that was allocated while skipping" {
    run -7 cyclometer run -q --explain --measure kernel "$X86"
    contains "$(cyclometer report --by data --format json | jq -r '.rows[0].name')" "heap from main (measured.cpp:"
}

@test "diff will not compare unlike runs" {
    run -7 cyclometer run -q -o a.db --measure kernel "$X86"
    run -7 cyclometer run -q -o b.db --measure kernel --warm-up 1000 "$X86"
    run -7 cyclometer run -q -o c.db --measure kernel --untimed "$X86"
    run -2 cyclometer diff a.db "$BATS_FILE_TMPDIR/X86.db" --region kernel
    contains "$output" "different parts of the run"
    run -2 cyclometer diff a.db b.db
    contains "$output" "warmed on 1,000 instructions"
    run -2 cyclometer diff a.db c.db
    contains "$output" "only the old run was timed"
    run -0 cyclometer diff c.db c.db --fail-above instructions=0
}

@test "sweep and check measure too" {
    local expected
    expected=$(total instructions "$BATS_FILE_TMPDIR/X86.db" --region kernel)
    cyclometer sweep --measure kernel --vary l2.size=256K,1M --format json "$X86" >sweep.json
    equal "$(jq -c '[.rows[].instructions]' sweep.json)" "[$expected,$expected]"

    printf '[a]\ncommand = %s\nmeasure = kernel\nexit_status = 7\n' "$X86" >cyclometer.ini
    printf '[b]\ncommand = %s\nmeasure = kernel\nvisits = 3\nwarm_up = all\nuntimed = yes\n' "$X86" >>cyclometer.ini
    cyclometer check --update
    equal "$(cyclometer check --format json | jq -c '[.benchmarks[].total | .instructions, has("cycles")]')" \
        "[$expected,true,$expected,false]"
}

@test "--untimed has a full run's counts, instruction by instruction" {
    local sql='SELECT module, address, instructions, mispredicts, l1i_misses, l1d_read_misses, l1d_write_misses,
        l2_misses, l3_misses, dtlb_misses FROM by_instruction'
    for isa in X86 ARM; do
        run -7 cyclometer run -q --untimed --between recursive,thrower "${!isa}"
        cmp <(sqlite3 cyclometer.db "$sql") <(sqlite3 "$BATS_FILE_TMPDIR/$isa.db" "$sql")
    done
}

@test "an untimed profile shows no cycles anywhere, and says why when asked for them" {
    run -7 cyclometer run --untimed --measure kernel "$X86"
    contains "$output" "The run was untimed"
    for command in report 'report --tree' 'report --format json' 'report --by line --format csv' annotate \
        'export --format callgrind'; do
        # shellcheck disable=SC2086 # several words
        run -0 --separate-stderr cyclometer $command
        contains "$output" instructions
        [[ $(grep -v "^event: wait_cycles" <<<"${output//\"wait_cycles/}" | tr " ," "\n" | grep -vx wait_cycles) != *cycles* ]]
    done
    for command in 'report --events cycles' 'annotate --events stall_memory' explain; do
        # shellcheck disable=SC2086 # several words
        run -2 cyclometer $command
        contains "$output" "without --untimed"
    done
    run ! sqlite3 cyclometer.db 'SELECT cycles FROM total'
    run -125 cyclometer run --untimed --events cycles "$X86"
}
