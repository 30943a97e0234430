# For tests of the virtual kernel, which run the cases of programs/kernel.
# shellcheck disable=SC2154 # bats sets $output

# Static, since the dynamic loader would take most of each test's time.
kernel_guest() {
    guest "kernel/$1.c" -w -static -pthread -mavx2 -lm 2>/dev/null
}

# simulate PROGRAM CASE
simulate() {
    timeout 120 cyclometer run -q "$(kernel_guest "$1")" "$2"
}

# as_native STATUS PROGRAM CASE...: each case prints what it prints natively, and ends with STATUS.
as_native() {
    local case
    ulimit -S -s 8192 -c 0
    for case in "${@:3}"; do
        run "-$1" --separate-stderr timeout 20 "$(kernel_guest "$2")" "$case"
        local native=$output
        [ -n "$native" ]
        run "-$1" --separate-stderr simulate "$2" "$case"
        diff <(echo "$native") <(echo "$output")
    done
}
