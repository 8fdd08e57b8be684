//! Removes the attributes of functions and calls.

use super::Subject;
use crate::{
    module::{Function, Value},
    plan::Plan,
};
use passlink::{
    Attributes,
    prelude::{inkwell::attributes::AttributeLoc, *},
};

const FEATURES: &str = "target-features";

pub fn all(subject: &Subject) -> Plan {
    // A reader gives an intrinsic its attributes back.
    let functions = subject.module.get_functions().filter(|it| it.get_intrinsic_id() == 0);
    let calls = subject.module.instructions().filter(|it| it.is_call());
    let owners = functions.map(|it| (it.as_value(), it.parameters().len()));
    let sites = owners.chain(calls.map(|it| (it.into(), it.arguments().len()))).flat_map(
        |(owner, count)| {
            let parameters = (0..count as u32).map(AttributeLoc::Param);
            let places = [AttributeLoc::Return]
                .into_iter()
                .chain(parameters)
                .chain([AttributeLoc::Function]);
            places.flat_map(move |place| {
                at(owner, place)
                    .into_iter()
                    .flat_map(Attributes::names)
                    .map(move |name| (owner, (place, name)))
            })
        },
    );
    Plan::each_with(sites, |_, owner, (place, name)| {
        at(owner, place).context("no owner").map(|attributes| attributes.remove(&name))
    })
}

/// Takes single features out of the list in a function's `"target-features"`.
pub fn target_features(subject: &Subject) -> Plan {
    let sites = subject
        .module
        .get_functions()
        .flat_map(|it| features(it).into_iter().map(move |name| (it, name)));
    Plan::each_with(sites, |_, function, feature| {
        let mut others = features(function);
        others.retain(|other| *other != feature);
        function.attributes_at(AttributeLoc::Function).set(FEATURES, &others.join(","))
    })
}

fn at(owner: Value, place: AttributeLoc) -> Option<Attributes<'static>> {
    let of_call = owner.instruction().map(|call| call.attributes_at(place));
    of_call.or_else(|| Some(owner.to::<Function>()?.attributes_at(place)))
}

fn features(function: Function) -> Vec<String> {
    let list = function.attributes_at(AttributeLoc::Function).get(FEATURES).unwrap_or_default();
    list.split(',').filter(|feature| !feature.is_empty()).map(String::from).collect()
}
