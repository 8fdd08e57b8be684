//! Analyses written in Rust, sound and unsound.

use super::call;
use passlink::prelude::*;

inventory::submit! {
    plugin!(
        "custom",
        Pass::module("custom-total", total),
        Pass::module("custom-grow", grow),
        Pass::loops("custom-in-loop", in_loop),
        Pass::function("custom-cycle", ask::<Hen>),
        Pass::function("custom-nosy", ask::<Nosy>),
        Pass::function("custom-beyond", beyond),
        Pass::function("custom-silence", silence),
        Pass::function("custom-editing", ask::<Editing>),
        Pass::function("custom-wide", |_, cx| cx.module_analysis::<Total>().map(|_| Changed::Nothing)),
    )
}

macro_rules! function_analysis {
    ($type:ident, $name:literal, |$function:pat_param, $cx:pat_param| $body:expr) => {
        struct $type;

        impl FunctionAnalysis for $type {
            const NAME: &str = $name;
            type Output<'ir> = usize;

            fn run<'ir>($function: FunctionValue<'ir>, $cx: &PassContext<'ir>) -> Result<usize> {
                Ok($body)
            }
        }
    };
}

function_analysis!(Size, "size", |function, _| {
    println!("measuring {}", function.name());
    function.instructions().count()
});
function_analysis!(Hen, "hen", |function, cx| *cx.function_analysis::<Egg>(function)?);
function_analysis!(Egg, "egg", |function, cx| *cx.function_analysis::<Hen>(function)?);
function_analysis!(Nosy, "nosy", |function, cx| {
    *cx.function_analysis::<Size>(function.get_next_function().context("no other function")?)?
});
function_analysis!(Callers, "callers", |function, _cx| function.callers().len());
function_analysis!(Again, "again", |function, cx| *cx.function_analysis::<Callers>(function)?);
function_analysis!(Next, "next", |function, _cx| {
    let blocks = function.get_next_function().into_iter().flat_map(|it| it.get_basic_blocks());
    blocks.flat_map(|block| block.get_instructions()).count()
});
function_analysis!(Editing, "editing", |function, cx| {
    call("hook", function.entry().context("no entry")?, cx).map(|_| 0)?
});

struct Total;

impl ModuleAnalysis for Total {
    const NAME: &str = "total";
    type Output<'ir> = usize;

    fn run<'ir>(module: &Module<'ir>, cx: &PassContext<'ir>) -> Result<usize> {
        println!("summing");
        let bodies = module.get_functions().filter(|function| function.has_body());
        bodies.map(|function| Ok(*cx.function_analysis::<Size>(function)?)).sum()
    }
}

fn ask<A: FunctionAnalysis>(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    cx.function_analysis::<A>(function).map(|_| Changed::Nothing)
}

fn total(_: &Module, cx: &PassContext) -> Result<Changed> {
    println!("total {}", cx.module_analysis::<Total>()?);
    Ok(Changed::Nothing)
}

fn grow(module: &Module, cx: &PassContext) -> Result<Changed> {
    total(module, cx)?;
    call("hook", cx.functions().find_map(|it| it.entry()).context("no entry")?, cx)?;
    total(module, cx)?;
    total(module, cx)
}

fn in_loop(natural_loop: Loop, cx: &PassContext) -> Result<Changed> {
    let header = natural_loop.header();
    let size = || cx.function_analysis::<Size>(header.get_parent().context("no function")?);
    println!("size {} {}", size()?, size()?);
    call("hook", header.start().context("no start")?, cx)?;
    println!("size {}", size()?);
    Ok(Changed::Nothing)
}

fn beyond(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    println!(
        "{}: {} callers, {} of them again, the next function has {} instructions",
        function.name(),
        cx.function_analysis::<Callers>(function)?,
        cx.function_analysis::<Again>(function)?,
        cx.function_analysis::<Next>(function)?
    );
    Ok(Changed::Nothing)
}

fn silence(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    function.instructions().filter(|it| it.is_call()).try_for_each(|call| cx.erase(call))?;
    Ok(Changed::Nothing)
}
