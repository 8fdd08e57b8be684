//! Counters that `-passlink-report` prints.

use crate::plugin::Origin;
use std::{
    cell::RefCell,
    collections::HashMap,
    ptr,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Declares a [`Statistic`]: `statistic! { GUARDED, "loads guarded" }`.
#[macro_export]
macro_rules! statistic {
    ($visibility:vis $constant:ident, $description:literal $(,)?) => {
        #[doc = $description]
        #[$crate::internal::linkme::distributed_slice($crate::internal::STATISTICS)]
        #[linkme(crate = $crate::internal::linkme)]
        $visibility static $constant: $crate::Statistic = {
            static COUNT: ::std::sync::atomic::AtomicU64 = ::std::sync::atomic::AtomicU64::new(0);
            $crate::Statistic::new($description, $crate::origin!(), &COUNT)
        };
    };
}

#[doc(hidden)]
#[linkme::distributed_slice]
pub static STATISTICS: [Statistic];

/// A counter, summed over all threads and modules. Declare one with [`statistic!`](crate::statistic!).
pub struct Statistic {
    #[doc(hidden)]
    pub description: &'static str,
    #[doc(hidden)]
    pub origin: Origin,
    count: &'static AtomicU64,
}

impl Statistic {
    #[doc(hidden)]
    pub const fn new(description: &'static str, origin: Origin, count: &'static AtomicU64) -> Self {
        Self { description, origin, count }
    }

    /// Adds to the count.
    pub fn add(&self, amount: usize) {
        self.count.fetch_add(amount as u64, Relaxed);
        ADDED.with_borrow_mut(|added| {
            added
                .iter_mut()
                .for_each(|added| *added.entry(self.id()).or_default() += amount as u64);
        });
    }

    #[doc(hidden)]
    pub fn id(&self) -> usize {
        ptr::from_ref(self.count).addr()
    }

    /// The count so far.
    pub fn get(&self) -> u64 {
        self.count.load(Relaxed)
    }
}

thread_local! {
    static ADDED: RefCell<Option<HashMap<usize, u64>>> = const { RefCell::new(None) };
}

/// Also returns what `run`, which must not unwind, has added to each statistic, by its `id`.
#[doc(hidden)]
pub fn counting<T>(run: impl FnOnce() -> T) -> (T, HashMap<usize, u64>) {
    let outer = ADDED.replace(Some(HashMap::new()));
    let result = run();
    (result, ADDED.replace(outer).unwrap_or_default())
}
