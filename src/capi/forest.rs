//! Making star forests, and asking them questions.

use std::ffi::{c_char, c_int};

use super::arguments::{answer, array, destroy, in_out, input, non_negative, output, write_text};
use super::fence::fence;
use super::types::*;
use crate::error::{Result, ensure, error};
use crate::forest::{self, Forest, Graph, Leaves, Lists, Manner, Remotes, Side};
use crate::mpi::Comm;
use crate::{memory, transport};

/// A star forest: leaves that each refer to one root on some rank. One thread at a time may use it.
pub type sfpack_forest = *mut Forest;

/// The sides of a forest.
pub const SFPACK_SIDE_ROOTS: c_int = 0;
pub const SFPACK_SIDE_LEAVES: c_int = 1;
/// The consecutive tags that sfpack_forest_create_from_lists takes.
pub const SFPACK_FOREST_TAGS: c_int = 4;
const _: () = assert!(SFPACK_FOREST_TAGS == forest::TAGS);

/// A rank with bad arguments still takes part, so that the others do not hang.
///
/// # Safety
/// The header's conventions.
unsafe fn discover<'a>(
    comm: MPI_Comm,
    is_global: bool,
    [root_count, leaf_count]: [PetscInt; 2],
    positions: *const PetscInt,
    remotes: impl FnOnce(usize) -> Result<Remotes<'a>>,
    forest: *mut sfpack_forest,
) -> Result {
    // SAFETY: by the contract.
    unsafe {
        let leaves = output(forest, "forest").and_then(|_| {
            let (root_count, count) =
                (non_negative(root_count, "root_count")?, non_negative(leaf_count, "leaf_count")?);
            Ok(Leaves { root_count, positions: array(positions, count, "positions").ok(), remotes: remotes(count)? })
        });
        let made = Forest::discover(Comm::new(comm)?, is_global, leaves)?;
        answer(forest, "forest", || Ok(Box::into_raw(made)))
    }
}

/// Collective. This rank has root_count roots. Its leaf i is entry positions[i] of a leaf array, or entry i
/// if positions is null, and refers to root indices[i] of rank ranks[i]. A mistake on any rank is an error
/// on all.
#[unsafe(export_name = symbol!("sfpack_forest_create"))]
pub unsafe extern "C" fn sfpack_forest_create(
    comm: MPI_Comm,
    root_count: PetscInt,
    leaf_count: PetscInt,
    positions: *const PetscInt,
    ranks: *const c_int,
    indices: *const PetscInt,
    forest: *mut sfpack_forest,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_create", || unsafe {
        let pairs = |count| {
            Ok(Remotes::Pairs { ranks: array(ranks, count, "ranks")?, indices: array(indices, count, "indices")? })
        };
        discover(comm, false, [root_count, leaf_count], positions, pairs, forest)
    })
}

/// Collective. The same, with indices that count through all ranks' roots in rank order.
#[unsafe(export_name = symbol!("sfpack_forest_create_global"))]
pub unsafe extern "C" fn sfpack_forest_create_global(
    comm: MPI_Comm,
    root_count: PetscInt,
    leaf_count: PetscInt,
    positions: *const PetscInt,
    indices: *const PetscInt,
    forest: *mut sfpack_forest,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_create_global", || unsafe {
        let global = |count| array(indices, count, "indices").map(Remotes::Global);
        discover(comm, true, [root_count, leaf_count], positions, global, forest)
    })
}

pub(super) const ROOT_NAMES: [&str; 4] = ["root_lists", "root_ranks", "root_offsets", "root_indices"];
pub(super) const LEAF_NAMES: [&str; 4] = ["leaf_lists", "leaf_ranks", "leaf_offsets", "leaf_indices"];

/// # Safety
/// The header's conventions.
pub(super) unsafe fn lists<'a>(
    count: c_int,
    ranks: *const c_int,
    offsets: *const PetscInt,
    indices: *const PetscInt,
    names: [&str; 4],
) -> Result<Lists<'a>> {
    let count = non_negative(count, names[0])?;
    // SAFETY: by the contract.
    unsafe {
        let offsets = array(offsets, count + count.min(1), names[2])?;
        let len = offsets.last().map_or(0, |&end| end.max(0) as usize);
        let ranks = array(ranks, count, names[1])?;
        Ok(Lists { ranks, offsets, indices: array(indices, len, names[3])? })
    }
}

/// Makes a forest from lists that already agree, without communication. Rank root_ranks[r] has leaves on our
/// roots root_indices[root_offsets[r] .. root_offsets[r+1]), and rank leaf_ranks[r] owns the roots of our
/// leaves at leaf_indices[leaf_offsets[r] .. leaf_offsets[r+1]). Entry k of a list pairs with entry k of the
/// other rank's. The forest uses comm itself, with SFPACK_FOREST_TAGS tags from tag on.
#[unsafe(export_name = symbol!("sfpack_forest_create_from_lists"))]
pub unsafe extern "C" fn sfpack_forest_create_from_lists(
    comm: MPI_Comm,
    tag: c_int,
    root_count: PetscInt,
    root_lists: c_int,
    root_ranks: *const c_int,
    root_offsets: *const PetscInt,
    root_indices: *const PetscInt,
    leaf_lists: c_int,
    leaf_ranks: *const c_int,
    leaf_offsets: *const PetscInt,
    leaf_indices: *const PetscInt,
    forest: *mut sfpack_forest,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_create_from_lists", || unsafe {
        answer(forest, "forest", || {
            let (comm, root_count) = (Comm::new(comm)?, non_negative(root_count, "root_count")?);
            let roots = lists(root_lists, root_ranks, root_offsets, root_indices, ROOT_NAMES)?;
            let leaves = lists(leaf_lists, leaf_ranks, leaf_offsets, leaf_indices, LEAF_NAMES)?;
            let graph = Graph::from_lists(comm, root_count, roots, leaves, |list| {
                memory::collect(list.iter().copied()).into()
            })?;
            Forest::with_tags(comm, tag, graph, Manner::Own).map(Box::into_raw)
        })
    })
}

