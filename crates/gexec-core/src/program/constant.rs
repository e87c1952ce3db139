/// A `bool`, `u32`, `i32` or `f32` for [`ProgramBuilder::constant`](crate::ProgramBuilder::constant).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant(Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    Bool(bool),
    U32(u32),
    I32(i32),
    F32Bits(u32),
}

impl Constant {
    pub(crate) fn as_integer(self) -> Option<i64> {
        match self.0 {
            Value::Bool(value) => Some(value.into()),
            Value::U32(value) => Some(value.into()),
            Value::I32(value) => Some(value.into()),
            Value::F32Bits(_) => None,
        }
    }

    pub(crate) fn as_f64(self) -> f64 {
        match self.0 {
            Value::F32Bits(bits) => f32::from_bits(bits).into(),
            _ => self.as_integer().unwrap_or_default() as f64,
        }
    }

    pub(crate) fn to_wgsl(self) -> String {
        match self.0 {
            Value::Bool(value) => value.to_string(),
            Value::U32(value) => format!("{value}u"),
            Value::I32(value) => format!("i32({value})"),
            Value::F32Bits(_) => format!("f32({:e})", self.as_f64()),
        }
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self(Value::Bool(value))
    }
}

impl From<u32> for Constant {
    fn from(value: u32) -> Self {
        Self(Value::U32(value))
    }
}

impl From<i32> for Constant {
    fn from(value: i32) -> Self {
        Self(Value::I32(value))
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Self {
        Self(Value::F32Bits(value.to_bits()))
    }
}
