#!/usr/bin/env bats
# No output replaces an input, or a file that is not of its kind.

load common
load gate

# survives FILE STATUS COMMAND...
survives() {
    cp "$1" expected
    run "-$2" "${@:3}"
    contains "$output" "cannot write"
    cmp "$1" expected
}

@test "a profile replaces only a profile or an empty file" {
    build gated
    echo 'int main;' >source.c
    sqlite3 other.db 'CREATE TABLE t (a)'
    ln -s source.c link.db
    for file in gated source.c other.db link.db; do
        survives $file 125 cyclometer run -o $file ./gated
    done
    touch empty
    cyclometer run -q -o empty ./gated
    cyclometer run -q -o empty ./gated
    survives empty 125 cyclometer run -o empty ./gated empty
    survives empty 125 sh -c 'cyclometer run -o empty ./gated <empty'
}

@test "a file that the program writes in the profile's place is kept" {
    run -125 cyclometer run -o made /bin/sh -c 'echo mine >made'
    equal "$(cat made)" mine
}

@test "check writes over nothing that it reads" {
    build gated
    echo text >input
    printf '%s\n' '[b]' 'command = ./gated' 'input = input' >cyclometer.ini
    cyclometer check --update
    cyclometer check --save shard
    for file in cyclometer.baseline.json cyclometer.ini gated input; do
        survives $file 2 cyclometer check --write "json=./$file"
        survives $file 2 cyclometer check --save "$PWD/$file"
    done
    survives shard 2 cyclometer check --write json=shard --merge shard
    run -2 cyclometer check --write json=both --write junit=./both
}

@test "an export replaces neither the program nor its source" {
    echo 'int main(void) { return 0; }' >a.c
    gcc -g a.c
    cyclometer run -q ./a.out
    survives a.c 2 cyclometer export --format folded -o a.c
    survives a.out 2 cyclometer export --format folded -o a.out
}

@test "an incomplete profile keeps the last complete one beside it" {
    build gated
    cyclometer run -q ./gated
    cp cyclometer.db complete
    for _ in 1 2; do
        run -125 cyclometer run -q --max-instructions 1000 ./gated
        cmp cyclometer.db.old complete
    done
    equal "$(sqlite3 cyclometer.db 'SELECT complete FROM run')" 0
    equal "$(cyclometer run -q ls)" $'complete\ngated'
}

@test "drafts that a kill left are cleared away, and those in use are not" {
    build gated
    touch cyclometer.db.1.part cyclometer.db.2.part cyclometer.db.mine.part
    flock cyclometer.db.2.part cyclometer run -q ./gated
    equal "$(echo ./*.part)" './cyclometer.db.2.part ./cyclometer.db.mine.part'
}
