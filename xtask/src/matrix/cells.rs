//! Chooses the builds that the matrix checks.

use itertools::Itertools;

/// The tool that stands for all of them where only the set of plugins is in question.
pub const QUICKEST_TOOL: &str = "opt";

/// One build.
#[derive(Debug, PartialEq)]
pub struct Cell {
    pub features: Vec<String>,
    /// Every tool, if none.
    pub tool: Option<String>,
    pub release: bool,
}

/// Every tool with no plugin and with all, the latter in a release build too. Between them, every
/// tool with each set of up to `depth` plugins, or by default one tool with each plugin alone.
pub fn plan(plugins: &[String], depth: Option<usize>) -> Vec<Cell> {
    let smaller = (0..plugins.len()).take_while(|&size| size <= depth.unwrap_or(1));
    let sets = smaller.flat_map(|size| plugins.iter().cloned().combinations(size));
    let some = sets.map(|features| Cell {
        tool: (depth.is_none() && !features.is_empty()).then(|| QUICKEST_TOOL.into()),
        features,
        release: false,
    });
    let all = [false, true].map(|release| Cell { features: plugins.into(), tool: None, release });
    some.chain(all).collect()
}

impl Cell {
    /// The command that checks one tool of this cell again.
    pub fn command(&self, tool: &str) -> String {
        let profile = if self.release { " --release" } else { "" };
        format!(
            "cargo xtask check-matrix --tool={tool} --features={}{profile}",
            self.features.join(",")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(plugins: &str, depth: Option<usize>) -> String {
        let plugins: Vec<String> = plugins.chars().map(String::from).collect();
        let describe = |Cell { features, tool, release }: Cell| {
            let profile = if release { "!" } else { "" };
            format!("{}[{}]{profile}", tool.unwrap_or_default(), features.concat())
        };
        plan(&plugins, depth).into_iter().map(describe).join(" ")
    }

    #[test]
    fn by_default_only_opt_gets_each_plugin_alone() {
        assert_eq!(summary("abc", None), "[] opt[a] opt[b] opt[c] [abc] [abc]!");
    }

    #[test]
    fn depth_bounds_the_sets_for_every_tool() {
        assert_eq!(summary("abc", Some(0)), "[] [abc] [abc]!");
        assert_eq!(summary("abc", Some(2)), "[] [a] [b] [c] [ab] [ac] [bc] [abc] [abc]!");
    }

    #[test]
    fn no_set_comes_twice() {
        assert_eq!(summary("", None), "[] []!");
        assert_eq!(summary("a", None), "[] [a] [a]!");
        assert_eq!(summary("abcdef", Some(usize::MAX)).split(' ').unique().count(), 64 + 1);
    }
}
