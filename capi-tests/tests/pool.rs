//! The datatype pools, through their header.

use capi_tests::Program;

#[test]
fn pool() {
    Program::pool().run().passes();
}
