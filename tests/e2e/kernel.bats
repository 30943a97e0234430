#!/usr/bin/env bats
# The virtual kernel, with the host's own as the oracle wherever the two should agree.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load kernel

@test "mutexes, thread-local data, futexes and cancellation work as they do natively" {
    as_native 0 threads locks inheriting robust futexes cancel
}

@test "threads that spin on each other make progress" {
    as_native 0 threads spin
}

@test "a process outlives its main thread, and any thread can execve" {
    as_native 7 threads main_ends_first
    as_native 0 threads exec_from_thread
}

@test "a thousand threads run at once" {
    as_native 0 threads thousand
    between "$(cyclometer report --by thread --format json | jq '.rows | length')" 1000 1001
}

@test "a thread past the 4096th is refused, and the profile says so" {
    skip_if_sanitized
    run -0 --separate-stderr simulate threads too_many
    equal "$output" "4096 Resource temporarily unavailable"
    contains "$(sqlite3 cyclometer.db .dump | grep 'Not supported')" "more than 4096 threads"
}

@test "a deadlock is reported with each thread's stack" {
    run -125 simulate threads deadlock
    contains "$output" deadlock
    contains "$output" "thread 2 waits for the futex"
    contains "$output" lock_backwards
    equal "$(grep -c lock_both <<<"$output")" 2
}

@test "signals are blocked, queued, waited for and reset as they are natively" {
    as_native 143 signals masks
}

@test "a signal interrupts or restarts a system call, and vector state survives it" {
    as_native 0 signals restarts vectors
}

@test "faults reach handlers, on an alternate stack too" {
    as_native 0 signals faults
}

@test "ud2, a jump into data and abort end a program as they do natively" {
    as_native 132 signals illegal
    contains "$stderr" "SIGILL (an illegal instruction) in illegal"
    as_native 139 signals jump_into_data
    contains "$stderr" "a jump to protected address"
    as_native 134 signals aborts
}

@test "a stack overflow is named, and a million frames fit in a larger stack" {
    run -139 simulate signals overflow
    contains "$output" "stack overflow"
    as_native 0 signals million_deep
    as_native 0 mappings larger_stack
}

@test "a closed output pipe ends the guest with SIGPIPE, and the profile is kept" {
    simulate signals endless_output 2>message | head -1
    equal "${PIPESTATUS[0]}" 141
    contains "$(<message)" SIGPIPE
    between "$(total instructions 2>/dev/null)" 1000 1e9
}

@test "a program's own timers give modelled cycles and time" {
    run -0 cyclometer run -q --set cpu.megahertz=2000 "$(kernel_guest clocks)" own_timing
    between "${output% *}" 2970000 3030000
    between "${output#* }" 1485000 1515000
}

@test "CPU clocks leave out other threads and sleep" {
    run -0 cyclometer run -q --set cpu.megahertz=1000 "$(kernel_guest clocks)" thread_time
    between "${output% *}" 3000000 3300000
    between "${output#* }" 12000000 12400000
}

@test "sleeps and time-outs jump ahead by exactly their length" {
    run -0 simulate clocks long_waits
    equal "$output" "3600 7200 10800 14400 18000 21600 25200 28800 "
}

@test "anonymous and file mappings behave as they do natively" {
    as_native 0 mappings anonymous files
}

@test "a mapping keeps its file when the name passes to another, and advice and limits work as they do natively" {
    as_native 0 mappings names_that_move advice
}

@test "a terabyte can be reserved, and thousands of mappings made" {
    as_native 0 mappings reservation thousands
}

@test "rare flags work, and bad calls get the errors that they get natively" {
    as_native 0 corners hints sizes only_named leases splicing nested_epoll locked_memory segments bad_messages bad_settings
}

@test "a parent hears of a core dump only if the limit allows one" {
    run -0 simulate corners dumps
    equal "$output" $'3 0\n3 1'
}

@test "a build with AddressSanitizer has its shadow memory, and finds what it finds natively" {
    program=$(guest kernel/overflow.c -w -fsanitize=address)
    run -0 cyclometer run -q "$program"
    equal "$output" ""
    run -1 cyclometer run -q --env ASAN_OPTIONS=symbolize=0 "$program" leak
    contains "$output" "AddressSanitizer: 8 byte(s) leaked in 1 allocation(s)"
    run -1 cyclometer run -q --env ASAN_OPTIONS=symbolize=0 "$program" past
    contains "$output" "AddressSanitizer: heap-buffer-overflow"
}

