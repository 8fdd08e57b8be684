//! Tests that drive the real binaries, one module per subject. Run them with `cargo xtask test e2e`.

mod bad_input;
mod build_systems;
mod distributed;
mod exactly_once;
mod harness;
mod linker_plugin;
mod lto_run;
mod missing_llvm;
mod partitions;
mod real_programs;
mod reduce;
mod repeatable;
mod same_as_stock;
mod shipped_plugins;
mod torture;
mod valgrind;
mod version;
mod workers;
