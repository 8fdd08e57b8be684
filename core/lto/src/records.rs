//! At the end of a link, turns the records that passes have collected into their plugins' files.

use anyhow::{Context, Result};
use object::{Object, ObjectKind, ObjectSection, ReadCache};
use passlink::internal::records::{SECTION, decode};
use passlink_schedule::{
    failure,
    registry::{self, Plugin},
    selection,
};
use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::{FileExt, PermissionsExt},
    path::Path,
};

/// Call it once the linker has written `output`. A failure removes that, so that it is linked again.
pub fn write_beside(output: &Path) -> Result<()> {
    if registry::plugins().all(|plugin| plugin.writes.is_none()) || !output.is_file() {
        return Ok(());
    }
    let outcome =
        take(output).and_then(|section| section.map_or(Ok(()), |it| write_all(output, &it)));
    outcome
        .inspect_err(|_| _ = fs::remove_file(output))
        .with_context(|| output.display().to_string())
}

/// The records, of which the output keeps only zeros. `None` if they are for another link to write,
/// or if a linker that this tool has run has done it.
fn take(output: &Path) -> Result<Option<Vec<u8>>> {
    let contents = ReadCache::new(File::open(output)?);
    let linked =
        object::File::parse(&contents).ok().filter(|it| it.kind() != ObjectKind::Relocatable);
    let Some(linked) = linked else { return Ok(None) };
    let Some(section) = linked.section_by_name(SECTION) else { return Ok(Some(Vec::new())) };
    let (records, (offset, _)) = (section.data()?, section.file_range().unwrap_or_default());
    if records.iter().all(|&byte| byte == 0) {
        return Ok(None);
    }
    File::options().write(true).open(output)?.write_all_at(&vec![0; records.len()], offset)?;
    Ok(Some(records.into()))
}

fn write_all(output: &Path, section: &[u8]) -> Result<()> {
    let mut records = decode(section)?;
    records.sort();
    for (name, _) in &records {
        registry::plugin(name).context("an input has records for a plugin")?;
    }
    registry::plugins().try_for_each(|plugin| {
        let own = records.iter().filter(|(name, _)| *name == plugin.name);
        write(plugin, output, &own.map(|&(_, record)| record).collect::<Vec<_>>())
            .with_context(|| format!("plugin '{}'", plugin.name))
    })
}

fn write(plugin: Plugin, output: &Path, records: &[&[u8]]) -> Result<()> {
    let Some((extension, compose)) = plugin.writes else { return Ok(()) };
    let path = output.with_added_extension(extension);
    // With nothing to say there is no file, but one from an earlier link must not stay as it is.
    if records.is_empty() && !(path.exists() && selection::is_active(plugin)) {
        return Ok(());
    }
    let contents = failure::catch_panic(|| compose(records))?;
    let save = || -> Result<_> {
        let mut builder = tempfile::Builder::new();
        builder.permissions(PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(output))?;
        file.write_all(&contents)?;
        Ok(file.persist(&path)?)
    };
    save().map(drop).with_context(|| format!("cannot write {}", path.display()))
}
