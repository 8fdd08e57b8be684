//! Takes the merged module along its route.

use super::{
    assembly,
    cache::Key,
    clusters::Clusters,
    link::{self, Loaded},
    module::{self, Splitter},
    names,
    plan::Plan,
    route::{self, Route},
    session::{self, Session, note},
    workers,
};
use anyhow::{Result, ensure};
use passlink::inkwell::module::Module;
use passlink_schedule::{
    frame::Link,
    runtime::Supply,
    span::{Cut, PARTITION_SIZE, Span},
};

/// A module with fewer instructions links in a moment as it is.
const SMALLEST_TO_SPLIT: usize = 10_000;
/// In instructions. A smaller partition is sooner compiled again, but each has a fixed cost.
const USUAL_SIZE: usize = 4096;
/// Each partition repeats the types that it uses, so debug info allows about this many.
const PARTITIONS_WITH_TYPES: usize = 4;

/// An object file, or optimized bitcode.
struct Product {
    bytes: Vec<u8>,
    /// Set if the cache may hold it.
    key: Option<Key>,
    was_cached: bool,
}

struct Backend {
    session: &'static Session,
    link: Link,
}

/// Gives the linker the merged module's objects. Returns false to leave that to LLVM's backend.
pub fn backend(module: &Module, link: Link) -> Result<bool> {
    let Some(session) = session::current() else { return Ok(false) };
    let is_large = || module::instructions(module) >= SMALLEST_TO_SPLIT;
    let splits = session.may_split
        && module::facts(module).known_target
        && (PARTITION_SIZE.get().is_some() || is_large());
    let route = if splits { route::of_link(link.level) } else { Route::Whole };
    if route == Route::Whole && session.link_key.is_none() {
        return Ok(false);
    }
    link::take_over(|| Backend { session, link }.run(module, route))?;
    Ok(true)
}

impl Backend {
    fn run(&self, merged: &Module, route: Route) -> Result<()> {
        let mut is_repeatable = true;
        let objects = self.objects(merged, route, &mut is_repeatable)?;
        // The next link has to give the same warnings.
        if is_repeatable
            && link::diagnostics() == 0
            && let (Some(cache), Some(key)) = (&self.session.cache, &self.session.link_key)
            && let Some(list) = objects.iter().map(|object| object.key).collect::<Option<Vec<_>>>()
        {
            cache.put(key, list.as_flattened());
        }
        link::emit(objects.into_iter().map(|object| object.bytes))
    }

    fn objects(
        &self,
        merged: &Module,
        mut route: Route,
        is_repeatable: &mut bool,
    ) -> Result<Vec<Product>> {
        if route == Route::Whole {
            return self.whole(merged, Cut::Start);
        }
        let mut done = Cut::Start;
        if route < Route::CodeOnly {
            link::optimize(merged, self.over(done, Cut::Inlined))?;
            (done, route) = (Cut::Inlined, route::of_module(merged, route));
        }
        let mut joined = None;
        if route == Route::Rejoin
            && let Ok(split) = Split::new(merged)
        {
            let parts = self.partitions(split, Span(done, Cut::Optimized))?;
            *is_repeatable = parts.iter().all(|part| part.key.is_some());
            let parts: Vec<_> = parts.into_iter().map(|part| part.bytes).collect();
            (done, joined) = (Cut::Optimized, Some(Loaded::joined(&parts, names::EXPORT_SUFFIX)?));
        }
        let objects = match &joined {
            Some(joined) => self.finish(joined, done, route),
            None => self.finish(merged, done, route),
        };
        // Freeing it would take longer than the rest of the link.
        std::mem::forget(joined);
        objects
    }

    fn finish(&self, module: &Module, mut done: Cut, route: Route) -> Result<Vec<Product>> {
        if route != Route::Split {
            link::optimize(module, self.over(done, Cut::End))?;
            done = Cut::End;
        }
        match Split::new(module) {
            Ok(split) => self.partitions(split, Span(done, Cut::End)),
            Err(reason) => {
                note(format!("not split, because {reason}"));
                self.whole(module, done)
            }
        }
    }

    fn over(&self, from: Cut, to: Cut) -> Link {
        Link { span: Span(from, to), ..self.link }
    }

