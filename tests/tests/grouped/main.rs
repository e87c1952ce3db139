//! Groups, and segments of every mix of lengths, each against a plain CPU twin.

mod by_index;
mod by_key;
mod offsets;
mod sorted_segments;
mod support;
