#!/usr/bin/env bats
# cyclometer report, on a program whose counts are known: see programs/spins.c.
# shellcheck disable=SC2154 # bats sets $stderr
load spins

# rows JQ-EXPRESSION [OPTION...]: the expression's value for each row, on one line.
rows() {
    cyclometer report --format json "${@:2}" | jq -r "[.rows[] | $1] | join(\" \")"
}

@test "one function and one event print just the name and the number" {
    run -0 cyclometer report --function spin --events instructions
    equal "$output" "spin $((6001 + 2 * 1001 + 201 + 401 + 601))"
    run -0 cyclometer report --function spin --region work --events ' Instructions, branches'
    equal "$output" "spin 8003 4003"
}

@test "rows add up to one total for every event, to the last decimal" {
    whole=$(cyclometer report --format json | jq -c .total)
    for by in function line instruction module path thread; do
        for threshold in 0 3; do
            cyclometer report --by $by --threshold $threshold --format json >rows.json
            equal "$(jq -c .total rows.json)" "$whole"
            jq -e '.rows as $rows | .total | to_entries |
                all(.key as $event | (.value * 1000 | round) == ([$rows[][$event] * 1000 | round] | add))' rows.json
        done
    done
}

@test "the causes add up to the cycles in every row, and some have decimals" {
    cyclometer report --by instruction --format json >rows.json
    jq -e '.rows | all((.cycles * 1000 | round) ==
        ([to_entries[] | select(.key | test("^(retiring|stall_)")) | .value * 1000 | round] | add))' rows.json
    jq -e '.rows | any(.cycles != (.cycles | floor))' rows.json
    [ "$(grep -cE '\.[0-9]{4}' rows.json)" -eq 0 ]
}

@test "figures agree with the SQL views" {
    exact=$(sqlite3 cyclometer.db "SELECT cycles FROM by_function WHERE name = 'spin'")
    between "$(total cycles --function spin)" "$exact - 0.004" "$exact + 0.004"
}

@test "rows are sorted by the first event, and the threshold leaves one rest row" {
    equal "$(rows .name --by function --events instructions --region work --threshold 50)" "spin (rest)"
    cyclometer report --events stores,cycles --format json | jq -e '[.rows[].stores] | . == (sort | reverse)'
    run -0 cyclometer report --by function --region work --events instructions
    matches "$output" '^spin +8,003 +99\.[0-9]% +3 '
    matches "$output" '^\(rest: 3 more\) '
}

@test "JSON has the documented members, and --events narrows it" {
    cyclometer report --events loads --by instruction --function spin --format json >rows.json
    jq -e '.schema == 1 and .cpu == "zen4" and .complete and (.total | keys) == ["loads"]' rows.json
    address=$(nm "$(spins)" | awk '$3 == "spin" { print "0x" $1 }')
    equal "$(jq -r '.rows[] | select(.text | startswith("dec")) | "\(.name) \(.address) \(.module)"' rows.json)" \
        "spin+0x0 $((address)) spins"
    equal "$(rows .build_id --by module)" "$(readelf -n "$(spins)" | awk '/Build ID/ { print $3 }')"
    line=$(grep -n 'the hot line' "$ROOT/tests/e2e/programs/spins.c" | cut -d: -f1)
    equal "$(rows '.name, .instructions' --by line --region work --threshold 50 | cut -d' ' -f1,2)" "spins.c:$line 8000"
}

@test "a region has visits, and the least, mean and most of one" {
    # Each visit is spin(100), spin(200) or spin(300), a call, and perhaps the move of its argument.
    read -r visits least mean most < <(rows 'select(.name != "work") | .calls, (.least, .mean, .most).instructions' --by region)
    equal "$visits" 3
    between "$least" 202 203
    equal "$mean $most" "$((least + 200)) $((least + 400))"
}

@test "--inclusive adds callees, and paths start at main" {
    equal $(($(total instructions --function heavy --inclusive) - $(total instructions --function heavy))) 6001
    equal "$(rows '.name, .instructions, .calls' --by path --function spin --region work)" \
        "main;heavy;spin 6001 1 main;light;spin 2002 2"
    equal "$(rows 'select(.name == "main") | .instructions' --inclusive --by function --region work)" \
        "$(total instructions --region work)"
    equal "$(rows .instructions --inclusive --by module)" "$(total instructions)"
}

@test "inclusive lines and instructions add what their calls cost" {
    hottest=(--inclusive --events instructions --threshold 10)
    equal "$(rows .instructions --function light --by instruction "${hottest[@]}")" "1002 1002"
    equal "$(rows .instructions --function heavy --by line "${hottest[@]}")" $((2 + 6001))
}

