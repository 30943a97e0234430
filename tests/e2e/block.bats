# The commands that need no program: block and cpus.
load common

IMUL=480fafc0 # imul rax, rax

@test "block prints the cycles of a copy, however the bytes are spelled" {
    equal "$(cyclometer block $IMUL)" 3.000
    equal "$(cyclometer block --cpu SKYLAKE 48 0F AF C0)" 3.000
    equal "$(cyclometer block '0x48,0x0f,\xaf\xc0')" 3.000
}

@test "block answers each line of its input with one line" {
    run -0 cyclometer block < <(printf '\xef\xbb\xbf%s\r\n\n480f\nmov\nc3\n0f0b\n %s%s' $IMUL $IMUL $IMUL)
    equal "$output" "3.000
error: it has no instructions
error: there is no whole instruction at byte 0
error: character 1 does not start a pair of hexadecimal digits
error: ret goes somewhere unknown, so it cannot be unrolled
error: ud2 always raises a signal
6.000"
}

@test "block refuses bad code on the command line with status 2" {
    run -2 cyclometer block 480
    contains "$output" "character 3 does not start a pair"
    run -2 cyclometer block "$(printf '90%.0s' {1..1025})"
    contains "$output" "limit of 1024 instructions"
}

@test "a loop pays for its taken branch, and unrolled code does not" {
    equal "$(cyclometer block --cpu skylake 90)" 0.250
    equal "$(cyclometer block --cpu skylake --loop 90)" 1.000
}

@test "block --explain names the limit and marks the instructions behind it" {
    run -0 cyclometer block --cpu skylake --loop --explain $IMUL 48ffc9 75f7
    equal "${lines[0]}" "3.000 cycles a round on skylake, bound by the chain of dependences"
    contains "$output" "chain ports  imul rax, rax"
}

@test "cpus lists every x86 model with a word on its accuracy" {
    run -0 cyclometer cpus
    for name in skylake icelake goldencove zen3 zen4 zen5; do
        grep -A1 "^$name " <<<"$output" | grep -qE 'error|Not checked'
    done
}

@test "what cpus prints of a model can be edited and used, but then claims no measured error" {
    cyclometer cpus skylake >mine.ini
    equal "$(cyclometer cpus mine.ini)" "$(cyclometer cpus skylake)"
    sed -i 's/^width = 4/width = 2/' mine.ini
    equal "$(cyclometer block --cpu mine.ini 90)" 0.500
    contains "$(cyclometer cpus mine.ini | head -1)" "Not checked"
}

@test "a file finds the one that it extends beside itself, and takes its own name" {
    mkdir models
    printf 'extends = zen5\n[costs]\nimul * = 1 5 alu1\n' >models/slow.ini
    printf 'extends = slow.ini\n' >models/slower.ini
    equal "$(cyclometer block --cpu models/slower.ini $IMUL)" 5.000
    contains "$(cyclometer cpus models/slower.ini)" "name = slower"
}

@test "a model that is a circle, a folder or not text is refused" {
    echo 'extends = a.ini' >b.ini
    echo 'extends = b.ini' >a.ini
    run -2 cyclometer cpus a.ini
    contains "$output" "extend each other in a circle"
    run -2 cyclometer cpus /
    contains "$output" "Is a directory"
    echo 'extends = zen5' | iconv -t utf-16 >wide.ini
    run -2 cyclometer cpus wide.ini
    contains "$output" "not UTF-8"
}

@test "the scorer of blocks gives the error of each half" {
    printf 'hex,cycles\n%s,300\n%s,400\nffff,100\n' $IMUL $IMUL >blocks.csv
    run -0 "$ROOT/tests/accuracy/blocks" blocks.csv
    equal "$(tr -s ' ' <<<"${lines[1]}")" "tuning 2 1 0.0% 0.0%"
    equal "$(tr -s ' ' <<<"${lines[2]}")" "held-out 1 0 25.0% 25.0%"
}

@test "--asm takes text or a file as users save it, on both instruction sets" {
    equal "$(cyclometer block --cpu skylake --loop --asm 'top: imul rax, rax; dec rcx; jnz top')" "$(cyclometer block --cpu skylake --loop 480fafc0 48ffc9 75f7)"
    printf '\xef\xbb\xbfIMUL RAX, RAX\r\n\r\n  imul rax, qword ptr [rbx + 0x8]\r\njne 0x1600 <f+0x20>\r\n' >'my loop.s'
    equal "$(cyclometer block --cpu skylake --loop --asm 'my loop.s')" 6.000
    equal "$(cyclometer block --cpu neoverse-n1 --loop --asm 'fmul d0, d0, d1; subs x0, x0, #1; b.ne #0x400')" 3.000
}

@test "--asm names what it cannot assemble" {
    run -2 cyclometer block --asm $'nop\nfoo rax'
    contains "$output" "line 2: no such instruction"
    run -2 cyclometer block --asm 'mov rax, rbxx'
    contains "$output" "'rbxx' is neither a register nor a label"
    [ -z "${QEMU_LD_PREFIX-}" ] || return 0 # Under QEMU, posix_spawn cannot tell that a program is missing.
    run -2 env PATH=/nowhere "$BUILD/cyclometer" block --asm nop
    contains "$output" "GNU Binutils"
}
