/* If the linker misses this symbol, the library was built for {mistake}. */
#if defined(OPEN_MPI)
#define {NAME}_BUILT_FOR {NAME}_SYMBOL({name}_built_for_open_mpi)
#elif defined(MPICH_VERSION)
#define {NAME}_BUILT_FOR {NAME}_SYMBOL({name}_built_for_mpich)
#else
#define {NAME}_BUILT_FOR {NAME}_SYMBOL({name}_built_for_other_mpi)
#endif
#ifdef __cplusplus
extern "C" const char {NAME}_BUILT_FOR;
#else
extern const char {NAME}_BUILT_FOR;
#endif
#ifdef __GNUC__
__attribute__((used)) static const char *const {name}_required_build = &{NAME}_BUILT_FOR;
#endif