    /// One object, which only the list of the link's objects leads to.
    fn whole(&self, module: &Module, done: Cut) -> Result<Vec<Product>> {
        let mut key = None;
        if let (Some(cache), Some(link_key)) = (&self.session.cache, &self.session.link_key) {
            key = Some(cache.key("whole", link_key)).filter(|_| !reads_files(module));
        }
        let product = self.make(key, || link::compile(module, self.over(done, Cut::End)))?;
        Ok(vec![product])
    }

    fn partitions(&self, mut split: Split, span: Span) -> Result<Vec<Product>> {
        let names = names::choose(&split.module.globals, &split.plan, &split.clusters.named);
        split.module.prepare(&names);
        let jobs =
            split.plan.schedule().into_iter().map(|index| {
                (index, split.module.extract(&split.plan.partitions[index], index == 0))
            });
        let reads_files = split.reads_files;
        let mut products =
            workers::run(link::facts().threads as usize, jobs, |(index, bitcode)| {
                // Assembly that reads a file is not plain, and so is in the first partition.
                (index, self.partition(&bitcode, span, index == 0, index == 0 && reads_files))
            })?;
        products.sort_by_key(|(index, _)| *index);
        let products: Vec<_> = products.into_iter().map(|(_, it)| it).collect::<Result<_>>()?;
        let cached = products.iter().filter(|product| product.was_cached).count();
        let work = match span {
            Span(_, Cut::Optimized) => "optimized",
            Span(Cut::End, _) => "compiled",
            _ => "optimized and compiled",
        };
        let count = products.len();
        note(format!("{} of {count} partitions {work}, {cached} from the cache", count - cached));
        Ok(products)
    }

    fn partition(
        &self,
        bitcode: &[u8],
        span: Span,
        is_first: bool,
        reads_files: bool,
    ) -> Result<Product> {
        let cache = self.session.cache.as_ref().filter(|_| !reads_files);
        let key = cache.map(|cache| cache.key(&format!("{span:?} {is_first}"), bitcode));
        if let Some(bytes) = cache.zip(key).and_then(|(cache, key)| cache.get(&key)) {
            return Ok(Product { bytes, key, was_cached: true });
        }
        let runtimes = if is_first { Supply::Always } else { Supply::Never };
        let link = Link { span, runtimes, ..self.link };
        self.make(key, || {
            let module = Loaded::new(bitcode)?;
            if span.1 != Cut::End {
                return link::optimize(&module, link).map(|()| module::bitcode(&module));
            }
            let mut object = link::compile(&module, link)?;
            link::clear_sizes(&mut object, names::EXPORT_SUFFIX);
            Ok(object)
        })
    }

    /// Caches what `job` makes, unless LLVM had something to say: after an error it goes on.
    fn make(&self, key: Option<Key>, job: impl FnOnce() -> Result<Vec<u8>>) -> Result<Product> {
        let before = link::diagnostics();
        let bytes = job()?;
        let key = key.filter(|_| link::diagnostics() == before);
        if let (Some(cache), Some(key)) = (&self.session.cache, &key) {
            cache.put(key, &bytes);
        }
        Ok(Product { bytes, key, was_cached: false })
    }
}

/// A module that can be split, and how.
struct Split<'a> {
    module: Splitter<'a>,
    clusters: Clusters,
    plan: Plan,
    reads_files: bool,
}

impl<'a> Split<'a> {
    /// Fails, with the reason, if the module must stay whole. It changes nothing.
    fn new(whole: &'a Module) -> Result<Self> {
        let facts = module::facts(whole);
        ensure!(!facts.has_debug_macros, "its debug info has macros");
        let module = Splitter::survey(whole);
        let mut clusters = Clusters::new(&module, facts.assembly.get())?;
        let total: usize = module.globals.iter().map(|global| global.is.instructions).sum();
        let usual = match facts.has_debug_types {
            true => USUAL_SIZE.max((total / PARTITIONS_WITH_TYPES).next_power_of_two()),
            false => USUAL_SIZE,
        };
        let plan =
            Plan::new(&module.globals, &mut clusters, PARTITION_SIZE.get().unwrap_or(usual).max(1));
        Ok(Self { reads_files: has_file_reader(whole, &module), module, clusters, plan })
    }
}

fn reads_files(module: &Module) -> bool {
    has_file_reader(module, &Splitter::survey(module))
}

fn has_file_reader(whole: &Module, surveyed: &Splitter) -> bool {
    assembly::reads_files(module::facts(whole).assembly.get())
        || surveyed.globals.iter().any(|global| assembly::reads_files(&global.assembly))
}
