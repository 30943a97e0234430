#!/usr/bin/env bats
# Cortex-M firmware: what it does, how it ends, and what the reports make of it.
load firmware

# ends WAY [RUN OPTION...]: runs endings.c on an STM32F407.
ends() {
    cyclometer run --cpu stm32f407 "${@:2}" "$(firmware endings.c m4)" "$1"
}

line_of() {
    echo "endings.c:$(grep -n "/\* $1 \*/" "$ROOT/tests/e2e/programs/firmware/endings.c" | cut -d: -f1)"
}

in_one_line() {
    tr -s ' \n' ' ' <<<"$1"
}

@test "interrupts, masks, faults and floating-point frames go as they do in QEMU" {
    for core in m0 m3 m4; do
        matches_qemu exceptions.c $core
    done
}

@test "C++ with exceptions, containers and files prints what it does in QEMU" {
    matches_qemu library.cpp m4 -Wno-psabi -Wl,--gc-sections
    mv actual.txt with_table.txt
    run -3 cyclometer run -q "$(hosted library.cpp m0 -Wno-psabi -Wl,--gc-sections)"
    equal "$output" "$(cat with_table.txt)"
}

@test "tasks that switch print what they do in QEMU, and each has its own paths, regions and stack" {
    for core in m3 m4; do
        matches_qemu tasks.c $core
        equal "$(sqlite3 cyclometer.db "SELECT bytes FROM by_stack WHERE stack = 'recurse'")" "$(tail -n 1 actual.txt)"
        equal "$(sqlite3 cyclometer.db 'SELECT group_concat(stack) FROM by_stack')" main,PendSV_Handler,recurse,average,report
        equal "$(sqlite3 cyclometer.db 'SELECT count(*) FROM by_thread')" 4
        cyclometer export --format folded >folded.txt
        run -1 grep -E 'recurse.*(halve|average)|average.*descend|main.*(descend|halve)' folded.txt
        grep -q '^recurse\(;descend\)*;PendSV_Handler;choose_task ' folded.txt
        equal "$(cyclometer report --format json | jq -c '[.rows[] | select(.name == "descend" or .name == "halve") | .calls] | sort')" '[1100,3000]'
        equal "$(cyclometer report --region average --format json | jq '[.rows[] | select(.name == "descend")] | length')" 0
    done
}

@test "all views add up, and a run is the same on one host thread" {
    cyclometer run -q --cpu stm32f407 "$(firmware tasks.c m4)" >/dev/null
    for view in function line instruction path thread time module; do
        equal "$(sqlite3 cyclometer.db "SELECT sum(cycles), sum(instructions), sum(l1i_misses), sum(loads) FROM by_$view")" \
            "$(sqlite3 cyclometer.db 'SELECT cycles, instructions, l1i_misses, loads FROM total')"
    done
    between "$(total l1i_misses)" 1 1e9
    cyclometer run -q --cpu stm32f407 --host-threads 1 -o other.db "$(firmware tasks.c m4)" >/dev/null
    cmp cyclometer.db other.db
}

@test "assembly with no vector table takes the cycles that the manuals give" {
    program=$(hosted counted.S m0 -nostdlib)
    # CPU, a taken branch, and push and pop of four registers with a return
    for row in 'cortex-m0 3 12' 'cortex-m0plus 2 11' 'cortex-m3 2 13'; do
        read -r cpu branch frame <<<"$row"
        equal "$(cyclometer run -q --cpu "$cpu" "$program")" counted
        equal "$(total cycles --function hundred_rounds)" $((1 + 100 + 99 * branch + 1 + branch))
        equal "$(total instructions --function hundred_rounds)" 202
        equal "$(total cycles --function save_and_restore)" "$frame"
    done
}

