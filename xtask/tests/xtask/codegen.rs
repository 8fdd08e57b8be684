use crate::fixture::Fixture;
use anyhow::Result;
use fs_err as fs;
use passlink_corpus::Run;

#[test]
fn check_names_stale_files_and_leaves_them() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    let fresh = fixture.generated()?;
    fixture.xtask("codegen --check").capture()?;

    fixture.replace("tools/opt/Cargo.toml", "bye = ", "# bye = ")?;
    let stale = fixture.generated()?;
    let error = fixture.xtask("codegen --check").refusal()?;
    assert!(
        error.contains("tools/opt/Cargo.toml") && error.contains("cargo xtask codegen"),
        "{error}"
    );
    assert_eq!(fixture.generated()?, stale);

    fixture.replace("tools/opt/Cargo.toml", "# bye = [\"passlink-selection/bye\"]\n", "")?;
    fixture.xtask("codegen").capture()?;
    assert_eq!(fixture.generated()?, fresh);
    Ok(())
}

#[test]
fn recovers_from_a_pass_deleted_by_hand() -> Result<()> {
    let fixture = Fixture::small_checkout()?;
    let before = fixture.generated()?;
    fixture.xtask("new-pass doomed").capture()?;
    fs::remove_dir_all(fixture.root.join("passes/doomed"))?;
    fixture.xtask("codegen").capture()?;
    assert_eq!(fixture.generated()?, before);
    Ok(())
}
