//! `reduce` on real and random IR, and as a process. `tests/lit/reduce` has the rest.

use crate::harness::{checkout, tool, tool_path};
use anyhow::{Context, Result, ensure};
use passlink_corpus::{LUA, Run, rust_bitcode, stock};
use pretty_assertions::assert_eq;
use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

/// Reduces a planted panic, checks that the result's RUN line shows it, and returns the result.
fn reduce(input: &Path, jobs: &str, arguments: &[&str]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("out.ll");
    let mut reduce = tool("examples/reduce")?;
    reduce.arg(input).args(["-j", jobs, "-o"]).arg(&output).arg("--").args(arguments).capture()?;
    let replayed = replay(&output)?;
    ensure!(replayed.contains("panicked at"), "{replayed}");
    Ok(fs::read_to_string(output)?)
}

fn replay(file: &Path) -> Result<String> {
    let script = checkout().join("tests/lit/reduce/Inputs/replay.sh");
    Command::new("bash").arg(script).arg(tool_path("examples/opt")?).arg(file).read()
}

fn instructions(module: &str) -> usize {
    module.lines().filter(|line| line.starts_with("  ") && !line.starts_with("   ")).count()
}

#[test]
fn lua_gives_one_result_for_any_number_of_jobs() -> Result<()> {
    let arguments = ["-O1", "-passlink-only=planted", "-planted-shape=srem:or:xor"];
    let results = ["1", "5"].map(|jobs| reduce(&LUA.module(&["-g"])?, jobs, &arguments));
    let [one, five] = results;
    let one = one?;
    assert_eq!(one, five?);
    assert_eq!(instructions(&one), 4, "{one}");
    Ok(())
}

#[test]
fn rustc_bitcode_keeps_the_unwinding_that_matters() -> Result<()> {
    let arguments = ["-passes=sroa,planted", "-planted-shape=extractvalue:landingpad"];
    let result = reduce(&rust_bitcode(&["-g", "-O"])?, "2", &arguments)?;
    ensure!(instructions(&result) <= 5 && !result.contains("!dbg"), "{result}");
    Ok(())
}

#[test]
fn random_modules_shrink_to_the_planted_shape() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("random.ll");
    for seed in 1..=8 {
        stock("llvm-stress")?
            .args(["-size=300", &format!("-seed={seed}"), "-o"])
            .arg(&input)
            .run()?;
        let arguments = ["-passes=planted", "-planted-shape=select:icmp"];
        let result = reduce(&input, "1", &arguments)?;
        assert_eq!(result, reduce(&input, "3", &arguments)?, "seed {seed}");
        assert_eq!(instructions(&result), 3, "seed {seed}:\n{result}");
    }
    Ok(())
}

#[test]
fn odd_names_stay_text() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let odd = |rest: &str| [b"a 'b\" $(touch made) %s\t\n\xff", rest.as_bytes()].concat();
    let path = |rest| folder.path().join(OsStr::from_bytes(&odd(rest)));
    let function = r#"@"it's \0A\FF""#;
    let body = "%a = shl i8 %x, 1\r\n%b = xor i8 %a, %x\r\nret i8 %b";
    fs::write(path(".ll"), format!("\u{feff}define i8 {function}(i8 %x) {{\r\n{body}\r\n}}\r\n"))?;
    let plain = "plain 'b\" $(touch made) %s";
    let remarks = [b"-pass-remarks-output=", &*odd(".yaml")].concat();
    let mut reduce = tool("examples/reduce")?;
    reduce.current_dir(&folder).arg(path(".ll")).arg("-o").arg(path(".out.ll"));
    reduce.args(["--", "-passes=planted", "-thinlto-bc", "-thin-link-bitcode-file", plain]);
    reduce.arg(OsStr::from_bytes(&remarks)).capture()?;

    let result = fs::read_to_string(path(".out.ll"))?;
    ensure!(result.contains(function), "{result}");
    let line = result.lines().next().and_then(|line| line.strip_prefix("; RUN: opt "));
    let words = line.and_then(|line| line.strip_suffix(" %s")).context("no RUN line")?;
    let script = format!("printf '[%s]' {}", words.replace("%%", "%"));
    let printed = Command::new("bash").current_dir(&folder).args(["-c", &script]).capture()?.stdout;
    for word in [plain.as_bytes(), &remarks] {
        let word = [b"[", word, b"]"].concat();
        ensure!(printed.windows(word.len()).any(|window| window == word), "{result}");
    }
    ensure!(!folder.path().join("made").exists());
    Ok(())
}

/// Accepts the first module without `first`. Then it stalls, with a child in a session of its own.
const STALLING: &str = r#"
grep -q 'define.*@second' "$1" || exit
grep -q 'define.*@first' "$1" && exit
mkdir accepted && exit
mktemp
setsid sleep 600 &
echo $$ $! >pids.new && mv pids.new pids
wait
"#;

#[test]
fn an_interrupt_keeps_the_best_result_and_nothing_else() -> Result<()> {
    // A terminal signals the whole group, and `kill` only the first process.
    for (signal, sign, status) in [("INT", "-", 130), ("TERM", "", 143)] {
        let folder = tempfile::tempdir()?;
        let path = |name| folder.path().join(name);
        ["tmp", "out"].map(path).into_iter().try_for_each(fs::create_dir)?;
        let define = |name| format!("define void @{name}() {{\n  ret void\n}}\n");
        fs::write(path("in.ll"), define("first") + &define("second"))?;
        fs::write(path("test.sh"), STALLING)?;
        let mut reduce = tool("reduce")?;
        reduce.args(["--test=sh", "--test-arg=test.sh", "in.ll", "-o", "out/best.ll"]);
        reduce.current_dir(&folder).env("TMPDIR", path("tmp")).stderr(Stdio::piped());
        let child = reduce.process_group(0).spawn()?;

        let is_saved = || {
            fs::read_to_string(path("out/best.ll")).is_ok_and(|it| !it.contains(&define("first")))
        };
        let deadline = Instant::now() + Duration::from_secs(60);
        while !(path("pids").exists() && is_saved()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {sign}{}", child.id())]).run()?;
        let ending = child.wait_with_output()?;

        let said = String::from_utf8(ending.stderr)?;
        assert_eq!(ending.status.code(), Some(status), "{said}");
        ensure!(said.ends_with("the best result so far is in out/best.ll\n"), "{said}");
        ensure!(is_saved() && fs::read_to_string(path("out/best.ll"))?.contains(&define("second")));
        assert_eq!([path("tmp"), path("out")].map(|it| it.read_dir().unwrap().count()), [0, 1]);
        for pid in fs::read_to_string(path("pids"))?.split_whitespace() {
            ensure!(!Path::new("/proc").join(pid).exists(), "process {pid} is left");
        }
    }
    Ok(())
}

#[test]
fn a_terminal_gets_one_live_line() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("in.ll"), "define void @f() {\n  ret void\n}\n")?;
    let mut python = Command::new("python3");
    python.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(tool_path("reduce")?);
    python.args(["in.ll", "--test=sh", "--test-arg=-c", "--test-arg=sleep 0.2"]);
    let shown = python.current_dir(&folder).read()?;
    ensure!(shown.contains("\r\x1b[K") && shown.contains("s left in round 1: "), "{shown:?}");
    assert_eq!(shown.matches('\n').count(), 1, "{shown:?}");
    Ok(())
}
