//! How each kind of C parameter looks in Fortran. A new function needs a rule only for a new kind.
//!
//! In a rule, `$` is the parameter's name, `{type}` and `{value}` come from its form, `{me}` is the function's name
//! as a C string, and `{call}` calls the function. After a line that sets `ierr`, an error returns.

/// One specific procedure of a generic name.
pub struct Form {
    pub suffix: &'static str,
    pub fortran_type: &'static str,
    pub value: &'static str,
}

pub struct Rule {
    pub c_type: &'static str,
    /// The parameters that it is for, as `name` or `function.name`. Empty means all of the type.
    pub only: &'static [&'static str],
    /// Parameters whose forms have the same suffixes vary together. Every combination of the others is a procedure.
    pub forms: &'static [Form],
    /// Makes the procedure `bind(C)`, to which gfortran passes a section such as `s%y` itself, and not a copy.
    pub in_place: bool,
    /// What the user passes. Empty hides the parameter.
    pub dummy: &'static str,
    /// Its type in the interface to C.
    pub interface: &'static str,
    pub locals: &'static str,
    pub before: &'static str,
    pub actual: &'static str,
    pub after: &'static str,
}

pub const fn form(suffix: &'static str, fortran_type: &'static str, value: &'static str) -> Form {
    Form { suffix, fortran_type, value }
}

const DATATYPE: &[Form] = &[form("_f08", "type(MPI_Datatype)", "$%MPI_VAL"), form("_int", "integer(c_int)", "$")];
const OP: &[Form] = &[form("_f08", "type(MPI_Op)", "$%MPI_VAL"), form("_int", "integer(c_int)", "$")];
const COUNTS: &[Form] = &[form("_n32", "integer(c_int)", ""), form("_n64", "integer(c_int64_t)", "")];
const SIZES: &[Form] =
    &[form("_s32", "integer(c_int)", "ierr = narrow({me}, c_$, $)"), form("_s64", "integer(c_int64_t)", "$ = c_$")];
const ELEMENTS: &[Form] = &[
    form("_i8", "integer(c_int8_t)", ""),
    form("_i16", "integer(c_int16_t)", ""),
    form("_i32", "integer(c_int32_t)", ""),
    form("_i64", "integer(c_int64_t)", ""),
    form("_r32", "real(c_float)", ""),
    form("_r64", "real(c_double)", ""),
    form("_c32", "complex(c_float_complex)", ""),
    form("_c64", "complex(c_double_complex)", ""),
];

pub const fn rule(c_type: &'static str, dummy: &'static str, interface: &'static str, actual: &'static str) -> Rule {
    Rule { c_type, only: &[], forms: &[], in_place: false, dummy, interface, locals: "", before: "", actual, after: "" }
}

const fn integer(c_type: &'static str) -> Rule {
    rule(c_type, "integer(c_int), intent(in) :: $", "integer(c_int), value :: $", "$")
}

const fn wide(only: &'static [&'static str], forms: &'static [Form], before: &'static str) -> Rule {
    let rule = rule("int64_t", "{type}, intent(in) :: $", "integer(c_int64_t), value :: $", "int($, c_int64_t)");
    Rule { only, forms, before, ..rule }
}

const SIZE_RESULT: Rule = Rule {
    forms: SIZES,
    locals: "integer(c_int64_t) :: c_$",
    after: "{value}",
    ..rule("int64_t *", "{type}, intent(inout) :: $", "integer(c_int64_t) :: $", "c_$")
};

pub const fn list(only: &'static [&'static str], before: &'static str) -> Rule {
    let dummy = "integer(SFPACK_INDEX_KIND), intent(in) :: $(:)";
    Rule { only, before, ..rule("const PetscInt *", dummy, "integer(SFPACK_INDEX_KIND) :: $(*)", "$") }
}

/// Not `contiguous`, for which gfortran copies every assumed-shape array. The module copies only what it must.
const fn buffer(c_type: &'static str, dummy: &'static str, after: &'static str) -> Rule {
    Rule {
        only: &["packed"],
        locals: "type(c_ptr) :: c_$\ninteger(c_int8_t), allocatable, target :: copy_of_$(:)",
        before: "ierr = flatten({me}, $, copy_of_$, c_$)",
        after,
        ..rule(c_type, dummy, "type(c_ptr), value :: $", "c_$")
    }
}

