//! Puts plugins in the order that they declare, and otherwise by name.

use anyhow::{Result, bail};
use passlink::PassPluginInfo;

pub fn sorted(mut waiting: Vec<&PassPluginInfo>) -> Result<Vec<&PassPluginInfo>> {
    waiting.sort_by_key(|plugin| plugin.name);
    for plugin in &waiting {
        let is_linked = |name: &&&str| waiting.iter().any(|other| other.name == **name);
        if let Some(missing) = plugin.requires.iter().find(|name| !is_linked(name)) {
            bail!(
                "plugin '{}' requires '{missing}', which is not linked in: build with `--features {missing}`",
                plugin.name
            );
        }
    }
    let mut order = Vec::new();
    while !waiting.is_empty() {
        match waiting.iter().position(|plugin| blocker(plugin, &waiting).is_none()) {
            Some(ready) => order.push(waiting.remove(ready)),
            None => bail!("the plugins' order has a cycle: {}", cycle(&waiting).join(" after ")),
        }
    }
    Ok(order)
}

/// A plugin that must come before `plugin`.
fn blocker<'a>(
    plugin: &PassPluginInfo,
    others: &[&'a PassPluginInfo],
) -> Option<&'a PassPluginInfo> {
    others.iter().copied().find(|other| {
        other.before.contains(&plugin.name)
            || plugin.after.contains(&other.name)
            || plugin.requires.contains(&other.name)
    })
}

/// Follows blockers until one repeats. Every one of `stuck` has a blocker.
fn cycle(stuck: &[&PassPluginInfo]) -> Vec<&'static str> {
    let (mut path, mut current) = (Vec::new(), stuck[0]);
    while !path.contains(&current.name) {
        path.push(current.name);
        current = blocker(current, stuck).expect("a stuck plugin has a blocker");
    }
    path.into_iter().skip_while(|name| *name != current.name).chain([current.name]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use passlink::{origin, plugin};
    use pretty_assertions::assert_eq;

    fn order(plugins: &[PassPluginInfo]) -> Result<Vec<&'static str>, String> {
        let sorted = sorted(plugins.iter().collect()).map_err(|error| error.to_string())?;
        Ok(sorted.iter().map(|plugin| plugin.name).collect())
    }

    #[test]
    fn names_decide_where_nothing_is_declared() {
        let plugins = [plugin!("c").before(&["a", "absent"]), plugin!("b"), plugin!("a")];
        assert_eq!(order(&plugins), Ok(vec!["b", "c", "a"]));
    }

    #[test]
    fn a_cycle_names_its_members_only() {
        let plugins = [
            plugin!("a").after(&["b"]),
            plugin!("b").requires(&["c"]).before(&["c"]),
            plugin!("c"),
        ];
        assert_eq!(
            order(&plugins).unwrap_err(),
            "the plugins' order has a cycle: b after c after b"
        );
    }

    #[test]
    fn a_missing_requirement_names_the_feature() {
        assert_eq!(
            order(&[plugin!("a").requires(&["b"])]).unwrap_err(),
            "plugin 'a' requires 'b', which is not linked in: build with `--features b`"
        );
    }

    #[test]
    fn any_acyclic_order_holds_however_the_linker_lists_the_plugins() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut names = ["a", "b", "c", "d", "e", "f"];
            random.shuffle(&mut names);
            let mut plugins: Vec<_> = (0..names.len())
                .map(|index| {
                    let earlier = names[..index].iter().copied().filter(|_| random.bool());
                    PassPluginInfo::new(names[index], origin!(), &[])
                        .after(earlier.collect::<Vec<_>>().leak())
                })
                .collect();
            let first = order(&plugins).unwrap();
            let position = |name| first.iter().position(|other| *other == name);
            for plugin in &plugins {
                assert!(plugin.after.iter().all(|name| position(*name) < position(plugin.name)));
            }
            random.shuffle(&mut plugins);
            assert_eq!(order(&plugins), Ok(first));
        }
    }
}
