//! Removes the attributes of functions and calls.

use super::Subject;
use crate::{ir::Value, plan::Plan};

const FEATURES: &[u8] = b"target-features";

pub fn all(subject: &Subject) -> Plan {
    // A reader gives an intrinsic its attributes back.
    let functions = subject.module.functions().filter(|function| !function.is_intrinsic());
    let owners = functions.chain(subject.module.instructions().filter(|it| it.is_call()));
    let sites = owners.flat_map(|owner| owner.attributes().into_iter().map(move |it| (owner, it)));
    Plan::each_with(sites, Value::remove_attribute)
}

/// Takes single features out of the list in a function's `"target-features"`.
pub fn target_features(subject: &Subject) -> Plan {
    let sites = subject.module.functions().flat_map(|it| features(it).map(move |name| (it, name)));
    Plan::each_with(sites, |function, feature| {
        let others: Vec<_> = features(function).filter(|&other| other != feature).collect();
        function.set_setting(FEATURES, &others.join(&b','));
    })
}

fn features(function: Value) -> impl Iterator<Item = &'static [u8]> {
    let list = function.setting(FEATURES).unwrap_or_default();
    list.split(|&byte| byte == b',').filter(|feature| !feature.is_empty())
}
