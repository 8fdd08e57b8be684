//! Scalar evolution: integers and pointers as expressions over the turns of loops.

use crate::{
    Changed, ConstantExt, FunctionExt, Loop, PassContext, Position, Type, Value, ValueExt,
    ffi::{self, Analyses, ScevRef},
    watch,
};
use anyhow::Result;
use inkwell::{
    IntPredicate,
    types::{BasicTypeEnum, IntType},
    values::{BasicValueEnum, FunctionValue, InstructionValue},
};
use llvm_sys::{LLVMIntPredicate, prelude::LLVMTypeRef};
use std::{collections::HashMap, fmt, rc::Rc};

/// The operation at the top of a [`Scev`].
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "most are the instructions of these names")]
pub enum ScevKind {
    Constant,
    /// A value that the analysis cannot see into.
    Unknown,
    VScale,
    Truncate,
    ZeroExtend,
    SignExtend,
    PtrToInt,
    Add,
    Mul,
    UDiv,
    /// `{start,+,step}`: it starts as the first operand, and each turn of a loop adds the rest.
    AddRec,
    UMax,
    SMax,
    UMin,
    SMin,
    /// As `UMin`, but an operand counts only if those before it are not 0.
    SequentialUMin,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ScevNode<'ir> {
    kind: ScevKind,
    no_unsigned_wrap: bool,
    no_signed_wrap: bool,
    result: LLVMTypeRef,
    subject: Option<Value<'ir>>,
}
crate::mirrors!(ScevNode<'static>, PasslinkScevNode);

/// An expression of scalar evolution. It is plain data, so it stays good through edits, for as long
/// as the values and loops in it exist. The methods that compute give `None` where LLVM cannot, or
/// where the types do not fit.
///
/// ```
/// # use passlink::prelude::*;
/// /// Computes in front of each loop how many bytes its stores will cover.
/// fn run<'ir>(natural_loop: Loop<'ir>, cx: &PassContext<'ir>) -> Result<Changed> {
///     let covered = |store: InstructionValue<'ir>| {
///         let address = cx.evolution(store.function()?, store.accessed()?.pointer())?;
///         let step = address.recurrence(natural_loop)?.1;
///         let turns = natural_loop.backedge_count(cx)?.resize(step.int_type()?, false, cx)?;
///         turns.add(&turns.number(1, cx)?, cx)?.mul(&step, cx)
///     };
///     let at = natural_loop.preheader(cx).and_then(|it| it.end()).context("no preheader")?;
///     for bytes in natural_loop.header().instructions().filter_map(covered) {
///         cx.expand(&bytes, at)?.context("not ready there")?.rename("bytes");
///     }
///     Ok(Changed::Nothing)
/// }
/// # inventory::submit! { plugin!("my-evolution", Pass::loops("my-evolution", run)) }
/// # fn main() {
/// # let ir = passlink_testing::run("my-evolution", "define void @f(ptr %p, i64 %n) {
/// #   entry: br label %again
/// #   again: %i = phi i64 [0, %entry], [%next, %again]
/// #   %at = getelementptr i32, ptr %p, i64 %i
/// #   store i32 0, ptr %at
/// #   %next = add i64 %i, 1
/// #   %more = icmp ne i64 %next, %n
/// #   br i1 %more, label %again, label %done
/// #   done: ret void }").unwrap();
/// # assert!(ir.contains("%bytes = shl i64 %n, 2"), "{ir}");
/// # }
/// ```
#[derive(Clone)]
pub struct Scev<'ir> {
    function: FunctionValue<'ir>,
    node: ScevNode<'ir>,
    operands: Rc<[Scev<'ir>]>,
}

impl<'ir> Scev<'ir> {
    /// The operation at its top.
    pub fn kind(&self) -> ScevKind {
        self.node.kind
    }

    /// What that operation is applied to.
    pub fn operands(&self) -> &[Self] {
        &self.operands
    }

    /// Its type, an integer or a pointer.
    pub fn get_type(&self) -> BasicTypeEnum<'ir> {
        // SAFETY: the function's LLVM context owns the type for 'ir.
        unsafe { Type::new(self.node.result) }.basic().expect("an integer or a pointer")
    }

    /// Its type, unless it is a pointer.
    pub fn int_type(&self) -> Option<IntType<'ir>> {
        self.get_type().try_into().ok()
    }

    /// The value, if it is a constant or an unknown.
    pub fn as_value(&self) -> Option<Value<'ir>> {
        self.node.subject.filter(|_| self.kind() != ScevKind::AddRec)
    }

    /// The constant, read as signed.
    pub fn as_int(&self) -> Option<i128> {
        self.as_value()?.as_int()
    }

    /// The loop of an [`AddRec`](ScevKind::AddRec).
    pub fn natural_loop(&self) -> Option<Loop<'ir>> {
        self.node.subject?.to().map(Loop::with_header)
    }

    /// Its start and its step, if each turn of this loop adds the same amount to it.
    pub fn recurrence(&self, natural_loop: Loop<'ir>) -> Option<(Self, Self)> {
        let [start, step] = self.operands() else { return None };
        (self.natural_loop() == Some(natural_loop)).then(|| (start.clone(), step.clone()))
    }

    /// Whether the operation at its top is known not to overflow, as signed or as unsigned.
    pub fn never_wraps(&self, signed: bool) -> bool {
        if signed { self.node.no_signed_wrap } else { self.node.no_unsigned_wrap }
    }

    /// A constant of this expression's integer type.
    pub fn number(&self, number: i64, cx: &PassContext<'ir>) -> Option<Self> {
        cx.evolution(self.function, self.int_type()?.const_int(number as u64, true))
    }

    /// The sum, in which one may be a pointer. All arithmetic wraps.
    pub fn add(&self, other: &Self, cx: &PassContext<'ir>) -> Option<Self> {
        self.combine(ScevKind::Add, other, cx)
    }

    /// The product.
    pub fn mul(&self, other: &Self, cx: &PassContext<'ir>) -> Option<Self> {
        self.combine(ScevKind::Mul, other, cx)
    }

    /// The difference. Two pointers have one if they are into the same object.
    pub fn sub(&self, other: &Self, cx: &PassContext<'ir>) -> Option<Self> {
        let mut crossing = Crossing::new(self.function, cx)?;
        let (a, b) = (crossing.build(self)?, crossing.build(other)?);
        crossing.copy(ffi::passlink_scev_subtract(crossing.analyses, self.function, a, b)?)
    }

    /// `Add`, `Mul`, `UDiv`, a minimum or a maximum of the two.
    pub fn combine(&self, kind: ScevKind, other: &Self, cx: &PassContext<'ir>) -> Option<Self> {
        use ScevKind::*;
        let is_binary =
            matches!(kind, Add | Mul | UDiv | UMax | SMax | UMin | SMin | SequentialUMin);
        is_binary.then(|| self.make(ScevNode { kind, ..self.node }, &[self, other], cx))?
    }

    /// Truncated or extended to another width. A pointer becomes its address.
    pub fn resize(&self, to: IntType<'ir>, signed: bool, cx: &PassContext<'ir>) -> Option<Self> {
        let kind = match self.int_type() {
            None => ScevKind::PtrToInt,
            Some(_) if signed => ScevKind::SignExtend,
            Some(_) => ScevKind::ZeroExtend,
        };
        self.make(ScevNode { kind, result: cx.own_type(to).ok()?, ..self.node }, &[self], cx)
    }

    /// What it is in the loop's last turn, in terms that do not change in the loop.
    pub fn at_exit(&self, natural_loop: Loop<'ir>, cx: &PassContext<'ir>) -> Option<Self> {
        let (header, mut crossing) =
            (natural_loop.header(), self.crossing_at(natural_loop.header(), cx)?);
        let built = crossing.build(self)?;
        crossing.copy(ffi::passlink_scev_after(crossing.analyses, header, built)?)
    }

    /// Whether it is the same in every turn of the loop.
    pub fn is_invariant(&self, natural_loop: Loop<'ir>, cx: &PassContext<'ir>) -> bool {
        let header = natural_loop.header();
        let ask = |mut it: Crossing<'_, 'ir>| {
            Some(ffi::passlink_scev_is_invariant(it.analyses, header, it.build(self)?))
        };
        self.crossing_at(header, cx).and_then(ask).unwrap_or(false)
    }

    /// Whether the comparison is certain to hold whenever `at` runs.
    pub fn is_known(
        &self,
        predicate: IntPredicate,
        other: &Self,
        at: InstructionValue<'ir>,
        cx: &PassContext<'ir>,
    ) -> bool {
        let ask = |mut it: Crossing<'_, 'ir>| {
            let predicate: LLVMIntPredicate = predicate.into();
            let (a, b) = (it.build(self)?, it.build(other)?);
            Some(ffi::passlink_scev_is_known(it.analyses, at, predicate as u32, a, b))
        };
        self.crossing_at(at, cx).and_then(ask).unwrap_or(false)
    }

    fn make(&self, node: ScevNode<'ir>, operands: &[&Self], cx: &PassContext<'ir>) -> Option<Self> {
        let operands = operands.iter().copied().cloned().collect();
        let mut crossing = Crossing::new(self.function, cx)?;
        let built = crossing.build(&Self {
            function: self.function,
            node: ScevNode { subject: None, ..node },
            operands,
        })?;
        crossing.copy(built)
    }

    fn crossing_at<'a>(
        &self,
        site: impl ValueExt<'ir>,
        cx: &'a PassContext<'ir>,
    ) -> Option<Crossing<'a, 'ir>> {
        Crossing::new(site.function().filter(|&it| it == self.function)?, cx)
    }
}

