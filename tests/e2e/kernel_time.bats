# Page faults, and what the kernel's work costs.
load common

PRICES=(--set core.system_call=100 --set kernel.entry=1000 --set kernel.transfer=20000 --set kernel.copy_bytes=2
    --set kernel.page_fault=3000 --set kernel.new_page=500)

paging() {
    cyclometer run -q "${PRICES[@]}" "$@" "$(guest paging.c -static)" >/dev/null
}

# in_kernel REGION CYCLES: give or take the few in which the pipeline drains.
in_kernel() {
    between "$(total stall_system --region "$1")" $(($2 - 10)) $(($2 + 10))
}

@test "page faults are those that Linux counts" {
    paging
    "$(guest paging.c -static)" >native
    equal "$(grep fresh native)" "fresh 200"
    while read -r region faults; do
        equal "$region $(total page_faults --region "$region")" "$region $faults"
    done < <(grep -v '^start' native)
}

@test "each kind of work has its price, under stall_system" {
    paging
    in_kernel fresh $((200 * (3000 + 500)))
    in_kernel reused 0
    in_kernel read_then_written $((200 * (2 * 3000 + 500)))
    in_kernel clock 100
    in_kernel plain_call $((100 + 1000))
    in_kernel large_read $((100 + 1000 + 20000 + 200 * 4096 / 2))
}

@test "one setting takes away the kernel's time, and leaves its counts" {
    paging --set kernel.enabled=no
    in_kernel fresh 0
    in_kernel large_read 100
    equal "$(total page_faults --region fresh)" 200
}

@test "pages that were touched while skipping do not fault again" {
    paging --measure long_after --warm-up 0
    equal "$(total page_faults)" 0
    paging --measure discarded --warm-up 0
    equal "$(total page_faults)" 200
}
