# cyclometer sweep
load common

# rows_equal_runs KEY RUN_OPTION_PREFIX VALUES PROGRAM...: with input from the file `input`.
rows_equal_runs() {
    local key=$1 prefix=$2 values=$3 row=0
    shift 3
    # shellcheck disable=SC2002 # a pipe cannot be rewound
    cat input | cyclometer sweep --vary "$key=$values" --format json "$@" >sweep.json
    for value in ${values//,/ }; do
        cyclometer run -q "$prefix$value" "$@" <input >/dev/null
        equal "$(jq -c ".rows[$row] | del(.name, .settings, .cpu, .accuracy, .ns, .complete, .warnings)" sweep.json)" \
            "$(cyclometer report --format json | jq -c .total)"
        row=$((row + 1))
    done
    jq -e '.rows[0].cycles != .rows[1].cycles' sweep.json
}

transpose() {
    guest samples/transpose.c -static
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    seq 15000 >input
}

@test "each geometry's row equals its own run" {
    rows_equal_runs l1d.size --set=l1d.size= 3K,48K "$(transpose)" 64
}

@test "a sweep that skips the pipeline has the misses of a timed one" {
    events=loads,l1i_misses,l1d_read_misses,l1d_write_misses,l2_misses,l3_misses,dtlb_misses,split_accesses
    misses() {
        cyclometer sweep --vary l2.size=64K,1M --events "$1" --format json "$(guest data_objects.cpp -static)" |
            jq -c '.rows[] | del(.cycles)'
    }
    equal "$(misses $events)" "$(misses $events,cycles)"
}

@test "each CPU's row equals its own run, with the same piped input" {
    rows_equal_runs cpu --cpu= skylake,zen5 /usr/bin/cksum
}

@test "each layout's row equals its own run, and the range covers them" {
    rows_equal_runs layout --layout= 1,2,3 "$(transpose)" 64
    jq -e '[.rows[].cycles] as $all | .ranges[0] | .least.cycles == ($all | min) and .most.cycles == ($all | max)' sweep.json
}

@test "geometries share one execution, whose output goes to standard error" {
    run -0 --separate-stderr cyclometer sweep --vary l2.size=256K,1M --vary ' L2.Ways = 4, 8' --events l2_misses \
        --format csv -- /bin/sh -c 'echo ran >>log; echo hello'
    equal "$(cat log)" ran
    # shellcheck disable=SC2154 # bats sets it
    equal "$stderr" hello
    equal "$(cut -d, -f1,2 <<<"$output" | tr -d '\r' | xargs)" "l2.size,l2.ways 256K,4 256K,8 1M,4 1M,8"
}

@test "rows can show a region, or be split by function" {
    run -0 cyclometer sweep --vary l2.size=128K,1M --set prefetch.enabled=no --set l2.policy=lru --region 256K \
        --by function --format json "$(guest samples/list_walk.c -static)"
    equal "$(jq -c '[.rows[].rows[] | select(.name == "walk") | .l2_read_misses / 1000 | floor]' <<<"$output")" "[131,0]"
    run -0 cyclometer sweep --vary l1d.size=24K --region 16K --events loads --format csv "$(guest samples/list_walk.c -static)"
    contains "$output" 24K,131073
}

@test "an input that never ends holds up no program that does not read it" {
    mkfifo endless
    run -0 timeout 60 cyclometer sweep --vary layout=1,2 "$(transpose)" 2 <>endless
    contains "$output" "Over 2 layouts, cycles range from"
}

@test "profiles are kept only if asked for" {
    mkdir scratch
    TMPDIR=scratch cyclometer sweep --vary l1d.ways=4,12 "$(transpose)" 2
    rmdir scratch
    cyclometer sweep --vary l1d.ways=4,12 -o kept "$(transpose)" 2
    cyclometer report kept/2.db
}

@test "a bad value is named before anything runs" {
    run -2 cyclometer sweep --vary l2.size=1M,1000 /bin/sh -c 'echo >ran'
    contains "$output" "l2.size is 1000"
    [ ! -e ran ]
    run -2 cyclometer sweep --vary layout=first "$(transpose)" 2
    contains "$output" "'first'"
    run -2 cyclometer sweep --vary l2.size "$(transpose)" 2
    contains "$output" "KEY=A,B,C"
    run -2 cyclometer sweep "$(transpose)" 2
    contains "$output" "--vary"
}

@test "a program that crashes gives no table" {
    run -2 cyclometer sweep --vary l1d.ways=4,12 "$(guest null_store.c -static)"
    contains "$output" SIGSEGV
}

# settings_and FILTER: for each row of the sweep in sweep.json, the values that were varied and one figure.
settings_and() {
    jq -c "[.rows[] | [.settings[], $1]]" sweep.json
}

@test "programs, arguments and variables each get their rows" {
    cp "$(guest fields.c -static)" once
    cp "$(guest fields.c -static -DFACTOR=2)" twice
    per_visit='(.stores / 1000 | round)'
    cyclometer sweep --vary program=./once,./twice --vary arg=1,3 --region counted --format json -- 'count={}' >sweep.json
    equal "$(settings_and "$per_visit")" '[["./once","1",1],["./once","3",3],["./twice","1",2],["./twice","3",6]]'
    cyclometer sweep --vary program=./once,./twice --region counted --format json -- ./once count=5 >sweep.json
    equal "$(settings_and "$per_visit")" '[["./once",5],["./twice",10]]'
    cyclometer sweep --vary arg=count=2,count=4 --region counted --format json ./once >sweep.json
    equal "$(settings_and "$per_visit")" '[["count=2",2],["count=4",4]]'
    cyclometer sweep --vary ENV.Count=7,9 --region counted --format json ./once >sweep.json
    equal "$(settings_and "$per_visit")" '[["7",7],["9",9]]'
    run -2 cyclometer sweep --vary program=./once,./missing
    contains "$output" missing
    run -2 cyclometer sweep --vary env.=1 ./once
    contains "$output" "name the variable"
}

@test "CPUs are compared in nanoseconds, across instruction sets, and unchecked ones say so" {
    x86=$(guest fields.c -static) arm=$(GUEST_CC=aarch64-linux-gnu-gcc guest fields.c -static)
    cyclometer sweep --vary cpu=zen3,goldencove,neoverse-n1 --vary "program=$x86,$arm" --format json -- count=1 >sweep.json
    equal "$(jq -c '[.rows[] | [.cpu, (.cycles / .ns * 10 | round)]][:2]' sweep.json)" '[["zen3",35],["goldencove",49]]'
    equal "$(jq -c '[.rows[2:][] | .settings[]]' sweep.json)" "[\"neoverse-n1\",\"$arm\"]"
    run -0 cyclometer sweep --vary cpu=zen3,goldencove "$x86" count=1
    contains "$(tr -s ' ' <<<"$output")" "cpu ns change cycles"
    contains "$output" "goldencove at 4.9 GHz: Not checked against hardware."
    run -2 cyclometer sweep --vary cpu=zen3,zen5 --vary "program=$x86,$arm"
    contains "$output" "has no partner"
}
