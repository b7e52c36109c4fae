/* Tests a function that takes datatypes, here MPI_Sendrecv, on every pair of named layouts. */
#include <sfpack_pool.h>
#include <stdio.h>

enum { ELEMENTS = 360 };

static void require(int code) {
  if (code == 0) return;
  fprintf(stderr, "%s\n", sfpack_pool_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void send_to_self(sfpack_pool_object from, sfpack_pool_object to) {
  void *send, *receive;
  int send_count, receive_count;
  MPI_Datatype send_type, receive_type;
  require(sfpack_pool_get_data(from, &send, &send_count, &send_type));
  require(sfpack_pool_get_data(to, &receive, &receive_count, &receive_type));
  MPI_Sendrecv(send, send_count, send_type, 0, 0, receive, receive_count, receive_type, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  sfpack_pool pool;
  require(sfpack_pool_create(MPI_DOUBLE, ELEMENTS, &pool));
  int pairs = 0;
  for (int i = 0; sfpack_pool_layout_name(i); i++) {
    sfpack_pool_object from, to;
    require(sfpack_pool_create_object(pool, sfpack_pool_layout_name(i), &from));
    require(sfpack_pool_fill(from, 0, 1, ELEMENTS));
    for (int j = 0; sfpack_pool_layout_name(j); j++, pairs++) {
      require(sfpack_pool_create_object(pool, sfpack_pool_layout_name(j), &to));
      send_to_self(from, to);
      require(sfpack_pool_check(to, 0, 1, ELEMENTS, NULL));
      require(sfpack_pool_destroy_object(&to));
    }
    require(sfpack_pool_destroy_object(&from));
  }
  require(sfpack_pool_destroy(&pool));
  printf("%d pairs of layouts are right\n", pairs);
  return MPI_Finalize();
}