@test "the file's attributes choose the core, and cores with no model are refused" {
    for core in m0 m3 m4; do
        cyclometer run -q "$(hosted counted.S $core -nostdlib)"
        equal "$(sqlite3 cyclometer.db 'SELECT cpu FROM run')" cortex-$core
    done
    run -126 cyclometer run "$(hosted counted.S m7 -nostdlib -mfloat-abi=hard)"
    contains "$output" 'is built for a Cortex-M7'
    run -126 cyclometer run "$(hosted counted.S m33 -nostdlib)"
    contains "$output" 'ARMv8-M'
    run -126 cyclometer run "$(hosted counted.S a9 -nostdlib)"
    contains "$output" 'not for a Cortex-M'
    run -125 cyclometer run --cpu cortex-m7 "$(hosted counted.S m4 -nostdlib)"
    contains "$output" 'no measurements'
    run -125 cyclometer run --cpu stm32f103 "$(hosted counted.S m3 -nostdlib)"
    contains "$output" 'has no room for them there'
    head -c 300 "$(hosted counted.S m3 -nostdlib)" >cut.elf
    run -126 cyclometer run ./cut.elf
    contains "$output" 'is truncated'
}

@test "an instruction that the core lacks is refused by name" {
    run -125 cyclometer run -q --cpu stm32f103 "$(firmware tasks.c m4)"
    contains "$output" "stm32f103 has no instruction 'uadd8 "
    run -125 cyclometer run -q --cpu cortex-m0 "$(firmware endings.c m3)"
    contains "$output" '--cpu cortex-m3'
}

@test "what stops a run is named, with its line and the way out" {
    run -125 ends unknown_address -q
    contains "$output" "$(line_of 'the unknown address')): a read of 0x60001000"
    contains "$output" '--set registers.0x60001000=VALUE'
    equal "$(ends unknown_address -q --set registers.0x60001000=0xabc)" abc
    for way in polling polling_with_ticks; do
        run -125 ends $way -q --set mcu.idle_interrupts=100
        contains "$output" "$(line_of 'the wait')): it waits for ever on the register at 0x40007004"
        ends $way -q --set registers.0x40007004=8
    done
    run -125 ends fault -q
    contains "$output" "$(line_of 'the fault')): an undefined instruction caused a HardFault"
    run -125 cyclometer run -q "$(hosted endings.c m3)" fault
    contains "$output" "$(line_of 'the fault')): an undefined instruction caused a HardFault, and the vector table has no"
    run -125 ends no_handler -q
    contains "$output" 'the handler of IRQ 0 never returns'
    run -125 ends wild_jump -q
    contains "$output" "$(line_of 'the jump')): it went to 0x30000000"
    run -125 ends write_flash -q
    contains "$output" 'which is in flash'
    run -125 ends overflow -q
    contains "$output" 'The stack may have overflowed'
}

@test "an idle loop ends firmware that never exits, and a long delay does not" {
    for way in idle asleep; do
        run -0 ends $way
        contains "$(in_one_line "$output")" "came to rest in $way (endings.c:"
    done
    run -0 ends idle_with_ticks --set mcu.idle_interrupts=100
    contains "$(in_one_line "$output")" 'handlers of 100 more interrupts'
    equal "$(cyclometer report --format json | jq '.rows[] | select(.name == "SysTick_Handler") | .calls')" 100
    between "$(total wait_cycles)" $((100 * 1900)) $((101 * 2000))
    equal "$(ends long_delay -q)" waited
}

@test "declared registers echo, print and have bit-band aliases, and an undeclared one gets a warning" {
    run -0 --separate-stderr ends uart
    equal "$output" $'ready\n20'
    # shellcheck disable=SC2154 # run sets it
    contains "$(in_one_line "$stderr")" '1 device register that the model does not declare, at 0x40020014'
}

@test "the cycle counter reads our count, and firmware can set its wait states" {
    counted=$(ends counter -q --set flash.wait_states=0)
    between $((counted - $(total cycles --region timed))) 2 8
    between "$(ends counter -q --set flash.code_cache=0)" $((counted + 1000)) 1e9
    equal "$(ends fast_flash -q --set flash.code_cache=0)" "$counted"
}

@test "code that is rewritten in RAM takes effect" {
    equal "$(ends rewritten -q)" 123
}