/// Equal if they are written the same, which after LLVM's simplification most equal ones are.
impl PartialEq for Scev<'_> {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.node.kind, it.node.result, it.node.subject);
        key(self) == key(other) && self.operands == other.operands
    }
}

/// As in `Add(4, i64 %n)` or `AddRec<%header>(0, 1)`.
impl fmt::Display for Scev<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(value) = self.as_value() {
            return match value.as_int() {
                Some(number) => number.fmt(out),
                None => value.fmt(out),
            };
        }
        let of_loop = self.node.subject.map(|header| format!("<{header}>")).unwrap_or_default();
        let operands: Vec<_> = self.operands.iter().map(Self::to_string).collect();
        write!(out, "{:?}{of_loop}({})", self.kind(), operands.join(", "))
    }
}

impl fmt::Debug for Scev<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Takes expressions to LLVM and back during one question. They share parts, so each goes once.
struct Crossing<'a, 'ir> {
    cx: &'a PassContext<'ir>,
    function: FunctionValue<'ir>,
    analyses: Analyses,
    built: HashMap<*const Scev<'ir>, ScevRef>,
    copied: HashMap<ScevRef, Scev<'ir>>,
}

impl<'a, 'ir> Crossing<'a, 'ir> {
    fn new(function: FunctionValue<'ir>, cx: &'a PassContext<'ir>) -> Option<Self> {
        let analyses = function.has_body().then(|| cx.analyses(function))?;
        Some(Self { cx, function, analyses, built: HashMap::new(), copied: HashMap::new() })
    }

