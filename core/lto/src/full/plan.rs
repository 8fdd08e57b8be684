//! Shares a module's globals out among partitions, so that a small edit changes few of them.
//!
//! Functions keep the module's order, which keeps those of one source file together. Where a run
//! of them is cut depends on their names alone, and whether it is cut on its size. Data goes with
//! the first function that needs it.

use super::{
    clusters::Clusters,
    module::{Global, Id},
    names,
};
use std::{cmp::Reverse, collections::HashSet};

/// The linker keeps this many places free for objects.
pub const MOST_PARTITIONS: usize = 512;
/// A larger constant is not shown to other partitions' optimizers. In bytes.
const LARGEST_COPY: usize = 4096;

#[derive(Default)]
pub struct Partition {
    pub owned: Vec<Id>,
    /// What the owned globals and the copies use, and the partition does not own.
    pub imported: Vec<Id>,
    /// The imported constants whose values the optimizer gets to see.
    pub copied: Vec<Id>,
    pub instructions: usize,
}

pub struct Plan {
    /// The first one holds the module's assembly, its constructors and whatever no function needs.
    pub partitions: Vec<Partition>,
    /// For each global, the first function that needs it.
    pub bearers: Vec<Option<Id>>,
}

/// A cluster that has a function.
#[derive(Clone, Copy)]
struct Piece {
    leader: Id,
    instructions: usize,
    rank: u64,
}

impl Plan {
    /// A partition holds up to `size` instructions, unless one cluster is larger.
    pub fn new(globals: &[Global], clusters: &mut Clusters, mut size: usize) -> Self {
        let root = clusters.root();
        let leaders: Vec<Id> = (0..root).map(|id| clusters.leader(id)).collect();
        let mut members = vec![Vec::new(); globals.len() + 1];
        for (id, _) in (0..).zip(globals).filter(|(_, global)| global.is.defined) {
            members[leaders[id as usize] as usize].push(id);
        }
        let weight = |ids: &[Id]| ids.iter().map(|&id| globals[id as usize].is.instructions).sum();

        let piece = |leader: Id| {
            let own = &members[leader as usize];
            let first = &globals[*own.first()? as usize];
            let rank = names::hash(names::stem(&first.name));
            first.is.function.then(|| Piece { leader, instructions: weight(own), rank })
        };
        let pieces: Vec<Piece> = (0..root).filter_map(piece).collect();
        let mut groups = group(&pieces, size);
        while groups.len() >= MOST_PARTITIONS {
            size *= 2;
            groups = group(&pieces, size);
        }

        let mut homes = vec![None; members.len()];
        let mut partitions: Vec<Partition> = Vec::new();
        for (home, group) in [vec![root]].into_iter().chain(groups).enumerate() {
            group.iter().for_each(|&leader| homes[leader as usize] = Some(home));
            let owned: Vec<Id> =
                group.iter().flat_map(|&id| &members[id as usize]).copied().collect();
            partitions.push(Partition {
                instructions: weight(&owned),
                owned,
                ..Partition::default()
            });
        }

        let mut bearers = vec![None; globals.len()];
        for (function, _) in (0..).zip(globals).filter(|(_, it)| it.is.function && it.is.defined) {
            let home =
                homes[leaders[function as usize] as usize].expect("each function has a home");
            let mut waiting = vec![function];
            while let Some(user) = waiting.pop() {
                for &used in &globals[user as usize].uses {
                    let leader = leaders[used as usize] as usize;
                    if homes[leader].is_none() {
                        homes[leader] = Some(home);
                        partitions[home].owned.extend(&members[leader]);
                        members[leader]
                            .iter()
                            .for_each(|&id| bearers[id as usize] = Some(function));
                        waiting.extend(&members[leader]);
                    }
                }
            }
        }
        for (own, _) in members.iter().zip(homes).filter(|(_, home)| home.is_none()) {
            partitions[0].owned.extend(own);
        }

        // Assembly may count on a declaration's being weak or hidden.
        let declared = (0..root).filter(|id| clusters.named.contains(id));
        partitions[0].imported.extend(declared.filter(|&id| !globals[id as usize].is.defined));
        partitions
            .iter_mut()
            .for_each(|partition| partition.import(globals, &clusters.unshareable));
        Self { partitions, bearers }
    }

    /// The partitions' numbers, the largest first, so that no thread starts a long job late. The
    /// first one may be large for its debug info.
    pub fn schedule(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.partitions.len()).collect();
        order[1..].sort_by_key(|&index| Reverse(self.partitions[index].instructions));
        order
    }
}

impl Partition {
    fn import(&mut self, globals: &[Global], unshareable: &[bool]) {
        let mut known: HashSet<Id> = self.owned.iter().chain(&self.imported).copied().collect();
        let mut import = |users: &[Id], imported: &mut Vec<Id>| {
            let uses = users.iter().flat_map(|&id| &globals[id as usize].uses);
            imported.extend(uses.filter(|&&id| known.insert(id)));
        };
        import(&self.owned, &mut self.imported);
        // A copy of a table brings only declarations, and only of what can be declared.
        let is_copied = |id: &Id| {
            let Global { is, uses, .. } = &globals[*id as usize];
            is.copyable
                && is.size <= LARGEST_COPY
                && uses.iter().all(|&id| !unshareable[id as usize])
        };
        self.copied = self.imported.iter().copied().filter(is_copied).collect();
        import(&self.copied, &mut self.imported);
    }
}

/// The leaders of each partition's clusters.
fn group(pieces: &[Piece], size: usize) -> Vec<Vec<Id>> {
    // On its own, a large function is not compiled again for its neighbours' sake.
    let (large, small): (Vec<Piece>, Vec<Piece>) =
        pieces.iter().partition(|piece| piece.instructions > size / 2);
    let mut groups: Vec<Vec<Id>> = large.iter().map(|piece| vec![piece.leader]).collect();
    let mut waiting = vec![&small[..]];
    while let Some(run) = waiting.pop() {
        let is_too_long = run.iter().map(|piece| piece.instructions).sum::<usize>() > size;
        let middle = run.len() / 2;
        match (1..run.len()).min_by_key(|&at| (run[at].rank, at.abs_diff(middle))) {
            Some(at) if is_too_long => waiting.extend([&run[at..], &run[..at]]),
            _ if run.is_empty() => {}
            _ => groups.push(run.iter().map(|piece| piece.leader).collect()),
        }
    }
    groups.sort();
    groups
}
