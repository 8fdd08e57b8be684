//! Prints the name of each function that the optimizer sees.
#![forbid(unsafe_code)]
use passlink::prelude::*;

inventory::submit! {
    plugin!("bye", Pass::function("goodbye", run).at(Point::VectorizerStart))
        .acts_when(|| false)
        .prints_when(|| WAVE.get())
}
option! { WAVE: bool = false, "wave-goodbye", "Print each function's name" }

fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
    if WAVE.get() {
        eprintln!("Bye: {}", function.name());
    }
    Ok(Changed::Nothing)
}

#[test]
fn leaves_the_module_as_it_was() {
    let run = |pipeline| passlink_testing::run(pipeline, "define void @f() { ret void }").unwrap();
    assert_eq!(run("goodbye<wave-goodbye>"), run("no-op-module"));
}
