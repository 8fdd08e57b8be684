use crate::fixture::{Fixture, checkout, target};
use anyhow::Result;
use fs_err as fs;
use passlink_corpus::{Run, own, stock};
use std::process::Command;

#[test]
fn a_new_pass_is_a_feature_until_it_is_removed() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    let before = fixture.generated()?;
    fixture.xtask("new-pass my-pass").capture()?;
    let requirement = "[package.metadata.passlink]\nrequires = [\"bye\"]\n\n[dependencies]";
    fixture.replace("passes/my-pass/Cargo.toml", "[dependencies]", requirement)?;
    fixture.xtask("codegen").capture()?;
    fixture.xtask("check-matrix --features=my-pass").capture()?;
    assert!(fixture.xtask("remove-pass bye").refusal()?.contains("my-pass requires bye"));

    fixture.xtask("remove-pass my-pass").capture()?;
    assert_eq!(fixture.generated()?, before);
    assert!(!fixture.root.join("passes/my-pass").exists());
    let kept = fs::read_dir(fixture.root.join("target/removed"))?.next().unwrap()?.path();
    assert!(kept.join("src/lib.rs").exists());
    Ok(())
}

#[test]
fn bad_names_change_nothing() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    let before = fixture.generated()?;
    for (arguments, cause) in [
        ("new-pass My_Pass", "lower-case words"),
        ("new-pass a--b", "lower-case words"),
        ("new-pass 2nd", "lower-case words"),
        ("remove-pass ../tools", "lower-case words"),
        ("new-pass bye", "exists already"),
        ("new-pass opt", "a package passlink-opt"),
        ("new-pass gvn", "LLVM's pipelines"),
        ("new-pass default", "LLVM's pipelines"),
        ("new-pass fine --workspace tools", "not empty"),
        ("remove-pass absent", "no passes/absent"),
    ] {
        let error = fixture.xtask(arguments).refusal()?;
        assert!(error.contains(cause), "{arguments}: {error}");
    }
    assert_eq!(fixture.generated()?, before);
    assert_eq!(fs::read_dir(fixture.root.join("passes"))?.count(), 1);
    Ok(())
}

#[test]
fn a_workspace_of_ones_own_builds_and_passes_its_tests() -> Result<()> {
    let fixture = Fixture::empty()?;
    fixture
        .xtask("new-pass my-pass --workspace")
        .arg(&fixture.root)
        .current_dir(checkout())
        .capture()?;

    let target = target().join("xtask");
    let inside = |mut command: Command, arguments: &[&str]| {
        command.args(arguments).current_dir(&fixture.root).env("CARGO_TARGET_DIR", &target).read()
    };
    let cargo = || Command::new(env!("CARGO"));
    inside(cargo(), &["build"])?;
    inside(cargo(), &["fmt", "--check"])?;
    assert!(inside(cargo(), &["test"])?.contains("counts_blocks ... ok"));
    assert!(
        inside(stock("lit")?, &["--verbose", "passes"])?
            .contains("PASS: passes :: my-pass/tests/basic.ll")
    );

    let mut clang = stock("clang")?;
    clang
        .args(["-O2", "-flto", "-fuse-ld=lld", "-Wl,-mllvm,-passlink-report"])
        .arg(own("matmul.c"));
    clang.arg(format!("--ld-path={}", target.join("debug/lto").display()));
    let report = String::from_utf8(clang.current_dir(&fixture.root).capture()?.stderr)?;
    assert!(report.contains("my-pass/my-pass at Early"), "{report}");

    fixture.replace("passes/my-pass/src/lib.rs", "count_basic_blocks()", "get_params().len()")?;
    let mut clippy = cargo();
    clippy.args(["clippy", "--package=passlink-my-pass"]).env("CARGO_TARGET_DIR", &target);
    let complaints = clippy.current_dir(&fixture.root).refusal()?;
    assert!(
        complaints.contains("use `parameters`") && !complaints.contains("clippy.toml"),
        "{complaints}"
    );
    Ok(())
}
