//! Resolves the imports of a file with `wesl`.
//!
//! `wesl` only finds the imported declarations and gives them distinct names. It leaves `@if` to gexec's
//! preprocessor, and checking to naga, because a file may use names that gexec declares.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use wesl::syntax::{GlobalDeclaration, GlobalDeclarationNode, Ident, PathOrigin, TranslationUnit};
use wesl::{Diagnostic, EscapeMangler, ImportError, ModulePath, ResolveError, Resolver};

use super::ShaderFile;
use super::module::{LinkedDeclaration, Module, read_tokens};
use super::versions::Snapshot;
use crate::base::error::{Error, Result};
use crate::wgsl::{Original, Piece, Position, Token, WgslError, scan};

/// `root` with all that it imports.
pub(super) fn link(program: &str, root: &ShaderFile, snapshot: &mut Snapshot) -> Result<Module> {
    let stem = root.name.with_extension("");
    let components = stem.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    let root_path = ModulePath::new(PathOrigin::Absolute, components);
    let loader = Loader { program, root, snapshot, modules: Vec::new(), error: None };
    let resolver = LoadingResolver(RefCell::new(loader));
    let options = wesl::CompileOptions {
        condcomp: false,
        validate: false,
        keep_root: true,
        ..Default::default()
    };
    let linked = wesl::compile(&root_path, &resolver, &EscapeMangler, &options);
    let loader = resolver.0.into_inner();
    let syntax = linked.map_err(|error| loader.explain(error))?.syntax;
    let directives = syntax.global_directives.iter().map(|directive| format!("{directive}\n"));
    Ok(Module {
        start: Piece::new(root.to_string(), String::from_iter(directives)),
        declarations: syntax.global_declarations.iter().map(|each| loader.print(each)).collect(),
    })
}

/// A file that has been parsed.
struct Loaded {
    path: ModulePath,
    piece: Arc<Piece>,
    tokens: Vec<Token>,
    /// The name of each declaration, which `wesl` compares by identity, and the offset of its start.
    declarations: Vec<(Option<Ident>, usize)>,
}

struct Loader<'a> {
    program: &'a str,
    root: &'a ShaderFile,
    snapshot: &'a mut Snapshot,
    /// The first is the root.
    modules: Vec<Loaded>,
    /// Why a module could not be loaded. `wesl` stops at the first.
    error: Option<Error>,
}

