# Sets sfpack_version from Cargo.toml.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../Cargo.toml" sfpack_version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" sfpack_version "${sfpack_version}")
