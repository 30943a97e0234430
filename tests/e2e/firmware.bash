# For the tests of firmware.
load common

# firmware SOURCE CORE [FLAG...]: like `guest`, for an STM32's memories and with the sample's start-up code.
firmware() {
    hosted "$1" "$2" -T "$ROOT/samples/firmware/chip.ld" -x c "$ROOT/samples/firmware/startup.c" -x none "${@:3}"
}

# hosted SOURCE CORE [FLAG...]: with only what rdimon.specs gives, so with no vector table.
hosted() {
    local compiler=arm-none-eabi-gcc flags=(-mcpu="cortex-$2" --specs=rdimon.specs)
    [[ $1 != *.cpp ]] || compiler=arm-none-eabi-g++
    [ "$2" != m4 ] || flags+=(-mfloat-abi=hard)
    [[ $1 == */* ]] || set -- "firmware/$1" "${@:2}"
    GUEST_CC=$compiler guest "$1" "${flags[@]}" "${@:3}"
}

# matches_qemu SOURCE CORE [FLAG...]: the output and exit status are those of one of QEMU's boards.
matches_qemu() {
    local -A boards=([m0]=microbit [m3]=mps2-an385 [m4]=mps2-an386)
    local program expected=0 actual=0
    program=$(firmware "$@" -Wl,--defsym=FLASH_START=0,--defsym=RAM_SIZE=16K)
    timeout 10 qemu-system-arm -M "${boards[$2]}" -display none -nic none -monitor none -serial none -icount 0 \
        -semihosting -kernel "$program" </dev/null >expected.txt 2>qemu.log || expected=$?
    cyclometer run -q "$program" >actual.txt || actual=$?
    [ -s expected.txt ] || fail "QEMU printed nothing: $(cat qemu.log)"
    diff expected.txt actual.txt
    equal "$actual" "$expected"
}