    fn copy(&mut self, raw: ScevRef) -> Option<Scev<'ir>> {
        if let Some(known) = self.copied.get(&raw) {
            return Some(known.clone());
        }
        let mut node = None;
        let operands = ffi::list(|all| node = Some(ffi::passlink_scev_describe(raw, all)));
        let operands = operands.into_iter().map(|it| self.copy(it)).collect::<Option<_>>()?;
        node?.subject.inspect(watch::computed);
        let scev = Scev { function: self.function, node: node?, operands };
        Some(self.copied.entry(raw).or_insert(scev).clone())
    }

    fn build(&mut self, scev: &Scev<'ir>) -> Option<ScevRef> {
        // Each node has its own list of operands, whose address its clones share.
        let identity = Rc::as_ptr(&scev.operands).cast();
        if let Some(&known) = self.built.get(&identity) {
            return Some(known);
        }
        scev.node.subject.is_none_or(|it| self.cx.is_visible(it, self.function)).then_some(())?;
        let operands = scev.operands.iter().map(|it| self.build(it)).collect::<Option<Vec<_>>>()?;
        let (list, count) = (operands.as_ptr(), operands.len());
        // SAFETY: no edit has come since the operands were built, and the list is borrowed for the call.
        let raw = unsafe {
            ffi::passlink_scev_build(self.analyses, self.function, scev.node, list, count)
        }?;
        Some(*self.built.entry(identity).or_insert(raw))
    }
}

impl<'ir> Loop<'ir> {
    /// How often it goes back to its header each time that it is entered, which is one less than how
    /// often the header runs.
    pub fn backedge_count(self, cx: &PassContext<'ir>) -> Option<Scev<'ir>> {
        let mut crossing = Crossing::new(self.header().function()?, cx)?;
        crossing.copy(ffi::passlink_backedge_count(crossing.analyses, self.header())?)
    }
}

impl<'ir> PassContext<'ir> {
    /// The expression for an integer or a pointer, as code in `function` sees it.
    pub fn evolution(
        &self,
        function: FunctionValue<'ir>,
        value: impl Into<Value<'ir>>,
    ) -> Option<Scev<'ir>> {
        let value = Some(value.into()).filter(|&it| self.is_visible(it, function))?;
        let mut crossing = Crossing::new(function, self)?;
        crossing.copy(ffi::passlink_scev_of(crossing.analyses, function, value)?)
    }

    /// Inserts code that computes the expression, or finds code that does already.
    ///
    /// Gives `None` if a value in it is not ready at the position, or if it might divide by zero. A
    /// recurrence needs a position inside its loop, and that loop a preheader and one latch.
    pub fn expand(
        &self,
        scev: &Scev<'ir>,
        position: Position<'ir>,
    ) -> Result<Option<BasicValueEnum<'ir>>> {
        let (anchor, function) = position.resolve(self)?;
        self.will_rearrange(function, Changed::Instructions)?;
        let expand = |mut it: Crossing<'_, 'ir>| {
            ffi::passlink_scev_expand(it.analyses, anchor, it.build(scev)?)
        };
        let expanded = scev.crossing_at(anchor, self).and_then(expand);
        self.changed(function, Changed::Instructions);
        Ok(expanded.and_then(ValueExt::value))
    }
}
