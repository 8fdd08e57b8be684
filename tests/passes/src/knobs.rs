//! A pass that prints its options.

use passlink::prelude::*;
use std::ffi::OsString;

inventory::submit! { plugin!("knobs", Pass::module("knobs", run).at(Point::PipelineStart)) }
option! { FLAG: bool = false, "knobs-flag", "A flag" }
option! { NUMBER: u32 = 7, "knobs-number", "A number" }
option! { TEXT: OsString = "plain".into(), "knobs-text", "Some text" }
option! { LIST: Vec<i32> = vec![], "knobs-list", "Some numbers" }
statistic! { SEEN, "functions seen" }

fn run(_: &Module, cx: &PassContext) -> Result<Changed> {
    SEEN.add(cx.functions().len());
    let (flag, number, text, list) = (FLAG.get(), NUMBER.get(), TEXT.get(), LIST.get());
    eprintln!("flag={flag} number={number} text={text:?} list={list:?}");
    Ok(Changed::Nothing)
}
