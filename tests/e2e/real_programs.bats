#!/usr/bin/env bats
# Programs that people really have give their native output and status.

load common

SOURCES=$ROOT/tests/e2e/programs/kernel

# as_native STATUS COMMAND...: OPTIONS holds any more for `run`.
as_native() {
    local native=0 ours=0
    env -i "$(command -v "$2")" "${@:3}" >native 2>&1 || native=$?
    rm -f scratch.*
    timeout 300 cyclometer run -q "${OPTIONS[@]}" -- "${@:2}" >ours 2>&1 || ours=$?
    [ -s native ]
    cmp native ours
    equal "$native $ours" "$1 $1"
    equal "$(sqlite3 cyclometer.db .dump | grep -c 'Not supported:')" 0
}

# threads_ran AT-LEAST
threads_ran() {
    between "$(cyclometer report --by thread --format json | jq '.rows | length')" "$1" 100
}

@test "sqlite3 on a file database" {
    as_native 0 sqlite3 scratch.db 'PRAGMA journal_mode = wal; CREATE TABLE t(x);
        INSERT INTO t SELECT value FROM generate_series(1, 100); SELECT sum(x) FROM t'
    equal "$(sqlite3 scratch.db 'SELECT sum(x) FROM t')" 5050
}

@test "python3 with imports, JSON and threads" {
    skip_if_sanitized
    as_native 6 /usr/bin/python3 -S "$SOURCES/workers.py"
    threads_ran 4
}

@test "perl" {
    # shellcheck disable=SC2016 # Perl's variables
    as_native 3 perl -ne '$n{$_}++ for /\bfree\w*/g; END { print "$_ $n{$_}\n" for sort keys %n; exit 3 }' "$ROOT/LICENSE"
}

@test "xz with two threads" {
    head -c 6000 "$ROOT/LICENSE" >text
    as_native 0 xz -T2 -0 --block-size=2000 -c text
    threads_ran 3
}

@test "sort with two threads" {
    [ -n "${SLOW_TESTS-}" ] || skip "sort starts threads only for 131,072 lines: set SLOW_TESTS=1"
    seq 140000 >lines
    as_native 0 sort --parallel=2 lines
    threads_ran 2
}

@test "C++ with std::thread" {
    as_native 4 "$(guest kernel/std_threads.cpp -O0)"
    threads_ran 3
}

@test "an OpenMP loop" {
    as_native 0 "$(guest kernel/openmp.c -fopenmp)"
    threads_ran 4
}

@test "Rust with HashMap and threads" {
    skip_if_sanitized
    /usr/bin/rustc -C prefer-dynamic "$SOURCES/word_counts.rs"
    as_native 0 ./word_counts
    threads_ran 4
}

@test "Go with goroutines and garbage collection" {
    GOCACHE=$ROOT/build/guests/go go build "$SOURCES/trees.go"
    # On a slow clock, the runtime takes fewer instructions to find the goroutine that it must pre-empt.
    OPTIONS=(--set cpu.megahertz=200)
    as_native 5 ./trees
    threads_ran 2
}

# twice COMMAND...: runs it from two copies of the folder `start`, and wants the same counts.
twice() {
    for copy in one other; do
        cp -a start $copy
        (cd $copy && timeout 300 cyclometer run -q -o ../$copy.db --env PATH=/usr/bin "$@" >../$copy.out 2>../$copy.err)
    done
    equal "$(sqlite3 one.db 'SELECT * FROM by_process')" "$(sqlite3 other.db 'SELECT * FROM by_process')"
}

@test "a pipeline in sh and in bash" {
    as_native 0 sh -c 'seq 1 100 | sort -r | head -1'
    # shellcheck disable=SC2016 # for the other shell
    as_native 3 bash -c 'cat <(echo one) | (read -r word; echo "$word $(echo other)") & wait; exit 3'
}

@test "make -j2 builds three files, and then has nothing to do" {
    slow
    mkdir start
    echo 'int a(void), b(void); int main(void) { return a() + b(); }' >start/main.c
    for name in a b; do echo "int $name(void) { return 21; }" >start/$name.c; done
    # shellcheck disable=SC2016 # make's variables
    printf 'program: main.o a.o b.o\n\tgcc $^ -o $@\n' >start/Makefile
    twice sh -c 'make -j2 && make -q'
    equal "$(grep -c future one.err)" 0
    run -42 one/program
    make -q -C one
}

@test "cargo builds a crate" {
    slow
    mkdir -p start/src
    printf '[package]\nname = "tiny"\nversion = "0.1.0"\n' >start/Cargo.toml
    echo 'fn main() { println!("built"); }' >start/src/main.rs
    twice --env CARGO_HOME=home /usr/bin/cargo build --offline
    equal "$(one/target/debug/tiny)" built
}

@test "Python's subprocess and multiprocessing" {
    slow
    mkdir start
    twice /usr/bin/python3 -SB "$SOURCES/children.py"
    equal "$(cat one.out)" "$(/usr/bin/python3 -SB "$SOURCES/children.py")"
}

@test "git finds its files unchanged, and leaves its index alone" {
    git init -q .
    for i in 1 2 3; do seq "$i" 50000 >"f$i"; done
    touch -d 2020-01-01 f?
    git add f?
    cp .git/index index
    cyclometer run -q git status -s -uno >ours
    equal "$(cat ours)" "$(git --no-optional-locks status -s -uno)"
    cmp index .git/index
    between "$(total instructions 2>/dev/null)" 100000 3000000 # Hashing them takes ten times as many.
}

@test "--real-files shows the host's inodes, owners and user" {
    touch file
    OPTIONS=(--real-files)
    as_native 0 sh -c 'stat -c "%i %d %u %g %b %z" file | cut -c 1-60; id -u'
}

@test "a date from the program's clock is not in the host's future" {
    cyclometer run -q touch -d '1 hour ago' file
    between "$(($(date +%s) - $(stat -c %Y file)))" 3590 3700
}
