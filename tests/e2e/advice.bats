# Tested advice, the timeline, and reports by field, visit and time.
# shellcheck disable=SC2016 # the dollars are jq's, and the backquotes are text
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cyclometer run -q --explain -o fields.db "$(guest fields.c -static)"
    cyclometer run -q --explain -o visits.db "$(guest fields.c -static)" visits=60
    cyclometer run -q -o own.db "$(guest own_lines.cpp -static)"
}

kernels() {
    grep -qw fma /proc/cpuinfo || skip "the host has no AVX2 and FMA"
    make -s -C "$ROOT" BUILD="$BUILD" "$BUILD/accuracy/advice"
    kernels=$BUILD/accuracy/advice
}

# finding KERNEL FILTER [OPTION...]: from what explain says of one kernel on Zen 3.
finding() {
    cyclometer run -q --cpu zen3 --measure kernel "$kernels" "$1"
    cyclometer explain --format json "${@:3}" 2>/dev/null | jq -c ".findings[0] | $2"
}

# rows PROFILE FILTER OPTION...
rows() {
    cyclometer report "$BATS_FILE_TMPDIR/$1.db" --format json "${@:3}" | jq -c "$2"
}

@test "each slow kernel's first advice is its fix, which kept to its bound on a Zen 3; tuned ones get none" {
    skip_if_sanitized
    kernels
    BUILD=$BUILD "$ROOT/tests/accuracy/advice/compare" "$kernels" zen3 "$ROOT/tests/accuracy/advice/zen3.csv" >table
    equal "$(awk 'NR > 1 && $2 != $3' table)" ""
    equal "$(awk 'NR > 1 && $2 != "none" && !($6 > 0 && $6 <= 1.5)' table)" ""
    equal "$(wc -l <table)" 29
}

