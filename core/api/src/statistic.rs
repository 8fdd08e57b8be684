//! Counters that `-passlink-report` prints.

use crate::plugin::Origin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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
    }

    /// The count so far.
    pub fn get(&self) -> u64 {
        self.count.load(Relaxed)
    }
}
