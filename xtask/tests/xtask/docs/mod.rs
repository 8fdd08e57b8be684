//! Follows the README and the manual as a reader would.

mod commands;
mod links;
mod page;
