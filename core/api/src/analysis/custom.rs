//! Analyses written in Rust.

use crate::{Changed, PassContext, ValueExt, bytes::Bytes, ffi, watch};
use anyhow::{Context, Result, bail, ensure};
use inkwell::{module::Module, values::FunctionValue};
use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    ffi::c_void,
    panic::RefUnwindSafe,
    ptr::NonNull,
    rc::Rc,
    sync::Mutex,
};

/// A result about one function, which LLVM caches until a pass changes that function.
///
/// It needs no registration. It may ask LLVM's analyses and others like it, about its own function. If it
/// looks at any other code, such as its callers, the result lasts only until the next edit or pass.
///
/// ```
/// # use passlink::prelude::*;
/// struct Calls;
///
/// impl FunctionAnalysis for Calls {
///     const NAME: &str = "calls";
///     type Output<'ir> = Vec<InstructionValue<'ir>>;
///
///     fn run<'ir>(function: FunctionValue<'ir>, _: &PassContext<'ir>) -> Result<Self::Output<'ir>> {
///         Ok(function.instructions().filter(|it| it.is_call()).collect())
///     }
/// }
///
/// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
///     for &call in cx.function_analysis::<Calls>(function)?.iter() {
///         cx.erase(call)?;
///     }
///     assert!(cx.function_analysis::<Calls>(function)?.is_empty());
///     Ok(Changed::Instructions)
/// }
/// # inventory::submit! { plugin!("my-custom", Pass::function("my-custom", run)) }
/// # fn main() { passlink_testing::run("my-custom", "define void @f() {
/// #   call void @f()
/// #   ret void }").unwrap(); }
/// ```
pub trait FunctionAnalysis: 'static {
    /// For errors and `-debug-pass-manager`.
    const NAME: &str;

    /// The result. It may hold handles of the function's blocks and instructions. It may hold no `Cell`,
    /// through which it could be given something that is freed first.
    type Output<'ir>: RefUnwindSafe + 'ir;

    /// Computes the result, and changes nothing.
    fn run<'ir>(function: FunctionValue<'ir>, cx: &PassContext<'ir>) -> Result<Self::Output<'ir>>;
}

/// A result about a module, which LLVM caches until a pass changes anything. It may ask any other
/// analysis, and only module passes may ask for it.
pub trait ModuleAnalysis: 'static {
    /// For errors and `-debug-pass-manager`.
    const NAME: &str;

    /// The result. It may hold handles, but no `Cell`.
    type Output<'ir>: RefUnwindSafe + 'ir;

    /// Computes the result, and changes nothing. It is shared by all passes, so it should take its
    /// functions from the module, not from the context.
    fn run<'ir>(module: &Module<'ir>, cx: &PassContext<'ir>) -> Result<Self::Output<'ir>>;
}

/// `PasslinkAnalysisKey`. LLVM knows an analysis by this address.
#[repr(C, align(8))]
pub struct Key {
    name: Bytes<'static>,
    drop: unsafe extern "C" fn(*const c_void),
}
crate::mirrors!(Key, PasslinkAnalysisKey);

/// An analysis and its unit: a function, or none for the module.
type Question<'ir> = (TypeId, Option<FunctionValue<'ir>>);

#[derive(Default)]
pub struct State<'ir> {
    /// The analyses that are being computed, outermost first.
    running: RefCell<Vec<(Question<'ir>, &'static str)>>,
    /// Results that LLVM's cache would not drop in time.
    local: RefCell<HashMap<Question<'ir>, Rc<dyn Any>>>,
}

impl State<'_> {
    pub fn running(&self) -> Option<&'static str> {
        self.running.borrow().last().map(|&(_, name)| name)
    }

    pub fn outdate(&self) {
        self.local.borrow_mut().clear();
    }
}

/// Where LLVM keeps a `Box<Rc<dyn Any>>`, or null.
type Slot = NonNull<*const c_void>;

