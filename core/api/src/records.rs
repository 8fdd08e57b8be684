//! How collected records are stored. docs/formats.md fixes this.

use anyhow::{Context, Result};

/// It takes no memory in the program, and every linker joins those of its inputs.
pub const SECTION: &str = ".passlink.records";

/// Appends a line with the plugin's name and the record's length, and then the record.
pub fn encode(plugin: &str, record: &[u8], to: &mut Vec<u8>) {
    to.extend(format!("{plugin} {}\n", record.len()).bytes().chain(record.iter().copied()));
}

/// Each record in a section, with its plugin's name.
pub fn decode(mut section: &[u8]) -> Result<Vec<(&str, &[u8])>> {
    let mut records = Vec::new();
    while !section.is_empty() {
        let mut next = || {
            let (line, rest) = section.split_at(section.iter().position(|&byte| byte == b'\n')?);
            let (plugin, length) = str::from_utf8(line).ok()?.rsplit_once(' ')?;
            let record;
            (record, section) = rest[1..].split_at_checked(length.parse().ok()?)?;
            Some((plugin, record))
        };
        records.push(next().with_context(|| format!("the section {SECTION} is damaged"))?);
    }
    Ok(records)
}

/// Each byte is a number, so that a record is never read as assembly.
pub fn assembly(encoded: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let octal: String = bytes.iter().map(|byte| format!("\\{byte:o}")).collect();
        format!(".ascii \"{octal}\"\n")
    };
    let lines: String = encoded.chunks(64).map(line).collect();
    format!(".pushsection {SECTION},\"\",%progbits\n{lines}.popsection\n")
}
