/* Moves pool objects between two ranks, or packs them, through the call that the first argument names. Each rank
 * prints the number of its calls with a datatype. */
#include "objects.h"

enum { USES = 3 };

static int rank, peer;
static const char *call;

static bool is(const char *name) { return !strcmp(call, name); }

#define DATA(object) (object).buffer, (object).count, (object).type
#define PEER peer, 0, MPI_COMM_WORLD

static void pack_and_unpack(Object from, Object to) {
  int size;
  MPI_Pack_size(from.count, from.type, MPI_COMM_WORLD, &size);
  char *packed = malloc((size_t)size + 3);
  MPI_Count ends[2] = {3, 3};
#if MPI_VERSION >= 4
  if (is("Pack_c")) {
    MPI_Pack_c(DATA(from), packed, size + 3, &ends[0], MPI_COMM_WORLD);
    MPI_Unpack_c(packed, ends[0], &ends[1], DATA(to), MPI_COMM_WORLD);
  }
#endif
  if (is("Pack")) {
    int positions[2] = {3, 3};
    MPI_Pack(DATA(from), packed, size + 3, &positions[0], MPI_COMM_WORLD);
    MPI_Unpack(packed, positions[0], &positions[1], DATA(to), MPI_COMM_WORLD);
    ends[0] = positions[0], ends[1] = positions[1];
  }
  MPI_Type_size(from.type, &size);
  CHECK(ends[0] == 3 + size * from.count && ends[1] == ends[0]);
  free(packed);
}

/* Finishes both requests in the way that the call names. */
static void finish(MPI_Request requests[2]) {
  int flag = 0, index, done, indices[2];
  MPI_Status statuses[2];
  for (int left = 2; left;) {
    if (is("Waitall")) MPI_Waitall(2, requests, NO_STATUSES);
    else if (is("Testall")) MPI_Testall(2, requests, &flag, statuses);
    else if (is("Waitany")) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    else if (is("Testany")) MPI_Testany(2, requests, &index, &flag, statuses);
    else if (is("Waitsome")) MPI_Waitsome(2, requests, &done, indices, statuses);
    else if (is("Testsome")) MPI_Testsome(2, requests, &done, indices, NO_STATUSES);
    else if (is("Test")) MPI_Test(&requests[left - 1], &flag, MPI_STATUS_IGNORE);
    else MPI_Wait(&requests[left - 1], statuses);
    left = 0;
    for (int i = 0; i < 2; i++) left = requests[i] == MPI_REQUEST_NULL ? left : i + 1;
  }
}

/* Whether the call says that the second request is complete, without freeing it. */
static bool peek(MPI_Request requests[2]) {
  int flag = 0;
#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
  int index, done, indices[2];
  MPI_Status statuses[2];
  MPI_Request last[2] = {MPI_REQUEST_NULL, requests[1]};
  if (is("Request_get_status_all")) MPI_Request_get_status_all(2, requests, &flag, NO_STATUSES);
  if (is("Request_get_status_any")) MPI_Request_get_status_any(2, last, &index, &flag, statuses);
  if (is("Request_get_status_some")) MPI_Request_get_status_some(2, last, &done, indices, statuses), flag = done;
#endif
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40300000
  if (is("Request_is_complete")) {
    MPI_Iprobe(peer, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    flag = MPIX_Request_is_complete(requests[1]);
  }
#endif
  if (is("Request_get_status")) MPI_Request_get_status(requests[1], &flag, MPI_STATUS_IGNORE);
  return flag;
}

static void exchange(Object from, Object to, MPI_Request requests[2]) {
#if MPI_VERSION >= 4
  if (is("Sendrecv_c")) {
    MPI_Sendrecv_c(DATA(from), peer, 0, DATA(to), PEER, MPI_STATUS_IGNORE);
    return;
  } else if (is("Isend_c")) {
    MPI_Isend_c(DATA(from), PEER, &requests[0]);
    MPI_Recv_c(DATA(to), PEER, MPI_STATUS_IGNORE);
    return;
  } else if (is("Send_c")) {
    MPI_Irecv_c(DATA(to), PEER, &requests[1]);
    MPI_Send_c(DATA(from), PEER);
    return;
  }
#endif
  if (is("Sendrecv")) {
    MPI_Sendrecv(DATA(from), peer, 0, DATA(to), PEER, MPI_STATUS_IGNORE);
  } else if (is("Recv")) {
    MPI_Isend(DATA(from), PEER, &requests[0]);
    MPI_Recv(DATA(to), PEER, MPI_STATUS_IGNORE);
  } else {
    MPI_Irecv(DATA(to), PEER, &requests[1]);
    if (is("Rsend") || is("Irsend")) MPI_Barrier(MPI_COMM_WORLD);
    if (is("Send")) MPI_Send(DATA(from), PEER);
    else if (is("Ssend")) MPI_Ssend(DATA(from), PEER);
    else if (is("Rsend")) MPI_Rsend(DATA(from), PEER);
    else if (is("Bsend")) MPI_Bsend(DATA(from), PEER);
    else if (is("Issend")) MPI_Issend(DATA(from), PEER, &requests[0]);
    else if (is("Irsend")) MPI_Irsend(DATA(from), PEER, &requests[0]);
    else if (is("Ibsend")) MPI_Ibsend(DATA(from), PEER, &requests[0]);
    else MPI_Isend(DATA(from), PEER, &requests[0]);
  }
}

static void move(Object from, Object to, int start, int64_t elements) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  CHECK(!sfpack_pool_fill(from.handle, start, STEP, elements) && !sfpack_pool_fill(to.handle, 0, 0, 0));
  if (!strncmp(call, "Pack", 4)) pack_and_unpack(from, to);
  else exchange(from, to, requests);
  if (!strncmp(call, "Request_", 8)) {
    while (!peek(requests)) continue;
    /* The data is there now, and the wait must not bring it again. */
    expect_values(to, start, elements);
    CHECK(!sfpack_pool_fill(to.handle, ++start, STEP, elements));
  }
  finish(requests);
  expect_values(to, start, elements);
}

int main(int argc, char **argv) {
  static char attached[8 << 20];
  MPI_Init(&argc, &argv);
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  peer = 1 - rank;
  const struct {
    int64_t members, counts[3];
    MPI_Datatype basics[3];
  } signatures[] = {{1, {120}, {MPI_SHORT}}, {1, {6000}, {MPI_DOUBLE}}, {3, {1500, 7, 900}, {MPI_INT, MPI_CHAR, MPI_DOUBLE}}};

  call = argv[1];
  /* Each call gets other random layouts. */
  int layout = 0, calls = 0;
  for (const char *letter = call; *letter; letter++) layout += 100 * *letter;
  for (int s = 0; s < LENGTH(signatures); s++) {
    const int64_t *counts = signatures[s].counts;
    sfpack_pool pool;
    CHECK(!sfpack_pool_create_struct(signatures[s].members, signatures[s].basics, counts, &pool));
    for (int pair = 0; pair < 46; pair++, layout++) {
      Object from = object_of(pool, layout + rank), to = object_of(pool, 7 * layout + 3 * rank);
      for (int use = 0; use < USES; use++, calls += 2) move(from, to, use, counts[0] + counts[1] + counts[2]);
      CHECK(!sfpack_pool_destroy_object(&from.handle) && !sfpack_pool_destroy_object(&to.handle));
    }
    CHECK(!sfpack_pool_destroy(&pool));
  }
  printf("%d\n", calls);
  return MPI_Finalize();
}
