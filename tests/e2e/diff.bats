#!/usr/bin/env bats
# Comparing two profiles, and the gate on that.

load common
load gate

# profile NAME [FLAG...]: NAME.db, from programs/gated.c.
profile() {
    build "$@"
    cyclometer run -q -o "$1.db" "./$1"
}

# profile_source NAME [FLAG...]: NAME.db, from the source on standard input.
profile_source() {
    cat >"$1.c"
    gcc -O2 -g -static -nostdlib -I"$ROOT/include" "$1.c" "${@:2}" -o "$1"
    cyclometer run -q -o "$1.db" "./$1"
}

@test "unchanged source, rebuilt in another folder, gives an empty diff" {
    for folder in here a/much/longer/way/off; do
        mkdir -p $folder
        cp "$ROOT"/samples/ci/words.c $folder
        (cd $folder && gcc -O2 -g -I"$ROOT/include" words.c -o words && cyclometer run -q ./words --sort <words.c)
    done
    run -0 cyclometer diff here/cyclometer.db "$folder/cyclometer.db" --fail-above cycles=0
    equal "$output" "No change: every count is equal."
    run -0 cyclometer diff here/cyclometer.db "$folder/cyclometer.db" --format json
    equal "$(field '[.identical, .functions, .lines, .regions, .remarks]')" '[true,[],[],[],[]]'
}

@test "a 2% slowdown fails a 1% gate, naming the function, the line and the cause" {
    profile old
    profile new -DROUNDS=52000
    run -1 cyclometer diff old.db new.db --fail-above cycles=1%
    contains "${lines[-1]}" "in chain, at $(line_of 'REPEAT(ROUNDS'): more instructions (+6,000)"
    run -0 cyclometer diff old.db new.db --fail-above cycles=2.5% --format json
    equal "$(field '[.functions[0], .regions[0] | .name, .change.instructions]')" '["chain",6000,"hot",6000]'
    between "$(field .total.change.cycles)" 5900 6100
    run -0 cyclometer diff new.db old.db --fail-above cycles=0
}

@test "a gate on a function or a region sees only what is inside, and allows exactly its limit" {
    profile old
    profile new -DROUNDS=52000
    gate() { cyclometer diff old.db new.db --fail-above "$@"; }
    run -0 gate instructions=0 --function steady
    run -0 gate instructions=0 --function work
    run -1 gate instructions=0 --function work --inclusive
    contains "${lines[-1]}" "in chain, at $(line_of 'REPEAT(ROUNDS')"
    run -0 gate instructions=6000 --region hot
    run -1 gate instructions=5999 --region hot
    run -1 gate cycles=1% --region empty
    contains "$output" "no instruction ran in region empty"
    run -1 gate cycles=1% --function chian
    contains "$output" "nearest names are: chain"
}

@test "equal instructions with more L2 misses fail a gate on l2_misses alone" {
    profile old
    profile new -DSTRIDE=4096
    run -0 cyclometer diff old.db new.db --fail-above instructions=0,cycles=10%
    run -1 cyclometer diff old.db new.db --fail-above instructions=0,l2_misses=0 --format json
    equal "$(field '[.limits[].exceeded, .only_layout, .functions[0].name]')" '[false,true,true,"walk"]'
    equal "$(field '.functions[0].new.l2_read_misses')" 64
    contains "$(field .failure)" "in walk, at $(line_of 'REPEAT(LOADS')"
}

@test "other instructions in equal number are not put down to layout" {
    profile old -DOPERATION='"add"'
    profile new
    run -0 cyclometer diff old.db new.db --format json
    equal "$(field '[.total.change.instructions, .only_layout]')" '[0,false]'
    contains "$(field '.functions[0].cause')" "more dependency stalls"
}

@test "functions are matched across new addresses and compilers' suffixes" {
    source=$ROOT/tests/e2e/programs/gated.c
    profile_source old -g0 <"$source"
    gcc -O2 -static -nostdlib -I"$ROOT/include" -DPADDING "$source" -o new
    objcopy --redefine-sym chain=chain.constprop.0.isra.0 --redefine-sym steady=steady.llvm.8103 \
        --redefine-sym walk=_ZN4demo4walk17hfedcba9876543210E new
    objcopy --redefine-sym walk=_ZN4demo4walk17h0123456789abcdefE old
    cyclometer run -q -o old.db ./old
    cyclometer run -q -o new.db ./new
    run -0 cyclometer diff old.db new.db --format json
    equal "$(field '[.functions[] | select(.change.instructions != 0)]')" '[]'
}

@test "lines are matched across lines added above and inside their function" {
    source=$ROOT/tests/e2e/programs/gated.c
    profile_source old <"$source"
    sed -e '1i /* Three */\n/* more */\n/* lines. */' -e '/REPEAT(LOADS/i REPEAT(100, "nop");' "$source" |
        profile_source new
    run -0 cyclometer diff old.db new.db --format json
    added=new.c:$(grep -n 'REPEAT(100' new.c | cut -d : -f 1)
    equal "$(field '[.lines[] | select(.change.instructions != 0) | .name, .change.instructions]')" "[\"$added\",301]"
}

