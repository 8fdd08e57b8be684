//! The jobs that each tool is profiled on: zstd, and a C++ file full of LLVM's templates. No
//! benchmark uses either.

use anyhow::Result;
use passlink_corpus::{Run, ZSTD, linker_of, llvm, stock};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

/// Makes the commands that exercise a tool. They may write to the folder.
pub type Training = fn(tool: &Path, folder: &Path) -> Result<Vec<Command>>;

/// These take most of zstd's compile time, and repeat what its other files do.
const REPETITIVE: [&str; 4] = ["zstd_lazy", "zstd_opt", "zstd_fast", "zstd_double_fast"];

fn varied(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.retain(|file| !REPETITIVE.iter().any(|stem| file.file_stem() == Some(stem.as_ref())));
    files
}

fn compile_cpp(mut compiler: Command, flags: &[&str], output: &Path) -> Result<Command> {
    let source = crate::workspace::root()?.join("tests/cpp/Hello.cpp");
    compiler.args(["-O2", "-fPIC", "-DNAME=\"hello\"", "-c"]).args(flags).arg(source);
    compiler.arg("-I").arg(&llvm()?.include).arg("-o").arg(output);
    Ok(compiler)
}

pub fn opt(tool: &Path, folder: &Path) -> Result<Vec<Command>> {
    let unoptimized = ["-O2", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];
    let (c, cpp) = (folder.join("c.bc"), folder.join("cpp.ll"));
    stock("llvm-link")?.args(varied(ZSTD.objects(&unoptimized)?)).arg("-o").arg(&c).capture()?;
    compile_cpp(stock("clang++")?, &[&unoptimized[..], &["-S", "-g"]].concat(), &cpp)?.capture()?;
    let runs = [(c, &["-O2"][..]), (cpp, &["-O3", "-S"])].map(|(module, flags)| {
        let mut opt = Command::new(tool);
        opt.args(flags).arg(&module).arg("-o").arg(module.with_extension("out"));
        opt
    });
    Ok(runs.into())
}

pub fn lto(tool: &Path, folder: &Path) -> Result<Vec<Command>> {
    let modes = [&["-O2", "-fPIC", "-flto", "-g"][..], &["-O2", "-fPIC", "-flto=thin"]];
    let link = |(index, flags): (usize, &&[&str])| {
        let cpp = folder.join(format!("{index}.o"));
        compile_cpp(stock("clang++")?, flags, &cpp)?.capture()?;
        let objects = [varied(ZSTD.objects(flags)?), vec![cpp]].concat();
        let mut clang = ZSTD.link(tool, &objects, &folder.join(format!("{index}.so")))?;
        linker_of(clang.args(["-shared", "-O2", "-Wl,--unresolved-symbols=ignore-all"]))
    };
    modes.iter().enumerate().map(link).collect()
}

pub fn passcc(tool: &Path, folder: &Path) -> Result<Vec<Command>> {
    let mut runs = vec![compile_cpp(Command::new(tool), &["-g"], &folder.join("cpp.o"))?];
    let jobs = [
        ("zstd_compress.c", &["-O2"][..]),
        ("zstd_decompress_block.c", &["-O2", "-g"]),
        ("huf_compress.c", &["-O2", "-flto"]),
        ("zstd_decompress.c", &["-O0", "-g"]),
    ];
    let sources = ZSTD.sources()?;
    for (name, flags) in jobs {
        let mut passcc = Command::new(tool);
        passcc.args(ZSTD.cflags()?).args(flags).arg("-c");
        passcc.args(sources.iter().find(|source| source.ends_with(name)));
        passcc.arg("-o").arg(folder.join(name).with_extension("o"));
        runs.push(passcc);
    }
    Ok(runs)
}
