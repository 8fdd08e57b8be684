//! What `call-count` and `watermark` cost, against the same compiler with neither.

use super::{Bench, Row};
use anyhow::Result;
use passlink_corpus::{LUA, Run};
use std::process::Command;

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let compiler = bench.tools()?.join("passcc");
    let program = |plugin: &str| bench.scratch.join(format!("lua-{plugin}"));
    let build = |plugin: &str| -> Result<Command> {
        let mut build = Command::new(&compiler);
        build.args(["-O2", "-mllvm", &format!("-passlink-only={plugin}")]).args(LUA.cflags()?);
        build.args(LUA.sources()?).args(["-lm", "-o"]).arg(program(plugin));
        Ok(build)
    };
    let [counted, plain] = ["call-count", ""].map(|plugin| -> Result<Command> {
        build(plugin)?.capture()?;
        Ok(LUA.workload(&program(plugin)))
    });
    Ok(vec![
        Row::new("build Lua with call-count", build("call-count")?, build("")?).time(1.1),
        Row::new("build Lua with watermark", build("watermark")?, build("")?),
        Row::new("run Lua with call-count", counted?, plain?),
    ])
}