@test "lines that only one side knows are not shown as changes" {
    profile old -g0
    profile new -DROUNDS=52000
    run -0 cyclometer diff old.db new.db --format json
    equal "$(field '[.functions[0].name, .lines]')" '["chain",[]]'
}

@test "static functions of one name are kept apart, and stripped code is kept together" {
    for part in a b; do
        echo "static __attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < ${part^^}; i++); }
              void $part(void) { spin(); }" >$part.c
    done
    start='void a(void), b(void); void _start(void) { a(); b(); __asm__("syscall" : : "a"(60), "D"(0)); }'
    profile_source old a.c b.c -DA=100 -DB=100 <<<"$start"
    profile_source new a.c b.c -DA=100 -DB=120 <<<"$start"
    moved='[.functions[] | select(.change.instructions != 0).name]'
    run -0 cyclometer diff old.db new.db --format json
    equal "$(field "$moved")" '["spin (b.c)"]'
    profile_source old a.c b.c -s -DA=100 -DB=100 <<<"$start"
    profile_source new b.c a.c -s -DA=100 -DB=120 <<<"$start"
    run -0 cyclometer diff old.db new.db --format json
    equal "$(field "$moved")" '["[unnamed]"]'
}

@test "work that other threads did during a function is pointed out" {
    echo '#include <pthread.h>
          static void *spin(void *none) { for (volatile int i = 0; i < 1000; i++); return none; }
          int main(void) { pthread_t t; pthread_create(&t, 0, spin, 0); return pthread_join(t, 0); }' |
        gcc -static -pthread -x c - -o threads
    cyclometer run -q ./threads
    run -0 cyclometer diff cyclometer.db cyclometer.db --function main --inclusive
    contains "$output" "Other threads ran"
}

@test "a library whose build id changed is named" {
    echo 'int answer(void); int main(void) { return answer(); }' >main.c
    for id in 0123abcd 4567ef01; do
        echo 'int answer(void) { return 0; }' | gcc -shared -fPIC -Wl,--build-id=0x$id -x c - -o libanswer.so
        [ -e main ] || gcc main.c -L. -lanswer -o main
        cyclometer run -q -o $id.db --env LD_LIBRARY_PATH=. ./main
    done
    run -0 cyclometer diff 0123abcd.db 4567ef01.db
    contains "$output" "libanswer.so changed: its build id was 0123abcd and is 4567ef01"
    [[ $output != *libc* ]]
}

@test "a run that stopped early never passes" {
    profile old
    run cyclometer run -q -o cut.db --max-instructions 1000 ./old
    run -2 cyclometer diff old.db cut.db --fail-above cycles=1%
    contains "$output" "cut.db is incomplete"
    run -1 cyclometer diff old.db cut.db --fail-above cycles=1% --force
    run -3 profile quitter -DSTATUS=3 -DROUNDS=1
    run -1 cyclometer diff old.db quitter.db --fail-above cycles=1%
    contains "$output" "status 0 in old.db, but 3 in quitter.db"
}

@test "other models and counting rules are compared only by force" {
    profile old
    cyclometer run -q -o cpu.db --cpu skylake ./old
    cyclometer run -q -o set.db --set l2.size=512K ./old
    cyclometer run -q -o cold.db --cold ./old
    cp old.db rules.db
    sqlite3 rules.db 'UPDATE run SET rules = rules + 1'
    for other in cpu set cold rules; do
        run -2 cyclometer diff old.db $other.db
        contains "$output" "To refresh the baseline"
        run -0 cyclometer diff old.db $other.db --force
        contains "$output" "Compared by force"
    done
}

@test "a limit that is mistyped, or on an event that was not recorded, is refused" {
    profile old
    run -2 cyclometer diff old.db old.db --fail-above cylces=1%
    contains "$output" "Did you mean 'cycles'"
    run -2 cyclometer diff old.db old.db --fail-above l2_conflict=0
    contains "$output" "--explain"
}

@test "names stay text in Markdown and in a terminal" {
    profile old
    profile new -DROUNDS=52000
    sqlite3 new.db "UPDATE region SET name = '<b>|*a*' || char(27) WHERE name = 'hot'"
    run -0 cyclometer diff old.db new.db --format markdown
    contains "$output" '| \<b\>\|\*a\*\\x1b |'
    run -0 cyclometer diff old.db new.db
    contains "$output" '<b>|*a*\x1b'
}

@test "a second event to sort by is refused, and not passed over" {
    run -2 cyclometer diff old.db new.db --sort cycles,loads
    contains "$output" "--sort takes one event"
}