const READ: Rule = buffer("const void *", "type(*), intent(in), target :: $(..)", "");
const WRITTEN: Rule = buffer(
    "void *",
    "type(*), intent(inout), target :: $(..)",
    "if (allocated(copy_of_$)) call copy_section($, copy_of_$, back=.true.)",
);
/// The host cannot copy a strided array that lies on a GPU, so these take only its address.
const DEVICE_ADDRESS: Rule = Rule {
    only: &["device_data", "device_packed"],
    ..rule("void *", "type(c_ptr), intent(in) :: $", "type(c_ptr), value :: $", "$")
};
const FLATTEN_DATA: &str = "ierr = flatten_data({me}, plan, int(count, c_int64_t), '$', $, copy_of_$, c_$)";
const FLATTEN_SIDE: &str = "ierr = flatten_data({me}, $_plan, int($_count, c_int64_t), '$', $, copy_of_$, c_$)";

pub const fn object(c_type: &'static str, dummy: &'static str) -> Rule {
    rule(c_type, dummy, "type(c_ptr), value :: $", "$%handle")
}

pub const fn object_result(c_type: &'static str, dummy: &'static str) -> Rule {
    rule(c_type, dummy, "type(c_ptr) :: $", "$%handle")
}

pub const fn handle(c_type: &'static str, forms: &'static [Form], before: &'static str) -> Rule {
    let rule = rule(c_type, "{type}, intent(in) :: $", "integer(handle_kind), value :: $", "c_$");
    Rule { forms, locals: "integer(handle_kind) :: c_$", before, ..rule }
}

const DATATYPE_TO_C: &str = "ierr = handle_to_c({me}, datatype_class, {value}, c_$)";
const DATATYPE_RESULT: Rule = Rule {
    forms: DATATYPE,
    locals: "integer(handle_kind) :: c_$",
    after: "ierr = datatype_from_c({me}, c_$, {value})",
    ..rule("MPI_Datatype *", "{type}, intent(inout) :: $", "integer(handle_kind) :: $", "c_$")
};

const fn kernel(c_type: &'static str, dummy: &'static str) -> Rule {
    let after = "nullify ($)\nif (c_associated(c_$)) call c_f_procpointer(fortran_kernel(c_$), $)";
    Rule { locals: "type(c_funptr) :: c_$", after, ..rule(c_type, dummy, "type(c_funptr) :: $", "c_$") }
}

