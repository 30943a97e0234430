#![feature(test)]
extern crate test;
mod multiply;

macro_rules! chain {
    ($($name:ident: $times:expr),*) => {$(
        #[bench]
        fn $name(bencher: &mut test::Bencher) {
            let (mut value, times) = (multiply::multiply(3, 100_000), $times);
            bencher.iter(|| value = multiply::multiply(value, times));
        }
    )*};
}

chain!(multiplies: multiply::multiplies(), m10: 10, m100: 100, m200: 200, m300: 300, m400: 400, m500: 500);
chain!(m600: 600, m700: 700, m10000: 10000);

#[test]
fn is_no_benchmark() {}
