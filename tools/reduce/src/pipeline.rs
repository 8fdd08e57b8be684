//! A pipeline in the syntax of `opt -passes=`, from which parts can be taken out.

use std::{fmt, ops::RangeBounds};

#[derive(Clone)]
struct Element {
    /// With its parameters.
    text: String,
    /// The adaptor that holds it, such as `function(...)`.
    parent: Option<usize>,
    is_adaptor: bool,
    /// An adaptor that is taken out leaves its passes behind.
    is_out: bool,
}

/// Elements keep their numbers when others are taken out.
#[derive(Clone)]
pub struct Pipeline(Vec<Element>);

impl Pipeline {
    /// Splits as LLVM does: at each comma and parenthesis, even among parameters.
    pub fn parse(text: &str) -> Self {
        let (mut elements, mut parent) = (Vec::<Element>::new(), None);
        for piece in text.split_inclusive([',', '(', ')']) {
            let (text, is_adaptor) =
                (piece.trim_end_matches([',', '(', ')']), piece.ends_with('('));
            if !text.is_empty() {
                elements.push(Element { text: text.into(), parent, is_adaptor, is_out: false });
            }
            if is_adaptor {
                parent = elements.len().checked_sub(1);
            } else if piece.ends_with(')') {
                parent = parent.and_then(|adaptor| elements[adaptor].parent);
            }
        }
        Self(elements)
    }

    pub fn passes(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&at| !self.0[at].is_out && !self.0[at].is_adaptor).collect()
    }

    pub fn pass_count(&self) -> usize {
        self.passes().len()
    }

    /// Those that hold a pass, outermost first.
    pub fn adaptors(&self) -> Vec<usize> {
        let mut all: Vec<_> = self.passes().into_iter().flat_map(|pass| self.path(pass)).collect();
        all.sort();
        all.dedup();
        all
    }

    /// The element's text without its parameters.
    pub fn name(&self, element: usize) -> &str {
        self.0[element].text.split('<').next().unwrap_or_default()
    }

    pub fn has_parameters(&self, element: usize) -> bool {
        self.name(element) != self.0[element].text
    }

    pub fn drop_parameters(&mut self, element: usize) {
        self.0[element].text = self.name(element).into();
    }

    pub fn take_out(&mut self, element: usize) {
        self.0[element].is_out = true;
    }

    /// The pipeline of a run of its passes, which are counted as in [`Self::passes`].
    pub fn slice(&self, run: impl RangeBounds<usize>) -> Self {
        let mut slice = self.clone();
        let others =
            self.passes().into_iter().enumerate().filter(|(index, _)| !run.contains(index));
        others.for_each(|(_, pass)| slice.take_out(pass));
        slice
    }

    /// The adaptors around an element, outermost first.
    fn path(&self, element: usize) -> Vec<usize> {
        let outwards = std::iter::successors(self.0[element].parent, |&at| self.0[at].parent);
        let mut path: Vec<_> = outwards.filter(|&adaptor| !self.0[adaptor].is_out).collect();
        path.reverse();
        path
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut open = Vec::new();
        for (index, pass) in self.passes().into_iter().enumerate() {
            let path = self.path(pass);
            let shared = open.iter().zip(&path).take_while(|(a, b)| a == b).count();
            write!(f, "{}{}", ")".repeat(open.len() - shared), if index == 0 { "" } else { "," })?;
            path[shared..]
                .iter()
                .try_for_each(|&adaptor| write!(f, "{}(", self.0[adaptor].text))?;
            f.write_str(&self.0[pass].text)?;
            open = path;
        }
        f.write_str(&")".repeat(open.len()))
    }
}
