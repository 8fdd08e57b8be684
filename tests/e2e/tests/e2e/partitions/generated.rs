//! A seeded C program of several files that can be edited, and knows what it should print.

use anyhow::Result;
use fastrand::Rng;
use passlink_corpus::{Run, in_parallel, stock};
use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const FILES: usize = 3;
const FUNCTIONS: usize = 24;

/// One statement, which changes the function's `x`.
#[derive(Clone, Copy)]
enum Step {
    Multiply(u32),
    /// Calls a function with a lower number.
    Call(usize),
    /// Reads a string that other functions may have too.
    Text(u8),
    /// Adds to a static variable, whose name each file has.
    Static,
    Shared,
    /// Calls a static function, whose name each file has.
    Helper,
}

struct Function {
    steps: Vec<Step>,
    may_inline: bool,
}

pub struct Program {
    rng: Rng,
    functions: Vec<Function>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let function = || Function { steps: Vec::new(), may_inline: false };
        let functions = std::iter::repeat_with(function).take(FUNCTIONS).collect();
        let mut program = Self { rng: Rng::with_seed(seed), functions };
        (0..FUNCTIONS * 5).for_each(|_| program.edit());
        program
    }

    /// Changes one function.
    pub fn edit(&mut self) {
        let rng = &mut self.rng;
        let number = rng.usize(1..FUNCTIONS);
        let Function { steps, may_inline } = &mut self.functions[number];
        let step = match rng.u8(..9) {
            0 => return *may_inline = !*may_inline,
            1 if !steps.is_empty() => {
                steps.remove(rng.usize(..steps.len()));
                return;
            }
            2 | 3 => Step::Call(rng.usize(..number)),
            4 => Step::Text(rng.u8(10..20)),
            5 => Step::Static,
            6 => Step::Shared,
            7 => Step::Helper,
            _ => Step::Multiply(rng.u32(..) | 1),
        };
        steps.insert(rng.usize(..=steps.len()), step);
    }

    /// Compiles the files that have changed since the last time in this folder.
    pub fn compile(&self, folder: &Path, flags: &[&str]) -> Result<Vec<PathBuf>> {
        let (mut objects, mut commands) = (Vec::new(), Vec::new());
        for file in 0..FILES {
            let (path, text) = (folder.join(format!("{file}.c")), self.source(file)?);
            objects.push(path.with_extension("o"));
            if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
                fs::write(&path, text)?;
                let mut clang = stock("clang")?;
                clang.current_dir(folder).args(["-O2", "-flto", "-c"]).args(flags).arg(path);
                commands.push(clang);
            }
        }
        in_parallel(commands)?;
        Ok(objects)
    }

    /// Runs a build of the program, and fails unless it prints what it should.
    pub fn check(&self, executable: &Path) -> Result<()> {
        let mut variables = [0; FILES + 1];
        let result = (0..FUNCTIONS).fold(1, |x, number| self.call(number, x, &mut variables));
        anyhow::ensure!(
            Command::new(executable).read()? == format!("{result}\n"),
            "a wrong result"
        );
        Ok(())
    }

    fn source(&self, file: usize) -> Result<String> {
        let mut text =
            String::from("#include <stdio.h>\nextern unsigned shared;\nstatic unsigned own;\n");
        writeln!(
            text,
            "__attribute__((noinline)) static unsigned helper(unsigned x) {{ return x + {file} + x / 8; }}"
        )?;
        (0..FUNCTIONS).try_for_each(|number| writeln!(text, "unsigned f{number}(unsigned);"))?;
        for (number, function) in self.functions.iter().enumerate().skip(file).step_by(FILES) {
            let attribute = if function.may_inline { "" } else { "__attribute__((noinline))" };
            writeln!(text, "{attribute} unsigned f{number}(unsigned x) {{")?;
            function.steps.iter().try_for_each(|step| match step {
                Step::Multiply(factor) => writeln!(text, "x *= {factor}u;"),
                Step::Call(callee) => writeln!(text, "x += f{callee}(x ^ 1);"),
                Step::Text(digits) => writeln!(text, "x += \"ab{digits}\"[x % 4];"),
                Step::Static => writeln!(text, "x ^= own, own += x;"),
                Step::Shared => writeln!(text, "x ^= shared, shared += x;"),
                Step::Helper => writeln!(text, "x = helper(x);"),
            })?;
            text += "return x;\n}\n";
        }
        if file == 0 {
            text += "unsigned shared;\nint main(int count, char **words) {\nunsigned x = count;\n";
            (0..FUNCTIONS).try_for_each(|number| writeln!(text, "x = f{number}(x);"))?;
            text += "printf(\"%u\\n\", x);\n}\n";
        }
        Ok(text)
    }

    /// `variables` holds each file's own, and then the shared one.
    fn call(&self, number: usize, mut x: u32, variables: &mut [u32; FILES + 1]) -> u32 {
        let file = number % FILES;
        for &step in &self.functions[number].steps {
            x = match step {
                Step::Multiply(factor) => x.wrapping_mul(factor),
                Step::Call(callee) => x.wrapping_add(self.call(callee, x ^ 1, variables)),
                Step::Text(digits) => {
                    x.wrapping_add(format!("ab{digits}").as_bytes()[x as usize % 4].into())
                }
                Step::Helper => x.wrapping_add(file as u32 + x / 8),
                Step::Static | Step::Shared => {
                    let variable =
                        &mut variables[if matches!(step, Step::Static) { file } else { FILES }];
                    let mixed = x ^ *variable;
                    *variable = variable.wrapping_add(mixed);
                    mixed
                }
            };
        }
        x
    }
}
