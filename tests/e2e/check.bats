#!/usr/bin/env bats
# Suites, baselines, shards, and the formats for other tools.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load gate

# suite LINE...
suite() {
    printf '%s\n' "$@" >cyclometer.ini
}

# A suite of three jobs with its baseline; then the program gets 2% slower.
regress() {
    build gated
    suite 'command = ./gated' '[whole]' 'cpus = zen5, skylake' '[steady]' 'function = steady'
    cyclometer check --update >/dev/null
    build gated -DROUNDS=52000
}

@test "a 2% slowdown fails the check, naming the function and line, until the baseline is updated" {
    regress
    run -1 cyclometer check --format json
    equal "$(field '[.benchmarks[] | .name, .cpu, .result] | join(" ")')" \
        'steady zen5 passed whole zen5 regressed whole skylake regressed'
    run -1 cyclometer check
    contains "$output" "in chain, at $(line_of 'REPEAT(ROUNDS'): more instructions (+6,000)"
    cyclometer check --update
    cyclometer check
    build gated
    run -0 cyclometer check
    contains "$output" "whole on zen5: improved"
}

@test "a benchmark's function includes its callees, and its limits replace the suite's" {
    build gated
    suite 'command = ./gated' 'limits = instructions=0' '[with]' 'function = work' \
        '[without]' 'function = work' 'inclusive = no' '[misses]' 'limits = l2_misses=0'
    cyclometer check --update
    build gated -DSTRIDE=4096
    run -1 cyclometer check --format json
    equal "$(field '[.benchmarks[].result]')" '["regressed","passed","passed"]'
    build gated -DROUNDS=50001
    run -1 cyclometer check --format json
    equal "$(field '[.benchmarks[].result]')" '["passed","regressed","passed"]'
}

@test "a benchmark can lie between two functions" {
    build gated
    suite '[span]' 'command = ./gated' 'between = steady, chain'
    run -0 cyclometer check --update --format json
    between "$(field '.benchmarks[0].total.instructions')" 150002 150005
}

@test "a function too small for the baseline is still named when it grows" {
    build gated -DROUNDS=1
    suite '[whole]' 'command = ./gated'
    cyclometer check --update
    run -1 grep '"chain"' cyclometer.baseline.json
    build gated -DROUNDS=1000
    run -1 cyclometer check
    contains "$output" "in chain, at $(line_of 'REPEAT(ROUNDS'): new, or too small for the baseline"
}

@test "a benchmark that fails or measures nothing fails the check, and no update records it" {
    regress
    cp cyclometer.baseline.json before
    build quitter -DSTATUS=3
    suite 'command = ./gated' '[a]' 'command = ./quitter' '[b]' 'command = ./missing' '[c]' 'input = missing' \
        '[d]' 'region = empty' '[e]' 'function = absent' '[f]' 'max_instructions = 100' \
        '[g]' 'command = ./gated < file' '[h]' 'command = ./quitter' 'exit_status = 3'
    run -1 cyclometer check --update --jobs 2 --format json
    equal "$(field '[.benchmarks[] | select(.result == "broken").name] | add')" abcdefg
    contains "$(field '.benchmarks[0].failure')" "exited with status 3"
    contains "$(field '.benchmarks[3].failure')" "measured nothing"
    cmp before cyclometer.baseline.json
}

@test "what a failing benchmark said is quoted" {
    suite '[list]' 'command = ls "no such file"'
    run -1 cyclometer check
    contains "$output" "cannot access 'no such file'"
}

@test "with no baseline, or one of another model or function, it fails and says how to make one" {
    build gated
    suite '[one]' 'command = ./gated'
    run -1 cyclometer check
    contains "$output" "cyclometer check --update"
    cyclometer check --update
    for change in 'function = steady' 'set = l2.size=512K' 'cold = yes'; do
        suite '[one]' 'command = ./gated' "$change"
        run -1 cyclometer check
        contains "$output" "Refresh it with: cyclometer check --update"
        cyclometer check --force
    done
}

