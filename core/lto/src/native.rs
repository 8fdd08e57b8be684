//! Tells the report which of a link's inputs were beyond the passes' reach.

use memchr::memmem;
use passlink_schedule::{marks, report, selection};

/// Whether the report would name a native object file with these contents.
pub fn is_unseen(contents: &[u8]) -> bool {
    report::is_wanted()
        && selection::enabled_passes().any(|entry| entry.stage().is_some())
        && memmem::find(contents, marks::SEEN_SECTION.as_bytes()).is_none()
}

/// Names an object file for which [`is_unseen`] holds, and that is part of the output.
pub fn report(name: &str) {
    report::note(format!("{name}: native code that no pass saw"));
}
