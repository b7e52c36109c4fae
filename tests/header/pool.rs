//! `include/sfpack_pool.h`.

use std::path::Path;

fn generate(root: &Path) -> String {
    let mut config = crate::config();
    let handles = [("Pool", "struct _n_sfpack_pool"), ("Object", "struct _n_sfpack_pool_object")];
    config.export.rename = handles.map(|(ours, tag)| (ours.to_owned(), tag.to_owned())).into();
    let declarations = crate::declarations(config, &root.join("pool/src/capi/mod.rs"));
    let tag = crate::built_for("sfpack_pool", "another MPI");
    format!(
        "{}\n{declarations}\n#define SFPACK_POOL_SYMBOL(name) name\n{tag}\n#endif\n",
        include_str!("pool_preamble.h")
    )
}

#[test]
fn committed_header_is_current() {
    crate::assert_current("include/sfpack_pool.h", generate);
}
