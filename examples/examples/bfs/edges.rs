//! A directed graph on the host.

/// Edges as `(from, to)`, between vertices counted from 0.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Edges {
    pub(crate) vertices: u32,
    pub(crate) pairs: Vec<(u32, u32)>,
}

impl Edges {
    /// A square grid in which a quarter of the passages are walled up.
    pub(crate) fn maze(side: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let vertices = side * side;
        let across = (0..vertices).filter(|at| at % side + 1 < side).map(|at| (at, at + 1));
        let down = (0..vertices - side).map(|at| (at, at + side));
        let open = across.chain(down).filter(|_| rng.u32(..4) != 0);
        Self { vertices, pairs: open.flat_map(|(a, b)| [(a, b), (b, a)]).collect() }
    }

    /// `(starts, targets)`, in which the edges of `v` lead to `targets[starts[v]..starts[v + 1]]`.
    pub(crate) fn by_vertex(&self) -> (Vec<u32>, Vec<u32>) {
        let mut starts = vec![0; self.vertices as usize + 1];
        self.pairs.iter().for_each(|&(from, _)| starts[from as usize] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        // Each list fills from its end, which leaves its counter at its start.
        let mut targets = vec![0; self.pairs.len()];
        for &(from, to) in &self.pairs {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        (starts, targets)
    }
}
