//! `-passlink-report`.

use crate::{
    ffi,
    registry::{self, Plugin, PluginPass},
    selection::{self, Place},
};
use passlink::{
    Statistic,
    internal::{STATISTICS, counting},
    option,
};
use std::{
    collections::BTreeMap,
    io::{self, Write},
    mem,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

option! { REPORT: bool = false, "passlink-report", "Print what each plugin ran, changed and counted" }

#[derive(Default)]
pub(crate) struct Tally {
    pub runs: usize,
    pub functions: usize,
    pub changes: usize,
    pub skipped: usize,
    pub opted_out: usize,
    pub time: Duration,
    pub checking: Duration,
}

static TALLIES: Mutex<BTreeMap<(&str, Place), Tally>> = Mutex::new(BTreeMap::new());
/// What each plugin's passes have added to each statistic.
static COUNTS: Mutex<BTreeMap<(usize, &str), u64>> = Mutex::new(BTreeMap::new());
static NOTES: Mutex<Vec<String>> = Mutex::new(Vec::new());
static HAS_CACHE_HIT: AtomicBool = AtomicBool::new(false);

pub fn is_wanted() -> bool {
    REPORT.get()
}

/// Says that this process does work worth a report, which a compiler's driver may not.
pub fn expect() {
    if is_wanted() {
        ffi::passlink_watch_shutdown();
    }
}

/// Adds a line to the end of the report.
pub fn note(line: String) {
    expect();
    NOTES.lock().unwrap().push(line);
}

/// Says that code which has had its passes came from a cache.
pub fn note_cache_hit() {
    HAS_CACHE_HIT.store(true, Relaxed);
}

pub(crate) fn add(entry: PluginPass, place: &Place, more: Tally) {
    if is_wanted() {
        let mut tallies = TALLIES.lock().unwrap();
        let tally = tallies.entry((entry.pass.name, place.clone())).or_default();
        tally.runs += more.runs;
        tally.functions += more.functions;
        tally.changes += more.changes;
        tally.skipped += more.skipped;
        tally.opted_out += more.opted_out;
        tally.time += more.time;
        tally.checking += more.checking;
    }
}

/// Runs one of the plugin's passes, and books to the plugin what that counts.
pub(crate) fn count_for<T>(plugin: Plugin, run: impl FnOnce() -> T) -> T {
    if !is_wanted() {
        return run();
    }
    let (result, added) = counting(run);
    for (statistic, amount) in added {
        *COUNTS.lock().unwrap().entry((statistic, plugin.name)).or_default() += amount;
    }
    result
}

/// What was counted outside any pass, as on a thread of a pass's own, goes by its Rust module.
fn share(plugin: Plugin, statistic: &Statistic) -> u64 {
    let counts = COUNTS.lock().unwrap();
    let of = |plugin: Plugin| counts.get(&(statistic.id(), plugin.name)).copied().unwrap_or(0);
    let rest = statistic.get() - registry::plugins().map(of).sum::<u64>();
    of(plugin) + if registry::owns(plugin, statistic.origin, "") { rest } else { 0 }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_at_shutdown() {
    let mut lines: Vec<String> = registry::plugins().flat_map(lines).collect();
    lines.append(&mut mem::take(&mut NOTES.lock().unwrap()));
    let text: String = lines.iter().map(|line| format!("passlink: {line}\n")).collect();
    // One write, so that parallel jobs do not mix their lines. Nobody is left to hear of an error.
    let _ = io::stderr().write_all(text.as_bytes());
}

fn lines(plugin: Plugin) -> Vec<String> {
    let tallies = TALLIES.lock().unwrap();
    let mut lines = Vec::new();
    for pass in plugin.passes {
        for ((_, place), tally) in tallies.iter().filter(|((name, _), _)| *name == pass.name) {
            lines.push(format!("{}/{} at {place}: {}", plugin.name, pass.name, describe(tally)));
        }
    }
    if lines.is_empty() {
        let is_cached = HAS_CACHE_HIT.load(Relaxed);
        let state = match (selection::is_enabled(plugin), plugin.cpp) {
            (false, _) => "disabled",
            (true, None) if is_cached && selection::is_active(plugin) => {
                "did not run; its work comes from the cache"
            }
            (true, None) => "did not run",
            (true, Some(_)) => "C++ plugin, placed; -time-passes lists its passes",
        };
        lines.push(format!("{}: {state}", plugin.name));
    }
    let shares = STATISTICS.iter().map(|it| (it.description, share(plugin, it)));
    let mut statistics: Vec<_> = shares.filter(|&(_, count)| count > 0).collect();
    statistics.sort();
    lines.extend(statistics.iter().map(|(what, count)| format!("{}: {count} {what}", plugin.name)));
    lines
}

fn describe(
    Tally { runs, functions, changes, skipped, opted_out, time, checking }: &Tally,
) -> String {
    let milliseconds = |time: &Duration| time.as_secs_f64() * 1e3;
    let mut parts = vec![format!("{runs} runs")];
    parts.extend((*functions > 0).then(|| format!("{functions} functions")));
    parts.push(format!("{changes} changed"));
    parts.extend((*skipped > 0).then(|| format!("{skipped} skipped as optnone")));
    parts.extend((*opted_out > 0).then(|| format!("{opted_out} opted out by an attribute")));
    parts.push(format!("{:.3} ms", milliseconds(time)));
    parts.push(format!("{:.3} ms verifying", milliseconds(checking)));
    parts.join(", ")
}
