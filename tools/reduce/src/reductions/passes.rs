//! Lets LLVM's own passes tidy up.

use super::Subject;
use crate::plan::Plan;

const DEFAULT: &str =
    "function(sroa,instcombine<no-verify-fixpoint>,gvn,simplifycfg,infer-address-spaces)";

/// The pipeline of `--ir-passes`.
pub fn chosen(subject: &Subject) -> Plan {
    let (module, pipeline) = (subject.module, subject.options.ir_passes.clone());
    let pipeline = pipeline.unwrap_or(DEFAULT.into());
    Plan::once(true, move |_| _ = module.run_passes(&pipeline, None)).if_smaller_in_the_end()
}

/// Each of these may keep a failure that the whole of [`DEFAULT`] would lose.
pub fn single(subject: &Subject) -> Plan {
    const PASSES: [&str; 3] = [
        "simplifycfg<hoist-common-insts;sink-common-insts>",
        "instcombine<no-verify-fixpoint>",
        "early-cse",
    ];
    let module = subject.module;
    Plan::list(PASSES, move |chosen| _ = module.run_passes(&chosen.join(","), None)).if_smaller()
}

pub fn simplify_cfg(subject: &Subject) -> Plan {
    let functions =
        subject.module.definitions().filter(|it| it.get_basic_block_iter().nth(1).is_some());
    let module = subject.module;
    Plan::each(functions, move |_, it| module.run_passes("simplifycfg", Some(it))).if_smaller()
}
