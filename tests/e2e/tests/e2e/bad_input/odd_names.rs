//! Names that are not UTF-8, or hold quotes, tabs and newlines, come through as they are.

use super::Scratch;
use anyhow::Result;
use passlink_corpus::Run;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

const ODD: &[u8] = b"a'b\"c\td\ne\xff $(touch ran) `touch ran`;\\*";

/// Runs a script with `$ODD` set, and `odd.ll` holding `main` and a function of that name.
fn run(script: &str) -> Result<Vec<u8>> {
    let name: String = ODD.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let module = format!(
        "define void @\"{name}\"() noinline optnone {{ ret void }}
         define i32 @main() {{ call void @\"{name}\"() ret i32 0 }}"
    );
    let scratch = Scratch::new()?;
    std::fs::write(scratch.0.path().join("odd.ll"), module)?;
    let output = scratch
        .shell(&format!("set -f\n{script}"))?
        .env("ODD", OsStr::from_bytes(ODD))
        .capture()?;
    assert!(!scratch.0.path().join("ran").exists(), "a name was run as a command");
    Ok(output.stdout)
}

#[test]
fn in_paths_symbols_and_the_watermark() -> Result<()> {
    for flags in ["", "-flto", "-flto=thin", "-flto=thin -fuse-ld=bfd"] {
        let printed = run(&format!(
            "mkdir $ODD; mv odd.ll $ODD/$ODD.ll; export TMPDIR=$PWD/$ODD
             $OURS/passcc -O2 {flags} -w -mllvm -watermark-text=$ODD -c $ODD/$ODD.ll -o $ODD/$ODD.o
             $OURS/passcc -O2 {flags} $ODD/$ODD.o -o $ODD/$ODD
             PASSLINK_WATERMARK=show PASSLINK_CALL_COUNTS=$ODD/$ODD.txt $ODD/$ODD 2>&1
             cat $ODD/$ODD.txt"
        ))?;
        let counts = b"\n1\ta'b\"c\\x09d\\x0ae\\xff $(touch ran) `touch ran`;\\x5c*\n1\tmain\n";
        let expected = [b"watermark: ", ODD, counts].concat();
        assert_eq!(
            printed.escape_ascii().to_string(),
            expected.escape_ascii().to_string(),
            "{flags}"
        );
    }
    Ok(())
}

#[test]
fn in_the_commands_of_a_reproducer() -> Result<()> {
    let printed = run(r#"
        mkdir $ODD; export TMPDIR=$PWD/$ODD
        export PASSLINK_OPTIONS='-passlink-only=misbehaving -passlink-place=module-gives-up@Early'
        message=$(! $OURS/examples/passcc -w -mllvm -watermark-text=$ODD -c odd.ll 2>&1)
        unset PASSLINK_OPTIONS
        commands=${message#*to replay the failure: }
        replay=${commands%$'\n'passlink: to shrink it: *}
        eval "$replay" 2>&1 | grep -c "no luck$"
        eval "${commands#*to shrink it: }" >&2
        test -s reduced.ll
        eval "printf '%s\0' $replay" | grep -z watermark-text"#)?;
    assert_eq!(printed, [b"1\n-watermark-text=", ODD, b"\0"].concat());
    Ok(())
}
