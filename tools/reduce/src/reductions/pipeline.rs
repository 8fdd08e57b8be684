//! Shrinks the pipeline.

use super::Subject;
use crate::{pipeline::Pipeline, plan::Plan};

type Edit = fn(&mut Pipeline, usize);

pub fn passes(subject: &Subject) -> Plan {
    let passes = subject.pipeline.borrow().passes();
    plan(subject, if passes.len() > 1 { passes } else { Vec::new() }, Vec::new())
}

/// Removes the adaptors and parameters that can go without saying.
pub fn syntax(subject: &Subject) -> Plan {
    let pipeline = subject.pipeline.borrow();
    // Single sites are tried from the last to the first, and an adaptor must go before those in it.
    let adaptors: Vec<_> = pipeline.adaptors().into_iter().rev().collect();
    let mut parameterized = [pipeline.passes(), adaptors.clone()].concat();
    parameterized.retain(|&element| pipeline.has_parameters(element));
    plan(subject, adaptors, parameterized)
}

fn plan(subject: &Subject, to_take_out: Vec<usize>, to_strip: Vec<usize>) -> Plan {
    let taken_out = to_take_out.into_iter().map(|element| (element, Pipeline::take_out as Edit));
    let stripped = to_strip.into_iter().map(|element| (element, Pipeline::drop_parameters as Edit));
    let pipeline = subject.pipeline.clone();
    Plan::list(taken_out.chain(stripped), move |chosen| {
        chosen.iter().for_each(|&(element, edit)| edit(&mut pipeline.borrow_mut(), element));
    })
}
