//! Links the installed libbss, or else builds a static one from this repository with Meson.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo:rerun-if-changed=build.rs");
    let installed = pkg_config::Config::new()
        .range_version(env!("CARGO_PKG_VERSION").."2")
        .probe("bss");
    if installed.is_ok() {
        return Ok(());
    }
    let prefix = PathBuf::from(env::var("OUT_DIR")?);
    build(&prefix)?;
    link(&prefix.join("lib"))
}

fn build(prefix: &Path) -> Result<()> {
    let source = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../..");
    for input in ["meson.build", "libbss", "plugins"] {
        println!("cargo:rerun-if-changed={}", source.join(input).display());
    }
    let folder = prefix.join("build");
    if !folder.join("build.ninja").exists() {
        run(Command::new("meson")
            .arg("setup")
            .args([&folder, &source])
            .args(["--default-library=static", "--auto-features=disabled"])
            .args(["--libdir=lib", "--prefix"])
            .arg(prefix))?;
    }
    run(Command::new("meson")
        .args(["compile", "--jobs", &env::var("NUM_JOBS")?, "-C"])
        .arg(&folder))?;
    run(Command::new("meson")
        .args(["install", "-C"])
        .arg(&folder)
        .env_remove("DESTDIR"))
}

/// Links the archive statically, and what it needs (OpenBLAS, Highway) as the system has it.
fn link(libdir: &Path) -> Result<()> {
    let description = libdir.join("pkgconfig/bss.pc");
    let library = pkg_config::Config::new()
        .cargo_metadata(false)
        .env_metadata(false)
        .probe(&description.to_string_lossy())?;
    for path in &library.link_paths {
        println!("cargo:rustc-link-search=native={}", path.display());
    }
    println!("cargo:rustc-link-lib=static=bss");
    for name in library.libs.iter().filter(|name| *name != "bss") {
        println!("cargo:rustc-link-lib={name}");
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} failed: {status}").into()),
        Err(error) => {
            Err(format!("libbss is not installed, and building it needs Meson: {error}").into())
        }
    }
}