@test "--measure and --visits give the figures of a whole run, for a handler too" {
    program=$(firmware samples/firmware/filter.c m4)
    cyclometer run -q --cpu stm32f407 --measure filter --visits 10 "$program"
    equal "$(cyclometer report --by region --format json | jq '.rows[0].calls')" 10
    between "$(total l1d_read_misses)" $((10 * 32 * 8)) $((10 * 32 * 18))
    measured=$(sqlite3 cyclometer.db 'SELECT cast(sum(cycles) AS int) FROM by_visit')
    cyclometer run -q --cpu stm32f407 --measure SysTick_Handler --visits 11 "$program"
    equal "$(total instructions)" $((11 * 5))
    run -125 cyclometer run -q --cpu stm32f407 --between filter,SysTick_Handler --max-instructions 300000 "$program"
    between "$(sqlite3 cyclometer.db 'SELECT cast(sum(cycles) AS int) FROM by_visit WHERE first < 10')" "$measured" $((measured + 10 * 40))
}

@test "listings, explain, diff, sweep and the page take firmware" {
    cyclometer run -q --cpu stm32f407 --measure filter --visits 2 -o flash.db "$(firmware samples/firmware/filter.c m4)"
    cyclometer run -q --cpu stm32f407 --measure filter --visits 2 -o ram.db "$(firmware samples/firmware/filter.c m4 -DIN_RAM)"
    contains "$(cyclometer annotate flash.db)" smlabb
    contains "$(cyclometer explain flash.db)" 'The loop in filter at filter.c:'
    contains "$(cyclometer explain flash.db)" 'No advice is tested on this core'
    run -1 cyclometer diff ram.db flash.db --fail-above cycles=1%
    cyclometer export flash.db --format html -o page.html
    run -2 cyclometer report flash.db --events l2_misses
    contains "$output" 'Its CPU has nothing of the kind'
    cyclometer sweep --vary flash.wait_states=0,5 --cpu stm32f407 --measure filter --visits 2 --format json \
        "$(firmware samples/firmware/filter.c m4)" >sweep.json
    equal "$(jq '.rows[1].cycles' sweep.json)" "$(total cycles flash.db)"
    cyclometer run -q "$(hosted library.cpp m3 -Wno-psabi -Wl,--gc-sections)" >/dev/null || true
    contains "$(sqlite3 cyclometer.db 'SELECT group_concat(DISTINCT text) FROM instruction')" $'itt ne'
    between "$(sqlite3 cyclometer.db "SELECT count(*) FROM instruction WHERE text GLOB 'moveq*'")" 1 1e6
}

@test "the sample's suite gates cycles and the stack" {
    cp "$ROOT"/samples/firmware/{Makefile,*.c,*.ld,*.ini} .
    make -s
    cyclometer check --update
    cyclometer check
    make -sB CFLAGS='-O0 -mcpu=cortex-m4'
    run -1 cyclometer check
    contains "$output" regressed
    sed -i 's/^max_stack.*/max_stack = 1K, main = 16/' cyclometer.ini
    run -1 cyclometer check
    contains "$output" "Its stack 'main' reached"
    sed -i 's/^max_stack.*/max_stack = worker = 1K/' cyclometer.ini
    run -1 cyclometer check
    contains "$output" "no such stack"
    sed -i '/^max_stack/d; s/^limits.*/limits = l2_misses=1%/' cyclometer.ini
    run -1 cyclometer check
    contains "$output" 'a limit on l2_misses, which its run does not count'
}

@test "options and keys that are not for firmware say so" {
    for option in --explain --untimed --cores=2 --env=A=1; do
        run -125 cyclometer run "$option" "$(hosted counted.S m3 -nostdlib)"
        contains "$output" "${option%%=*} is not for firmware"
    done
    run -2 cyclometer cpus stm32f103 --set l2.size=1M
    contains "$output" 'l2.size does not apply to stm32f103'
    run -2 cyclometer cpus zen5 --set flash.wait_states=1
    run -2 cyclometer cpus stm32f103 --set 'map.more=ram 0x20001000 4K'
    contains "$output" overlap
    run -2 cyclometer block --cpu cortex-m4 00bf
    cyclometer cpus stm32f407 | sed 's/$/\r/' >chip.ini
    equal "$(cyclometer cpus ./chip.ini | grep Digest)" "$(cyclometer cpus stm32f407 | grep Digest)"
}
