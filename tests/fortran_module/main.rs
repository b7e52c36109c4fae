//! Generates `fortran/sfpack.F90` from `include/sfpack.h`, and fails if the committed one is stale.

mod forest_rules;
mod header;
mod procedure;
mod rules;

use std::fs;
use std::path::Path;

use header::Function;

/// Leaves room, within Fortran's 132 columns, for the longer names of the 64-bit build.
const COLUMNS: usize = 118;

/// What the library exports for Fortran alone, in `src/capi/fortran_kernels.rs`.
fn fortran_only() -> Function {
    let parameters = header::parameters("PetscInt n, const PetscInt *offset, const PetscInt *idx, PetscSFPackOpt *opt");
    Function { name: "sfpack_opt_create_one_based".to_owned(), returns: "PetscErrorCode".to_owned(), parameters }
}

fn constant((name, value): (&str, i32)) -> String {
    match name {
        "PETSC_FALSE" | "PETSC_TRUE" => format!("logical, parameter, public :: {name} = .{}.\n", value != 0),
        _ => format!("integer(c_int), parameter, public :: {name} = {value}\n"),
    }
}

/// The three kernel types, which differ in the array that they leave unchanged.
fn kernel_interface(header: &str, name: &str) -> String {
    let parameters = header::kernel_parameters(header, name);
    let list: Vec<_> =
        parameters.iter().map(|it| format!("{} {}", it.c_type.replace("const void", "void"), it.name)).collect();
    assert_eq!(
        list.join(", "),
        "PetscInt count, const PetscInt * idx, PetscSFPack link, PetscSFPackOpt opt, void * data, void * packed",
        "{name} no longer matches the entries of src/capi/fortran_kernels.rs"
    );
    let intent = |at: usize| if parameters[at].c_type.starts_with("const") { "in" } else { "inout" };
    include_str!("kernel.f90").replace("{name}", name).replace("{data}", intent(4)).replace("{packed}", intent(5))
}

/// The text for each `@part` of `template.F90`.
fn parts(header: &str) -> Vec<(&'static str, String)> {
    let [mut renames, mut generics, mut interfaces] = [const { String::new() }; 3];
    let mut procedures = Vec::new();
    for function in header::functions(header).into_iter().chain([fortran_only()]) {
        let binding = procedure::bind(&function);
        let (specifics, texts): (Vec<_>, Vec<_>) = binding.specifics.into_iter().unzip();
        renames.extend(specifics.iter().map(|name| format!("#define {name} {name}_int64\n")));
        for name in header::alias(header, &function.name).into_iter().chain([function.name]) {
            let list: String = specifics.iter().map(|name| format!("  module procedure {name}\n")).collect();
            generics += &format!("public :: {name}\ninterface {name}\n{list}end interface\n");
        }
        interfaces += &binding.interface;
        procedures.extend(texts);
    }
    let kernels = header::kernels(header);
    let component =
        |it: &header::Parameter| format!("procedure({}), pointer, nopass :: {} => null()\n", it.c_type, it.name);
    let conversion = |(it, slot): (&header::Parameter, usize)| {
        format!(
            "if (c_associated(slots({slot}))) call c_f_procpointer(fortran_kernel(slots({slot})), ops%{})\n",
            it.name
        )
    };
    let kernel_types = ["PetscSFPackFn", "PetscSFUnpackFn", "PetscSFFetchFn"];
    vec![
        ("@renames", renames),
        ("@constants", header::constants(header).into_iter().map(constant).collect()),
        ("@kernel_interfaces", kernel_types.map(|name| kernel_interface(header, name)).concat()),
        ("@table_components", kernels.iter().map(component).collect()),
        ("@table_length", format!("integer, parameter :: table_length = {}", kernels.len())),
        ("@table_conversions", kernels.iter().zip(1..).map(conversion).collect()),
        ("@generics", generics),
        ("@interfaces", interfaces),
        ("@arrays", include_str!("arrays.f90").to_owned()),
        ("@forests", include_str!("forests.f90").to_owned()),
        ("@procedures", procedures.join("\n")),
    ]
}

/// Continues a long statement after a comma, or before its `bind`.
fn wrap(line: &str) -> String {
    if line.len() <= COLUMNS {
        return format!("{}\n", line.trim_end());
    }
    let room = &line[..COLUMNS - 2];
    let at = room.find(" bind(").or(room.rfind(", ").map(|comma| comma + 1)).expect("a place to break");
    let indent = line.len() - line.trim_start().len();
    format!("{} &\n{}", &line[..at], wrap(&format!("{:indent$}   {}", "", &line[at..])))
}

fn generate(header: &str) -> String {
    let parts = parts(header);
    let expand = |line: &str| match parts.iter().find(|(marker, _)| *marker == line.trim()) {
        Some((marker, text)) => text.lines().map(|text| wrap(&line.replace(marker, text))).collect(),
        None => format!("{line}\n"),
    };
    include_str!("template.F90").lines().map(expand).collect()
}

#[test]
fn committed_module_matches_the_header() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let generated = generate(&fs::read_to_string(root.join("include/sfpack.h")).unwrap());
    let path = root.join("fortran/sfpack.F90");
    if std::env::var_os("SFPACK_UPDATE_MODULE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == generated;
    assert!(is_current, "fortran/sfpack.F90 is stale: run `SFPACK_UPDATE_MODULE=1 cargo test --test fortran_module`");
}
