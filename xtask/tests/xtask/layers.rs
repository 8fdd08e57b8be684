//! Rules about the shape of the source.

use crate::fixture::checkout;
use anyhow::Result;
use fs_err as fs;
use std::collections::{BTreeMap, BTreeSet};
use walkdir::WalkDir;

#[test]
fn the_scheduler_has_no_circle_of_imports() -> Result<()> {
    let top = checkout().join("core/schedule/src");
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in
        WalkDir::new(&top).into_iter().filter(|it| it.as_ref().is_ok_and(|it| it.path().is_file()))
    {
        let path = entry?.into_path();
        let module =
            path.strip_prefix(&top)?.iter().next().unwrap().to_string_lossy().replace(".rs", "");
        let text = fs::read_to_string(&path)?;
        let paths = text.split("crate::").skip(1).filter_map(|rest| rest.split(';').next());
        let words =
            paths.flat_map(|path| path.split(|it: char| !it.is_alphanumeric() && it != '_'));
        imports
            .entry(module.clone())
            .or_default()
            .extend(words.filter(|it| *it != module).map(String::from));
    }
    assert!(imports["run"].contains("due"));
    while let Some(leaf) =
        imports.iter().find(|(_, used)| !used.iter().any(|it| imports.contains_key(it)))
    {
        imports.remove(&leaf.0.clone());
    }
    assert!(imports.is_empty(), "these are in a circle or import one: {:?}", imports.keys());
    Ok(())
}

#[test]
fn each_struct_of_a_c_header_has_its_layout_checked() -> Result<()> {
    let (mut headers, mut rust) = (String::new(), String::new());
    for entry in ["core", "tools"].into_iter().flat_map(|top| WalkDir::new(checkout().join(top))) {
        let path = entry?.into_path();
        match path.extension().and_then(|it| it.to_str()) {
            Some("h") => headers += &fs::read_to_string(path)?,
            Some("rs") => rust += &fs::read_to_string(path)?,
            _ => {}
        }
    }
    let bodies = headers.split("typedef struct {").skip(1);
    let names: Vec<_> = bodies.filter_map(|it| it.split_once("} ")?.1.split(';').next()).collect();
    assert!(names.contains(&"PasslinkBytes"));
    for name in names {
        assert!(rust.contains(&format!(", {name});")), "no `mirrors!` names {name}");
    }
    Ok(())
}
