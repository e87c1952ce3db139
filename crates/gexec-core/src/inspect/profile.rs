//! Where the time of one run went.

use std::fmt::{self, Write};
use std::time::Duration;

use super::outline::{Outline, Row, indent};
use super::{escape, units};
use crate::ir::Labels;
use crate::runtime::Measured;

/// The GPU's time in one run, for each node and each [`named`](crate::GExecution::named) group.
/// It comes from [`GPlan::profile`](crate::GPlan::profile), and prints as a table.
///
/// It counts only the iterations of a [`repeat_until`](crate::Graph::repeat_until) that ran.
#[derive(Clone, Debug)]
pub struct Profile {
    timings: Vec<Timing>,
    /// Each node of each dispatch in the order run, with the index of its timing.
    dispatches: Vec<(usize, Measured)>,
    total: Duration,
}

/// One node or group of a [`Profile`], summed over the iterations of the loops round it.
#[derive(Clone, Debug)]
pub struct Timing {
    name: String,
    short_name: String,
    row: Row,
    dispatches: usize,
    time: Duration,
    bytes: u64,
    share: f64,
}

impl Timing {
    /// Its groups and its own name, such as `step/blur#2`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it sums other timings.
    pub fn is_group(&self) -> bool {
        self.row.is_group
    }

    /// The dispatches that were recorded, even if the GPU then found the gate of a
    /// [`when`](crate::Graph::when) closed. Those of the iterations after a loop's end do not count.
    pub fn dispatches(&self) -> usize {
        self.dispatches
    }

    /// The time of those dispatches, with the barriers that they waited at. Nodes that share a
    /// dispatch get equal parts of its time and of its bytes. To tell them apart, compile
    /// [without the optimiser](crate::CompileOptions::optimise).
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The bytes of the buffers and textures that they bound, whether or not they touched them.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Its part of the [total](Profile::total), from 0 to 1.
    pub fn share(&self) -> f64 {
        self.share
    }

    fn add(&mut self, dispatches: usize, time: Duration, bytes: u64) {
        self.dispatches += dispatches;
        self.time += time;
        self.bytes += bytes;
    }
}

impl Profile {
    pub(super) fn new(labels: &Labels, measured: Vec<Measured>) -> Self {
        let outline = Outline::new(labels, measured.iter().map(|each| each.label));
        let empty = |&row: &Row| Timing {
            name: labels.path(row.label),
            short_name: labels.short(row.label),
            row,
            dispatches: 0,
            time: Duration::ZERO,
            bytes: 0,
            share: 0.0,
        };
        let mut timings: Vec<_> = outline.rows.iter().map(empty).collect();
        let dispatches: Vec<_> =
            measured.into_iter().map(|each| (outline.row_of(each.label), each)).collect();
        let mut last_dispatch = vec![None; timings.len()];
        for &(row, Measured { ref span, bytes, dispatch, .. }) in &dispatches {
            let groups = std::iter::successors(Some(row), |&row| outline.rows[row].parent);
            for row in groups {
                let is_new = last_dispatch[row].replace(dispatch) != Some(dispatch);
                timings[row].add(is_new.into(), span.end - span.start, bytes);
            }
        }
        let total: Duration =
            dispatches.iter().map(|(_, each)| each.span.end - each.span.start).sum();
        for timing in &mut timings {
            timing.share = timing.time.div_duration_f64(total.max(Duration::from_nanos(1)));
        }
        Self { timings, dispatches, total }
    }

    /// The time of all dispatches together.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// The nodes and groups in the order in which they first ran, each group before its members.
    pub fn timings(&self) -> &[Timing] {
        &self.timings
    }

    /// The node or group with this [name](Timing::name), if it ran.
    pub fn timing(&self, name: &str) -> Option<&Timing> {
        self.timings.iter().find(|timing| timing.name == name)
    }

    /// Every dispatch within its groups, in the JSON trace format that <https://ui.perfetto.dev>
    /// and `chrome://tracing` open.
    pub fn to_trace(&self) -> String {
        let mut trace = Trace::new();
        // The groups round the last dispatch, outermost first.
        let mut open: Vec<usize> = Vec::new();
        let mut last_end = Duration::ZERO;
        for (index, Measured { span, bytes, .. }) in &self.dispatches {
            let timing = &self.timings[*index];
            let groups =
                std::iter::successors(timing.row.parent, |&group| self.timings[group].row.parent);
            let entered: Vec<_> = groups
                .take_while(|group| open.get(self.timings[*group].row.depth) != Some(group))
                .collect();
            open.drain(timing.row.depth - entered.len()..).for_each(|_| trace.end(last_end));
            for &group in entered.iter().rev() {
                trace.begin(&self.timings[group], span.start, None);
                open.push(group);
            }
            trace.begin(timing, span.start, Some(*bytes));
            trace.end(span.end);
            last_end = span.end;
        }
        open.iter().for_each(|_| trace.end(last_end));
        trace.0 + "\n]}\n"
    }
}

struct Trace(String);

impl Trace {
    fn new() -> Self {
        let track = r#"{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"GPU"}}"#;
        Self(format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{track}"))
    }

    fn begin(&mut self, timing: &Timing, at: Duration, bytes: Option<u64>) {
        let [name, path] = [&timing.short_name, &timing.name].map(|name| escape::json(name));
        let bytes = bytes.map(|bytes| format!(r#","bytes":{bytes}"#)).unwrap_or_default();
        self.event('B', at, &format!(r#","name":{name},"args":{{"path":{path}{bytes}}}"#));
    }

    fn end(&mut self, at: Duration) {
        self.event('E', at, "");
    }

    fn event(&mut self, phase: char, at: Duration, rest: &str) {
        let at = at.as_nanos() as f64 / 1000.0;
        let _ =
            write!(self.0, ",\n{{\"ph\":\"{phase}\",\"pid\":1,\"tid\":1,\"ts\":{at:.3}{rest}}}");
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |name: String, dispatches: usize, time, share: f64, bytes| {
            let share = format!("{:.1}%", 100.0 * share);
            [name, dispatches.to_string(), units::time(time), share, units::bytes(bytes)]
        };
        let mut lines = vec![["node", "dispatches", "time", "share", "bound"].map(String::from)];
        lines.extend(self.timings.iter().map(|timing| {
            let name = indent(timing.row.depth) + &escape::plain(&timing.short_name);
            cells(name, timing.dispatches, timing.time, timing.share, timing.bytes)
        }));
        let bytes = self.dispatches.iter().map(|(_, each)| each.bytes).sum();
        let dispatches =
            self.dispatches.chunk_by(|(_, a), (_, b)| a.dispatch == b.dispatch).count();
        lines.push(cells("total".to_owned(), dispatches, self.total, 1.0, bytes));
        let width = lines.iter().map(|[name, ..]| name.chars().count()).max().unwrap_or(0).min(80);
        for [name, dispatches, time, share, bytes] in lines {
            writeln!(f, "{name:<width$}  {dispatches:>10}  {time:>9}  {share:>6}  {bytes:>9}")?;
        }
        Ok(())
    }
}
