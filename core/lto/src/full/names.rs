//! Names that an edit elsewhere does not change.
//!
//! LLVM ends a clash of local names with a number that counts all clashes of the link, so one new
//! string would rename things in every partition.

use super::{
    module::{Global, Id, Names},
    plan::Plan,
};
use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hasher},
};

/// Ends the hidden alias by which other partitions know a local global. Tools that show symbols
/// know this form from ThinLTO.
pub const EXPORT_SUFFIX: &str = ".llvm.0";
/// A longer number at the end of a name is a hash.
const LONGEST_COUNT: usize = 8;

pub fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// The name without the numbers that ended its clashes.
pub fn stem(mut name: &[u8]) -> &[u8] {
    loop {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        match name[..name.len() - digits].strip_suffix(b".") {
            Some(shorter) if (1..=LONGEST_COUNT).contains(&digits) => name = shorter,
            _ => return name,
        }
    }
}

/// `named` holds the globals that assembly may name.
pub fn choose(globals: &[Global], plan: &Plan, named: &HashSet<Id>) -> Vec<Names> {
    let is_renamed = |id: Id, Global { name, is, .. }: &Global| {
        let is_fixed = !is.local || is.used || is.in_comdat || named.contains(&id);
        name.is_empty() || !is_fixed && (is.private || stem(name) != name)
    };
    let kept = (0..).zip(globals).filter(|(id, global)| !is_renamed(*id, global));
    let mut taken = Taken(kept.map(|(_, global)| (global.name.clone(), 0)).collect());

    let mut names: Vec<Names> = Vec::new();
    for (id, global) in (0..).zip(globals) {
        let bearer = plan.bearers[id as usize].map(|bearer| &globals[bearer as usize]);
        let own = if is_renamed(id, global) {
            taken.claim(wish(global, bearer))
        } else {
            global.name.clone()
        };
        names.push(Names { own, export: Vec::new() });
    }
    for &id in plan.partitions.iter().flat_map(|partition| &partition.imported) {
        let (is, Names { own, export }) = (globals[id as usize].is, &mut names[id as usize]);
        if is.defined && export.is_empty() {
            *export = own.clone();
            while is.binds_locally && taken.0.contains_key(export) {
                export.extend(EXPORT_SUFFIX.bytes());
            }
            taken.0.insert(export.clone(), 0);
        }
    }
    names
}

/// A private global is named by its bytes, or else by the function that needs it.
fn wish(global: &Global, bearer: Option<&Global>) -> Vec<u8> {
    let own = stem(&global.name);
    if !global.is.private && !own.is_empty() {
        return own.into();
    }
    let telling = match bearer {
        Some(function) if global.data.is_empty() => stem(&function.name),
        _ => &global.data,
    };
    [own, format!(".h{:08x}", hash(telling) as u32).as_bytes()].concat()
}

/// The names in use, each with the last number that was added to it.
struct Taken(HashMap<Vec<u8>, usize>);

impl Taken {
    fn claim(&mut self, wish: Vec<u8>) -> Vec<u8> {
        let mut name = wish.clone();
        while self.0.contains_key(&name) {
            let count = self.0.entry(wish.clone()).or_default();
            *count += 1;
            name = [&wish, format!(".{count}").as_bytes()].concat();
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
