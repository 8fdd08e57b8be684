//! Two plugins in one Rust module, of which one lists the functions of a whole link.

use passlink::prelude::*;

inventory::submit! {
    plugin!("roster", Pass::function("roster", list).stage(Stage::Early)).writes("roster", write)
}
inventory::submit! { plugin!("roster-job", Pass::module("roster-job", describe).stage(Stage::Late)) }
option! { PREFIX: String = String::new(), "roster-prefix", "What stands before each name" }
option! { LABEL: String = "job".into(), "roster-job-label", "What stands before the description" }
statistic! { SEEN, "things seen" }

fn list(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    cx.collect(PREFIX.get() + &function.name())?;
    SEEN.add(1);
    Ok(Changed::Nothing)
}

fn write(records: &[&[u8]]) -> Result<Vec<u8>> {
    ensure!(!records.contains(&&b"bad-main"[..]), "a bad record");
    Ok(records.iter().flat_map(|record| [record, &b"\n"[..]]).flatten().copied().collect())
}

fn describe(_: &Module, cx: &PassContext) -> Result<Changed> {
    let architecture = cx.target().split('-').next().map(String::from);
    println!(
        "{}: {architecture:?} {:?} {:?} {:?}",
        LABEL.get(),
        cx.level(),
        cx.phase(),
        cx.output()
    );
    SEEN.add(100);
    Ok(Changed::Nothing)
}
