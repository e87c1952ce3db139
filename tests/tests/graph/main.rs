//! Programs, executions, regions and plans, without the stock programs.

mod basics;
mod composite;
mod extending;
mod random;
