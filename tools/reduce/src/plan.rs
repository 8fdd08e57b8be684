//! The edits that one reduction offers on the module as it stands.

use crate::module::{Cx, Value};
use anyhow::Result;
use passlink::{Handle, Tracked, ValueExt, internal::Editor};

/// The chosen sites, each by its number and with its value if it has one.
type Chosen<'a> = &'a mut dyn Iterator<Item = (usize, Option<Value>)>;
type Edit = dyn Fn(&Cx, Chosen);

/// A list of sites, and how to edit any choice of them.
///
/// The list stays as it is while choice after choice is made in the module. A site whose value has
/// been erased meanwhile drops out. One whose edit is refused does not hold up the others.
pub struct Plan {
    sites: Vec<Option<Tracked<Value>>>,
    edit: Box<Edit>,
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
    fn new(sites: Vec<Option<Tracked<Value>>>, edit: impl Fn(&Cx, Chosen) + 'static) -> Self {
        Self { sites, edit: Box::new(edit), one_by_one: false, demand: Demand::Nothing }
    }

    /// Edits each chosen value.
    pub fn each<T: Handle<'static>>(
        values: impl Iterator<Item = T>,
        edit: impl Fn(&Cx, T) -> Result<()> + 'static,
    ) -> Self {
        Self::each_with(values.map(|value| (value, ())), move |cx, value, ()| edit(cx, value))
    }

    /// Edits each chosen part of a value, such as an operand.
    pub fn each_with<T: Handle<'static>, Part: Clone + 'static>(
        sites: impl Iterator<Item = (T, Part)>,
        edit: impl Fn(&Cx, T, Part) -> Result<()> + 'static,
    ) -> Self {
        let (sites, parts): (_, Vec<_>) = sites.map(|(value, part)| (track(value), part)).unzip();
        Self::new(sites, move |cx, chosen| {
            for (site, value) in chosen {
                _ = value.and_then(ValueExt::to).map(|value| edit(cx, value, parts[site].clone()));
            }
        })
    }

    /// Edits all the chosen values in one go.
    pub fn together<T: Handle<'static>>(
        values: impl Iterator<Item = T>,
        edit: impl Fn(&Cx, &[T]) + 'static,
    ) -> Self {
        Self::new(values.map(track).collect(), move |cx, chosen| {
            edit(cx, &chosen.filter_map(|(_, value)| value?.to()).collect::<Vec<_>>());
        })
    }

    /// Edits, in one go, a choice of things that nothing else erases.
    pub fn list<Item: Copy + 'static>(
        items: impl IntoIterator<Item = Item>,
        edit: impl Fn(&[Item]) + 'static,
    ) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        Self::new(items.iter().map(|_| None).collect(), move |_, chosen| {
            edit(&chosen.map(|(site, _)| items[site]).collect::<Vec<_>>());
        })
    }

    /// A single edit, if it `applies`.
    pub fn once(applies: bool, edit: impl Fn(&Cx) + 'static) -> Self {
        Self::new(Vec::from_iter(applies.then_some(None)), move |cx, _| edit(cx))
    }

    pub fn nothing() -> Self {
        Self::once(false, |_| ())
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
        self.sites[site].as_ref().is_none_or(|tracked| tracked.get().is_some())
    }

    pub fn apply(&self, editor: Editor, sites: &[usize]) -> Result<()> {
        let live = sites.iter().filter(|&&site| self.is_live(site));
        let mut chosen = live.map(|&site| (site, self.sites[site].as_ref().and_then(Tracked::get)));
        // SAFETY: beside tracked handles, a plan holds only metadata and constants with no operand.
        unsafe { editor.edit(|cx| (self.edit)(cx, &mut chosen)) }
    }
}

fn track(value: impl Into<Value>) -> Option<Tracked<Value>> {
    Some(Tracked::new(value.into()))
}
