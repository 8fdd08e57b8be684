//! `--test`: a script of the user's says, by exiting with 0, that a file is interesting.

use super::{Care, Case, Execution, Oracle};
use crate::{
    cli::Arguments,
    input::Input,
    module::{Format, Module, Size},
    process::{self, Limits},
};
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use std::{
    ffi::OsString,
    fmt,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, ErrorKind},
    os::{fd::AsFd, unix::process::ExitStatusExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// How often a script is asked again, to see whether it is flaky.
const REPEATS: usize = 3;
const QUICK_CRASHES: &[(&str, &str)] =
    &[("LLVM_DISABLE_CRASH_REPORT", "1"), ("LLVM_DISABLE_SYMBOLIZATION", "1")];

/// The script refuses this input.
#[derive(Debug)]
pub struct NotInteresting(PathBuf);

impl fmt::Display for NotInteresting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is not interesting", self.0.display())
    }
}

pub struct Script {
    program: PathBuf,
    arguments: Vec<OsString>,
    environment: &'static [(&'static str, &'static str)],
    format: Format,
    limits: Limits,
    /// Where its output goes, if anywhere.
    log: Option<File>,
    /// For candidates, and as its `TMPDIR`: a script that is no longer needed is killed, and cannot
    /// clean up after itself.
    folder: PathBuf,
    /// An empty file for each candidate that was refused, named by its hash.
    refusals: PathBuf,
}

impl Script {
    pub fn new(
        program: &Path,
        options: &Arguments,
        input: &Input,
        limits: Limits,
        scratch: &Path,
    ) -> Result<Self> {
        let (folder, refusals) = (scratch.join("test"), scratch.join("refused"));
        [&folder, &refusals].into_iter().try_for_each(fs::create_dir)?;
        let log = options.verbose.then(|| io::stderr().as_fd().try_clone_to_owned()).transpose()?;
        // A bare name is a file in this folder, as it is to llvm-reduce, or else one on the PATH.
        let program = if program.exists() { Path::new(".").join(program) } else { program.into() };
        let as_bitcode = input.is_bitcode || options.write_tmp_files_as_bitcode;
        Ok(Self {
            program,
            arguments: options.test_arg.clone(),
            environment: if options.preserve_debug_environment { &[] } else { QUICK_CRASHES },
            format: if as_bitcode { Format::Bitcode } else { Format::Text },
            limits,
            log: log.map(File::from),
            folder,
            refusals,
        })
    }

    /// Checks that the input is interesting.
    pub fn start(&self, input: &Input) -> Result<Case> {
        let ending = (self as &dyn Oracle).with_file(&input.copy, |module| {
            module.verify().map_err(|complaint| input.invalid(complaint))?;
            let input = module.write(self.format);
            let answer = self.run(&input)?;
            // A refused input ends the job, so asking again costs little.
            let is_steady = (answer && !is_small(module)) || self.repeats(&input, answer)?;
            if is_steady { Ok(answer) } else { Err(self.flaky()) }
        })?;
        let is_too_slow = ending.status.signal().is_some_and(Limits::is_timeout);
        ensure!(
            !is_too_slow,
            "the test {} outlasts --timeout on the input",
            self.program.display()
        );
        if input.explain(ending.result())? {
            return Ok(Case { file: input.copy.clone(), pipeline: String::new(), focus: None });
        }
        let cause = anyhow!("the test {} does not exit with 0 on it", self.program.display());
        Err(cause.context(NotInteresting(input.name.clone())))
    }

    fn flaky(&self) -> Error {
        let script = self.program.display();
        anyhow!("the test {script} is flaky: it gives different answers for the same module")
    }

    /// Whether the script keeps giving this answer.
    fn repeats(&self, candidate: &[u8], answer: bool) -> Result<bool> {
        (0..REPEATS).try_fold(true, |so_far, _| Ok(so_far && self.run(candidate)? == answer))
    }

    fn run(&self, candidate: &[u8]) -> Result<bool> {
        self.limits.impose()?;
        let extension = if self.format == Format::Bitcode { "bc" } else { "ll" };
        let file = self.folder.join(format!("candidate-{}.{extension}", std::process::id()));
        fs::write(&file, candidate).with_context(|| format!("cannot write {}", file.display()))?;
        let log =
            || self.log.as_ref().map_or(Ok(Stdio::null()), |log| log.try_clone().map(Stdio::from));
        process::lead_group()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(&file).env("TMPDIR", &self.folder);
        command.envs(self.environment.iter().copied());
        let status = command.stdout(log()?).stderr(log()?).status();
        // The script may have removed it.
        let _ = fs::remove_file(file);
        let script = self.program.display();
        match status {
            Err(error) if error.kind() == ErrorKind::NotFound && self.program.exists() => bail!(
                "cannot run the test {script}: the interpreter on its #! line is missing, \
                 or the line ends in CRLF"
            ),
            status => {
                Ok(status.with_context(|| format!("cannot run the test {script}"))?.success())
            }
        }
    }
}

impl Oracle for Script {
    fn open(&self, file: &Path, work: &mut dyn FnMut(Module)) -> Error {
        let name = file.as_os_str().as_encoded_bytes();
        match fs::read(file).map_err(Error::from).and_then(|bytes| Module::parse(&bytes, name)) {
            Err(error) => error,
            Ok(module) => {
                module.forget_path();
                work(module);
                unreachable!("the work ends the process")
            }
        }
    }

    fn limits(&self, _: Size, _: Care) -> Limits {
        self.limits
    }

    fn test(&self, module: Module, _: &str, care: Care) -> Result<bool> {
        let candidate = module.write(self.format);
        let mut hasher = DefaultHasher::new();
        candidate.hash(&mut hasher);
        let refusal = self.refusals.join(hasher.finish().to_string());
        if care != Care::Full && refusal.exists() {
            return Ok(false);
        }
        let asks_again = care.rereads() || (care == Care::Full && is_small(module));
        let is_interesting =
            self.run(&candidate)? && (!asks_again || self.repeats(&candidate, true)?);
        if !is_interesting {
            File::create(refusal)?;
        }
        Ok(is_interesting)
    }

    fn after_false_result(&self, care: Care) -> Result<Care> {
        if care.rereads() { Err(self.flaky()) } else { Ok(Care::Quick(1)) }
    }

    fn execution(&self) -> Execution {
        Execution::Possible
    }

    fn header(&self, _: &str) -> Result<String> {
        Ok(String::new())
    }
}

fn is_small(module: Module) -> bool {
    module.instructions().nth(100).is_none()
}
