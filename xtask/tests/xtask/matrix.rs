use crate::fixture::Fixture;
use anyhow::Result;
use passlink_corpus::Run;

#[test]
fn catches_a_dropped_crate_reference() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    fixture.replace("tools/opt/src/lib.rs", "use passlink_selection as _;", "")?;
    let error = fixture.xtask("check-matrix --features=bye").refusal()?;
    assert!(error.contains("it lists [] instead of [bye]"), "{error}");
    assert!(error.ends_with("cargo xtask check-matrix --tool=opt --features=bye\n"), "{error}");

    fixture.replace("tools/selection/src/lib.rs", "use passlink_bye as _;", "")?;
    let error = fixture.xtask("check-matrix").refusal()?;
    assert!(error.contains("stale:\n  tools/selection/src/lib.rs"), "{error}");
    Ok(())
}

#[test]
fn catches_a_name_clash() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    fixture.xtask("new-pass goodbye").capture()?;
    let error = fixture.xtask("check-matrix --features=bye,goodbye").refusal()?;
    let names_both =
        |line: &str| line.contains("passlink-bye") && line.contains("passlink-goodbye");
    assert!(error.lines().any(names_both), "{error}");
    Ok(())
}

#[test]
fn catches_a_pass_that_never_runs() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    fixture.replace("passes/bye/src/lib.rs", ".at(Point::VectorizerStart)", "")?;
    let error = fixture.xtask("check-matrix --features=bye").refusal()?;
    assert!(
        error.contains("no probe shows a run") && error.contains("-passlink-only=bye"),
        "{error}"
    );
    Ok(())
}

#[test]
fn catches_code_of_an_unselected_plugin() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    let claim = "[package.metadata.passlink]\nsymbols = [\"PassBuilder\"]\n\n[dependencies]";
    fixture.replace("passes/bye/Cargo.toml", "[dependencies]", claim)?;
    let error = fixture.xtask("check-matrix --features=").refusal()?;
    assert!(error.contains("a symbol with PassBuilder, of unselected bye"), "{error}");
    Ok(())
}
