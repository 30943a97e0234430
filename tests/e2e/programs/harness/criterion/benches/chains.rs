use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};

#[path = "../../multiply.rs"]
mod multiply;
use multiply::{multiplies, multiply};

fn chains(criterion: &mut Criterion) {
    let (mut value, times) = (3, multiplies());
    criterion.bench_function("multiplies", |b| b.iter(|| value = multiply(value, times)));
    criterion.bench_function("set up", |b| {
        b.iter_batched(
            || multiply(3, 30000),
            |value| multiply(value, 10000),
            BatchSize::PerIteration,
        )
    });
    let mut group = criterion.benchmark_group("sized");
    for size in (100..900).step_by(100) {
        group.bench_function(BenchmarkId::new("chain", size), |b| {
            b.iter(|| value = multiply(value, size))
        });
    }
}

criterion_group!(benches, chains);
criterion_main!(benches);
