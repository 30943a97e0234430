#!/usr/bin/env bats
# The mechanisms of the Cortex-M pipelines. The figures for the M3 and its chips are those that CMEmu measured
# for such sequences, and the others are from the reference manuals.
load firmware

# cycles_of CPU CODE [RUN OPTION...]: between two readings of the cycle counter, less the 4 that one of those and an
# add on each side take.
# r4 points into RAM, r5 into flash, and each word there to itself.
cycles_of() {
    cat >timed.S <<END
    .syntax unified; .thumb; .fpu fpv4-sp-d16; .global _start; .thumb_func
_start:
    ldr r7, =0xe0001000; movs r0, 1; str r0, [r7]
    ldr r4, =0x20000100; str r4, [r4]; ldr r5, =cell; movs r6, 0; ldr r2, =0x12345678; movs r3, 5
    .balign 16; isb
    ldr.w r8, [r7, 4]; add.w r10, r10, r10
    $2
    add.w r10, r10, r10; ldr.w r9, [r7, 4]
    sub r0, r9, r8; push {r0}; ldr r0, =0x20026; push {r0}; mov r1, sp; movs r0, 0x20; bkpt 0xab
    .ltorg; .balign 16
cell: .word cell
END
    arm-none-eabi-gcc -mcpu=cortex-m4 -nostdlib -Ttext=0x08000000 timed.S -o timed
    cyclometer run -q --cpu "$1" "${@:3}" ./timed || echo $(($? - 4))
}

# takes CYCLES CPU CODE [RUN OPTION...]
takes() {
    equal "$3: $(cycles_of "${@:2}")" "$3: $1"
}

# more_for_16_adds [RUN OPTION...]: on flash with lines of four words, and three wait states
more_for_16_adds() {
    local adds='.rept 16; add.w r0, r0, r0; .endr' options=(--set flash.line=16 --set flash.wait_states=3 "$@")
    echo $(($(cycles_of stm32f103 "$adds; $adds" "${options[@]}") - $(cycles_of stm32f103 "$adds" "${options[@]}")))
}

@test "neighbouring loads overlap, unless one needs the other or they go to different memories" {
    takes 0 stm32f100 ''
    takes 2 stm32f100 'ldr r0, [r4]'
    takes 4 stm32f100 'ldr r0, [r4]; ldr r1, [r4]; ldr r2, [r4]'
    takes 4 stm32f100 'ldr r0, [r4]; ldr r1, [r0]'
    takes 4 stm32f100 'ldr r0, [r4]; ldr r1, [r5]'
    takes 2 stm32f100 'ldr r0, [r4]; nop'
    takes 4 stm32f100 'ldm r4, {r0, r1, r2}'
    takes 4 stm32f100 'ldr.w r0, [r4, 1]'
}

@test "an address that the instruction before has made costs a cycle" {
    takes 4 stm32f100 'adds r4, 0; ldr r0, [r4]'
    takes 3 stm32f100 'adds r3, 0; ldr r0, [r4]'
}

@test "the write buffer takes a store at once, and holds up a load after it" {
    takes 2 stm32f100 'str r0, [r4, 4]; str r0, [r4, 8]'
    takes 2 stm32f100 'str r0, [r4, r6]'
    takes 2 stm32f100 'ldr r0, [r4]; str r1, [r4, 4]'
    takes 4 stm32f100 'str r1, [r4, 4]; ldr r0, [r4]'
    takes 2 cortex-m3 'str r1, [r4, 4]' --set mcu.write_buffer=no
}

@test "an IT folds into a narrow instruction before it" {
    takes 2 stm32f100 'cmp r0, r0; it eq; addeq r0, r0'
    takes 3 stm32f100 'cmp.w r0, r0; it eq; addeq r0, r0'
}

@test "a branch costs less the sooner its target is known" {
    takes 2 stm32f100 'b.w 1f; 1:'
    takes 3 stm32f100 'cbz r6, 1f; nop; 1:'
    takes 3 stm32f100 'b.w 1f; nop; 1:' # The next is then split between two words.
    takes 2 stm32f100 'cmp r0, r0; bne 1f; 1:'
}

@test "multiplies and divides go by their operands on the M3" {
    takes 3 stm32f100 'umull r0, r1, r3, r3'
    takes 5 stm32f100 'umull r0, r1, r2, r2'
    takes 7 stm32f100 'umlal r0, r1, r2, r2'
    takes 1 cortex-m4 'umlal r0, r1, r2, r2'
    takes 2 stm32f100 'udiv r0, r6, r3'
    takes 3 stm32f100 'udiv r0, r3, r2'
    takes $((5 + (29 - 3) / 4)) stm32f100 'udiv r0, r2, r3'
}

@test "a floating-point result is a cycle late, and a divide runs beside integer work" {
    takes 2 cortex-m4 'vadd.f32 s0, s1, s1; vadd.f32 s2, s1, s1'
    takes 3 cortex-m4 'vadd.f32 s0, s1, s1; vadd.f32 s2, s0, s0'
    takes 15 cortex-m4 'vdiv.f32 s0, s1, s1; add.w r0, r0, r0; add.w r0, r0, r0; vadd.f32 s2, s1, s1'
}

@test "each line of flash costs its wait states, unless it has been prefetched" {
    equal "$(more_for_16_adds --set flash.prefetch=no)" $((16 + 4 * 3))
    equal "$(more_for_16_adds)" 16
    equal "$(more_for_16_adds --set flash.prefetch=no --set flash.line_buffer=no)" $((16 + 16 * 3))
}
