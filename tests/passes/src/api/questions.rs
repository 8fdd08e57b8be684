//! Asks every question about every value, and checks the answers against each other.

use inkwell::attributes::AttributeLoc;
use passlink::prelude::*;

/// These need no function, so they must also bear a value that is erased.
pub fn of_value(value: Value) -> Result<()> {
    ensure!(value.uses().iter().all(|it| it.user.operand(it.index) == Some(value)));
    ensure!(value.is_used() == !value.uses().is_empty());
    ensure!(value.value().is_none_or(|basic| basic.as_value() == value));
    ensure!(value.as_uint().is_some() == matches!(value.shape(), Shape::Int(_)));
    ensure!(value.as_bytes().is_none_or(|bytes| bytes.len() == value.elements().count()));
    ensure!(value.addressed_block().is_some() == (value.kind() == Kind::BlockAddress));
    ensure!(value.linkage().is_some() == value.content_type().is_some());
    ensure!(value.initializer().is_none_or(|it| Some(it.type_of()) == value.content_type()));
    let _ = (value.name(), value.source(), value.pointed_string(), value.as_float());
    if let Some(block) = value.to::<BasicBlock>() {
        ensure!(block.predecessors().len() <= block.uses().len());
        ensure!(block.successors().is_empty() || block.get_terminator().is_some());
    }
    let Some(it) = value.instruction() else { return Ok(()) };
    ensure!(it.cases().len() <= it.targets().len() && it.incoming().len() <= it.operands().len());
    ensure!(it.failure_ordering().is_none() || it.ordering().is_some());
    ensure!(it.has_side_effects() || !it.writes_memory());
    ensure!(it.shuffle_mask().is_empty() || it.get_opcode() == InstructionOpcode::ShuffleVector);
    let attributes = it.attributes_at(AttributeLoc::Function);
    ensure!(attributes.names().iter().all(|name| attributes.get(name).is_some()));
    let _ = (it.element_type(), it.always_continues(), it.accessed(), it.underlying_object());
    Ok(())
}

pub fn of_function(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for it in function.instructions() {
        of_value(it.into())?;
        for operand in it.operands().filter(|it| it.function().is_none() && !it.is_global()) {
            of_value(operand.into())?;
        }
        of_result(it, function, cx)?;
        ensure!(!it.is_simple() || it.accessed().is_some());
        ensure!(
            it.operands()
                .filter(|it| it.as_int() == Some(0))
                .all(|it| cx.repeated_byte(it).is_some())
        );
        if let Some(clobber) = cx.clobber(it) {
            cx.memory_users(clobber);
            if let MemoryAccess::Phi(block) = clobber {
                ensure!(cx.memory_inputs(block).len() >= block.predecessors().len());
            }
        }
        ensure!(cx.library_function(it).is_none_or(|name| cx.has_library_function(function, name)));
        ensure!(cx.cost(it, Cost::Size).is_none_or(|cost| cost >= 0));
        ensure!(!cx.is_speculatable(it, it) || !it.writes_memory());
    }
    Ok(())
}

fn of_result<'ir>(
    it: InstructionValue<'ir>,
    function: FunctionValue<'ir>,
    cx: &PassContext<'ir>,
) -> Result<()> {
    ensure!(cx.simplified(it).is_none_or(|simpler| simpler.has_type_of(it)));
    ensure!(cx.known_bits(it, it).is_none_or(|known| known.zeros & known.ones == 0));
    ensure!(cx.signed_range(it, it).is_none_or(|range| !range.is_empty()));
    ensure!(cx.constant_offset(it).is_none_or(|(base, _)| base.type_of().basic().is_some()));
    let layout = it.type_of().basic().and_then(|of| cx.size_of(of).zip(cx.align_of(of)));
    ensure!(layout.is_none_or(|(size, alignment)| size % alignment == 0));
    if let Some(scev) = cx.evolution(function, it) {
        ensure!(scev.sub(&scev, cx).is_some_and(|zero| zero.as_int() == Some(0)), "{scev}");
        ensure!(scev.is_known(IntPredicate::EQ, &scev, it, cx));
        if let Some(own) = scev.natural_loop() {
            ensure!(!scev.is_invariant(own, cx));
            ensure!(scev.at_exit(own, cx).is_none_or(|last| last.is_invariant(own, cx)));
        }
    }
    Ok(())
}