@test "the baseline is the same from any folder, in any order of sections, with any number of jobs" {
    mkdir -p short a/longer/path scratch
    cp "$(guest samples/ci/words.c)" "$ROOT/samples/ci/words.txt" short
    cp short/* a/longer/path
    first=('[sort]' 'command = ./words --sort') second=('[hash]' 'command = ./words')
    (cd short && suite 'input = words.txt' "${first[@]}" "${second[@]}" && cyclometer check --update)
    (cd a/longer/path && suite 'input = words.txt' "${second[@]}" "${first[@]}")
    TMPDIR=$PWD/scratch cyclometer check a/longer/path/cyclometer.ini --update --jobs 2
    cmp short/cyclometer.baseline.json a/longer/path/cyclometer.baseline.json
    equal "$(ls scratch)" ""
    run -0 cyclometer check short/cyclometer.ini --format json --profiles kept
    equal "$(field '[.benchmarks[].comparison.identical]')" '[true,true]'
    equal "$(field '.benchmarks[1].total.cycles')" "$(total cycles kept/sort.zen5.db)"
}

@test "--only updates some benchmarks and keeps the rest" {
    regress
    cyclometer check --update --only 'st*'
    run -1 cyclometer check --only whole
    contains "$output" regressed
    run -2 cyclometer check --only nothing
}

@test "a suite and a model give the same baseline with CRLF, a BOM, other case and stray spaces" {
    build gated
    printf '%s\n' 'extends = zen5' '[l2]' 'size = 512K' >mine.ini
    suite 'cpus = skylake, mine.ini' '[hot]' 'command = ./gated' 'region = hot' 'limits = cycles=1%,l2_misses=0' \
        'set = l1d.size=32K,l1d.ways=8' 'cold = yes'
    cyclometer check --update --baseline clean.json
    for size in 32KB 32kib 32768; do
        printf '%s\r\n' $'\xef\xbb\xbf Extends = ZEN5 ' '' '[ L2 ]' '  SIZE=512 KB ' >mine.ini
        printf '%s\r\n' $'\xef\xbb\xbf CPUS=Skylake ,mine.ini ' '' ' [ Hot ] ; remark' $'\tCommand =  ./gated  # remark' \
            'REGION: "hot" ' 'Fail-Above = Cycles = 1 %' $'limits +=\xc2\xa0L2_MISSES=0' \
            "Set = L1D.Size = $size , l1d.ways=8" 'Cold = TRUE' >cyclometer.ini
        cyclometer check --update
        cmp clean.json cyclometer.baseline.json
    done
}

@test "a mistake in a suite gets its file, line and remedy" {
    refused() {
        suite '[one]' 'command = ./gated' "$1"
        run -2 cyclometer check
        contains "$output" "cyclometer.ini:3: "
        contains "$output" "$2"
    }
    refused 'fucntion = f' "Did you mean 'function'?"
    refused 'cycles = 1%' "limits = cycles="
    refused 'set = l2.sise=1M' "l2.size"
    refused 'limits = cycles=1,5%' "'5%' is not EVENT=LIMIT"
    refused 'cpus = zen9' "zen5"
    refused 'cpus = zen5, Zen5' "two of the CPUs"
    refused 'command = again' "given twice"
    refused '[ONE]' "already on line 1"
    refused '[two]' "has no command"
    refused 'just words' "KEY = VALUE"
    refused "input = $(printf '%0200d' 0)" "+="
}

@test "shards run by GNU parallel merge into the unsharded result, byte for byte" {
    regress
    printf '%s\n' '[broken]' 'command = ./missing' >>cyclometer.ini
    formats=(table markdown json junit bencher github)
    outputs() { for format in "${formats[@]}"; do echo "--write=$format=$1/$format"; done; }
    mkdir whole merged
    mapfile -t options < <(outputs whole)
    run -1 cyclometer check "${options[@]}"
    mapfile -t options < <(outputs merged)
    run -1 "$ROOT/samples/ci/with-parallel" 5 "${options[@]}"
    diff -r whole merged
    equal "$(find merged -type f -size +0 | wc -l)" ${#formats[@]}

    sed -i '/broken/,$d' cyclometer.ini
    cyclometer check --update --baseline whole.json
    "$ROOT/samples/ci/with-parallel" 2 --update
    cmp whole.json cyclometer.baseline.json
}

@test "a merge refuses a shard that is missing, repeated or from another suite" {
    regress
    cyclometer check --shard 1/2 --save 1.json
    cyclometer check --shard 2/2 --save 2.json
    run -2 cyclometer check --merge 1.json
    contains "$output" "a shard is missing"
    run -2 cyclometer check --merge 1.json 2.json 1.json
    contains "$output" "1.json repeats"
    echo 'seed = 1' >>cyclometer.ini
    run -2 cyclometer check --merge 1.json 2.json
    contains "$output" "another suite"
    run -2 cyclometer check --shard 0/2
}

@test "JUnit, Bencher and github-action-benchmark get their formats, with names kept as text" {
    build gated
    name='<a> & "b" | *c*'
    suite 'command = ./gated' 'function = chain' "[$name]"
    cyclometer check --update
    build gated -DROUNDS=52000
    printf '%s\n' '[lost]' 'command = ./missing' >>cyclometer.ini
    run -1 --separate-stderr cyclometer check --format bencher --write junit=out.xml --write github=out.json \
        --write markdown=out.md
    contains "$stderr" "over the limit"
    count=$((3 * 52000 + 2))
    equal "$(field 'to_entries[] | "\(.key) \(.value.instructions.value)"')" "$name/zen5 $count"
    equal "$(jq -r '.[1] | "\(.name) \(.value) \(.unit)"' out.json)" "$name/zen5/instructions $count instructions"
    equal "$(xmllint --xpath 'string(//testcase[failure]/@name)' out.xml)" "$name"
    equal "$(xmllint --xpath 'concat(//@tests, //@failures, //@errors, count(//error))' out.xml)" 2111
    contains "$(<out.md)" '| \<a\> \& "b" \| \*c\* | zen5 |'
}

@test "an update replaces a damaged baseline, but not a newer one or another file" {
    regress
    sed -i '5i <<<<<<< HEAD' cyclometer.baseline.json
    run -2 cyclometer check
    contains "$output" "cyclometer.baseline.json:5: "
    cyclometer check --update
    sed -i 's/"format": 1/"format": 99/' cyclometer.baseline.json
    for option in --force --update; do
        run -2 cyclometer check $option
        contains "$output" "format 99"
    done
    run -2 cyclometer check --update --baseline cyclometer.ini
    contains "$output" "cyclometer.ini is not a Cyclometer baseline"
}

@test "a full disk leaves the earlier baseline and profile whole" {
    regress
    cyclometer check --save results.json
    cyclometer run -q ./gated
    before=$(cksum ./*)
    with_1k() { (ulimit -f 1 && "$@" 2>&1) | cat && return "${PIPESTATUS[0]}"; }
    run -2 with_1k cyclometer check --update --merge results.json
    contains "$output" "cannot write"
    run -1 with_1k cyclometer check --update
    run -125 with_1k cyclometer run --cpu skylake ./gated
    equal "$(cksum ./*)" "$before"
}

@test "a kill leaves the earlier baseline and profile whole, and no benchmark running" {
    regress
    cyclometer run -q ./gated
    build gated -DROUNDS=2000000000
    mkdir scratch
    before=$(cksum cyclometer.*)
    # A pipe ends only when every process that has it open is gone.
    TMPDIR=$PWD/scratch timeout --foreground -s KILL 0.5 cyclometer check --update --jobs 2 | timeout 60 cat
    equal "$(ls scratch)" ""
    timeout --foreground -s KILL 0.3 cyclometer run ./gated | cat
    equal "$(cksum cyclometer.*)" "$before"
}

# The fixtures are of samples/freestanding/chain.S: 1,000 rounds of four instructions, of which two are
# dependent multiplies of three cycles.

@test "a stored profile of every format opens" {
    for format in 1 2; do
        fixture=$ROOT/tests/fixtures/format-$format.db
        equal "$(sqlite3 -readonly "$fixture" 'PRAGMA user_version')" $format
        equal "$(total instructions "$fixture" --function work)" 4003
        between "$(total cycles "$fixture" --function work)" 6000 7500
        run -0 cyclometer report "$fixture" --by line --events instructions --format csv
        contains "$output" "chain.S:7,1000"
        cyclometer diff "$fixture" "$fixture" --fail-above cycles=0
    done
}

@test "a stored baseline of format 1 opens, and explains a regression" {
    sed 's/1000/1500/' "$ROOT/samples/freestanding/chain.S" >chain.S
    gcc -g -static -nostdlib -I"$ROOT/samples/freestanding" chain.S -o chain
    suite '[chain]' 'command = ./chain' 'function = work' 'cpus = zen5, skylake'
    run -1 cyclometer check --baseline "$ROOT/tests/fixtures/format-1.baseline.json" --force --format json
    equal "$(field '[.benchmarks[].comparison.functions[0] | .name, .old.instructions, .change.instructions]')" \
        '["work",4003,2000,"work",4003,2000]'
}
