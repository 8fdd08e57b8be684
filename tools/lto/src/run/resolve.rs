//! Decides which definition of each symbol prevails.

use anyhow::{Result, bail, ensure};
use passlink_engine::driver::{Input, Resolution, Symbol, Visibility};
use passlink_schedule::marks;
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, VecDeque},
};

/// One list for each file, with an item for each of its symbols.
type Resolutions = Vec<Vec<Resolution>>;

/// As the values of `-r` say, which must cover each symbol once.
pub fn as_given(files: &[Input], flags: &[&[u8]]) -> Result<Resolutions> {
    // A file has a name twice if both its IR and its assembly mention it.
    let mut given: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
    for flag in flags {
        let (file, symbol, resolution) = parse(flag)?;
        given.entry((file, symbol)).or_default().push_back(resolution);
    }
    let mut faults = Vec::new();
    let mut note = |what, file, symbol| {
        faults.push(format!("{what} symbol resolution for {},{}", show(file), show(symbol)));
    };
    let mut all = Vec::new();
    for file in files {
        let mut own = Vec::new();
        for name in file.symbols().map(|symbol| symbol.name.get()) {
            // Splitting a module adds a hash to the names that its halves share.
            let stem = &name[..name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())];
            let mut take = |name| given.get_mut(&(file.name(), name))?.pop_front();
            let found = take(name).or_else(|| take(stem));
            if found.is_none() && marks::due_pass(name).is_none() {
                note("missing", file.name(), name);
            }
            own.push(found.unwrap_or_default());
        }
        all.push(own);
    }
    for ((file, symbol), _) in given.iter().filter(|(_, left)| !left.is_empty()) {
        note("unused", file, symbol);
    }
    ensure!(faults.is_empty(), faults.join("\n"));
    Ok(all)
}

/// Reads `FILE,SYMBOL,LETTERS`.
fn parse(flag: &[u8]) -> Result<(&[u8], &[u8], Resolution)> {
    let mut fields = flag.splitn(3, |&byte| byte == b',');
    let [file, symbol, letters] = [(); 3].map(|()| fields.next().unwrap_or_default());
    ensure!(flag.len() > file.len() + 1, "invalid resolution: {}", show(flag));
    let mut resolution = Resolution::default();
    for letter in letters {
        match letter {
            b'p' => resolution.prevailing = true,
            b'l' => resolution.local = true,
            b'x' => resolution.visible = true,
            b'r' => resolution.redefined = true,
            _ => bail!("invalid character {} in resolution: {}", letter.escape_ascii(), show(flag)),
        }
    }
    Ok((file, symbol, resolution))
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

/// As a linker would for an object that is to be linked again: the first of the strongest
/// definitions prevails, and native code may refer to any of them.
pub fn as_a_linker(files: &[Input]) -> Result<Resolutions> {
    let mut groups = HashMap::new();
    let mut winners = HashMap::new();
    for (number, file) in files.iter().enumerate() {
        for (index, symbol) in file.symbols().enumerate().filter(|(_, symbol)| !symbol.undefined) {
            if symbol.group().is_some_and(|name| *groups.entry(name).or_insert(number) != number) {
                continue;
            }
            let strength = match symbol {
                Symbol { common: true, common_size, .. } => Strength::Common(common_size),
                Symbol { weak: true, .. } => Strength::Weak,
                _ => Strength::Strong,
            };
            let (name, candidate) = (symbol.name.get(), (strength, number, index, symbol));
            let winner = winners.entry(name).or_insert(candidate);
            if strength > winner.0 {
                *winner = candidate;
            } else if strength == Strength::Strong && winner.1 != number {
                let [first, second] = [files[winner.1].name(), file.name()].map(show);
                bail!("duplicate symbol {}, in {first} and in {second}", show(name));
            }
        }
    }
    let mut all: Resolutions =
        files.iter().map(|file| vec![Resolution::default(); file.symbols().len()]).collect();
    for (_, number, index, symbol) in winners.into_values() {
        let local = symbol.visibility() != Visibility::Default;
        all[number][index] =
            Resolution { prevailing: true, visible: true, local, ..Resolution::default() };
    }
    Ok(all)
}

fn show(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(text)
}
