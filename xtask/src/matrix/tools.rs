//! How the matrix runs each tool.

/// Its commands are for `sh`. `$TOOL` is the tool's file, and stock LLVM comes first on `PATH`.
/// The current directory holds one program as `probe.c`, unoptimized `probe.bc`, and `thin.o` and
/// `full.o` from `clang -O3 -flto`.
pub struct Tool {
    /// Its folder under `tools/`.
    pub name: &'static str,
    pub file: &'static str,
    /// Prints what `--list-plugins` does.
    pub list: &'static str,
    /// Optimize at -O3 under the `PASSLINK_OPTIONS` that they are given. Each plugin must run in
    /// at least one.
    pub probes: &'static [&'static str],
}

const LIST: &str = r#""$TOOL" --list-plugins"#;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "cc",
        file: "passcc",
        list: LIST,
        probes: &[r#""$TOOL" -O3 probe.c"#, r#""$TOOL" -O3 -flto probe.c"#],
    },
    Tool {
        name: "gold",
        file: "libpasslink_gold.so",
        list: r#"ld -plugin "$TOOL" -plugin-opt=--list-plugins"#,
        probes: &[
            r#"clang -Wl,-plugin,"$TOOL",-plugin-opt=O3 -fuse-ld=bfd thin.o"#,
            r#"clang -Wl,-plugin,"$TOOL",-plugin-opt=O3 -fuse-ld=gold full.o"#,
        ],
    },
    Tool {
        name: "opt",
        file: "opt",
        list: LIST,
        probes: &[
            r#""$TOOL" -O3 -disable-output probe.bc"#,
            r#""$TOOL" '-passes=lto<O3>' -disable-output full.o"#,
        ],
    },
    Tool {
        name: "loadable",
        file: "libpasslink_plugin.so",
        list: r#"opt -load-pass-plugin="$TOOL" --list-plugins"#,
        probes: &[
            r#"opt -load-pass-plugin="$TOOL" -O3 -disable-output probe.bc"#,
            r#"clang -O3 -flto -fuse-ld=lld -Xlinker --load-pass-plugin="$TOOL" full.o"#,
        ],
    },
    Tool {
        name: "lto",
        file: "lto",
        list: LIST,
        probes: &[
            r#"clang -O3 -flto=thin -fuse-ld=lld --ld-path="$TOOL" thin.o"#,
            r#"clang -O3 -flto -fuse-ld=lld --ld-path="$TOOL" full.o"#,
        ],
    },
    Tool {
        name: "reduce",
        file: "reduce",
        list: LIST,
        probes: &[
            r#""$TOOL" --verbose probe.bc -- -O3 2>log; cat log; grep -q 'does not fail' log"#,
            r#""$TOOL" --verbose full.o -- '-passes=lto<O3>' 2>log; cat log; grep -q 'does not fail' log"#,
        ],
    },
];
