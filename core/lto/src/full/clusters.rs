//! Which globals must stay in one object file.

use super::{
    assembly,
    module::{Global, Id, Splitter},
};
use anyhow::{Result, bail};
use std::collections::{HashMap, HashSet};

/// Each makes a table that its reader expects once, or refers to another function's frame.
const INDIVISIBLE_INTRINSICS: [&str; 5] = [
    "llvm.experimental.gc.",
    "llvm.experimental.patchpoint",
    "llvm.experimental.stackmap",
    "llvm.localescape",
    "llvm.pseudoprobe",
];

/// Sets of globals. The one that holds [`Self::root`] goes where the module's assembly goes.
pub struct Clusters {
    parents: Vec<Id>,
    /// The globals that assembly may name.
    pub named: HashSet<Id>,
    /// For each global, whether all that use it are in its set.
    pub unshareable: Vec<bool>,
}

impl Clusters {
    /// Fails, with the reason, if the module must stay whole.
    pub fn new(module: &Splitter, module_assembly: &[u8]) -> Result<Self> {
        let globals = &module.globals;
        if let Some(global) = globals.iter().find(|global| is_indivisible(global)) {
            bail!("of '{}'", String::from_utf8_lossy(&global.name));
        }
        let parents = (0..=globals.len() as Id).collect();
        let unshareable = globals.iter().map(|global| !is_shareable(global)).collect();
        let mut clusters = Self { parents, named: HashSet::new(), unshareable };
        clusters.follow_assembly(module, module_assembly)?;
        for (id, global) in (0..).zip(globals) {
            if !global.is.defined {
                continue;
            }
            global.ties.iter().for_each(|&other| clusters.join(id, other));
            for &used in &global.uses {
                if clusters.unshareable[used as usize] {
                    clusters.join(id, used);
                }
            }
            if global.is.ordered {
                clusters.join(id, clusters.root());
            }
        }
        Ok(clusters)
    }

    fn follow_assembly(&mut self, module: &Splitter, module_assembly: &[u8]) -> Result<()> {
        let (globals, root) = (&module.globals, self.root());
        let mut texts: Vec<_> = (0..).zip(globals.iter().map(|it| &it.assembly[..])).collect();
        texts.push((root, module_assembly));
        texts.retain(|(_, text)| !text.trim_ascii().is_empty());
        if texts.is_empty() {
            return Ok(());
        }
        let by_name: HashMap<_, _> = globals.iter().map(symbol).zip(0..).collect();
        // Any of the assembly may use a label or a macro that any other has defined.
        let entangled = !texts.iter().all(|(_, text)| assembly::is_plain(text));
        for (holder, text) in texts {
            let defines = !assembly::is_plain(text);
            if entangled {
                self.join(holder, root);
            }
            for name in assembly::names(text) {
                if defines && module.is_library_function(name) {
                    bail!("assembly names '{}'", String::from_utf8_lossy(name));
                }
                let Some(&id) = by_name.get(name) else { continue };
                if defines || globals[id as usize].is.local {
                    self.named.insert(id);
                    self.join(holder, id);
                }
                // The assembly may define it, give it a version or make it weak.
                self.unshareable[id as usize] |= defines;
            }
        }
        // A macro can put a name together.
        for (id, global) in (0..).zip(globals) {
            if entangled && global.is.used && global.is.local {
                self.join(id, root);
            }
        }
        Ok(())
    }

    pub fn root(&self) -> Id {
        self.parents.len() as Id - 1
    }

    /// The member that stands for the set: the root, or else the first.
    pub fn leader(&mut self, mut id: Id) -> Id {
        while self.parents[id as usize] != id {
            self.parents[id as usize] = self.parents[self.parents[id as usize] as usize];
            id = self.parents[id as usize];
        }
        id
    }

    fn join(&mut self, one: Id, other: Id) {
        let mut leaders = [self.leader(one), self.leader(other)];
        leaders.sort_by_key(|&id| (id != self.root(), id));
        self.parents[leaders[1] as usize] = leaders[0];
    }
}

/// Its name in assembly.
fn symbol(global: &Global) -> &[u8] {
    global.name.strip_prefix(b"\x01").unwrap_or(&global.name)
}

fn is_indivisible(global: &Global) -> bool {
    global.is.indivisible
        || INDIVISIBLE_INTRINSICS.iter().any(|prefix| global.name.starts_with(prefix.as_bytes()))
}

/// Linkers read a version into a name with `@`, and assemblers drop one that starts with `.L`.
fn is_shareable(global: &Global) -> bool {
    let is_odd = global.name.contains(&b'@') || symbol(global).starts_with(b".L");
    global.is.shareable && !(global.is.defined && is_odd)
}
