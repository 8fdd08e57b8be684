//! The edits that one reduction offers on the module as it stands.

use crate::ir::{Anchor, Value};

/// The chosen sites, each by its number and with its value if it has one.
type Chosen<'a> = &'a mut dyn Iterator<Item = (usize, Option<Value>)>;

/// A list of sites, and how to edit any choice of them.
///
/// The list stays as it is while choice after choice is made in the module. A site whose value has
/// been erased meanwhile drops out.
pub struct Plan {
    sites: Vec<Option<Anchor>>,
    edit: Box<dyn Fn(Chosen)>,
    /// The sites are alternatives, so only one is chosen at a time.
    pub one_by_one: bool,
    pub demand: Demand,
}

/// What an edit must do to the module's size to be worth a test.
#[derive(Clone, Copy)]
pub enum Demand {
    Nothing,
    Smaller,
    /// In the first round it need only be no larger: the next may gain from the change.
    SmallerInTheEnd,
}

impl Plan {
    fn new(sites: Vec<Option<Anchor>>, edit: impl Fn(Chosen) + 'static) -> Self {
        Self { sites, edit: Box::new(edit), one_by_one: false, demand: Demand::Nothing }
    }

    /// Edits each chosen value.
    pub fn each(values: impl Iterator<Item = Value>, edit: impl Fn(Value) + 'static) -> Self {
        Self::each_with(values.map(|value| (value, ())), move |value, ()| edit(value))
    }

    /// Edits each chosen part of a value, such as an operand.
    pub fn each_with<Part: Copy + 'static>(
        sites: impl Iterator<Item = (Value, Part)>,
        edit: impl Fn(Value, Part) + 'static,
    ) -> Self {
        let (anchors, parts): (_, Vec<_>) =
            sites.map(|(value, part)| (Some(Anchor::new(value)), part)).unzip();
        Self::new(anchors, move |chosen| {
            chosen.for_each(|(site, value)| edit(value.expect("an anchor"), parts[site]));
        })
    }

    /// Edits all the chosen values in one go.
    pub fn together(
        values: impl Iterator<Item = Value>,
        edit: impl Fn(&[Value]) + 'static,
    ) -> Self {
        Self::new(values.map(|value| Some(Anchor::new(value))).collect(), move |chosen| {
            edit(&chosen.filter_map(|(_, value)| value).collect::<Vec<_>>());
        })
    }

    /// Edits, in one go, a choice of things that nothing else erases.
    pub fn list<Item: Copy + 'static>(
        items: impl IntoIterator<Item = Item>,
        edit: impl Fn(&[Item]) + 'static,
    ) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        Self::new(items.iter().map(|_| None).collect(), move |chosen| {
            edit(&chosen.map(|(site, _)| items[site]).collect::<Vec<_>>());
        })
    }

    /// A single edit, if it `applies`.
    pub fn once(applies: bool, edit: impl Fn() + 'static) -> Self {
        Self::list(applies.then_some(()), move |_| edit())
    }

    pub fn nothing() -> Self {
        Self::once(false, || ())
    }

    pub fn one_by_one(self) -> Self {
        Self { one_by_one: true, ..self }
    }

    pub fn if_smaller(self) -> Self {
        Self { demand: Demand::Smaller, ..self }
    }

    pub fn if_smaller_in_the_end(self) -> Self {
        Self { demand: Demand::SmallerInTheEnd, ..self }
    }

    pub fn site_count(&self) -> usize {
        self.sites.len()
    }

    pub fn is_live(&self, site: usize) -> bool {
        self.sites[site].as_ref().is_none_or(|anchor| anchor.get().is_some())
    }

    pub fn apply(&self, sites: &[usize]) {
        let live = sites.iter().filter(|&&site| self.is_live(site));
        (self.edit)(&mut live.map(|&site| (site, self.sites[site].as_ref().and_then(Anchor::get))));
    }
}
