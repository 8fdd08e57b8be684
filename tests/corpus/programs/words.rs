//! Counts the words of its arguments in a roundabout way, so that its IR has much of what rustc emits.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Display,
    panic,
    pin::pin,
    sync::Mutex,
    task::{Context, Poll, Waker},
    thread,
};

fn count(lines: &[String]) -> HashMap<String, u128> {
    let counts = Mutex::new(HashMap::new());
    thread::scope(|scope| {
        for line in lines {
            scope.spawn(|| {
                for word in line.split_whitespace() {
                    *counts.lock().unwrap().entry(word.to_lowercase()).or_default() += 1;
                }
            });
        }
    });
    counts.into_inner().unwrap()
}

async fn rank(counts: HashMap<String, u128>) -> Vec<Box<dyn Display>> {
    let mut ranks: BTreeMap<u128, Vec<String>> = BTreeMap::new();
    for (word, count) in async { counts }.await {
        ranks.entry(count).or_default().push(word);
    }
    let describe = |(count, mut words): (u128, Vec<String>)| -> Box<dyn Display> {
        words.sort();
        Box::new(format!("{count}: {}", words.join(" ")))
    };
    ranks.into_iter().rev().map(describe).collect()
}

fn main() {
    let lines: Vec<String> = std::env::args().skip(1).collect();
    let counts = panic::catch_unwind(|| count(&lines)).unwrap_or_default();
    if let Poll::Ready(ranks) = pin!(rank(counts)).poll(&mut Context::from_waker(Waker::noop())) {
        ranks.iter().for_each(|rank| println!("{rank}"));
    }
}
