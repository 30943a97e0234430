#!/usr/bin/env bats
# The counts of Arm programs, which are the same on an x86-64 machine and on an AArch64 one.

load common

@test "freestanding Arm programs have their golden counts" {
    diff "$ROOT/tests/golden/aarch64/counts.txt" <("$ROOT/tests/golden/count" aarch64) ||
        fail "If the models have changed on purpose, run 'make golden' and commit the result."
}