impl Loader<'_> {
    fn load(&mut self, path: &ModulePath) -> Result<TranslationUnit> {
        let is_root = self.modules.is_empty();
        let file = if is_root { self.root.clone() } else { self.find(path)? };
        let (piece, tokens) = read_tokens(self.program, &file, self.snapshot)?;
        let error_at = |offset: usize, message: String| {
            let position = Some(Position { piece: 0, offset });
            WgslError { message, position }.into_error(self.program, std::slice::from_ref(&piece))
        };
        let syntax = piece.text.parse::<TranslationUnit>();
        let syntax = syntax.map_err(|error| error_at(error.span.start, error.error.to_string()))?;
        let declarations = syntax.global_declarations.iter();
        let declarations =
            Vec::from_iter(declarations.map(|each| (name_of(each), each.span().start)));
        // `wesl` would import just one of the two, and not always the same.
        let mut names = HashSet::new();
        for (name, start) in declarations.iter().filter(|_| !is_root) {
            if let Some(name) = name.as_ref().filter(|name| !names.insert(name.to_string())) {
                let cure = "in an imported file, put `@if` within one declaration";
                return Err(error_at(*start, format!("`{name}` is declared twice; {cure}")));
            }
        }
        self.modules.push(Loaded { path: path.clone(), piece: piece.into(), tokens, declarations });
        Ok(syntax)
    }

    /// The file of the module `path`.
    fn find(&mut self, path: &ModulePath) -> Result<ShaderFile> {
        let missing = |loader: &Self, name: &str, problem: &str| {
            loader.error_at_name(name, path, format!("there is no module `{path}`: {problem}"))
        };
        let name = match (&path.origin, path.components.last()) {
            (PathOrigin::Absolute, Some(name)) => name,
            (PathOrigin::Package(name), _) => {
                return Err(missing(self, name, "start the path with `package::` or `super::`"));
            }
            _ => return Err(missing(self, "import", "the path must lead to a file in the folder")),
        };
        let stem = PathBuf::from_iter(&path.components);
        let candidates = ["wesl", "wgsl"]
            .map(|extension| ShaderFile::new(&self.root.files, &stem.with_extension(extension)));
        // Both go into the snapshot, so that a plan notices when a missing one appears.
        let readable = candidates.iter().find(|file| self.snapshot.contents(file).is_ok());
        match readable.or_else(|| candidates.iter().find(|file| file.exists())) {
            Some(file) => Ok(file.clone()),
            None => {
                let [first, second] = &candidates;
                Err(missing(self, name, &format!("neither `{first}` nor `{second}` exists")))
            }
        }
    }

    fn explain(&self, error: wesl::Error) -> Error {
        if let Some(error) = &self.error {
            return error.clone();
        }
        let cause = Diagnostic::from(error).error;
        match &*cause {
            wesl::Error::ImportError(
                ImportError::MissingDecl(path, name) | ImportError::Private(name, path),
            ) => self.error_at_name(name, path, cause.to_string()),
            _ => self.root.error(self.program, &cause.to_string()),
        }
    }

    /// An error about `name`, which some file wants from `module`. `wesl` gives such errors no position,
    /// so this points at the first path in another file that has the name.
    fn error_at_name(&self, name: &str, module: &ModulePath, message: String) -> Error {
        let importers = self.modules.iter().filter(|loaded| loaded.path != *module);
        for Loaded { piece, tokens, .. } in importers {
            let is_in_import = |at: usize| {
                let mut statement = tokens[..=at].iter().rev().take_while(|token| !token.is(";"));
                statement.any(|token| token.is("import"))
            };
            let is_after_path = |at: usize| at >= 2 && tokens[at - 2..at].iter().all(|t| t.is(":"));
            let is_before_path = |at: usize| scan::matches(tokens, at + 1, &[":", ":"]);
            let is_in_path = |&at: &usize| {
                tokens[at].is(name) && (is_after_path(at) || is_before_path(at) || is_in_import(at))
            };
            if let Some(at) = (0..tokens.len()).find(is_in_path) {
                let pieces = std::slice::from_ref(&**piece);
                return WgslError::at(&tokens[at], message).into_error(self.program, pieces);
            }
        }
        self.root.error(self.program, &message)
    }

    fn print(&self, declaration: &GlobalDeclarationNode) -> LinkedDeclaration {
        let key = (name_of(declaration), declaration.span().start);
        let module = self.modules.iter().position(|loaded| loaded.declarations.contains(&key));
        let original =
            |index: usize| Original { file: self.modules[index].piece.clone(), start: key.1 };
        LinkedDeclaration {
            text: format!("{}\n", declaration.node()).into(),
            original: module.map(original),
            is_imported: module != Some(0),
        }
    }
}

fn name_of(declaration: &GlobalDeclarationNode) -> Option<Ident> {
    match declaration.node() {
        GlobalDeclaration::Declaration(each) => Some(each.ident.clone()),
        GlobalDeclaration::TypeAlias(each) => Some(each.ident.clone()),
        GlobalDeclaration::Struct(each) => Some(each.ident.clone()),
        GlobalDeclaration::Function(each) => Some(each.ident.clone()),
        _ => None,
    }
}

/// A [`Loader`] for `wesl`, which has only a shared reference to it.
struct LoadingResolver<'a>(RefCell<Loader<'a>>);

impl Resolver for LoadingResolver<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        self.resolve_module(path).map(|syntax| syntax.to_string().into())
    }

    fn resolve_module(&self, path: &ModulePath) -> Result<TranslationUnit, ResolveError> {
        let mut loader = self.0.borrow_mut();
        loader.load(path).map_err(|error| {
            let message = loader.error.insert(error).to_string();
            ResolveError::ModuleNotFound(path.clone(), message)
        })
    }
}
