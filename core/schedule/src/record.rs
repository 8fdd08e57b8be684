//! Options that travel from the compile to the link inside the bitcode.

use crate::options::{self, Setting};
use anyhow::{Context, Result, bail};
use llvm_sys::core::{LLVMGetMDString, LLVMMDStringInContext2, LLVMMetadataAsValue};
use passlink::{
    inkwell::{
        context::AsContextRef,
        module::Module,
        values::{AsValueRef, MetadataValue},
    },
    internal::Source,
};
use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    slice,
    sync::Mutex,
};

/// Names the list of `!{TAG, NAME, VALUE}` nodes. Bitcode stores the tag's bytes as they are, so a
/// file without them need not be parsed.
pub const TAG: &str = "passlink.option";

/// Each option that an input has set, with its value and that input's name.
static ADOPTED: Mutex<BTreeMap<String, (OsString, String)>> = Mutex::new(BTreeMap::new());

pub(crate) fn write(module: &Module) {
    let context = module.get_context();
    let string = |bytes: &[u8]| {
        // SAFETY: the context copies the bytes and owns the string.
        unsafe {
            let context = context.as_ctx_ref();
            let string = LLVMMDStringInContext2(context, bytes.as_ptr().cast(), bytes.len());
            MetadataValue::new(LLVMMetadataAsValue(context, string)).into()
        }
    };
    let present = read(module);
    for setting in options::given() {
        if options::belongs_to_plugins(&setting.name) && !present.contains(&setting) {
            let fields = [TAG.as_bytes(), setting.name.as_bytes(), setting.value.as_bytes()];
            let node = context.metadata_node(&fields.map(string));
            module.add_global_metadata(TAG, &node).expect("a node is allowed here");
        }
    }
}

fn read(module: &Module) -> Vec<Setting> {
    let setting = |node: MetadataValue| {
        let mut fields = [std::ptr::null_mut(); 3];
        // SAFETY: the context owns the node and its strings, which are copied before this returns.
        let [_tag, name, value] = unsafe {
            if llvm_sys::core::LLVMGetMDNodeNumOperands(node.as_value_ref()) != 3 {
                return None;
            }
            llvm_sys::core::LLVMGetMDNodeOperands(node.as_value_ref(), fields.as_mut_ptr());
            fields.map(|field| {
                let mut length = 0;
                let data = (!field.is_null()).then(|| LLVMGetMDString(field, &mut length))?;
                (!data.is_null()).then(|| slice::from_raw_parts(data.cast::<u8>(), length as usize))
            })
        };
        let name = String::from_utf8_lossy(name?).into();
        Some(Setting { name, value: OsStr::from_bytes(value?).into() })
    };
    module.get_global_metadata(TAG).into_iter().filter_map(setting).collect()
}

/// Applies the options that were recorded in `input`, except those that the user sets here.
pub fn adopt(module: &Module, input: &str) -> Result<()> {
    let mut adopted = ADOPTED.lock().unwrap();
    for setting in read(module) {
        let name = &setting.name;
        if options::is_set_by_user(name) {
            continue;
        }
        let compiled_with = |input: &str, value: &OsStr| {
            format!("{input} was compiled with -{name}={}", value.display())
        };
        match adopted.get(name) {
            Some((value, _)) if *value == setting.value => {}
            Some((value, other)) => bail!(
                "{}, but {}; give -{name} at the link to choose",
                compiled_with(other, value),
                compiled_with(input, &setting.value)
            ),
            None => {
                let given = match options::belongs_to_plugins(name) {
                    true => options::give(&setting, Source::Bitcode),
                    false => Err(anyhow::anyhow!("no plugin of this tool has that option")),
                };
                given.with_context(|| compiled_with(input, &setting.value))?;
                adopted.insert(name.clone(), (setting.value, input.into()));
            }
        }
    }
    Ok(())
}

/// Each option that came from an input, with that input's name.
pub fn adopted() -> Vec<(Setting, String)> {
    let adopted = ADOPTED.lock().unwrap().clone().into_iter();
    adopted.map(|(name, (value, input))| (Setting { name, value }, input)).collect()
}

/// For when a driver has reset all options, to start on another job.
pub(crate) fn forget() {
    ADOPTED.lock().unwrap().clear();
}
