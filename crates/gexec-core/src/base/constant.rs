/// A `bool`, `u32`, `i32` or `f32` for [`ProgramBuilder::constant`](crate::ProgramBuilder::constant).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant(Literal);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Literal {
    Bool(bool),
    U32(u32),
    I32(i32),
    F32Bits(u32),
}

impl Constant {
    pub(crate) fn as_integer(self) -> Option<i64> {
        match self.0 {
            Literal::Bool(value) => Some(value.into()),
            Literal::U32(value) => Some(value.into()),
            Literal::I32(value) => Some(value.into()),
            Literal::F32Bits(_) => None,
        }
    }

    pub(crate) fn as_f64(self) -> f64 {
        match self.0 {
            Literal::F32Bits(bits) => f32::from_bits(bits).into(),
            _ => self.as_integer().unwrap_or_default() as f64,
        }
    }

    pub(crate) fn to_wgsl(self) -> String {
        match self.0 {
            Literal::Bool(value) => value.to_string(),
            Literal::U32(value) => format!("{value}u"),
            Literal::I32(value) => format!("i32({value})"),
            Literal::F32Bits(_) => format!("f32({:e})", self.as_f64()),
        }
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self(Literal::Bool(value))
    }
}

impl From<u32> for Constant {
    fn from(value: u32) -> Self {
        Self(Literal::U32(value))
    }
}

impl From<i32> for Constant {
    fn from(value: i32) -> Self {
        Self(Literal::I32(value))
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Self {
        Self(Literal::F32Bits(value.to_bits()))
    }
}
