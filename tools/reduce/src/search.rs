//! Chooses which of a plan's sites to edit next: all of them, then halves, then quarters.

use std::{iter, ops::Range};

/// Up to this many sites, trying each takes fewer attempts than halving would.
const FEW: usize = 3;

#[derive(Clone)]
struct Chunk {
    sites: Range<usize>,
    /// The next chunk in the queue is the rest of a chunk that was refused.
    is_first_half: bool,
}

/// It takes each choice to be refused, so that many can be tried at once. When one is accepted,
/// it goes back to that one. So what is accepted does not depend on how far it has run ahead.
pub struct Search {
    queue: Vec<Chunk>,
    head: usize,
    /// The place in the queue of a chunk that need not be tried to know that it is refused.
    refused: Option<usize>,
}

pub struct Choice {
    pub sites: Vec<usize>,
    head: usize,
    length: usize,
}

impl Search {
    pub fn halving(count: usize) -> Self {
        Self::of(iter::once(0..count))
    }

    pub fn one_by_one(count: usize) -> Self {
        Self::of((0..count).rev().map(|site| site..site + 1))
    }

    fn of(chunks: impl IntoIterator<Item = Range<usize>>) -> Self {
        let queue = chunks.into_iter().map(|sites| Chunk { sites, is_first_half: false });
        Self { queue: queue.collect(), head: 0, refused: None }
    }

    pub fn next(&mut self, is_live: impl Fn(usize) -> bool) -> Option<Choice> {
        loop {
            let chunk = self.queue.get(self.head)?.sites.clone();
            let is_refused = self.refused == Some(self.head);
            self.head += 1;
            let sites = chunk.filter(|&site| is_live(site)).collect();
            let choice = Choice { sites, head: self.head, length: self.queue.len() };
            self.split(&choice.sites);
            if !choice.sites.is_empty() && !is_refused {
                return Some(choice);
            }
        }
    }

    pub fn accept(&mut self, choice: &Choice) {
        self.queue.truncate(choice.length);
        self.head = choice.head;
        // With the first half gone, the second would give the module that was refused before.
        self.refused = self.queue[choice.head - 1].is_first_half.then_some(choice.head);
    }

    /// About how many choices are to come.
    pub fn remaining(&self) -> usize {
        let depth = |chunk: &Chunk| 1 + chunk.sites.len().max(1).ilog2() as usize;
        self.queue[self.head..].iter().map(depth).sum()
    }

    /// Later sites go first: they hold the users of the earlier ones.
    fn split(&mut self, sites: &[usize]) {
        let size = match sites.len() {
            0 | 1 => return,
            2..=FEW => 1,
            count => count.div_ceil(2),
        };
        let in_two = size * 2 >= sites.len();
        self.queue.extend(sites.rchunks(size).enumerate().map(|(index, part)| Chunk {
            sites: part[0]..part[part.len() - 1] + 1,
            is_first_half: in_two && index == 0,
        }));
    }
}
