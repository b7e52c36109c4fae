//! The rules for the parameters of star forests. They come before those of `rules.rs`, which explains them.

use crate::rules::{Form, Rule, form, handle, list, object, object_result, rule};

const COMM: &[Form] = &[form("_f08", "type(MPI_Comm)", "$%MPI_VAL"), form("_int", "integer(c_int)", "$")];

const fn ranks(only: &'static [&'static str], before: &'static str) -> Rule {
    Rule { only, before, ..rule("const int *", "integer(c_int), intent(in) :: $(:)", "integer(c_int) :: $(*)", "$") }
}

const fn list_result(only: &'static [&'static str], before: &'static str) -> Rule {
    Rule { c_type: "PetscInt *", dummy: "integer(SFPACK_INDEX_KIND), intent(inout) :: $(:)", ..list(only, before) }
}

/// The library keeps the address, so it is never that of a copy. `inout` keeps out expressions and vector subscripts.
const fn lent(c_type: &'static str) -> Rule {
    Rule {
        only: &["roots", "leaves", "fetched", "gathered"],
        in_place: true,
        locals: "type(c_ptr) :: c_$",
        before: "ierr = lend({me}, forest, c_unit, $_part, $, c_$)",
        ..rule(c_type, "type(*), intent(inout), target, asynchronous :: $(..)", "type(c_ptr), value :: $", "c_$")
    }
}

/// An End only names the arrays that its Begin has checked.
const fn named(c_type: &'static str) -> Rule {
    const IN_ENDS: &[&str] = &[
        "sfpack_forest_bcast_end.roots",
        "sfpack_forest_bcast_end.leaves",
        "sfpack_forest_reduce_end.roots",
        "sfpack_forest_reduce_end.leaves",
        "sfpack_forest_fetch_end.roots",
        "sfpack_forest_fetch_end.leaves",
        "sfpack_forest_fetch_end.fetched",
        "sfpack_forest_gather_end.leaves",
        "sfpack_forest_gather_end.gathered",
        "sfpack_forest_scatter_end.leaves",
        "sfpack_forest_scatter_end.gathered",
    ];
    Rule { only: IN_ENDS, before: "c_$ = lent_address($, bytes_in($))", ..lent(c_type) }
}

pub const RULES: &[Rule] = &[
    handle("MPI_Comm", COMM, "ierr = handle_to_c({me}, comm_class, {value}, c_$)"),
    object("sfpack_forest", "type(sfpack_forest), intent(in) :: $"),
    object_result("sfpack_forest *", "type(sfpack_forest), intent(inout) :: $"),
    named("const void *"),
    named("void *"),
    lent("const void *"),
    lent("void *"),
    // The collective creations.
    Rule {
        dummy: "integer(SFPACK_INDEX_KIND), intent(in), optional :: $(:)",
        interface: "integer(SFPACK_INDEX_KIND), optional :: $(*)",
        ..list(&["positions"], "")
    },
    ranks(&["ranks"], ""),
    list(&["sfpack_forest_create.indices"], "ierr = leaves_fit({me}, c_comm, leaf_count, positions, $, ranks)"),
    list(&["sfpack_forest_create_global.indices"], "ierr = leaves_fit({me}, c_comm, leaf_count, positions, $)"),
    // Ready lists.
    ranks(&["root_ranks"], "ierr = fits({me}, int(root_lists, c_int64_t), 'elements of $', size($, kind=c_int64_t))"),
    ranks(&["leaf_ranks"], "ierr = fits({me}, int(leaf_lists, c_int64_t), 'elements of $', size($, kind=c_int64_t))"),
    list(&["root_offsets", "leaf_offsets"], ""),
    list(&["root_indices"], "ierr = lists_fit({me}, root_lists, root_offsets, 'root_offsets', $, '$', 0)"),
    list(&["leaf_indices"], "ierr = lists_fit({me}, leaf_lists, leaf_offsets, 'leaf_offsets', $, '$', 0)"),
    list(
        &["sfpack_forest_replace_roots.indices"],
        "ierr = fits({me}, int(edge_count, c_int64_t), 'elements of $', size($, kind=c_int64_t))",
    ),
    // Queries.
    Rule { only: &["lists"], ..rule("int *", "integer(c_int), intent(inout) :: $", "integer(c_int) :: $", "$") },
    Rule { c_type: "int *", dummy: "integer(c_int), intent(inout) :: $(:)", ..ranks(&["ranks"], "") },
    list_result(&["degrees"], "ierr = fits({me}, roots_of(forest%handle), 'elements of $', size($, kind=c_int64_t))"),
    list_result(&["offsets"], ""),
    list_result(&["indices"], "ierr = side_fits({me}, forest, side, ranks, offsets, $)"),
];
