//! The pages, and the code in them.

use crate::fixture::checkout;
use anyhow::Result;
use fs_err as fs;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::path::PathBuf;

pub struct Page {
    pub path: PathBuf,
    text: String,
}

pub enum Step {
    /// A block with `title="PATH"`.
    Write { path: String, text: String },
    /// An `sh` block, and the `text` block right behind it if there is one.
    Run { script: String, output: String },
}

impl Page {
    pub fn all() -> Result<Vec<Self>> {
        let mut paths = vec![checkout().join("README.md")];
        for entry in fs::read_dir(checkout().join("docs"))? {
            paths.push(entry?.path());
        }
        paths.retain(|path| path.extension() == Some("md".as_ref()));
        paths.sort();
        paths.into_iter().map(Self::read).collect()
    }

    pub fn read(path: PathBuf) -> Result<Self> {
        Ok(Self { text: fs::read_to_string(&path)?, path })
    }

    pub fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub fn steps(&self) -> Vec<Step> {
        let (mut steps, mut events, mut behind_script) = (Vec::new(), self.events(), false);
        while let Some(event) = events.next() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else {
                behind_script = false;
                continue;
            };
            let text = text_until(&mut events, TagEnd::CodeBlock);
            match (info.split('"').collect::<Vec<_>>().as_slice(), steps.last_mut()) {
                ([start, path, ""], _) if start.ends_with(" title=") => {
                    steps.push(Step::Write { path: path.to_string(), text });
                }
                (["sh"], _) => steps.push(Step::Run { script: text, output: String::new() }),
                (["text"], Some(Step::Run { output, .. })) if behind_script => *output = text,
                (["" | "bash" | "shell" | "console"], _) => {
                    panic!("{}: mark this block as sh or text:\n{text}", self.path.display())
                }
                _ => {}
            }
            behind_script = &*info == "sh";
        }
        steps
    }
}

pub fn text_until(events: &mut Parser, end: TagEnd) -> String {
    let inside = events.take_while(|event| *event != Event::End(end));
    let texts = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_string()),
        _ => None,
    });
    texts.collect()
}
