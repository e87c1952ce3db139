//! The text of a module, with the way back to what the user wrote.

use super::{Position, Token, WgslError, spans, wording};

/// WGSL that is put together from tokens and generated lines.
#[derive(Debug, Default)]
pub(crate) struct ModuleText {
    pub(crate) source: String,
    /// The offset in `source` of each token and each generated line, with where the user wrote it.
    marks: Vec<(usize, Option<Position>)>,
}

impl ModuleText {
    /// A whole shader, which is piece 0 as it stands.
    pub(crate) fn verbatim(text: &str) -> Self {
        Self { source: text.to_owned(), marks: vec![(0, Some(Position { piece: 0, offset: 0 }))] }
    }

    pub(crate) fn tokens(&mut self, tokens: &[Token]) {
        for token in tokens {
            self.source.push_str(token.gap);
            self.marks.push((self.source.len(), token.position));
            self.source.push_str(&token.text);
        }
    }

    /// Appends tokens of another program, whose positions are not in this program's pieces.
    pub(crate) fn foreign_tokens(&mut self, tokens: &[Token]) {
        self.marks.push((self.source.len(), None));
        self.source.extend(tokens.iter().flat_map(|token| [token.gap, &token.text]));
    }

    /// Appends a generated line.
    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.marks.push((self.source.len(), None));
        self.source.push('\n');
        self.source.push_str(line.as_ref());
    }

    /// Puts a generated `directive` before all else.
    pub(crate) fn start_with(&mut self, directive: &str) {
        self.source.insert_str(0, directive);
        self.marks.iter_mut().for_each(|(offset, _)| *offset += directive.len());
    }

    /// The offset in the text of each of the user's tokens that is `word`, in order.
    pub(crate) fn offsets_of(&self, word: &str) -> Vec<usize> {
        let ends = self.marks.iter().skip(1).map(|&(offset, _)| offset).chain([self.source.len()]);
        let spans = self.marks.iter().zip(ends).map(|(&(start, _), end)| start..end);
        spans.filter(|span| self.source[span.clone()].trim_end() == word).map(|s| s.start).collect()
    }

    /// Where the user wrote the start of `span`.
    pub(crate) fn position_of(&self, span: naga::Span) -> Option<Position> {
        let start = span.to_range()?.start;
        let index = self.marks.partition_point(|&(offset, _)| offset <= start).checked_sub(1)?;
        let (mark, position) = self.marks[index];
        // A verbatim text has one mark for all of it. Any other is placed at its token's start.
        let within = if self.marks.len() == 1 { start - mark } else { 0 };
        position.map(|position| Position { offset: position.offset + within, ..position })
    }

    pub(crate) fn parse(&self) -> Result<naga::Module, WgslError> {
        naga::front::wgsl::parse_str(&self.source).map_err(|error| {
            let mut message = error.message().to_owned();
            let labels = error.labels().map(|(_, label)| label);
            for detail in labels.chain(error.notes()) {
                if !message.contains(detail) {
                    message += &format!("; {detail}");
                }
            }
            WgslError {
                message,
                position: error.labels().find_map(|(span, _)| self.position_of(span)),
            }
        })
    }

    /// Validates with every capability. What the device lacks shows when a pipeline is made.
    pub(crate) fn validate(
        &self,
        module: &naga::Module,
    ) -> Result<naga::valid::ModuleInfo, WgslError> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        #[allow(clippy::result_large_err, reason = "naga 30 does not box it")]
        let validate = |module: &_| {
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)
        };
        validate(module).map_err(|error| {
            let error = validate(&spans::with_all_spans(module)).err().unwrap_or(error);
            WgslError {
                message: wording::describe(module, error.as_inner()),
                position: error.spans().filter_map(|&(span, _)| self.position_of(span)).last(),
            }
        })
    }
}
