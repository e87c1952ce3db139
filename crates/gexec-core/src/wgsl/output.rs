//! The text of a module, with the way back to what the user wrote.

use std::error::Error;

use super::{Fault, Origin, Token, spans, wording};

#[derive(Debug, Default)]
pub(crate) struct Output {
    pub(crate) text: String,
    /// From each of these offsets of `text` on, the text has this origin.
    marks: Vec<(usize, Option<Origin>)>,
}

impl Output {
    /// A whole shader, which is piece 0 as it stands.
    pub(crate) fn verbatim(text: &str) -> Self {
        Self { text: text.to_owned(), marks: vec![(0, Some(Origin { piece: 0, offset: 0 }))] }
    }

    pub(crate) fn tokens(&mut self, tokens: &[Token]) {
        for token in tokens {
            self.text.push_str(token.gap);
            self.marks.push((self.text.len(), token.origin));
            self.text.push_str(&token.text);
        }
    }

    /// Appends tokens of another program, whose origins mean nothing here.
    pub(crate) fn foreign_tokens(&mut self, tokens: &[Token]) {
        self.marks.push((self.text.len(), None));
        self.text.extend(tokens.iter().flat_map(|token| [token.gap, &token.text]));
    }

    /// Appends a generated line.
    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.marks.push((self.text.len(), None));
        self.text.push('\n');
        self.text.push_str(line.as_ref());
    }

    fn origin_of(&self, span: naga::Span) -> Option<Origin> {
        let start = span.to_range()?.start;
        let index = self.marks.partition_point(|&(offset, _)| offset <= start).checked_sub(1)?;
        let (mark, origin) = self.marks[index];
        // In one token the two texts agree. Generated ones only say what they stand near.
        let within = if self.marks.len() == 1 { start - mark } else { 0 };
        origin.map(|origin| Origin { offset: origin.offset + within, ..origin })
    }

    pub(crate) fn parse(&self) -> Result<naga::Module, Fault> {
        naga::front::wgsl::parse_str(&self.text).map_err(|error| {
            let mut message = error.message().to_owned();
            let labels = error.labels().map(|(_, label)| label);
            for detail in labels.chain(error.notes()) {
                if !message.contains(detail) {
                    message += &format!("; {detail}");
                }
            }
            Fault { message, origin: error.labels().find_map(|(span, _)| self.origin_of(span)) }
        })
    }

    /// Validates with every capability. What the device lacks shows when a pipeline is made.
    pub(crate) fn validate(&self, module: &naga::Module) -> Result<naga::valid::ModuleInfo, Fault> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        #[allow(clippy::result_large_err, reason = "naga 30 does not box it")]
        let validate = |module: &_| {
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)
        };
        validate(module).map_err(|error| {
            let error = validate(&spans::completed(module)).err().unwrap_or(error);
            let outermost: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(outermost), |&cause| cause.source());
            Fault {
                message: wording::reword(causes.map(ToString::to_string)),
                origin: error.spans().filter_map(|&(span, _)| self.origin_of(span)).last(),
            }
        })
    }
}
