//! Passes that break each rule, on the function called `victim`.

use passlink::prelude::*;

inventory::submit! {
    plugin!(
        "misbehaving",
        Pass::function("gives-up", |_, cx| on_victim(cx, |_| Err(anyhow!("no luck")).context("trying"))),
        Pass::function("panics", |_, cx| on_victim(cx, |_| panic!("oh dear"))),
        Pass::function("breaks-function", |_, cx| on_victim(cx, add_empty_block)),
        Pass::module("breaks-module", |_, cx| on_victim(cx, add_empty_block)),
        Pass::module("module-gives-up", |_, _| bail!("no luck")),
        Pass::function("forgets-location", |_, cx| on_victim(cx, |victim| call(victim, "other", cx))),
        Pass::function("hides-change", |_, cx| {
            on_victim(cx, add_dead_block).map(|_| Changed::Nothing)
        }),
        Pass::loops("loop-adds-block", |_, cx| on_victim(cx, add_dead_block)),
        Pass::function("adds-function", |_, cx| add_function(cx)),
        Pass::function("inserts-elsewhere", |_, cx| on_other(cx, |it| cx.split_block(it.exits()[0]).map(drop))),
        Pass::function("builds-elsewhere", |_, cx| on_other(cx, |it| call(it, "more", cx).map(drop))),
        Pass::function("adds-body", |_, cx| {
            on_victim(cx, |_| add_dead_block(cx.module().get_function("more").context("no more")?))
        }),
        Pass::function("function-clones", |_, cx| on_other(cx, |it| cx.clone_function(it, "").map(drop))),
        Pass::module("keeps-stranger", |_, cx| with_stranger(cx, |cx, it| cx.keep(it))),
        Pass::module("asks-stranger", |_, cx| with_stranger(cx, |cx, it| drop(cx.loops(it)))),
        Pass::function("forgets-phi", |_, cx| on_victim(cx, |victim| {
            let flag = cx.module().get_context().bool_type();
            cx.add_phi(victim.get_basic_blocks()[1], flag).map(|_| Changed::Instructions)
        })),
        Pass::cgscc("cgscc-adds-function", |_, cx| add_function(cx)),
        Pass::cgscc("cgscc-calls-caller", |_, cx| on_victim(cx, |victim| call(victim, "caller", cx))),
    )
}

fn on_victim<'ir>(
    cx: &PassContext<'ir>,
    harm: impl FnOnce(FunctionValue<'ir>) -> Result<Changed>,
) -> Result<Changed> {
    cx.functions().find(|function| function.name() == "victim").map_or(Ok(Changed::Nothing), harm)
}

fn on_other<'ir>(
    cx: &PassContext<'ir>,
    harm: impl FnOnce(FunctionValue<'ir>) -> Result<()>,
) -> Result<Changed> {
    let other = cx.module().get_function("other").context("no other")?;
    on_victim(cx, |_| harm(other).map(|()| Changed::Anything))
}

/// The function is freed, with its context, before the pass returns.
fn with_stranger(
    cx: &PassContext,
    harm: for<'a> fn(&PassContext<'a>, FunctionValue<'a>),
) -> Result<Changed> {
    let context = inkwell::context::Context::create();
    let module = context.create_module("stranger");
    let stranger = module.add_function("stranger", context.void_type().fn_type(&[], false), None);
    add_dead_block(stranger)?;
    harm(cx, stranger);
    Ok(Changed::Anything)
}

fn add_function(cx: &PassContext) -> Result<Changed> {
    on_victim(cx, |victim| {
        add_dead_block(cx.module().add_function("added", victim.get_type(), None))
    })
}

fn add_empty_block(function: FunctionValue) -> Result<Changed> {
    function.get_type().get_context().append_basic_block(function, "empty");
    Ok(Changed::Anything)
}

fn add_dead_block(function: FunctionValue) -> Result<Changed> {
    let context = function.get_type().get_context();
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(function, "dead"));
    builder.build_unreachable()?;
    Ok(Changed::Anything)
}

/// With inkwell's bare builder, and so with no debug location.
fn call<'ir>(function: FunctionValue<'ir>, callee: &str, cx: &PassContext<'ir>) -> Result<Changed> {
    let builder = cx.module().get_context().create_builder();
    builder.position_before(&function.instructions().next().context("no body")?);
    builder.unset_current_debug_location();
    builder.build_call(cx.module().get_function(callee).context("no callee")?, &[], "")?;
    Ok(Changed::Instructions)
}
