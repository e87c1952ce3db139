//! What a program is sure to have replaced in one run, beyond what its effects promise for all runs.

use crate::ir::{Ir, Numbers, Operand, ProgramRun, Via, Work};

pub(super) enum Replaced {
    /// This many bytes from the start of a buffer.
    FirstBytes(u64),
    /// Every texel.
    Texture,
    CounterWithZero,
}

/// What `run` has replaced by the route `via`, in a run with these `numbers` that dispatched it.
pub(super) fn by_program(
    ir: &Ir,
    run: &ProgramRun,
    via: Via,
    numbers: &Numbers,
) -> Option<Replaced> {
    let (Via::Field(field) | Via::Counter(field)) = via else { return None };
    let facts = &run.analysis.fields[field];
    // Work that the GPU counts may have no items, and then nothing is proved.
    let grid = match run.over {
        Work::Grid(sides) => sides.map(|side| numbers[side]),
        _ => [0; 3],
    };
    let has_items = !grid.contains(&0);
    match run.operands[field] {
        Operand::Texture(texture) => {
            let size = texture.view.grid(ir.stores[texture.store].desc());
            let spans = grid.into_iter().zip(size).all(|(side, texels)| side >= texels.into());
            (facts.declared_full || (facts.writes_every_item && spans)).then_some(Replaced::Texture)
        }
        Operand::Buffer(_) if via == Via::Counter(field) => {
            (has_items && facts.empties).then_some(Replaced::CounterWithZero)
        }
        Operand::Buffer(buffer) if has_items => Some(Replaced::FirstBytes(
            u64::from(facts.first_items_written) * u64::from(buffer.stride),
        )),
        _ => None,
    }
}