/// Gives this rank root_count roots, and moves its edges to other roots without communication. indices has one for
/// each edge of the root side, in the order of sfpack_forest_get_lists. Every operation must have ended.
#[unsafe(export_name = symbol!("sfpack_forest_replace_roots"))]
pub unsafe extern "C" fn sfpack_forest_replace_roots(
    forest: sfpack_forest,
    root_count: PetscInt,
    edge_count: PetscInt,
    indices: *const PetscInt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_replace_roots", || unsafe {
        let indices = array(indices, non_negative(edge_count, "edge_count")?, "indices")?;
        in_out(forest, "forest")?.replace_roots(non_negative(root_count, "root_count")?, indices)
    })
}

/// Frees a forest, which may be null, and nulls *forest. It waits for no other rank, and is safe after
/// MPI_Finalize. An operation that has not ended is PETSC_ERR_ARG_WRONGSTATE.
#[unsafe(export_name = symbol!("sfpack_forest_destroy"))]
pub unsafe extern "C" fn sfpack_forest_destroy(forest: *mut sfpack_forest) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_destroy", || unsafe {
        input(forest, "forest")?.as_ref().map_or(Ok(()), Forest::ensure_idle)?;
        destroy(forest, "forest")
    })
}

/// Collective. Lets the ranks of comm that share a node exchange through shared memory. Each process joins
/// one such group, for good. The first collective creation of a forest on a communicator does this too.
#[unsafe(export_name = symbol!("sfpack_comm_share_memory"))]
pub extern "C" fn sfpack_comm_share_memory(comm: MPI_Comm) -> PetscErrorCode {
    fence("sfpack_comm_share_memory", || transport::share_memory(Comm::new(comm)?))
}

/// Gives the number of leaves, on all ranks, that refer to each of this rank's roots.
#[unsafe(export_name = symbol!("sfpack_forest_get_degrees"))]
pub unsafe extern "C" fn sfpack_forest_get_degrees(forest: sfpack_forest, degrees: *mut PetscInt) -> PetscErrorCode {
    // SAFETY: the header's conventions; there is a degree for each root.
    fence("sfpack_forest_get_degrees", || unsafe {
        let graph = &input(forest, "forest")?.graph;
        graph.roots.ensure_countable()?;
        if graph.root_count > 0 {
            ensure!(!degrees.is_null(), Null, "degrees is null");
            degrees.write_bytes(0, graph.root_count);
            graph.roots.count(std::slice::from_raw_parts_mut(degrees, graph.root_count));
        }
        Ok(())
    })
}

/// # Safety
/// The header's conventions.
unsafe fn side_of<'a>(forest: sfpack_forest, side: c_int) -> Result<&'a Side> {
    // SAFETY: by the contract.
    let graph = &unsafe { input(forest, "forest") }?.graph;
    let side = [&graph.roots, &graph.leaves]
        .get(side as usize)
        .copied()
        .ok_or_else(|| error!(Wrong, "{side} is not a side of a forest"))?;
    side.ensure_countable().map(|()| side)
}

/// Gives the number of ranks that a side, an SFPACK_SIDE_ constant, has edges with, and the number of edges.
#[unsafe(export_name = symbol!("sfpack_forest_get_sizes"))]
pub unsafe extern "C" fn sfpack_forest_get_sizes(
    forest: sfpack_forest,
    side: c_int,
    lists: *mut c_int,
    edges: *mut PetscInt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_get_sizes", || unsafe {
        let (side, lists) = (side_of(forest, side)?, output(lists, "lists")?);
        output(edges, "edges")?.write(side.edges() as PetscInt);
        lists.write(side.lists.len() as c_int);
        Ok(())
    })
}

/// Gives a side as sfpack_forest_create_from_lists takes it, by ascending rank. With the sizes above, the arrays
/// have room for lists ranks, lists + 1 offsets and edges indices.
#[unsafe(export_name = symbol!("sfpack_forest_get_lists"))]
pub unsafe extern "C" fn sfpack_forest_get_lists(
    forest: sfpack_forest,
    side: c_int,
    ranks: *mut c_int,
    offsets: *mut PetscInt,
    indices: *mut PetscInt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions, with arrays of those sizes.
    fence("sfpack_forest_get_lists", || unsafe {
        let (lists, mut done) = (&side_of(forest, side)?.lists, 0);
        ensure!(lists.is_empty() || !ranks.is_null(), Null, "ranks is null");
        ensure!(lists.is_empty() || !indices.is_null(), Null, "indices is null");
        output(offsets, "offsets")?.write(0);
        for (at, list) in lists.iter().enumerate() {
            ranks.add(at).write(list.rank);
            indices.add(done).copy_from_nonoverlapping(list.indices.as_ptr(), list.len());
            done += list.len();
            offsets.add(at + 1).write(done as PetscInt);
        }
        Ok(())
    })
}

/// Describes this rank's lists, their plans and their transports, in lines for people. It writes as snprintf
/// does, and stores the capacity for the whole text in *needed, unless that is null.
#[unsafe(export_name = symbol!("sfpack_forest_describe"))]
pub unsafe extern "C" fn sfpack_forest_describe(
    forest: sfpack_forest,
    text: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_forest_describe", || unsafe { write_text(input(forest, "forest")?, text, capacity, needed) })
}
