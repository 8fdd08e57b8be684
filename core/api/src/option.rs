//! Typed options.

use crate::{OptionValue, plugin::Origin};
use anyhow::Result;
use std::{
    any::Any,
    cell::RefCell,
    ffi::{OsStr, OsString},
    path::PathBuf,
    sync::{Arc, RwLock},
};

/// Declares a [`PassOption`]: `option! { LIMIT: u32 = 8, "guard-limit", "Most guards per function" }`.
///
/// It is an LLVM option, `-guard-limit=4`, and a parameter of the plugin's passes. There the
/// plugin's name may be left out: `guard<limit=4>`.
#[macro_export]
macro_rules! option {
    ($visibility:vis $constant:ident: $type:ty = $default:expr, $name:literal, $help:literal $(,)?) => {
        #[doc = concat!("`", $help, "`")]
        $visibility static $constant: $crate::PassOption<$type> = {
            #[$crate::internal::linkme::distributed_slice($crate::internal::OPTIONS)]
            #[linkme(crate = $crate::internal::linkme)]
            static ENTRY: &dyn $crate::internal::AnyOption = &$constant;
            $crate::PassOption::new($name, $help, $crate::origin!(), || $default)
        };
    };
}

#[doc(hidden)]
#[linkme::distributed_slice]
pub static OPTIONS: [&'static dyn AnyOption];

/// An option of a plugin. Declare one with [`option!`](crate::option!).
pub struct PassOption<T> {
    name: &'static str,
    help: &'static str,
    origin: Origin,
    default: fn() -> T,
    given: RwLock<Option<(Source, T)>>,
}

impl<T: OptionValue> PassOption<T> {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        help: &'static str,
        origin: Origin,
        default: fn() -> T,
    ) -> Self {
        Self { name, help, origin, default, given: RwLock::new(None) }
    }

    /// The running pass's parameter, else the value that the user gave, else the default.
    pub fn get(&self) -> T {
        let parameter = PARAMETERS.with_borrow(|parameters| {
            let parameter = parameters.iter().rfind(|parameter| parameter.option == self.name)?;
            parameter.value.downcast_ref().cloned()
        });
        parameter.or_else(|| self.given_value()).unwrap_or_else(self.default)
    }

    fn given_value(&self) -> Option<T> {
        self.given.read().unwrap().as_ref().map(|(_, value)| value.clone())
    }
}

/// Where a value comes from. A later source replaces an earlier one.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    File,
    Bitcode,
    Environment,
    CommandLine,
}

/// An option of any type.
#[doc(hidden)]
pub trait AnyOption: Sync {
    fn name(&self) -> &'static str;
    fn help(&self) -> &'static str;
    fn origin(&self) -> Origin;
    fn placeholder(&self) -> Option<&'static str>;
    fn default_text(&self) -> OsString;
    fn given(&self) -> Option<(Source, OsString)>;
    fn files(&self) -> Vec<PathBuf>;
    fn set(&self, text: &OsStr, source: Source) -> Result<()>;
    fn reset(&self);
    fn parameter(&self, text: &OsStr) -> Result<Parameter>;
}

impl<T: OptionValue> AnyOption for PassOption<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn origin(&self) -> Origin {
        self.origin
    }

    fn placeholder(&self) -> Option<&'static str> {
        T::PLACEHOLDER
    }

    fn default_text(&self) -> OsString {
        (self.default)().text()
    }

    fn given(&self) -> Option<(Source, OsString)> {
        self.given.read().unwrap().as_ref().map(|(source, value)| (*source, value.text()))
    }

    fn files(&self) -> Vec<PathBuf> {
        self.get().files()
    }

    fn set(&self, text: &OsStr, source: Source) -> Result<()> {
        let value = T::parse(text)?;
        let mut given = self.given.write().unwrap();
        *given = Some(match given.take() {
            Some((earlier, old)) if earlier == source => (source, old.repeated(value)),
            Some((stronger, old)) if stronger > source => (stronger, old),
            _ => (source, value),
        });
        Ok(())
    }

    fn reset(&self) {
        *self.given.write().unwrap() = None;
    }

    fn parameter(&self, text: &OsStr) -> Result<Parameter> {
        Ok(Parameter { option: self.name, value: Arc::new(T::parse(text)?) })
    }
}

/// An option's value for one pass in one pipeline.
#[doc(hidden)]
#[derive(Clone)]
pub struct Parameter {
    option: &'static str,
    value: Arc<dyn Any + Send + Sync>,
}

thread_local! {
    static PARAMETERS: RefCell<Vec<Parameter>> = const { RefCell::new(Vec::new()) };
}

/// Calls `run`, which must not unwind, with `parameters` in force on this thread.
#[doc(hidden)]
pub fn with_parameters<T>(parameters: &[Parameter], run: impl FnOnce() -> T) -> T {
    let outer = PARAMETERS.replace(parameters.to_vec());
    let result = run();
    PARAMETERS.set(outer);
    result
}
