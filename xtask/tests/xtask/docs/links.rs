//! Each link within the project leads to a file, and to a heading in it.

use super::page::{Page, text_until};
use anyhow::Result;
use pulldown_cmark::{Event, Tag, TagEnd};

#[test]
fn every_link_leads_somewhere() -> Result<()> {
    let mut checked = 0;
    for page in Page::all()? {
        for link in links(&page).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_there = path.exists()
                && (anchor.is_empty() || anchors(&Page::read(path)?).iter().any(|it| it == anchor));
            assert!(is_there, "{}: there is no {link}", page.path.display());
            checked += 1;
        }
    }
    assert!(checked > 20);
    Ok(())
}

fn links(page: &Page) -> impl Iterator<Item = String> {
    page.events().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    })
}

/// As GitHub makes them from the headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut events) = (Vec::new(), page.events());
    while let Some(event) = events.next() {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            let mut anchor = text_until(&mut events, TagEnd::Heading(level)).to_lowercase();
            anchor.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
            anchors.push(anchor.replace(' ', "-"));
        }
    }
    anchors
}