@test "a locked add is blamed, and its bound is what the lock costs" {
    kernels
    equal "$(finding atomics '[.advice[0].name, (.facts[1] | test("bound by locked instructions.*`lock add"))]')" '["lock",true]'
    # 102,400 locked adds of 7 cycles each, which would then take a cycle or two.
    between "$(finding atomics '.advice[0].saves_at_most / 102400')" 5 6
}

@test "a kernel at the peak has its operations a cycle, and no advice" {
    kernels
    # Two pipes, each with eight multiply-adds.
    equal "$(finding gemm '[(.flops_per_cycle | round), .share_of_peak > 0.98, .advice, .verdict]')" \
        '[32,true,[],"No change is likely to help, short of doing less work."]'
}

@test "two limits that hide each other tie" {
    cyclometer run -q --explain --cpu zen3 --measure tied "$(guest bound_loops.c -static)"
    run -0 cyclometer explain
    contains "$output" "Two limits tie"
    equal "$(cyclometer explain --format json 2>/dev/null | jq -c '[.findings[0].advice[].name | split("+") | sort]')" '[["chain","divide"]]'
}

@test "the headline is the largest cause" {
    for profile in fields own; do
        cause=$(cyclometer explain "$BATS_FILE_TMPDIR/$profile.db" --format json | jq -r '.findings[0] | "\(.cause) \(.function)"')
        equal "${cause%% *}" "$(rows $profile '.total | to_entries | map(select(.key | test("^stall|retiring"))) | max_by(.value).key' \
            --function "${cause#* }" | tr -d '"')"
    done
}

@test "the timeline has each instruction's times, its misses and its ports" {
    kernels
    # An add of floats takes 3 cycles on a Zen 3, and each waits for the last.
    equal "$(finding sum '[.timeline.instructions[] | select(.text | startswith("vaddss")) | .finished] | [.[1] - .[0], .[2] - .[1]]' --timeline)" '[3,3]'
    equal "$(finding sum '.timeline.instructions | all(.renamed <= .started and .started <= .finished and .finished <= .retired)' --timeline)" true
    equal "$(finding gemm '[.timeline.ports[] | select(.name | test("fp[01]")) | .cycles_per_round | round]' --timeline)" '[6,6]'
    equal "$(finding list '[.timeline.instructions[] | select(.text | contains("ptr")) | .events | index("from L3") != null] | unique' --timeline)" '[true]'
    run -0 cyclometer explain --timeline
    contains "$(tr -s ' ' <<<"$output")" "instruction rename start retire misses"
}

@test "members have their own loads and stores, on the heap and in a variable" {
    filter='[.rows[] | select(.field and .loads + .stores > 40) | [.field, .offset, .size, .loads, .stores]] | sort'
    equal "$(rows fields "$filter" --by field --region heap)" \
        '[["particle.flags",80,4,20000,0],["particle.name[]",16,48,0,48],["particle.speed.along",64,8,20000,0],["particle.x",0,8,20000,20000]]'
    equal "$(rows fields "$filter | map(.[0])" --by field --region variable)" '["fixed[].flags","fixed[].speed.along","fixed[].x"]'
}

@test "fields add up to their object, and objects to the run" {
    sums='[.rows | group_by(.data // .name)[] | [(.[0].data // .[0].name),
        (map(.loads) | add), (map(.stores) | add), (map(.l1d_read_misses) | add), (map(.late_prefetches) | add),
        (map(.stall_memory) | add * 100 | round)]]'
    equal "$(rows fields "$sums" --by field)" "$(rows fields "$sums" --by data)"
    equal "$(rows fields '[.rows[].stall_memory] | add | round' --by data)" "$(rows fields '.total.stall_memory | round')"
    equal "$(rows fields '[.rows[].late_prefetches] | add' --by data)" \
        "$(sqlite3 "$BATS_FILE_TMPDIR/fields.db" 'SELECT sum(late_prefetches) FROM by_access')"
}

@test "where the type is unknown, rows are offsets and say so" {
    equal "$(rows fields '.rows[0] | [.field, .stores, (.name | test("^\\+[0-9]+ of each 24 bytes \\(type unknown\\)$"))]' --by field --region bytes)" '[null,20000,true]'
}

@test "the layout has hot, cold and unused members, and holes" {
    equal "$(cyclometer explain "$BATS_FILE_TMPDIR/fields.db" --region heap --format json | jq -c '[.findings[0].layouts[0].members[] | [.name, .use]]')" \
        '[["x","hot"],["y","unused"],["name","cold"],["speed","hot"],["flags","hot"],[null,"hole"],["history","unused"]]'
    run -0 cyclometer explain "$BATS_FILE_TMPDIR/fields.db" --region heap
    contains "$output" "+64    ████████████████████····░░░░"
    contains "$output" 'Try: keeping `x`, `speed` and `flags` apart'
}

@test "each visit has a row, in order, and they add up" {
    equal "$(rows visits '.rows[0].cycles as $usual | [.rows[] | select(.cycles > 3 * $usual) | .first]' --by visit --region step)" '[20,21,22,23,24,25,26,27,28,29]'
    equal "$(rows visits '[.rows[].instructions] | add' --by visit --region step)" "$(rows visits .total.instructions --region step)"
    run -2 cyclometer report "$BATS_FILE_TMPDIR/visits.db" --by visit --function probe
    contains "$output" "--measure"
}

@test "many visits share a bounded number of rows, and their kinds are still told apart" {
    cyclometer run -q "$(guest fields.c -static)" visits=601
    equal "$(cyclometer report --by visit --region step --format json | jq -c '[(.rows | length), .rows[1].first, .rows[1].visits, .rows[-1].visits]')" '[151,4,4,1]'
    equal "$(cyclometer explain --format json | jq -c '.findings[0] | [.slow.visits, .slow.first, .slow.last, .quick.visits]')" '[100,20,569,501]'
}

@test "the two kinds of visit are explained apart" {
    run -0 cyclometer explain "$BATS_FILE_TMPDIR/visits.db" --region step
    contains "$output" "Visits 20 to 29 each take"
    [[ $output != *"an array"* ]]
    equal "$(cyclometer explain "$BATS_FILE_TMPDIR/visits.db" --region step --format json | jq -c '[.findings[1:][] | [(.heading | test("slow visits")), .cause]]')" \
        '[[true,"stall_memory"],[false,"stall_dependency"]]'
}

@test "periods add up to the run, and show when it was slow" {
    equal "$(rows visits '[([.rows[].cycles] | add | round), ([.rows[].instructions] | add), (.rows | length <= 64)]' --by time)" \
        "$(rows visits '[(.total.cycles | round), .total.instructions, true]')"
    # The slow visits are those from a third to a half of the way through.
    between "$(rows visits '.total.instructions as $all | .rows[8:] | max_by(.l1d_read_misses).first / $all' --by time)" 0.33 0.55
}

@test "--own-lines gives a header's code to the line that used it" {
    line=own_lines.cpp:$(grep -n '// the line$' "$ROOT/tests/e2e/programs/own_lines.cpp" | cut -d: -f1)
    contains "$(rows own '.rows[0].file' --by line)" /usr/include/
    equal "$(rows own '.rows[0] | [.name, .instructions > 200 * 3900 * 4]' --by line --own-lines)" "[\"$line\",true]"
    equal "$(rows own '[.rows[].instructions] | add' --by line --own-lines)" "$(rows own .total.instructions)"
    equal "$(rows own '.rows[0].name' --own-lines --short-names)" '"total_of"'
    run -0 cyclometer annotate "$BATS_FILE_TMPDIR/own.db" --own-lines --function total_of
    [[ $output == *"$line"* && $output != *stl_* && $output != *predefined_ops* ]]
    run -0 cyclometer explain "$BATS_FILE_TMPDIR/own.db" --short-names
    contains "$output" "1. The loop in total_of at $line takes"
    cyclometer run -q --set l1d.size=24K "$(guest own_lines.cpp -static)"
    run -0 cyclometer diff --force --own-lines "$BATS_FILE_TMPDIR/own.db" cyclometer.db
    [[ $output == *"$line"* && $output != *predefined_ops* ]]
}

@test "ns is cycles at the model's clock, and listings refuse what instructions lack" {
    equal "$(rows own '[.total, .rows[0] | .cycles / .ns * 1000 | round]' --events ns,cycles)" '[4000,4000]'
    run -0 cyclometer diff "$BATS_FILE_TMPDIR/own.db" "$BATS_FILE_TMPDIR/own.db" --fail-above ns=0
    run -1 cyclometer diff "$BATS_FILE_TMPDIR/own.db" "$BATS_FILE_TMPDIR/visits.db" --fail-above ns=1%
    for event in ns elapsed_cycles; do
        run -2 cyclometer annotate "$BATS_FILE_TMPDIR/own.db" --events $event
        contains "$output" "instructions have no $event"
    done
}

@test "pages of 2M take the TLB misses and faults of large data away" {
    for size in 4K 2m; do
        cyclometer run -q -o $size.db --set memory.page_size=$size "$(guest fields.c -static)" visits=30
    done
    # 4M of table is 1,024 pages, and holds one whole huge page or two.
    between "$(($(total page_faults 4K.db) - $(total page_faults 2m.db)))" 511 1023
    between "$(total dtlb_misses 2m.db --region step)" 0 "0.55 * $(total dtlb_misses 4K.db --region step)"
    run -125 cyclometer run --set memory.page_size=8K "$(guest fields.c -static)"
}

@test "a profile with no samples says that nothing was tested, and one with bad samples is damaged" {
    run -0 cyclometer explain "$ROOT/tests/fixtures/format-1.db"
    contains "$output" "No advice was tested"
    cp "$BATS_FILE_TMPDIR/own.db" cyclometer.db
    sqlite3 cyclometer.db "UPDATE slice SET outcomes = x'0102'"
    run -2 cyclometer explain
    contains "$output" damaged
}
