# Bookmarks, --between and Valgrind's client requests.
load common
load profile

# Visits, then the least, the total and the most of one event.
visits() {
    ask "SELECT region.visits, min(region_extreme.$2), by_region.$2, max(region_extreme.$2)
         FROM region JOIN by_region USING (name) JOIN region_extreme ON region = region.id
         WHERE name = '$1'"
}

@test "bookmarks nest and repeat, in inlined copies, with each compiler" {
    for compiler in gcc clang aarch64-linux-gnu-gcc; do
        cyclometer run --quiet "$(GUEST_CC=$compiler guest regions.c)" repeat
        equal "$(visits touch loads)" '3 10 90 60'
        equal "$(visits all loads)" '1 90 90 90'
    done
}

@test "--cold empties the caches at each visit" {
    cyclometer run --quiet --set prefetch.enabled=no "$(guest regions.c)" repeat
    equal "$(total l1d_read_misses --region touch)" 60
    cyclometer run --quiet --set prefetch.enabled=no --cold "$(guest regions.c)" repeat
    equal "$(total l1d_read_misses --region touch)" 90
}

@test "a bookmark counts as nothing, and its name is any text" {
    cyclometer run --quiet "$(guest regions.c)" empty
    equal "$(ask 'SELECT name, visits, instructions FROM by_region')" "\"50%\" {a|b} \$1 1 0"
}

@test "bookmarks outlast stripping" {
    strip -o stripped "$(guest regions.c)"
    cyclometer run --quiet ./stripped repeat
    equal "$(visits touch loads)" '3 10 90 60'
}

@test "bookmarks outlast duplicate templates and --gc-sections, with each linker" {
    local source=$ROOT/tests/e2e/programs/shared_bookmark.cpp
    for build in 'g++ -fuse-ld=bfd' 'g++ -fuse-ld=gold' 'clang++ -fuse-ld=lld'; do
        local flags=(-O2 -Wall -Wextra -Wpedantic -Werror -ffunction-sections -I"$ROOT/include")
        ${build% *} "${flags[@]}" -c "$source" -o other.o
        $build "${flags[@]}" -DMAIN "$source" other.o -Wl,--gc-sections
        cyclometer run --quiet ./a.out
        equal "$(ask 'SELECT name, visits, unended, unbegun FROM region')" 'shared 3 0 0'
    done
}

@test "unbalanced and never-reached bookmarks are reported with their lines" {
    run -0 cyclometer run "$(guest regions.c)" unbalanced
    output=$(xargs -d '\n' <<<"$output" | tr -s ' ')
    contains "$output" "'late' (regions.c:$(line_of regions.c '"late"')) was begun and not ended"
    contains "$output" "'early' (regions.c:$(line_of regions.c '"early"')) was ended"
    contains "$output" "'all' (regions.c:$(line_of regions.c 'BEGIN("all")'))"
    contains "$output" 'never reached'
}

@test "a region belongs to its thread, and knows how much others ran meanwhile" {
    cyclometer run --quiet "$(guest regions.c)" threads
    equal "$(ask "SELECT DISTINCT thread FROM context JOIN region ON region.id = region WHERE name = 'touch'")" 2
    equal "$(ask "SELECT instructions FROM meanwhile JOIN region ON id = region WHERE name = 'waiting'")" \
        "$(ask 'SELECT instructions FROM by_thread WHERE thread = 2')"
}

@test "--between takes lines" {
    ends="regions.c:$(line_of regions.c 'from here'),programs/regions.c:$(line_of regions.c 'to here')"
    cyclometer run --quiet --between "$ends" "$(guest regions.c)"
    equal "$(visits "$ends" stores)" '3 2 6 2'
}

@test "--between takes functions, and runs from the start of one to the start of the other" {
    cyclometer run --quiet --between first,last "$(guest regions.c)"
    equal "$(ask "SELECT visits FROM by_region")" 3
    equal "$(total stores --region first,last --function first)" 3
    run -1 cyclometer report --region first,last --function last
}

@test "--between with one place at both ends runs from each arrival to the next" {
    cyclometer run --quiet --between last,last "$(guest regions.c)"
    equal "$(ask "SELECT visits, unended FROM region WHERE name = 'last,last'")" '3 1'
    equal "$(total stores --region last,last --function first)" 2
}

@test "--between can share its lines with bookmarks" {
    ends="regions.c:$(line_of regions.c 'BEGIN("touch")'),regions.c:$(line_of regions.c 'END("touch")')"
    cyclometer run --quiet --between "$ends" "$(guest regions.c -O0)" repeat
    equal "$(visits "$ends" instructions)" "$(visits touch instructions)"
    equal "$(ask "SELECT visits FROM region WHERE name = '$ends'")" 3
}

@test "--between finds an inlined function, and one in a library" {
    cyclometer run --quiet --between between,exit "$(guest regions.c)"
    equal "$(ask "SELECT visits, unended FROM region WHERE name = 'between,exit'")" '1 0'
    equal "$(total stores --region between,exit --function last)" 3
}

@test "--between says what is wrong with its ends" {
    run cyclometer run --between first,nowhere "$(guest regions.c)"
    contains "$output" "'nowhere'"
    run cyclometer run --quiet --between regions.c:1,last "$(guest regions.c)"
    contains "$output" 'regions.c:1'
    for ends in first 'first,' a,b,c regions.c:0,last; do
        run -125 cyclometer run --between "$ends" "$(guest regions.c)"
        contains "$output" 'takes FROM,TO'
    done
}

@test "Callgrind's and Cachegrind's client requests make regions" {
    for compiler in gcc aarch64-linux-gnu-gcc; do
        cyclometer run --quiet "$(GUEST_CC=$compiler guest client_requests.c -idirafter /usr/include)"
        equal "$(total stores --function store --region instrumentation)" $((20 + 300 + 50000 + 7 + 4000 + 80))
        equal "$(total stores --function store --region collect)" 4000
        equal "$(total stores --function store --region named)" 50000
        equal "$(total stores --function store --region dump)" 7
        equal "$(total stores --function store --region collected)" 4000
    done
}

@test "a region begun inside itself has one visit" {
    cat >nested.c <<'END'
#include "cyclometer.h"
volatile int sink;
__attribute__((noinline)) void descend(int depth)
{
    CYCLOMETER_BEGIN("r");
    if (depth)
        descend(depth - 1);
    sink = depth;
    CYCLOMETER_END("r");
}
int main(void) { descend(4); }
END
    gcc -O2 -I"$ROOT/include" nested.c
    cyclometer run --quiet ./a.out
    equal "$(ask 'SELECT visits FROM by_region')" 1
    equal "$(ask 'SELECT count(*) FROM note WHERE function IS NULL')" 0
}
