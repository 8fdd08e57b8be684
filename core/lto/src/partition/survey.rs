//! A module as a graph of its globals: `cpp/survey.cpp`. And the parts of it that are lent out:
//! `cpp/loan.cpp`.

use llvm_sys::{core::LLVMGetModuleInlineAsm, prelude::LLVMModuleRef};
use passlink::bytes::{Buffer, BufferRef, Bytes};
use std::{collections::BTreeMap, ffi::c_void, marker::PhantomData, slice};

/// A global's place in the list of all of them: first the functions, in the module's order.
pub type Id = u32;

/// A function, variable, alias or ifunc.
#[derive(Default)]
pub struct Global {
    pub symbol: Vec<u8>,
    /// Empty unless the program names one.
    pub section: Vec<u8>,
    /// A function's inline assembly.
    pub assembly: Vec<u8>,
    pub uses: Vec<Id>,
    /// The functions that have a block whose address it holds.
    pub labels: Vec<Id>,
    /// What it is an alias or an ifunc of, or what its section follows.
    pub bases: Vec<Id>,
    pub is: Facts,
}

/// The end of `PasslinkGlobal`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// A function's instructions, or about as much work for a variable's value.
    pub size: usize,
    pub function: bool,
    /// Or an ifunc.
    pub alias: bool,
    pub constant: bool,
    /// It has code or a value.
    pub defined: bool,
    /// The object file will have that too.
    pub emitted: bool,
    /// It is in `llvm.used` or `llvm.compiler.used`.
    pub listed: bool,
    /// It needs an entry in `.eh_frame`.
    pub unwinds: bool,
}
passlink::mirrors!(Facts, PasslinkGlobalFacts);

#[derive(Default)]
pub struct Graph {
    pub globals: Vec<Global>,
    pub assembly: Vec<u8>,
    /// Phrases such as `module flag PIC Level` and `attribute naked`, each with the first global
    /// that has it.
    pub traits: BTreeMap<Vec<u8>, Option<Id>>,
}

impl Graph {
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Global)> {
        (0..).zip(&self.globals)
    }

    pub fn get(&self, id: Id) -> &Global {
        &self.globals[id as usize]
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.traits.contains_key(phrase.as_bytes())
    }

    fn add_traits(&mut self, phrases: &[u8], holder: Option<Id>) {
        for phrase in phrases.split(|&byte| byte == 0).filter(|it| !it.is_empty()) {
            if !self.traits.contains_key(phrase) {
                self.traits.insert(phrase.into(), holder);
            }
        }
    }
}

#[repr(C)]
struct Numbers<'a> {
    data: *const Id,
    size: usize,
    lifetime: PhantomData<&'a [Id]>,
}
passlink::mirrors!(Numbers<'static>, PasslinkNumbers);

impl<'a> Numbers<'a> {
    fn new(ids: &'a [Id]) -> Self {
        Self { data: ids.as_ptr(), size: ids.len(), lifetime: PhantomData }
    }

    fn to_vec(&self) -> Vec<Id> {
        if self.size == 0 {
            return Vec::new();
        }
        // SAFETY: whoever made this value keeps the numbers for 'a.
        unsafe { slice::from_raw_parts(self.data, self.size) }.into()
    }
}

#[repr(C)]
struct RawGlobal<'a> {
    symbol: Bytes<'a>,
    section: Bytes<'a>,
    assembly: Bytes<'a>,
    traits: Bytes<'a>,
    uses: Numbers<'a>,
    labels: Numbers<'a>,
    bases: Numbers<'a>,
    is: Facts,
}
passlink::mirrors!(RawGlobal<'static>, PasslinkGlobal);

/// The globals that a partition owns, and those that it gets to see though it may not
/// name them.
#[repr(C)]
pub struct RawPartition<'a> {
    owned: Numbers<'a>,
    extra: Numbers<'a>,
}
passlink::mirrors!(RawPartition<'static>, PasslinkPartition);

impl<'a> RawPartition<'a> {
    pub fn new(owned: &'a [Id], extra: &'a [Id]) -> Self {
        Self { owned: Numbers::new(owned), extra: Numbers::new(extra) }
    }
}

unsafe extern "C" {
    #[link_name = "passlink_survey_instructions"]
    pub fn instructions(module: LLVMModuleRef) -> usize;
    fn passlink_survey(module: LLVMModuleRef, graph: *mut c_void, traits: BufferRef)
    -> *mut c_void;
    fn passlink_survey_free(survey: *mut c_void);
    fn passlink_loan_suffixes(loan: *mut c_void, suffixes: BufferRef);
    fn passlink_loan_units<'a>(loan: *mut c_void) -> Numbers<'a>;
    fn passlink_loan_classes<'a>(loan: *mut c_void) -> Numbers<'a>;
    fn passlink_loan_free(loan: *mut c_void);
}

pub struct Survey {
    pub graph: Graph,
    pub raw: *mut c_void,
}

impl Survey {
    /// # Safety
    /// The module outlives the survey and its loans, and loses no global while they last.
    pub unsafe fn new(module: LLVMModuleRef) -> Self {
        let (mut graph, mut raw, mut length) = (Graph::default(), std::ptr::null_mut(), 0);
        // SAFETY: C++ uses the graph only during the call. The module owns its assembly.
        unsafe {
            let traits =
                Buffer::bytes(|out| raw = passlink_survey(module, (&raw mut graph).cast(), out));
            graph.add_traits(&traits, None);
            let text = LLVMGetModuleInlineAsm(module, &mut length);
            graph.assembly = slice::from_raw_parts(text.cast(), length).into();
        }
        Self { graph, raw }
    }
}

impl Drop for Survey {
    fn drop(&mut self) {
        // SAFETY: this value owns the survey.
        unsafe { passlink_survey_free(self.raw) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_survey_note(graph: &mut Graph, raw: &RawGlobal) {
    let [symbol, section, assembly, traits] =
        [raw.symbol, raw.section, raw.assembly, raw.traits].map(Bytes::get);
    let [uses, labels, bases] = [&raw.uses, &raw.labels, &raw.bases].map(Numbers::to_vec);
    graph.add_traits(traits, Some(graph.globals.len() as Id));
    let [symbol, section, assembly] = [symbol, section, assembly].map(Vec::from);
    graph.globals.push(Global { symbol, section, assembly, uses, labels, bases, is: raw.is });
}

/// `PasslinkLoan *`, which this value owns.
#[repr(transparent)]
pub struct Loan(*mut c_void);

impl Loan {
    pub fn raw(&self) -> *mut c_void {
        self.0
    }

    /// What [`passlink_join::marks::SUFFIX`] stands for in the partition.
    pub fn suffixes(&self) -> Vec<Vec<u8>> {
        // SAFETY: this value owns the loan.
        let text = Buffer::bytes(|out| unsafe { passlink_loan_suffixes(self.0, out) });
        text.split(|&byte| byte == 0).map(Vec::from).collect()
    }

    /// The place in the module of each of the partition's compile units.
    pub fn units(&self) -> Vec<u32> {
        // SAFETY: this value owns the loan, which owns the numbers.
        unsafe { passlink_loan_units(self.0) }.to_vec()
    }

    /// For each class and enumeration in its debug info, the number that it has in all partitions.
    pub fn classes(&self) -> Vec<u32> {
        // SAFETY: as above.
        unsafe { passlink_loan_classes(self.0) }.to_vec()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: this value owns the loan.
        unsafe { passlink_loan_free(self.0) }
    }
}