@test "the tree shows each path under its caller, largest first" {
    run -0 cyclometer report --tree --region work --events instructions
    equal "$(sed -E '1d; s/ +[0-9].*//' <<<"$output")" "main
├ heavy
│ └ spin
└ light
  └ spin
total"
    equal "$(rows .name --tree --function light)" "light light;spin"
}

@test "callers and callees have counts and costs" {
    equal "$(rows '.name, .calls, .instructions' --callers spin --events instructions)" \
        "heavy 1 6001 light 2 2002 main 3 1203"
    equal "$(rows '.name, .calls, .instructions' --callees light --events instructions)" \
        "spin 2 2002 (self) 0 $(total instructions --function light)"
    equal "$(rows '.name, .instructions' --callers seven_nops)" "holder 7"
    equal "$(rows 'select(.inlined) | .name, .instructions' --callees holder)" "seven_nops 7"
}

@test "under recursion the outermost caller has all the cost, and every call counts" {
    echo 'int odd(int);
        int even(int n) { return n ? odd(n - 1) : 0; }
        int odd(int n) { return n ? even(n - 1) : 1; }
        int main(void) { return even(20); }' >parity.c
    gcc -O0 -static parity.c -o parity
    cyclometer run --quiet ./parity
    equal "$(rows '.name, .calls, .instructions' --callers even --threshold 1)" \
        "main 1 $(total instructions --function even --inclusive) odd 10 0"
}

@test "an inlined function has its own row, and its host's --function includes it" {
    equal "$(cyclometer report --function seven_nops --events instructions)" "seven_nops 7"
    equal "$(rows '.name, .instructions, .inlined' --function holder --by function --events instructions)" \
        "seven_nops 7 true holder 2 false"
    contains "$(cyclometer report --threshold 0)" "seven_nops (inlined)"
}

@test "a function that never ran, was removed or is misspelled gets its own answer" {
    run -1 --separate-stderr cyclometer report --function unreached
    matches "$stderr" "'unreached' has no cost: it is in spins \(spins.c:[0-9]+\) but never ran"
    equal "$output" ""
    run -1 cyclometer report --function dropped
    contains "$output" "the compiler removed it"
    run -1 cyclometer report --function haevy
    contains "$output" "no function named 'haevy'"
    contains "$output" "nearest names are: heavy"
    run -1 cyclometer report --function holder --region work
    contains "$output" "it ran only outside it"
}

@test "a stripped program is named as the reason" {
    cyclometer run --quiet "$(guest spins.c -s -static)"
    run -1 cyclometer report --function spin
    contains "$output" "spins is stripped"
}

@test "C++ functions match by short name, and an ambiguous one lists its candidates" {
    cyclometer run --quiet "$(guest overloads.cpp -static)"
    for name in area circle::area 'shapes::circle::area(int) const' twice 'twice<int>' 'scale(double)' _ZN6shapes5scaleEi; do
        equal "$(rows .calls --function "$name")" 1
    done
    run -1 cyclometer report --function scale
    contains "$output" "shapes::scale(int)"
    contains "$output" "shapes::scale(double)"
}

@test "two static functions of one name are told apart by their files" {
    for file in a b; do
        echo "__attribute__((noipa)) static int step(void) { return 0; } int $file(void) { return step(); }" >$file.c
    done
    echo 'int a(void), b(void); int main(void) { return a() + b() + b(); }' >main.c
    gcc -O1 -g -static a.c b.c main.c -o steps
    cyclometer run --quiet ./steps
    run -1 cyclometer report --function step
    contains "$output" "a.c:step"
    equal "$(rows .calls --function a.c:step) $(rows .calls --function b.c:step)" "1 2"
}

@test "a library's name means the code that did the work, not its resolver or the linker's copy" {
    echo '#include <string.h>
        char text[100000] = {[0 ... 99998] = 1};
        int main(void) { return strlen(text) != 99999; }' >long.c
    gcc -O0 -fno-builtin long.c -o long
    cyclometer run --quiet ./long
    between "$(total loads --function strlen)" $((100000 / 32)) $((100000 / 16))
}

@test "an unknown region, event, grouping, format or threshold is refused with the way out" {
    run -1 cyclometer report --region wrok
    contains "$output" "The nearest is 'work'"
    run -2 cyclometer report --events l2_miss
    contains "$output" "Did you mean 'l2_misses'?"
    run -2 cyclometer report --events l1d_conflict
    contains "$output" "run --explain"
    for option in --by=file --format=xml --threshold=-1 --threshold=nan --threshold=5x '--events=,'; do
        run -2 cyclometer report "$option"
    done
    run -2 cyclometer report --tree --by line
}

