//! Runs xtask on small copies of the checkout.

mod codegen;
mod fixture;
mod matrix;
mod scaffold;
mod setup;
