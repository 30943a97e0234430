# run --explain, report --by data, and cyclometer explain.
load common

PLAIN_LRU=(--set prefetch.enabled=no --set l1d.policy=lru)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cyclometer run -q --explain -o wide.db "$(guest samples/transpose.c -static)" 512
    cyclometer run -q --explain -o objects.db "$(guest data_objects.cpp)"
    cyclometer run -q --explain -o loops.db "$(guest bound_loops.c -static)"
}

# explained NAME [OPTION...]: what explain says of a profile from setup_file.
explained() {
    cyclometer explain "$BATS_FILE_TMPDIR/$1.db" "${@:2}"
}

# loads_of NAME: the loads that read_lines made of the objects whose names contain NAME.
loads_of() {
    cyclometer report "$BATS_FILE_TMPDIR/objects.db" --by data --region read --function read_lines --format json |
        jq --arg name "$1" '[.rows[] | select(.name | contains($name)) | .loads] | add'
}

# place COMMENT: "(data_objects.cpp:N)", for the line that ends with the comment.
place() {
    echo "(data_objects.cpp:$(grep -n "// $1\$" "$ROOT/tests/e2e/programs/data_objects.cpp" | cut -d: -f1))"
}

@test "a 512-wide transpose is blamed on the destination, its stride and conflicts" {
    run -0 explained wide
    contains "$output" "writes destination with a 4096-byte stride"
    contains "$output" "L1D misses are conflict misses: each 64 lines that it touches fall in only 1 of the 64 sets"
    contains "$output" "from 4096 bytes to 4160"
}

@test "each memory instruction has its stride and its sets" {
    run -0 explained wide --accesses --function transpose
    contains "$(tr -s ' ' <<<"$output")" "destination 1,048,576 4096 1 16 12.5% 0 0 "
}

@test "a 513-wide transpose raises no alarm" {
    cyclometer run -q --explain "$(guest samples/transpose.c -static)" 513
    run -0 cyclometer explain
    contains "$output" "The loop in transpose"
    [[ $output != *conflict* && $output != *padding* ]]
}

@test "cold, capacity and conflict add up to every instruction's misses" {
    cyclometer report "$BATS_FILE_TMPDIR/wide.db" --by instruction --format json | jq -e '
        .total.l2_conflict > 0 and all(.rows[];
            .l1d_cold + .l1d_capacity + .l1d_conflict == .l1d_read_misses + .l1d_write_misses and
            .l2_cold + .l2_capacity + .l2_conflict == .l2_read_misses + .l2_write_misses)'
}

@test "recording with --explain changes no count" {
    cyclometer run -q "$(guest data_objects.cpp)"
    equal "$(cyclometer report "$BATS_FILE_TMPDIR/objects.db" --format json | jq -c '.total | to_entries | .[:22] + .[28:]')" \
        "$(cyclometer report --format json | jq -c '.total | to_entries')"
}

@test "data objects own every data miss, and all but the loads and stores of nothing" {
    run -0 sqlite3 "$BATS_FILE_TMPDIR/objects.db" '
        SELECT sum(d.l1d_read_misses) - t.l1d_read_misses, sum(d.l2_write_misses) - t.l2_write_misses,
               sum(d.dtlb_misses) - t.dtlb_misses, sum(d.l1d_conflict) - t.l1d_conflict,
               t.loads - sum(d.loads) BETWEEN 0 AND 100, t.stores - sum(d.stores) BETWEEN 0 AND 100
        FROM by_data AS d, total AS t'
    equal "$output" "0|0|0|0|1|1"
}

@test "variables and the stack are told apart" {
    equal "$(loads_of table)" 100
    equal "$(loads_of main::inner)" 110
    # Each of the 31 calls also loads its return address.
    equal "$(loads_of '[stack]')" $((120 + 31))
}

@test "heap blocks and mappings are named for the line that asked for them" {
    equal "$(loads_of "heap from main $(place calloc)")" 4000
    equal "$(loads_of "$(place realloc)")" 140
    equal "$(loads_of "$(place posix_memalign)")" 50
    equal "$(loads_of "$(place new)")" 60
    equal "$(loads_of "$(place vector)")" 170
    equal "$(loads_of "mmap from main $(place mmap)")" 180
    equal "$(loads_of "$(place wrapped) for main $(place wrapper)")" 190
    equal "$(loads_of "$(place pieces)")" 20
}

@test "memory that is freed and allocated again belongs to its new owner" {
    equal "$(loads_of "$(place reused)")" 3
    equal "$(loads_of "$(place first)")" null
}

