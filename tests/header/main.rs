//! Generates the headers in `include/`, and fails if a committed one is stale.

mod pool;

use std::fs;
use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

/// The files of `src/capi` that the header declares, in its order.
const SOURCES: [&str; 12] = [
    "types",
    "info",
    "link",
    "kernels",
    "plan",
    "cache",
    "compare",
    "type_plan",
    "type_moves",
    "type_device",
    "forest",
    "forest_moves",
];
const EXPORT: &str = "#[unsafe(export_name = symbol!(\"";

/// The sources as cbindgen can read them, and the functions that they export.
fn exports(root: &Path) -> (String, Vec<String>) {
    let (mut source, mut names) = (String::new(), Vec::new());
    for file in SOURCES {
        let text = fs::read_to_string(root.join(format!("src/capi/{file}.rs"))).unwrap();
        let mut lines = text.lines().filter(|line| !line.starts_with("//!")).peekable();
        while let Some(mut line) = lines.next() {
            if let Some(name) = line.strip_prefix(EXPORT).and_then(|rest| rest.strip_suffix("\"))]")) {
                assert!(
                    lines.peek().unwrap().contains(&format!("fn {name}(")),
                    "{name} is exported under another name"
                );
                names.push(name.to_owned());
                line = "#[no_mangle]";
            }
            source.extend([line, "\n"]);
        }
    }
    (source, names)
}

fn generate(root: &Path) -> String {
    let (source, names) = exports(root);
    let source_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exports.rs");
    fs::write(&source_path, source).unwrap();

    let mut config = config();
    config.export.exclude = ["PetscErrorCode", "PetscInt", "PetscMemType", "PetscCopyMode"].map(String::from).into();
    let handles = [
        ("Link", "_n_PetscSFPack"),
        ("IndexPlan", "_n_PetscSFPackOpt"),
        ("TypePlan", "_n_sfpack_plan"),
        ("Forest", "_n_sfpack_forest"),
    ];
    config.export.rename = handles.map(|(ours, tag)| (ours.to_owned(), format!("struct {tag}"))).into();

    let renames: String = names.iter().map(|name| format!("#define {name} {name}_int64\n")).collect();
    format!(
        "{}\n#define SFPACK_VERSION \"{}\"\n\n#ifdef SFPACK_INT64\n#define SFPACK_SYMBOL(name) name##_int64\n{renames}\
         #else\n#define SFPACK_SYMBOL(name) name\n#endif\n\n{}\n{}\n{}\n#endif\n",
        include_str!("preamble.h"),
        env!("CARGO_PKG_VERSION"),
        declarations(config, &source_path),
        include_str!("postamble.h"),
        built_for("sfpack", "another MPI or another width of PetscInt"),
    )
}

/// Makes a program refer to the symbol that only the right build of `library` has.
fn built_for(library: &str, mistake: &str) -> String {
    let text = include_str!("built_for.h").replace("{mistake}", mistake);
    text.replace("{name}", library).replace("{NAME}", &library.to_uppercase())
}

fn config() -> Config {
    Config {
        language: Language::C,
        cpp_compat: true,
        no_includes: true,
        usize_is_size_t: true,
        style: Style::Type,
        line_length: 120,
        documentation_style: DocumentationStyle::Doxy,
        ..Config::default()
    }
}

fn declarations(config: Config, source: &Path) -> String {
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(source).generate().unwrap().write(&mut text);
    String::from_utf8(text).unwrap()
}

fn assert_current(header: &str, generate: fn(&Path) -> String) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join(header), generate(root));
    if std::env::var_os("SFPACK_UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == generated;
    assert!(is_current, "{header} is stale: run `SFPACK_UPDATE_HEADER=1 cargo test --test header`");
}

#[test]
fn committed_header_is_current() {
    assert_current("include/sfpack.h", generate);
}
