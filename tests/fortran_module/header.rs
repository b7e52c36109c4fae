//! Reads the functions, constants and kernel table of `include/sfpack.h`.

pub struct Parameter {
    pub c_type: String,
    pub name: String,
}

pub struct Function {
    pub name: String,
    pub returns: String,
    pub parameters: Vec<Parameter>,
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("the header has no {start:?} before {end:?}")).0
}

fn declaration(text: &str) -> Parameter {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (c_type, name) = text.split_at(text.rfind([' ', '*']).expect("a type and a name") + 1);
    Parameter { c_type: c_type.trim().to_owned(), name: name.to_owned() }
}

pub fn parameters(list: &str) -> Vec<Parameter> {
    list.split(',').filter(|&parameter| parameter != "void").map(declaration).collect()
}

pub fn functions(header: &str) -> Vec<Function> {
    let lines = between(header, "extern \"C\" {", "}  // extern \"C\"").lines();
    let code: String = lines.filter(|line| !["#", "/*", " *"].iter().any(|start| line.starts_with(start))).collect();
    let function = |(head, list): (&str, &str)| {
        let Parameter { c_type: returns, name } = declaration(head);
        Function { name, returns, parameters: parameters(list) }
    };
    code.split_terminator(");").map(|prototype| function(prototype.split_once('(').expect("a prototype"))).collect()
}

/// The parameters of the function pointer type `name`.
pub fn kernel_parameters(header: &str, name: &str) -> Vec<Parameter> {
    parameters(between(header, &format!("(*{name})("), ");"))
}

/// The fields of `PetscSFPackOps`.
pub fn kernels(header: &str) -> Vec<Parameter> {
    let (before, _) = header.split_once("} PetscSFPackOps;").expect("the header has the table");
    let (_, fields) = before.rsplit_once('{').expect("the table is a struct");
    fields.trim().split_terminator(';').map(declaration).collect()
}

/// Every enumerator, and every macro that is a number.
pub fn constants(header: &str) -> Vec<(&str, i32)> {
    let macros = header.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    let enumerators = header.split("enum {").skip(1).flat_map(|rest| between(rest, "", "}").split(','));
    let enumerators = enumerators.map(|text| text.split_once('=').expect("an enumerator has a value"));
    enumerators.chain(macros).filter_map(|(name, value)| Some((name.trim(), value.trim().parse().ok()?))).collect()
}

/// PETSc's name for `function`, if that is a macro.
pub fn alias(header: &str, function: &str) -> Option<String> {
    let alias = format!("MPIPetsc_Type_{}", function.strip_prefix("sfpack_type_")?);
    header.contains(&format!("#define {alias} ")).then_some(alias)
}
