/* The example of docs/pool.md moves no data, so its check must complain. */
#include <sfpack_pool.h>
#include <stdio.h>

int main(void) {
  void *buffer;
  int count;
  MPI_Datatype datatype;
  MPI_Init(NULL, NULL);
EXAMPLE_1
  sfpack_pool_destroy_object(&from);
  sfpack_pool_destroy_object(&to);
  sfpack_pool_destroy(&pool);
  MPI_Finalize();
  return !*sfpack_pool_last_error();
}
