//! The entry point of a linked module, which divides the items among the invocations.

use super::part::{Part, WORKGROUP_COUNT};
use super::resources::Resources;
use super::stage::Stage;
use super::{Division, Linkage, LinkedPart, Spread, Turns};
use crate::shader::{FOLD_WIDTH, ItemForm, sections};

/// The variable that holds the turn of the module's own loop.
const TURN: &str = "gexec_turn";

pub(super) fn entry_point(
    linkage: &Linkage,
    division: Division,
    stages: &[Stage<'_>],
    resources: &mut Resources<'_>,
) -> String {
    let mut writer = EntryWriter { linkage, division, resources };
    let (workgroups, body) = match (division.spread, stages) {
        (Spread::Serial, _) => ("return 1u;".to_owned(), writer.serial(stages)),
        (_, [stage]) if stage.rank() > 1 => ("return 1u;".to_owned(), writer.grid(stage)),
        (_, [stage]) => (writer.workgroup_count(stage), writer.parallel(stage)),
        _ => unreachable!("only one workgroup can run several stages"),
    };
    let Threads { declarations, parameters, statements } = Threads::of(linkage);
    let [x, y, z] = division.workgroup;
    format!(
        "\n{declarations}\nvar<private> {TURN}: u32;\nfn {WORKGROUP_COUNT}() -> u32 {{ {workgroups} }}\
         \n@compute @workgroup_size({x}, {y}, {z})\
         \nfn gexec_main(@builtin(workgroup_id) group: vec3<u32>, \
         @builtin(local_invocation_id) local: vec3<u32>{parameters}) {{\n{statements}\n{body}}}"
    )
}

/// Makes `loop_iteration()` of `part` count the turns of the module's own loop, and gives the function
/// that it then needs.
pub(super) fn count_iterations(part: &mut Part<'_>) -> String {
    let (step, first) = (part.linked.iterations_in_turn, part.name("loop_iteration"));
    if step == 0 {
        return String::new();
    }
    let in_turn = format!("gexec_in_turn_{first}");
    part.replace(&first, &in_turn);
    format!("\nfn {in_turn}() -> u32 {{ return {first}() + {step}u * {TURN}; }}")
}

/// How an invocation learns its place `thread` in the workgroup, and the `lanes` of its subgroup.
struct Threads {
    declarations: String,
    parameters: String,
    statements: String,
}

impl Threads {
    fn of(linkage: &Linkage) -> Self {
        let mut declarations = gexec_shaders::core::UNIFORMLY.to_owned();
        let subgroups = wgpu::Features::SUBGROUP;
        let is_collective = |part: &LinkedPart| {
            matches!(part.form, Some(ItemForm::Sweep { .. }))
                && part.variant.features.contains(subgroups)
        };
        if !linkage.parts().any(is_collective) {
            let statements = "let thread = local.x; let lanes = 1u;".to_owned();
            return Self { declarations, parameters: String::new(), statements };
        }
        let mut parameters =
            ", @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32"
                .to_owned();
        let subgroup = if linkage.is_browser {
            declarations += gexec_shaders::core::COUNT_SUBGROUPS;
            "gexec_count_subgroups()"
        } else {
            parameters += ", @builtin(subgroup_id) subgroup: u32";
            "subgroup"
        };
        Self {
            declarations,
            parameters,
            statements: format!("let thread = {subgroup} * lanes + lane;"),
        }
    }
}

/// The index among all items of the group of this many `items` whose index in the dispatch is `at`.
fn among_all(stage: &Stage<'_>, at: &str, items: u32) -> String {
    match stage.section_start() {
        Some(start) => format!("({start} / {items}u + {at})"),
        None => at.to_owned(),
    }
}

struct EntryWriter<'a, 'b> {
    linkage: &'a Linkage,
    division: Division,
    resources: &'a mut Resources<'b>,
}

impl EntryWriter<'_, '_> {
    fn threads(&self) -> u32 {
        self.division.workgroup[0]
    }

    /// The body of the function that gives the number of workgroups over a 1-D domain.
    fn workgroup_count(&self, stage: &Stage<'_>) -> String {
        let ([tile, ..], (least, most)) = (self.division.tile(), self.division.workgroups);
        let mut groups = format!("clamp(n / {tile}u + u32(n % {tile}u != 0u), {least}u, {most}u)");
        if let Some(start) = stage.section_start() {
            groups = format!("select({groups}, 0u, {})", sections::is_past_the_end(&start, "n"));
        }
        format!("let n = {}; return {groups};", stage.item_count())
    }

    /// The statement by which all invocations return under a closed gate.
    fn gate(&mut self, stage: &Stage<'_>) -> String {
        let flag = stage.linked.gate.map(|slot| self.resources.first_word(slot));
        flag.map(|flag| format!("if {flag} == 0u {{ return; }}\n")).unwrap_or_default()
    }

    fn parallel(&mut self, stage: &Stage<'_>) -> String {
        let (gate, items) = (self.gate(stage), stage.item_count());
        let work = match self.division.spread {
            Spread::Quads { rows, is_wide } => self.quads(stage, rows, is_wide),
            Spread::Items(rows) => self.items(stage, rows),
            Spread::Serial => unreachable!("`serial` writes that"),
        };
        format!(
            "{gate}let workgroup_index = group.x + group.y * {FOLD_WIDTH}u;\n\
             if workgroup_index >= {WORKGROUP_COUNT}() {{ return; }}\n\
             let items = {items};\n{}{work}{}",
            stage.begin(),
            stage.end()
        )
    }

    fn items(&self, stage: &Stage<'_>, rows: u32) -> String {
        let row = |row: u32| {
            let index = format!("first + {}u + thread", row * self.threads());
            format!("if {index} < items {{ {} }}\n", stage.item(&among_all(stage, &index, 1)))
        };
        self.for_each_tile("items", rows, &String::from_iter((0..rows).map(row)))
    }

    /// The order is that of `sweep.wgsl`, so a sum of floats has the same bits as it has there.
    fn quads(&mut self, stage: &Stage<'_>, rows: u32, is_wide: bool) -> String {
        let (mut loads, mut work) = (String::new(), String::new());
        for row in 0..rows {
            let quad = format!("quad{row}");
            loads += &format!("let {quad} = first + {}u + thread;\n", row * self.threads());
            // Clamped and not guarded, because a branch round each load would make them take turns.
            let clamped = among_all(stage, &format!("min({quad}, quads - 1u)"), 4);
            loads += &stage.load_quad(row, &clamped, is_wide, self.resources);
            let quad_work = stage.quad(row, &among_all(stage, &quad, 4), is_wide, self.resources);
            work += &format!("if {quad} < quads {{\n{quad_work}\n}}\n");
        }
        let tiles = self.for_each_tile("quads", rows, &(loads + &work));
        format!(
            "let quads = items / 4u;\n{tiles}\
             if workgroup_index == 0u && 4u * quads + thread < items {{ {} }}\n",
            stage.item(&among_all(stage, "4u * quads + thread", 1))
        )
    }

    /// Runs `work` with `first` at the start of each of the workgroup's tiles below `end`.
    fn for_each_tile(&self, end: &str, rows: u32, work: &str) -> String {
        let tile = rows * self.threads();
        let start = format!("first = workgroup_index * {tile}u");
        if self.division.workgroups.1 == u32::MAX {
            return format!("let {start};\nif first < {end} {{\n{work}}}\n");
        }
        // The step saturates, because `first` could otherwise wrap round.
        let step = format!("min({WORKGROUP_COUNT}() * {tile}u, {end} - first)");
        format!("for (var {start}; first < {end}; first += {step}) {{\n{work}}}\n")
    }

    fn grid(&mut self, stage: &Stage<'_>) -> String {
        let ([x, y, z], most) =
            (self.division.workgroup, self.linkage.most_workgroups_per_dimension);
        format!(
            "{}let size = {}; let tile = vec3({x}u, {y}u, {z}u);\n\
             let tiles = (size + tile - 1u) / tile; var place = group;\n\
             if any(tiles > vec3({most}u)) {{\n\
             let n = group.x + group.y * {FOLD_WIDTH}u;\n\
             place = vec3(n % tiles.x, n / tiles.x % tiles.y, n / (tiles.x * tiles.y));\n}}\n\
             let at = place * tile + local;\n\
             if all(at < size) {{ {} }}\n",
            self.gate(stage),
            stage.size(),
            stage.item_at("at.x + size.x * (at.y + size.y * at.z)", "at"),
        )
    }

    fn serial(&mut self, stages: &[Stage<'_>]) -> String {
        let stages: String = stages.iter().map(|stage| self.serial_stage(stage)).collect();
        let Some(Turns { most, state }) = self.linkage.turns else {
            return format!("let workgroup_index = 0u;\n{stages}");
        };
        let flag = state.map(|slot| self.resources.first_word(slot));
        let exit =
            flag.map(|flag| format!("if gexec_uniformly({flag}, thread) == 0u {{ break; }}\n"));
        format!(
            "let workgroup_index = 0u;\nfor (var turn = 0u; turn < {}; turn++) {{\n\
             {TURN} = turn;\n{stages}storageBarrier();\n{}}}\n",
            self.resources.piece(most, "u32"),
            exit.unwrap_or_default()
        )
    }

    fn serial_stage(&mut self, stage: &Stage<'_>) -> String {
        let mut text = format!("let items = {};\n{}", stage.item_count(), self.serial_work(stage));
        if let Some(slot) = stage.linked.gate {
            let mut flag = self.resources.first_word(slot);
            // A sweep has barriers, which must be in uniform control flow.
            if stage.has_sweeps() {
                flag = format!("gexec_uniformly({flag}, thread)");
            }
            text = format!("if {flag} != 0u {{\n{text}}}\n");
        }
        let condition = stage.linked.enabled.map(|piece| self.resources.piece(piece, "u32"));
        let condition = condition.map(|word| format!("if {word} != 0u ")).unwrap_or_default();
        let barrier = if stage.linked.follows_barrier { "storageBarrier();\n" } else { "" };
        format!("{barrier}{condition}{{\n{text}}}\n")
    }

    fn serial_work(&self, stage: &Stage<'_>) -> String {
        if stage.has_sweeps() {
            return self.serial_sweep(stage);
        }
        let item = match stage.rank() {
            1 => stage.item("i"),
            _ => {
                let position = "vec3(i % size.x, i / size.x % size.y, i / (size.x * size.y))";
                format!("let size = {}; {}", stage.size(), stage.item_at("i", position))
            }
        };
        let (threads, rows) = (self.threads(), stage.linked.rows);
        let row = |row: u32| {
            format!("{{ let i = first + {}u; if i < items {{ {item} }} }}\n", row * threads)
        };
        let work = String::from_iter((0..rows).map(row));
        match stage.linked.fits_in_rows {
            true => format!("let first = thread;\n{work}"),
            false => format!(
                "for (var first = thread; first < items; first += {}u) {{\n{work}}}\n",
                rows * threads
            ),
        }
    }

    /// The order is that of `sweep.wgsl`: whole quads, and then the items after the last one.
    fn serial_sweep(&self, stage: &Stage<'_>) -> String {
        let row = 4 * self.threads();
        let (step, work) = match stage.linked.rows {
            1 => (format!("select(1u, {}u, i % 4u == 3u)", row - 3), stage.item("i")),
            _ => (format!("{row}u"), (0..4).map(|k| stage.item(&format!("i + {k}u"))).collect()),
        };
        format!(
            "{}let in_quads = items / 4u * 4u;\n\
             for (var i = 4u * thread; i < in_quads; i += {step}) {{ {work} }}\n\
             if in_quads + thread < items {{ {} }}\n{}",
            stage.begin(),
            stage.item("in_quads + thread"),
            stage.end()
        )
    }
}
