/* The example of docs/datatypes.md adds a face of a grid to itself. */
#include <sfpack.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 6, COLUMNS = 5, CELLS = ROWS * COLUMNS };

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Datatype face;
  MPI_Type_create_subarray(2, (int[]){ROWS, COLUMNS}, (int[]){ROWS, 1}, (int[]){0, 0}, MPI_ORDER_C, MPI_DOUBLE, &face);
  double grid[2 * CELLS];
  int count = 2, wrong = 0;
  for (int i = 0; i < count * CELLS; i++) grid[i] = i + 1;
  EXAMPLE_1
  for (int i = 0; i < count * CELLS; i++) wrong += grid[i] != (i % COLUMNS ? 1 : 2) * (i + 1);
  printf("%d cells are wrong; last error: %s\n", wrong, sfpack_last_error());
  MPI_Type_free(&face);
  MPI_Finalize();
  return wrong || *sfpack_last_error() ? EXIT_FAILURE : EXIT_SUCCESS;
}
