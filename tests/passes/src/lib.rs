//! Plugins that exist only for tests. A test turns on those it wants with `-passlink-only`.
