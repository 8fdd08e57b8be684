//! Follows the calls of each plugin's helpers through all of a link's bitcode. A helper that reached
//! code which calls it again would never return.

use anyhow::{Result, bail};
use passlink::{
    FunctionExt, ValueExt,
    inkwell::{
        module::{Linkage, Module},
        values::FunctionValue,
    },
};
use passlink_schedule::{
    helpers,
    marks::{self, Ran},
    options::{self, Setting, Source},
    registry::{self, Plugin},
    selection,
};
use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static IS_INDEX_ONLY: AtomicBool = AtomicBool::new(false);

/// Says that the link only writes an index for each module, and cannot tell the backends anything else.
pub fn expect_only_indexes() {
    IS_INDEX_ONLY.store(true, Relaxed);
}

/// `homes` has the number of the input that defines each symbol, and `open` gives that input's module
/// and name. Fails if a helper reaches instrumented code, and keeps the rest from becoming that.
pub fn follow<'ir, 'a>(
    homes: &HashMap<&[u8], usize>,
    open: impl Fn(usize) -> Option<(Module<'ir>, Cow<'a, str>)>,
) -> Result<()> {
    let (mut opened, mut elsewhere) = (HashMap::new(), BTreeSet::new());
    let mut find = |name: &str| {
        let &number = homes.get(name.as_bytes())?;
        let (module, input) = opened.entry(number).or_insert_with(|| open(number)).as_ref()?;
        Some((helpers::function_named(module, name)?, input.clone()))
    };
    for plugin in selection::active_plugins() {
        for helper in plugin.helpers {
            // With each function, whether the way to it has left the helper's module. Those come last.
            let start = find(helper).map(|(function, input)| (function, input, false));
            let (mut waiting, mut seen) = (VecDeque::from_iter(start), HashSet::new());
            while let Some((function, input, has_left)) = waiting.pop_front() {
                if !seen.insert(function) || marks::is_runtime(function) {
                    continue;
                }
                let is_here =
                    function.has_body() && function.get_linkage() != Linkage::AvailableExternally;
                let is_beyond_reach = has_left && IS_INDEX_ONLY.load(Relaxed);
                if is_here
                    && (is_instrumented(function, plugin)
                        || is_beyond_reach && is_due(function, plugin))
                {
                    bail!(
                        "plugin '{}': its helper '{helper}' reaches '{}' in {input}, which the plugin instruments; \
                         give that function and those that it calls __attribute__((disable_sanitizer_instrumentation))",
                        plugin.name,
                        function.name()
                    );
                }
                if is_here {
                    let callees = function.callees().into_iter();
                    callees.for_each(|it| waiting.push_front((it, input.clone(), has_left)));
                }
                // The linker may keep another module's copy of an inline function.
                let is_local =
                    matches!(function.get_linkage(), Linkage::Internal | Linkage::Private);
                let kept = (!is_local).then(|| find(&function.name())).flatten();
                if let Some((kept, input)) = kept.filter(|(kept, _)| *kept != function) {
                    elsewhere.insert(format!("{}:{}", plugin.name, function.name()));
                    waiting.push_back((kept, input, true));
                }
            }
        }
    }
    if elsewhere.is_empty() {
        return Ok(());
    }
    // A ThinLTO backend sees only its own module's calls.
    let value = Vec::from_iter(elsewhere).join(",").into();
    options::give(&Setting { name: helpers::CALLEES_OPTION.into(), value }, Source::CommandLine)
}

fn is_instrumented(function: FunctionValue, plugin: Plugin) -> bool {
    let calls_helper = || function.callees().iter().any(|it| plugin.helpers.contains(&&*it.name()));
    registry::passes_of(plugin).any(|entry| Ran::new(entry.pass.name).is_on(function))
        && !helpers::hides(function, plugin)
        && calls_helper()
}

fn is_due(function: FunctionValue, plugin: Plugin) -> bool {
    let mut staged = registry::passes_of(plugin).filter(|entry| entry.stage().is_some());
    staged.any(|entry| !Ran::new(entry.pass.name).is_on(function))
        && !helpers::hides(function, plugin)
        && !helpers::opts_out(function, plugin)
}