impl<'ir> PassContext<'ir> {
    /// The result of an analysis on a function, from the cache if it is still right.
    pub fn function_analysis<A: FunctionAnalysis>(
        &self,
        function: FunctionValue<'ir>,
    ) -> Result<Rc<A::Output<'ir>>> {
        let slot = || {
            (self.function_of_running_loop() != Some(function)).then(|| {
                ffi::passlink_function_slot(self.analyses(function), key::<A>(A::NAME), function)
            })
        };
        let run = || {
            let failed = || format!("the analysis {} failed on {}", A::NAME, function.name());
            let (result, is_confined) = watch::confined(function, || A::run(function, self));
            Ok((result.with_context(failed)?, is_confined))
        };
        let question = (TypeId::of::<A>(), Some(function));
        // SAFETY: the two types differ in their lifetime alone.
        unsafe { self.answer::<A::Output<'ir>, A::Output<'static>>(question, A::NAME, slot, run) }
    }

    /// The result of an analysis on the module, from the cache if it is still right.
    pub fn module_analysis<A: ModuleAnalysis>(&self) -> Result<Rc<A::Output<'ir>>> {
        let Some(manager) = self.raw.module_analyses else {
            bail!("only a module pass can ask for the module analysis {}", A::NAME);
        };
        let slot = || {
            // SAFETY: the pass manager owns both for as long as the context lives.
            (self.state().freshness.changed() == Changed::Nothing).then(|| unsafe {
                ffi::passlink_module_slot(manager, key::<A>(A::NAME), self.raw.module)
            })
        };
        let run = || {
            let result = A::run(self.module(), self);
            Ok((result.with_context(|| format!("the analysis {} failed", A::NAME))?, true))
        };
        let question = (TypeId::of::<A>(), None);
        // SAFETY: the two types differ in their lifetime alone.
        unsafe { self.answer::<A::Output<'ir>, A::Output<'static>>(question, A::NAME, slot, run) }
    }

    /// `run` also says whether the result may outlast the pass.
    ///
    /// # Safety
    /// `Stored` is `T` with `'static` for `'ir`. The cache drops a result when its IR changes, so
    /// the handles in it are live in each later pass that gets it.
    unsafe fn answer<T, Stored: 'static>(
        &self,
        question: Question<'ir>,
        name: &'static str,
        slot: impl Fn() -> Option<Slot>,
        run: impl FnOnce() -> Result<(T, bool)>,
    ) -> Result<Rc<T>> {
        let state = &self.state().freshness.custom;
        state.check(question, name)?;
        // SAFETY: LLVM's manager owns the slot, and nothing has invalidated it yet.
        let lasting = |slot: Slot| unsafe { slot.read().cast::<Rc<dyn Any>>().as_ref() }.cloned();
        // An analysis that builds on such a result may last no longer than it does.
        let local =
            || state.local.borrow().get(&question).cloned().inspect(|_| watch::meets_fleeting());
        let cached = slot().and_then(lasting).or_else(local);
        if let Some(cached) = cached {
            let stored: Rc<Stored> = cached.downcast().expect("a key has one type");
            // SAFETY: the caller vouches for the types.
            return Ok(unsafe { Rc::from_raw(Rc::into_raw(stored).cast()) });
        }

        state.running.borrow_mut().push((question, name));
        let (result, is_lasting) = watch::lasting(run);
        state.running.borrow_mut().pop();
        let (result, may_last) = result?;
        let result = Rc::new(result);
        // SAFETY: the caller vouches for the types.
        let stored: Rc<dyn Any> =
            unsafe { Rc::<Stored>::from_raw(Rc::into_raw(result.clone()).cast()) };
        match slot().filter(|_| may_last && is_lasting) {
            // SAFETY: as above. The slot is empty, and takes the box.
            Some(slot) => unsafe { slot.write(Box::into_raw(Box::new(stored)).cast()) },
            None => drop(state.local.borrow_mut().insert(question, stored)),
        }
        Ok(result)
    }
}

impl<'ir> State<'ir> {
    fn check(&self, question: Question<'ir>, name: &str) -> Result<()> {
        let running = self.running.borrow();
        if let Some(start) = running.iter().position(|&(asked, _)| asked == question) {
            let cycle: Vec<_> = running[start..].iter().map(|&(_, name)| name).collect();
            bail!("analyses ask for each other in a cycle: {} -> {name}", cycle.join(" -> "));
        }
        if let Some(&((_, unit @ Some(_)), asker)) = running.last() {
            ensure!(
                question.1 == unit,
                "the function analysis {asker} asks for {name} beyond its own function, where a \
                 change would not invalidate it: make it a module analysis"
            );
        }
        Ok(())
    }
}

fn key<A: 'static>(name: &'static str) -> &'static Key {
    unsafe extern "C" fn drop_result(result: *const c_void) {
        // SAFETY: `answer` gave the slot this box, and the slot is being destroyed.
        drop(unsafe { Box::from_raw(result.cast_mut().cast::<Rc<dyn Any>>()) });
    }
    static KEYS: Mutex<BTreeMap<TypeId, &'static Key>> = Mutex::new(BTreeMap::new());
    let new = || &*Box::leak(Box::new(Key { name: Bytes::new(name), drop: drop_result }));
    KEYS.lock().unwrap().entry(TypeId::of::<A>()).or_insert_with(new)
}

// SAFETY: the bytes are a `&'static str`.
unsafe impl Sync for Key {}