@test "a block from new is counted once" {
    equal "$(sqlite3 "$BATS_FILE_TMPDIR/objects.db" "SELECT blocks, bytes FROM by_data WHERE name LIKE '%$(place new)'")" "1|3840"
}

@test "one field of a 64-byte struct uses an eighth of each line" {
    cyclometer run -q --explain "$(guest samples/particles.c -static)"
    use() {
        sqlite3 cyclometer.db "SELECT round(sum(line_use * loads) / sum(loads), 2) FROM by_access WHERE function = '$1' AND loads > 100"
    }
    equal "$(use array_of_structs)" 0.13
    equal "$(use struct_of_arrays)" 1.0
    run -0 cyclometer explain --function array_of_structs
    contains "$output" "reads particles with a 64-byte stride"
    contains "$output" "a struct of arrays"
}

@test "a list walk is a chain of misses, and its working set is the list" {
    # Built afresh, since a source file that is newer than its program is not quoted.
    gcc -O2 -g -I"$ROOT/include" "$ROOT/samples/list_walk.c"
    cyclometer run -q --explain ./a.out
    run -0 cyclometer explain --region 256K
    contains "$output" "the misses cost most at L2"
    contains "$output" "aligned_alloc(LINE, bytes)"
    contains "$output" "Each load waits for the one before"
    # The list and a line of the stack are just over 256K, and the next size that is counted is 17/16 of that.
    contains "$output" "The working set is 272K."
}

@test "the curve equals a fully associative simulation" {
    program=$(guest samples/transpose.c -static)
    cyclometer run -q --explain -o curve.db "$program" 100
    for lines in 1 7 112 768; do
        cyclometer run -q "${PLAIN_LRU[@]}" --set l1d.ways=$lines --set l1d.size=$((lines * 64)) "$program" 100
        equal "$(sqlite3 curve.db "SELECT sum(accesses) FROM by_reuse WHERE distance IS NULL OR distance >= $lines")" \
            $(($(total l1d_read_misses) + $(total l1d_write_misses)))
    done
}

# ALL_SAMPLES=1 adds the longest.
@test "L1D misses are within 1% of Cachegrind's on the samples" {
    skip_if_sanitized
    for sample in transpose list_walk particles ${ALL_SAMPLES:+matrix_multiply}; do
        program=$(guest "samples/$sample.c" -static)
        cyclometer run -q "${PLAIN_LRU[@]}" --set l1d.size=32K --set l1d.ways=8 "$program"
        ours=$(($(total l1d_read_misses) + $(total l1d_write_misses)))
        theirs=$(valgrind --tool=cachegrind --cache-sim=yes --D1=32768,8,64 --cachegrind-out-file=/dev/null "$program" 2>&1 |
            awk '/D1  misses/ { gsub(",", ""); print $4 }')
        echo "# note $sample: $ours against $theirs" >&3
        between "$ours" "0.99 * $theirs" "1.01 * $theirs"
    done
}

@test "a chain, a port and a branch are each named" {
    contains "$(explained loops --function chain)" "A dependence chain of 6.00 cycles"
    contains "$(explained loops --function ports)" "bound by execution ports"
    contains "$(explained loops --function branches)" "bound by branches"
}

@test "misses that hide behind a slower limit are not blamed" {
    run -0 explained loops --function divides
    contains "$output" "to run \`div"
    contains "$output" "That wait hides behind another limit"
    contains "$output" "Try: no division"
    [[ $output != *"bound by memory"* && $output != *"in L1."* ]]
}

@test "an unrolled walk has the stride that its source has" {
    contains "$(explained loops --function unrolled_column)" "reads aligned_arrays with a 4096-byte stride"
}

@test "without --explain, explain gives the pipeline and the way to the rest" {
    cyclometer run -q "$(guest bound_loops.c -static)"
    run -0 cyclometer explain --function chain
    contains "$output" "dependence chain"
    contains "$output" "cyclometer run --explain"
    run -2 cyclometer report --by data
    contains "$output" "cyclometer run --explain"
}

@test "what cannot be explained is refused with the reason" {
    run -1 explained loops --function chian
    contains "$output" chian
    run -2 cyclometer explain missing.db
    run -2 cyclometer report "$BATS_FILE_TMPDIR/loops.db" --by data --function main --inclusive
    contains "$output" "--region"
    cp "$BATS_FILE_TMPDIR/loops.db" cyclometer.db
    sqlite3 cyclometer.db 'DELETE FROM cache'
    run -2 cyclometer explain
    contains "$output" damaged
}

@test "an impossible geometry is refused by name" {
    run -125 cyclometer run --set l1d.ways=7 "$(guest bound_loops.c -static)"
    contains "$output" "l1d.ways is 7"
}
