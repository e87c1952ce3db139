//! Does what `wasm-bindgen --target web` does, in the version that the lock file has.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: bind WASM FOLDER".into()) };
    Ok(Bindgen::new()
        .input_path(module)
        .omit_default_module_path(false)
        .web(true)?
        .generate(folder)?)
}