@test "a missing, foreign, newer or damaged file is refused by name" {
    refused() {
        run -2 cyclometer report "$1" --by "${3:-function}"
        contains "$output" "$1"
        contains "$output" "$2"
    }
    altered() {
        cp cyclometer.db altered.db && sqlite3 altered.db "$1"
    }
    refused absent.db "there is no profile"
    refused /tmp "not a regular file"
    refused "$ROOT/Makefile" "not a Cyclometer profile"
    sqlite3 other.db 'CREATE TABLE t (x)'
    refused other.db "not a Cyclometer profile"
    head -c 20000 cyclometer.db >cut.db
    refused cut.db "is damaged"

    altered 'PRAGMA user_version = 99'
    refused altered.db "format 99, which is newer"
    for change in 'UPDATE scope_cost SET loads = loads + 1' 'DELETE FROM function WHERE id = 2' 'UPDATE run SET width = 0' \
        'UPDATE scope SET parent = id' 'UPDATE scope_cost SET context = 999' 'DROP TABLE call'; do
        altered "$change"
        refused altered.db "is damaged"
    done
    altered 'UPDATE path SET parent = id'
    refused altered.db "is damaged" path
}

@test "an incomplete profile says so beside every answer" {
    run cyclometer run --quiet --max-instructions 1000 "$(spins)"
    run -0 --separate-stderr cyclometer report --format json
    contains "$stderr" "cyclometer.db is incomplete"
    equal "$(jq .complete <<<"$output")" false
}

@test "a region's report says when other threads worked meanwhile" {
    cat >worker.c <<'END'
#include <pthread.h>
#include "cyclometer.h"
static void *work(void *unused) { for (volatile int i = 0; i < 1000; i++); return unused; }
int main(void) {
    pthread_t thread;
    CYCLOMETER_BEGIN("wait");
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    CYCLOMETER_END("wait");
}
END
    gcc -O2 -g -pthread -I"$ROOT/include" worker.c -o worker
    cyclometer run --quiet ./worker
    equal "$(rows .name --by thread --function work)" "thread 2"
    run -0 --separate-stderr cyclometer report --region wait --format json
    contains "$stderr" "Other threads ran"
    equal "$(jq .other_threads_instructions <<<"$output")" "$(rows 'select(.thread == 2) | .instructions' --by thread)"
}

@test "a hostile name stays text in a table, CSV and JSON" {
    give_hostile_name
    contains "$(cyclometer report --threshold 0)" "$HOSTILE_SHOWN"

    cyclometer report --format csv >rows.csv
    equal "$(sqlite3 :memory: '.import --csv rows.csv t' "SELECT name, calls FROM t WHERE name LIKE '%alert%'")" "'$HOSTILE_SHOWN|1"
    contains "$(cyclometer report --by region --format csv)" "\"'=1+1,</script>\","

    equal "$(rows '.name | select(test("alert"))')" "${HOSTILE%?}\\xff"
    lacks "$(cyclometer report --format json)" $'\e'
}

@test "a table fits the terminal, and has colour only there and without NO_COLOR" {
    equal "$(($(NO_COLOR=1 on_terminal 60 'cyclometer report --threshold 0' | widest_line) <= 60))" 1
    contains "$(on_terminal 60 'cyclometer report')" $'\e['
    lacks "$(NO_COLOR=1 on_terminal 60 'cyclometer report')" $'\e'
    lacks "$(cyclometer report)" $'\e'
}

@test "a long name loses its types in a narrow terminal, and keeps its inlined mark" {
    sqlite3 cyclometer.db "UPDATE function SET name = 'void ns::pad<std::pair<long, long>, 7>(int)' WHERE name = 'seven_nops'"
    matches "$(NO_COLOR=1 on_terminal 60 'cyclometer report --threshold 0')" '^ns::pad \(inlined\) '
}

@test "the summary gives the totals, causes, functions, regions and model in 80 columns" {
    run -0 --separate-stderr cyclometer run --cpu zen4 "$(spins)"
    matches "${stderr//,/}" "^ +$(total instructions)  instructions"
    matches "$stderr" '^  retiring +[0-9,]+ +[0-9.]+%'
    matches "$stderr" "^  $(rows .name | cut -d' ' -f1) +[0-9,]+ +[0-9.]+% "
    matches "$stderr" '^  work '
    contains "$stderr" "Model zen4"
    between "$(widest_line <<<"$stderr")" 40 80
}

@test "two functions are refused, and neither is passed over" {
    run -2 cyclometer report --function main --callers awkward
    contains "$output" "one function, not both 'main' and 'awkward'"
}
