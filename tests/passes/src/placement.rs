//! Passes of each kind that say where they run.

use passlink::prelude::*;

const MODULE: Pass = Pass::module("say-module", |_, cx| say("module", cx));
const CGSCC: Pass = Pass::cgscc("say-cgscc", |_, cx| say("cgscc", cx));
const FUNCTION: Pass = Pass::function("say-function", |_, cx| say("function", cx));
const LOOP: Pass = Pass::loops("say-loop", |_, cx| say("loop", cx));

fn say(what: &str, cx: &PassContext) -> Result<Changed> {
    let mut names: Vec<_> = cx.functions().map(|function| function.name()).collect();
    names.sort();
    eprintln!("{what}: {}", names.join(" "));
    Ok(Changed::Nothing)
}

// Placed by the test, with -passlink-place.
inventory::submit! { plugin!("say", MODULE, CGSCC, FUNCTION, LOOP) }

inventory::submit! {
    plugin!(
        "filtered",
        Pass::module("small-only", |_, cx| say("small-only", cx))
            .at(Point::OptimizerLast)
            .levels(&[Level::Os, Level::Oz]),
        Pass::function("link-only", |_, cx| say("link-only", cx))
            .at(Point::VectorizerStart)
            .phases(&[Phase::ThinLink, Phase::FullLink]),
    )
}

inventory::submit! {
    plugin!(
        "optional",
        Pass::function("optional", |_, cx| say("optional", cx)).at(Point::PipelineStart).optional(),
    )
}

macro_rules! announcing {
    ($name:literal) => {
        plugin!($name, Pass::module($name, |_, cx| say($name, cx)).at(Point::PipelineStart))
    };
}

inventory::submit! { announcing!("order-a").requires(&["order-b"]) }
inventory::submit! { announcing!("order-b") }
inventory::submit! { announcing!("order-c").before(&["order-b"]) }
inventory::submit! { announcing!("order-d") }