/// The first that fits applies. Results are `inout`, because a call that fails leaves them as they were.
pub const RULES: &[Rule] = &[
    Rule {
        only: &["atomic"],
        dummy: "logical, intent(in) :: $",
        actual: "merge(1_c_int, 0_c_int, $)",
        ..integer("int")
    },
    integer("int"),
    integer("PetscMemType"),
    integer("PetscCopyMode"),
    Rule {
        only: &["owned", "matches"],
        locals: "integer(c_int) :: c_$",
        after: "$ = c_$ /= 0",
        ..rule("int *", "logical, intent(inout) :: $", "integer(c_int) :: $", "c_$")
    },
    Rule {
        interface: "integer(SFPACK_INDEX_KIND), value :: $",
        actual: "int($, SFPACK_INDEX_KIND)",
        ..integer("PetscInt")
    },
    Rule {
        locals: "integer(SFPACK_INDEX_KIND) :: c_$",
        after: "ierr = narrow({me}, int(c_$, c_int64_t), $)",
        ..rule("PetscInt *", "integer(c_int), intent(inout) :: $", "integer(SFPACK_INDEX_KIND) :: $", "c_$")
    },
    list(&["offset"], ""),
    list(&["PetscSFPackOptCreate.idx"], "ierr = lists_fit({me}, n, offset, 'offset', $, '$', 0)"),
    list(&["sfpack_opt_create_one_based.idx"], "ierr = lists_fit({me}, n, offset, 'offset', $, '$', 1)"),
    // Counts, sizes and buffers of the datatype functions.
    wide(&["count", "from_count", "to_count", "a_count", "b_count"], COUNTS, ""),
    wide(&["start", "room", "sfpack_plan_list_runs.capacity"], SIZES, ""),
    wide(&["capacity", "length"], SIZES, "ierr = fits({me}, int($, c_int64_t), 'bytes of packed', bytes_in(packed))"),
    Rule { only: &["bytes", "runs", "listed"], ..SIZE_RESULT },
    // It ends at or before `capacity`, which is of the same kind.
    Rule { only: &["position"], before: "c_$ = $", after: "$ = int(c_$, kind($))", ..SIZE_RESULT },
    Rule {
        only: &["lower_bound", "extent", "low", "high"],
        ..rule("int64_t *", "integer(c_int64_t), intent(inout) :: $", "integer(c_int64_t) :: $", "$")
    },
    Rule {
        only: &["offsets", "lengths"],
        before: "ierr = fits({me}, int(capacity, c_int64_t), 'elements of $', size($, kind=c_int64_t))",
        ..rule("int64_t *", "integer(c_int64_t), intent(inout) :: $(:)", "integer(c_int64_t) :: $(*)", "$")
    },
    DEVICE_ADDRESS,
    Rule { c_type: "const void *", ..DEVICE_ADDRESS },
    READ,
    WRITTEN,
    Rule { only: &["data"], before: FLATTEN_DATA, ..READ },
    Rule { only: &["data"], before: FLATTEN_DATA, ..WRITTEN },
    Rule { only: &["from"], before: FLATTEN_SIDE, ..READ },
    Rule { only: &["to"], before: FLATTEN_SIDE, ..WRITTEN },
    // Text: one call measures it, and the next writes it.
    Rule {
        only: &["text"],
        locals: "character(:, c_char), allocatable :: c_text",
        before: "c_text = ''\nierr = {call}\nc_text = repeat(' ', needed)",
        after: "text = c_text(:needed - 1)",
        ..rule("char *", "character(:), allocatable, intent(inout) :: $", "character(kind=c_char) :: $(*)", "c_$")
    },
    Rule { only: &["capacity"], ..rule("size_t", "", "integer(c_size_t), value :: $", "len(c_text, c_size_t)") },
    Rule { only: &["needed"], locals: "integer(c_size_t) :: $", ..rule("size_t *", "", "integer(c_size_t) :: $", "$") },
    rule("size_t *", "integer(SFPACK_SIZE_KIND), intent(inout) :: $", "integer(c_size_t) :: $", "$"),
    // MPI's handles.
    handle("MPI_Datatype", DATATYPE, DATATYPE_TO_C),
    handle("MPI_Op", OP, "ierr = handle_to_c({me}, op_class, {value}, c_$)"),
    Rule { only: &["sfpack_type_free.a"], before: DATATYPE_TO_C, ..DATATYPE_RESULT },
    DATATYPE_RESULT,
    // Links, plans and the cache.
    object("PetscSFPack", "type(PetscSFPack), intent(in) :: $"),
    object_result("PetscSFPack *", "type(PetscSFPack), intent(inout) :: $"),
    object("sfpack_plan", "type(sfpack_plan), intent(in) :: $"),
    object_result("sfpack_plan *", "type(sfpack_plan), intent(inout) :: $"),
    object("PetscSFPackOpt", "type(PetscSFPackOpt), intent(in) :: $"),
    Rule {
        only: &["sfpack_opt_create_one_based.opt"],
        after: "$%base = 1",
        ..object_result("PetscSFPackOpt *", "type(PetscSFPackOpt), intent(inout) :: $")
    },
    Rule { after: "$%base = 0", ..object_result("PetscSFPackOpt *", "type(PetscSFPackOpt), intent(inout) :: $") },
    rule(
        "PetscSFPackCache *",
        "type(PetscSFPackCache), intent(inout), optional :: $",
        "type(PetscSFPackCache), optional :: $",
        "$",
    ),
    // Not contiguous, so that the key of a section is its own address and not that of a copy.
    Rule {
        only: &["rkey", "lkey"],
        in_place: true,
        ..rule(
            "const void *",
            "type(*), intent(in), optional, target :: $(..)",
            "type(c_ptr), value :: $",
            "address($)",
        )
    },
    Rule {
        only: &["stream"],
        ..rule(
            "void *",
            "integer(SFPACK_STREAM_KIND), intent(in) :: $",
            "type(c_ptr), value :: $",
            "transfer($, c_null_ptr)",
        )
    },
    Rule {
        only: &["sfpack_link_get_buffer.buffer"],
        forms: ELEMENTS,
        locals: "type(c_ptr) :: c_$\ninteger(c_size_t) :: width",
        before: "ierr = unit_width({me}, link%handle, int(storage_size($) / 8, c_size_t), width)",
        after: "call c_f_pointer(c_$, $, [width * count])",
        ..rule("void **", "{type}, pointer, intent(inout) :: $(:)", "type(c_ptr) :: $", "c_$")
    },
    // Kernels.
    kernel("PetscSFPackFn *", "procedure(PetscSFPackFn), pointer, intent(inout) :: $"),
    kernel("PetscSFUnpackFn *", "procedure(PetscSFUnpackFn), pointer, intent(inout) :: $"),
    kernel("PetscSFFetchFn *", "procedure(PetscSFFetchFn), pointer, intent(inout) :: $"),
    Rule {
        locals: "type(c_ptr) :: c_$",
        after: "$ = table_from_c(c_$)",
        ..rule("const PetscSFPackOps **", "type(PetscSFPackOps), intent(inout) :: $", "type(c_ptr) :: $", "c_$")
    },
];
