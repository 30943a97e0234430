// Workers share a lock and an atomic, and send their results down a channel.
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{mpsc, Arc, Mutex};
use std::thread;

static STEPS: AtomicU64 = AtomicU64::new(0);

fn main() {
    let locked = Arc::new(Mutex::new(0u64));
    let (sender, receiver) = mpsc::channel();
    for worker in 1..=4u64 {
        let (locked, sender) = (Arc::clone(&locked), sender.clone());
        thread::spawn(move || {
            for step in 0..500 {
                *locked.lock().unwrap() += worker;
                STEPS.fetch_add(1, Ordering::Relaxed);
                sender.send(worker * step).unwrap();
            }
        });
    }
    drop(sender);
    let sum: u64 = receiver.iter().sum();
    let steps = STEPS.load(Ordering::Relaxed);
    println!("{} {} {}", sum, locked.lock().unwrap(), steps);
}
