//! Turns a name in a pipeline into a pass.

use crate::{
    building,
    exit::or_exit,
    instance::Instance,
    registry::{self, PluginPass},
    run::Placed,
    sink::Sink,
    spelling::{ONCE, split},
    step::Step,
    suggest::nearest,
};
use anyhow::{Context, Result, anyhow};
use passlink::{
    bytes::Bytes,
    internal::{AnyOption, Parameter},
};

#[unsafe(no_mangle)]
extern "C" fn passlink_parse(sink: Sink, text: Bytes, first: bool) -> bool {
    let text = String::from_utf8_lossy(text.get());
    let has_secrets =
        |entry: &PluginPass| registry::options_of(entry.plugin).any(|option| option.is_secret());
    let shown =
        || split(&text).map(|it| it.0).filter(has_secrets).map_or(&*text, |it| it.pass.name);
    or_exit(add(sink, &text, first).with_context(|| format!("in the pipeline's '{}'", shown())))
}

fn add(sink: Sink, text: &str, first: bool) -> Result<bool> {
    if let Some(step) = Step::parse(text).filter(|_| sink.unit() == passlink::Unit::Module) {
        sink.add(Instance::Step(step?), text)?;
        return Ok(true);
    }
    let Some((entry, parameters)) = split(text) else { return Ok(false) };
    if entry.pass.unit() == sink.unit() {
        let (once, parameters): (Vec<_>, Vec<_>) =
            parameters.split_terminator(';').partition(|parameter| *parameter == ONCE);
        let placed = Placed {
            entry,
            place: building::note_added(entry),
            once: !once.is_empty(),
            values: parameters.iter().map(|text| parameter(entry, text)).collect::<Result<_>>()?,
            parameters: parameters.into_iter().map(String::from).collect(),
        };
        sink.add(Instance::Pass(placed), text)?;
    } else if entry.pass.unit() < sink.unit() && !first {
        // As LLVM does for its own passes. A first name instead decides the pipeline's kind.
        sink.place(entry, text, building::place())?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Reads `KEY=VALUE`, or for a flag `KEY` or `no-KEY`.
fn parameter(entry: PluginPass, text: &str) -> Result<Parameter> {
    let plugin = entry.plugin;
    let options = || registry::options_of(plugin);
    let short = |option: &dyn AnyOption| {
        let rest = option.name().strip_prefix(plugin.name);
        rest.and_then(|rest| rest.strip_prefix('-')).unwrap_or(option.name())
    };
    let find = |key: &str| options().find(|option| key == option.name() || key == short(*option));

    let (key, value) = text.split_once('=').unwrap_or((text, ""));
    let negated = || find(text.strip_prefix("no-")?).filter(|flag| flag.placeholder().is_none());
    let (option, value) = match (find(key), negated()) {
        (Some(option), _) if key == text && option.placeholder().is_some() => {
            return Err(anyhow!("the parameter '{key}' of -{} needs a value", option.name()));
        }
        (Some(option), _) => (option, value),
        (None, Some(flag)) => (flag, "false"),
        (None, None) => {
            let hint = nearest(key, options().map(short));
            return Err(anyhow!("plugin '{}' has no parameter '{key}'{hint}", plugin.name));
        }
    };
    let shown = if option.is_secret() { String::new() } else { format!(" '{value}'") };
    option.parameter(value.as_ref()).with_context(|| format!("bad value{shown} for '{key}'"))
}
