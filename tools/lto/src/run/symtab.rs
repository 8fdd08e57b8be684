//! The text of `lto dump-symtab`.

use passlink::bytes::Bytes;
use passlink_engine::driver::{Input, Symbol, Visibility};

#[repr(C)]
struct Stored<'a> {
    producer: Bytes<'a>,
    version: u32,
    exists: bool,
    is_current: bool,
}
passlink::mirrors!(Stored<'static>, PasslinkStoredSymtab);

unsafe extern "C" {
    safe fn passlink_stored_symtab(bitcode: Bytes) -> Stored;
}

/// Labels and their values, which are bytes since names need not be UTF-8.
#[derive(Default)]
struct Lines(Vec<u8>);

impl Lines {
    fn add(&mut self, label: &str, value: &[u8]) {
        self.0.extend([label.as_bytes(), value, b"\n"].concat());
    }

    fn detail(&mut self, label: &str, value: &[u8]) {
        self.add(&format!("         {label} "), value);
    }
}

pub fn describe(file: &Input, contents: &[u8]) -> Vec<u8> {
    let (stored, facts) = (passlink_stored_symtab(Bytes::new(contents)), file.facts());
    let mut lines = Lines::default();
    if stored.exists {
        lines.add("version: ", stored.version.to_string().as_bytes());
    }
    if stored.is_current {
        lines.add("producer: ", stored.producer.get());
    }
    lines.add("target triple: ", facts.triple.get());
    lines.add("source filename: ", facts.source.get());
    if facts.is_coff {
        lines.add("linker opts: ", facts.coff_options.get());
    }
    if facts.is_elf {
        let quoted = file.libraries().flat_map(|name| [b" \"", name, b"\""].concat());
        lines.add("dependent libraries:", &quoted.collect::<Vec<_>>());
    }
    for symbol in file.symbols() {
        lines.add(&letters(&symbol), symbol.name.get());
        if symbol.common {
            let alignment = symbol.common_alignment.to_string();
            lines.detail(&format!("size {} align", symbol.common_size), alignment.as_bytes());
        }
        if let Some(comdat) = symbol.comdat() {
            lines.detail(&format!("comdat {}", comdat.kind), comdat.name);
        }
        if facts.is_coff && symbol.weak && symbol.indirect {
            lines.detail("fallback", symbol.weak_fallback.get());
        }
        if !symbol.section.get().is_empty() {
            lines.detail("section", symbol.section.get());
        }
    }
    lines.add("", b"");
    lines.0
}

fn letters(symbol: &Symbol) -> String {
    let Symbol { undefined, common, weak, indirect, omittable, tls, executable, .. } = *symbol;
    let visibility = match symbol.visibility() {
        Visibility::Default => 'D',
        Visibility::Hidden => 'H',
        Visibility::Protected => 'P',
    };
    let flags =
        "UCWIOTX".chars().zip([undefined, common, weak, indirect, omittable, tls, executable]);
    let flags: String = flags.map(|(letter, is_set)| if is_set { letter } else { '-' }).collect();
    format!("{visibility}{flags} ")
}