@test "mapping until failure stops at 256 GiB, and at 65,530 mappings" {
    skip_if_sanitized
    run -0 simulate mappings until_failure
    read -r gigabytes pieces reason <<<"$output"
    equal "$gigabytes $reason" "255 Cannot allocate memory"
    between "$pieces" 65480 65530
}

@test "libraries load and unload, and rewritten code takes effect" {
    as_native 0 mappings generated_code
    program=$(guest kernel/mappings.c -w)
    equal "$(cyclometer run -q "$program" libraries)" "$("$program" libraries)"
    equal "$(cyclometer report --by module --format json | jq '[.rows[] | select(.name | test("libm"))] | length')" 1
}

@test "files, pipes, poll, epoll, locks and /proc/self behave as they do natively" {
    as_native 0 descriptors files pipes readiness locks own_folder
}

@test "named pipes, copies between files, linked folders and settings behave as they do natively" {
    as_native 0 descriptors named_pipes copying linked_folder settings
}

@test "Unix and loopback sockets behave as they do natively, on both instruction sets" {
    as_native 0 sockets unix_stream tcp unix_datagrams udp passing options
    program=$(GUEST_CC=aarch64-linux-gnu-gcc guest kernel/sockets.c -w -static)
    for case in tcp passing; do
        equal "$(cyclometer run -q "$program" $case)" "$("$(kernel_guest sockets)" $case)"
    done
}

@test "an HTTP server and its client give the same counts twice" {
    slow
    for profile in first.db second.db; do
        run -0 --separate-stderr cyclometer run -q -o "$profile" /usr/bin/python3 -B "$ROOT/tests/e2e/programs/kernel/web.py"
        equal "$output" $'200 400000\n200 600000'
    done
    equal "$(total cycles first.db)" "$(total cycles second.db)"
}

@test "a listener on the host is out of reach, and the summary says so" {
    coproc /usr/bin/python3 -c 'import socket
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
input()
listener.setblocking(False)
try:
    print(listener.accept(), flush=True)
except BlockingIOError:
    print("no one came", flush=True)
input()'
    read -r port <&"${COPROC[0]}"
    run -0 cyclometer run --env "PORT=$port" "$(kernel_guest sockets)" outside
    echo >&"${COPROC[1]}"
    read -r verdict <&"${COPROC[0]}"
    echo >&"${COPROC[1]}"
    contains "$output" "Connection refused"
    contains "$output" "Not supported: sockets outside the program."
    equal "$verdict" "no one came"
}

@test "AArch64's own stat, epoll and open flags give the same answers" {
    program=$(GUEST_CC=aarch64-linux-gnu-gcc guest kernel/descriptors.c -w -static)
    for case in files readiness; do
        "$(kernel_guest descriptors)" $case >native
        cyclometer run -q "$program" $case >ours
        diff -I F_GETFL native ours # whose value is the instruction set's own
    done
}

@test "namespaces, raw sockets and unknown system calls fail, and the summary lists them" {
    run -0 --separate-stderr cyclometer run "$(kernel_guest descriptors)" limits
    contains "$output" "unshare(CLONE_NEWNET): Operation not permitted"
    contains "$output" "syscall(499): Function not implemented"
    contains "$stderr" "Not supported: other kinds of unshare."
    contains "$stderr" "Not supported: other kinds of socket."
    contains "$stderr" "system call 499. The program was refused 2 times"
}

@test "bad pointers and huge lengths get the errors that Linux gives" {
    as_native 0 bad_calls chosen
}

@test "no system call is brought down by bad arguments" {
    touch -d 2001-01-01 input
    before=$(stat -c '%a %u %g %s %Y' input)
    run -0 --separate-stderr simulate bad_calls every <input
    equal "$output" "survived 460"
    equal "$(stat -c '%a %u %g %s %Y' input)" "$before"
}

@test "--trace-syscalls shows each call with its arguments and result" {
    run -1 cyclometer run -q --trace-syscalls cat missing
    contains "$output" '[1] openat(AT_FDCWD, "missing", 0, 0) = -1 ENOENT'
    contains "$output" '[1] exit_group(1)'
}

@test "--max-instructions stops within a block of the limit, and keeps an incomplete profile" {
    run -125 cyclometer run -q --max-instructions 500000 "$(kernel_guest threads)" spin
    contains "$output" "500,000 instructions"
    between "$(total instructions 2>/dev/null)" 500000 500256
    equal "$(sqlite3 cyclometer.db 'SELECT complete FROM run')" 0
}
