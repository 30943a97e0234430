// A chain of multiplies, which take three cycles each.
pub fn multiply(mut value: u64, times: usize) -> u64 {
    for _ in 0..times {
        unsafe { std::arch::asm!("imul {0}, {0}", inout(reg) value) };
    }
    value
}

// Read at run time, so that one build serves every test.
pub fn multiplies() -> usize {
    std::env::var("MULTIPLIES").map_or(1000, |text| text.parse().unwrap())
}
