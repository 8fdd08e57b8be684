//! Has the Rust compiler check each struct that crosses to C++ against its C header.
//!
//! For each struct in the headers, a file of assertions goes to `OUT_DIR`, where `passlink::mirrors!`
//! finds it.

use crate::{Llvm, cargo, llvm::output};
use anyhow::{Context, Result};
use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

/// `headers` are those that C can read.
pub fn write(llvm: &Llvm, headers: &[PathBuf], includes: &[String]) -> Result<()> {
    let folder = cargo::path("OUT_DIR");
    let compile = |more: &str, flags: &[&str]| {
        fs::write(folder.join("layouts.c"), more)?;
        let mut clang = llvm.tool("clang");
        clang.arg("-isystem").arg(&llvm.include).args(includes.iter().map(|it| format!("-I{it}")));
        clang.args(headers.iter().flat_map(|header| [Path::new("-include"), header]));
        output(clang.args(flags).arg(folder.join("layouts.c")))
    };
    let preprocessed = compile("", &["-E"])?;
    let structs = preprocessed.split("typedef struct {").skip(1).filter_map(name_behind_body);
    let uses: String = structs.map(|name| format!("char use_{name}[sizeof({name})];\n")).collect();
    let dump = compile(&uses, &["-fsyntax-only", "-Xclang", "-fdump-record-layouts"])?;

    // Clang computes each number, and prints it as the value of a constant.
    let mut facts = Vec::new();
    for (name, fields) in dump.split("*** Dumping AST Record Layout").filter_map(fields) {
        facts.push((name, format!("sizeof({name})"), "size_of::<Mirror>()".into()));
        facts.push((name, format!("_Alignof({name})"), "align_of::<Mirror>()".into()));
        for field in fields {
            let size = format!("size_of_field(|it: &Mirror| &it.{field})");
            facts.push((name, format!("sizeof((({name} *)0)->{field})"), size));
            facts.push((
                name,
                format!("offsetof({name}, {field})"),
                format!("::std::mem::offset_of!(Mirror, {field})"),
            ));
        }
    }
    let constants =
        facts.iter().enumerate().map(|(index, (_, c, _))| format!("int fact{index} = {c};\n"));
    let ir = compile(&constants.collect::<String>(), &["-S", "-emit-llvm", "-o-"])?;
    let mut numbers = ir.lines().filter_map(|line| line.split_once(" i32 ")?.1.split_once(','));
    for group in facts.chunk_by(|a, b| a.0 == b.0) {
        let mut text = String::new();
        for (_, c, rust) in group {
            let (number, _) = numbers.next().context("clang has left out a constant")?;
            writeln!(text, "assert!({rust} == {number}, \"in C, {c} is {number}\");")?;
        }
        fs::write(folder.join(format!("{}.rs", group[0].0)), format!("{{\n{text}}}\n"))?;
    }
    Ok(())
}

fn name_behind_body(definition: &str) -> Option<&str> {
    let name = definition.split_once('}')?.1.split_once(';')?.0.trim();
    name.starts_with("Passlink").then_some(name)
}

/// From lines such as `8 |   uint64_t size`, in which the fields of fields stand further in.
fn fields(dump: &str) -> Option<(&str, Vec<&str>)> {
    let mut lines = dump.lines().filter_map(|line| Some(line.split_once("| ")?.1));
    let name = lines.next().filter(|name| name.starts_with("Passlink"))?;
    let own = lines.filter_map(|line| line.strip_prefix("  ")).filter(|it| !it.starts_with(' '));
    Some((name, own.filter_map(|line| line.rsplit(' ').next()).collect()))
}
