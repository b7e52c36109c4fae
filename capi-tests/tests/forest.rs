//! Star forests.

use capi_tests::Program;

#[test]
fn random_graphs() {
    let program = Program::forest();
    for ranks in 1..=3 {
        program.run().ranks(ranks).arg("random").passes();
    }
}
