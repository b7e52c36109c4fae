# Turns the Rust archive INPUT into OUTPUT, whose only global symbols are those that the library SHARED exports.
# Rust's archives expose its whole runtime, which clashes with that of another Rust library in the same program.
cmake_minimum_required(VERSION 3.20)

execute_process(COMMAND "${NM}" --dynamic --defined-only --format=posix "${SHARED}"
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" symbols "${table}")
list(REMOVE_ITEM symbols "")
list(TRANSFORM symbols PREPEND --undefined= OUTPUT_VARIABLE roots)
list(TRANSFORM symbols PREPEND --keep-global-symbol= OUTPUT_VARIABLE globals)

cmake_path(REPLACE_EXTENSION INPUT o OUTPUT_VARIABLE object)
execute_process(COMMAND "${LD}" -r --gc-sections ${roots} -o "${object}" "${INPUT}" COMMAND_ERROR_IS_FATAL ANY)
# Section groups would be merged with the other library's. PETSc 3.18 defines the MPIPetsc_ names too.
execute_process(COMMAND "${OBJCOPY}" ${globals} --wildcard --weaken-symbol=MPIPetsc_* --strip-unneeded
                        --remove-section=.group --remove-section=.llvmbc --remove-section=.llvmcmd "${object}"
                COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${OUTPUT}")
execute_process(COMMAND "${AR}" rcs "${OUTPUT}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
