/* Corners of point-to-point calls, on two ranks. Rank 0 checks what the standard fixes, and prints what is up to the
 * MPI, for comparison with a run without the preload. The argument names the part to run. */
#include <dlfcn.h>
#include <pthread.h>

#include "check.h"

/* Every other int of an array: the longer message takes a rendezvous. */
enum { SHORT = 600, LONG = 100000, UNTOUCHED = -7 };

static int rank;
static MPI_Comm comm;
static MPI_Datatype alternate;

static int *array(int count, int first) {
  int *values = malloc(2 * (size_t)count * sizeof *values);
  for (int i = 0; i < 2 * count; i++) values[i] = first < 0 || i % 2 ? UNTOUCHED : first + i / 2;
  return values;
}

/* Frees an array of `count`, which must hold just `arrived` values from `first` on. */
static void expect(int *values, int count, int first, int arrived) {
  for (int i = 0; i < 2 * count; i++) CHECK(values[i] == (i % 2 || i / 2 >= arrived ? UNTOUCHED : first + i / 2));
  free(values);
}

static void send(int count, int first, int tag) {
  int *values = array(count, first);
  MPI_Ssend(values, count, alternate, 0, tag, comm);
  free(values);
}

static MPI_Datatype every(int stride) {
  MPI_Datatype type;
  int data[8] = {0};
  MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &type);
  MPI_Type_commit(&type);
  ripen(data, 2, type);
  return type;
}

static int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

static void short_messages(int n) {
  for (int arrived = 0; arrived <= n; arrived += n / 2 - 1) {
    if (rank) {
      send(arrived, 5, 9);
      continue;
    }
    int *values = array(n, -1), count, elements;
    MPI_Status probed, status = {.MPI_ERROR = 77};
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &probed);
    MPI_Get_count(&probed, alternate, &count);
    CHECK(count == arrived);
    MPI_Recv(values, n, alternate, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status);
    MPI_Get_count(&status, alternate, &count);
    MPI_Get_elements(&status, alternate, &elements);
    CHECK(count == arrived && elements == arrived && status.MPI_SOURCE == 1 && status.MPI_TAG == 9);
    printf("error field %d\n", status.MPI_ERROR);
    expect(values, n, 5, arrived);
  }
}

static void null_process(int n) {
  int *values = array(n, -1), count;
  MPI_Status status;
  MPI_Request requests[2];
  MPI_Sendrecv(values, n, alternate, MPI_PROC_NULL, 0, values + 1, n, alternate, MPI_PROC_NULL, 0, comm, &status);
  MPI_Get_count(&status, alternate, &count);
  CHECK(count == 0 && status.MPI_SOURCE == MPI_PROC_NULL);
  MPI_Isend(values, n, alternate, MPI_PROC_NULL, 0, comm, &requests[0]);
  MPI_Irecv(values, n, alternate, MPI_PROC_NULL, 0, comm, &requests[1]);
  MPI_Waitall(2, requests, NO_STATUSES);
  expect(values, n, 0, 0);
}

/* One receive is too short, beside one that is right. What the short one then holds is up to the MPI. */
static void truncation(int n) {
  for (int way = 0; way < 4; way++) {
    if (rank) {
      send(n, 1, 0);
      send(8 * n, 2, 1);
      continue;
    }
    int *good = array(n, -1), *cut = array(8 * n, -1), code, arrived = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2] = {{0}};
    MPI_Irecv(good, n, alternate, 1, 0, comm, &requests[0]);
    if (way == 0) code = MPI_Recv(cut, n, alternate, 1, 1, comm, MPI_STATUS_IGNORE);
    else MPI_Irecv(cut, n, alternate, 1, 1, comm, &requests[1]);
    if (way == 1) code = MPI_Wait(&requests[1], statuses);
    if (way >= 2) code = MPI_Waitall(2, requests, way == 2 ? statuses : NO_STATUSES);
    CHECK(class_of(code) == (way < 2 ? MPI_ERR_TRUNCATE : MPI_ERR_IN_STATUS));
    CHECK(way != 2 || class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    expect(good, n, 1, n);
    while (arrived < n && cut[2 * arrived] != UNTOUCHED) arrived++;
#if MPI_VERSION < 5 /* MPICH 5 writes all or nothing, as its protocol has it. */
    printf("%d of a long message\n", arrived);
#endif
    expect(cut, 8 * n, 2, arrived);
  }
}

static void cancelling(int n) {
  if (rank) {
    MPI_Barrier(comm);
    send(n, 3, 0);
    MPI_Barrier(comm);
    return;
  }
  int *unwanted = array(n, -1), *late = array(n, -1), is_cancelled;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(unwanted, n, alternate, 1, 0, comm, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &is_cancelled);
  CHECK(is_cancelled);
  MPI_Irecv(late, n, alternate, 1, 0, comm, &request);
  MPI_Barrier(comm);
  MPI_Barrier(comm);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &is_cancelled);
  CHECK(!is_cancelled);
  expect(unwanted, n, 0, 0);
  expect(late, n, 3, n);
}

/* Staged and plain messages on one tag keep their order, in one array of requests. Short sends share a handle. */
static void mixing(int n) {
  enum { MESSAGES = 20 };
  MPI_Request requests[MESSAGES + 1];
  int *arrays[MESSAGES], plain[MESSAGES];
  for (int i = 0; i < MESSAGES; i++) {
    arrays[i] = array(n / 4, rank ? i : -1);
    plain[i] = rank ? i : -1;
    void *data = i % 3 ? arrays[i] : &plain[i];
    const MPI_Datatype type = i % 3 ? alternate : MPI_INT;
    if (rank) MPI_Isend(data, i % 3 ? n / 4 : 1, type, 0, 0, comm, &requests[i]);
    else MPI_Irecv(data, i % 3 ? n / 4 : 1, type, 1, 0, comm, &requests[i]);
  }
  requests[MESSAGES] = MPI_REQUEST_NULL;
  for (int i = MESSAGES - 1; i > 0; i -= 4) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  MPI_Waitall(MESSAGES + 1, requests, NO_STATUSES);
  for (int i = 0; i < MESSAGES; i++) {
    CHECK(i % 3 || plain[i] == i);
    expect(arrays[i], n / 4, i, rank || i % 3 ? n / 4 : 0);
  }
}

/* The type goes while its messages are under way, and another gets its handle. */
static void freed_types(int n) {
  MPI_Datatype type = every(2);
  MPI_Request request;
  int *values = array(n, rank ? 4 : -1), packed[2], data[] = {0, 1, 2, 3};
  if (rank) MPI_Isend(values, n, type, 0, 0, comm, &request);
  else MPI_Irecv(values, n, type, 1, 0, comm, &request);
  MPI_Type_free(&type);
  type = every(3);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect(values, n, 4, n);
  MPI_Pack(data, 2, type, packed, sizeof packed, &(int){0}, comm);
  CHECK(packed[0] == 0 && packed[1] == 3);
  MPI_Type_free(&type);
}

static void freed_sends(int n) {
  enum { MESSAGES = 30 };
  int *arrays[MESSAGES];
  for (int i = 0; i < MESSAGES; i++) {
    MPI_Request request;
    arrays[i] = array(n, rank ? i : -1);
    if (rank) MPI_Isend(arrays[i], n, alternate, 0, 0, comm, &request), MPI_Request_free(&request);
  }
  MPI_Barrier(comm);
  for (int i = 0; i < MESSAGES && !rank; i++) MPI_Recv(arrays[i], n, alternate, 1, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  for (int i = 0; i < MESSAGES; i++) expect(arrays[i], n, i, n);
}

/* A call that the preload does not define, which tells rank 0 that rank 1 has come this far. */
static void meet_unseen(void) { MPI_Allgather(&rank, 1, MPI_INT, (int[2]){0}, 1, MPI_INT, MPI_COMM_WORLD); }

/* Tag 0 has matched when it is freed, tag 1 has not, and tag 2 was cancelled. The type goes too. */
static void freed_receives(int n) {
  int *arrays[] = {array(n, -1), array(n, -1), array(n, -1), array(n, -1)};
  MPI_Datatype type = every(2);
  MPI_Request requests[3];
  for (int tag = 0; tag < 3 && !rank; tag++) MPI_Irecv(arrays[tag], n, type, 1, tag, comm, &requests[tag]);
  MPI_Type_free(&type);
  if (rank) send(n, 10, 0);
  meet_unseen();
  if (!rank) MPI_Cancel(&requests[2]);
  for (int tag = 0; tag < 3 && !rank; tag++) MPI_Request_free(&requests[tag]);
  meet_unseen();
  if (rank) send(n, 11, 1);
  meet_unseen();
  for (int tag = 0; tag < 2; tag++) expect(arrays[tag], n, 10 + tag, rank ? 0 : n);
  if (rank) send(n, 12, 2);
  else MPI_Recv(arrays[3], n, alternate, 1, 2, comm, MPI_STATUS_IGNORE);
  expect(arrays[2], n, 0, 0);
  expect(arrays[3], n, 12, rank ? 0 : n);
}

/* The first of two receives that match the same messages is freed, and must still get the first. */
static void freed_before_another(int n) {
  int *first = array(n, -1), *second = array(n, -1);
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  if (!rank) {
    MPI_Irecv(first, n, alternate, 1, 0, comm, &requests[0]);
    MPI_Irecv(second, n, alternate, MPI_ANY_SOURCE, 0, comm, &requests[1]);
    MPI_Request_free(&requests[0]);
  }
  MPI_Barrier(comm);
  if (rank) send(n, 1, 0);
  MPI_Barrier(comm);
  expect(first, n, 1, rank ? 0 : n);
  if (rank) send(n, 2, 0);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  expect(second, n, 2, rank ? 0 : n);
}

static int handled;
static void count_error(MPI_Comm *where, int *code, ...) { (void)where, (void)code, handled++; }

static void mistakes(int n) {
  int *values = array(n, 0), *packed = array(n, -1), size = n * (int)sizeof(int), position = 4, codes[12], *code = codes;
  MPI_Datatype uncommitted;
  MPI_Errhandler handler;
  MPI_Request request;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Type_vector(n, 1, 2, MPI_INT, &uncommitted);
  for (int use = 0; use < 24; use++) *code = MPI_Pack(values, 1, uncommitted, packed, size, &(int){0}, comm);
  *++code = MPI_Pack(values, n, alternate, packed, size, &position, comm);
  *++code = MPI_Pack(values, -1, alternate, packed, size, &position, comm);
  *++code = MPI_Pack(values, n, alternate, packed, size, NULL, comm);
  *++code = MPI_Pack(values, n, alternate, packed, size, &(int){0}, MPI_COMM_NULL);
  *++code = MPI_Send(values, n, alternate, 5, 0, comm);
  *++code = MPI_Isend(values, n, alternate, 0, -5, comm, &request);
  *++code = MPI_Irecv(values, n, alternate, 5, 0, comm, &request);
  *++code = MPI_Recv(values, n, MPI_DATATYPE_NULL, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Status stale;
  MPI_Status_set_elements(&stale, MPI_INT, n);
  MPI_Status_set_cancelled(&stale, 0);
  *++code = MPI_Recv(values, n, alternate, 5, 0, comm, &stale);
  for (int *at = codes; at <= code && !rank; at++) printf("class %d\n", class_of(*at));
  if (!rank) printf("%d handled, position %d\n", handled, position);
  expect(values, n, 0, n);
  free(packed);
  MPI_Type_free(&uncommitted);
  MPI_Errhandler_free(&handler);
}

static void packing(int n) {
  int *values = array(n, 0), *halves[] = {array(n, -1), array(n, -1)}, *packed = array(n, -1), position = 0;
  MPI_Pack(values, n, alternate, packed, n * 4, &position, comm);
  position = 0;
  for (int half = 0; half < 2; half++) MPI_Unpack(packed, n * 4, &position, halves[half], n / 2, alternate, comm);
  CHECK(position == n * 4);
  for (int half = 0; half < 2; half++) expect(halves[half], n, half * n / 2, n / 2);

  /* Open MPI runs this type forwards. */
  MPI_Datatype backwards;
  char letters[] = "abcdefghijklmnopqrstuvwxyz", text[9] = "";
  MPI_Type_vector(8, 1, -1, MPI_CHAR, &backwards);
  MPI_Type_commit(&backwards);
  ripen(letters + 10, 1, backwards);
  MPI_Pack(letters + 10, 1, backwards, text, 8, &(int){0}, comm);
  if (!rank) puts(text);
  MPI_Type_free(&backwards);
  free(values);
  free(packed);
}

static void absolute_addresses(int n) {
  int *arrays[] = {array(n, rank ? 1 : -1), array(n, rank ? 2 : -1)};
  MPI_Aint addresses[2];
  MPI_Datatype type;
  for (int i = 0; i < 2; i++) MPI_Get_address(arrays[i], &addresses[i]);
  MPI_Type_create_hindexed_block(2, n, addresses, alternate, &type);
  MPI_Type_commit(&type);
  for (int use = 0; use < 24; use++) {
    for (int i = 0; i < n && !rank; i++) arrays[0][2 * i] = arrays[1][2 * i] = 0;
    if (rank) MPI_Send(MPI_BOTTOM, 1, type, 0, 0, comm);
    else MPI_Recv(MPI_BOTTOM, 1, type, 1, 0, comm, MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < 2; i++) expect(arrays[i], n, 1 + i, n);
  MPI_Type_free(&type);
}

/* More is under way at once than staging may hold. */
static void flood(int n) {
  enum { MESSAGES = 300 };
  MPI_Request requests[MESSAGES];
  int *values = array(n, rank ? 6 : -1);
  for (int i = 0; i < MESSAGES && rank; i++) MPI_Issend(values, n, alternate, 0, 0, comm, &requests[i]);
  MPI_Barrier(comm);
  if (rank) MPI_Waitall(MESSAGES, requests, NO_STATUSES);
  for (int i = 0; i < MESSAGES && !rank; i++) MPI_Recv(values, n, alternate, 1, 0, comm, MPI_STATUS_IGNORE);
  expect(values, n, 6, n);
}

static void *exchange_on_a_tag(void *argument) {
  const int tag = (int)(size_t)argument;
  MPI_Datatype own = every(2);
  for (int round = 0; round < 60; round++) {
    const int n = SHORT + round % 5;
    int *from = array(n, tag + round), *to = array(n, -1), is_done = 0;
    MPI_Request requests[2];
    MPI_Irecv(to, n, own, 1 - rank, tag, comm, &requests[0]);
    MPI_Isend(from, n, alternate, 1 - rank, tag, comm, &requests[1]);
    while (!is_done) MPI_Testall(2, requests, &is_done, NO_STATUSES), sched_yield();
    expect(to, n, tag + round, n);
    free(from);
  }
  MPI_Type_free(&own);
  return NULL;
}

static void threads(int n) {
  pthread_t ids[4];
  for (int t = 0; t < LENGTH(ids); t++) pthread_create(&ids[t], NULL, exchange_on_a_tag, (void *)(size_t)(n % 999 + t));
  for (int t = 0; t < LENGTH(ids); t++) pthread_join(ids[t], NULL);
}

static void others(int n) {
  int *from = array(2 * n, 0), *to = array(2 * n, -1), counts[] = {n, n}, offsets[] = {0, 8 * n};
  const MPI_Datatype types[] = {alternate, alternate};
  MPI_Request request;
  MPI_Alltoallw(from, counts, offsets, types, to, counts, offsets, types, comm);
  MPI_Send_init(from, n, alternate, 0, 0, comm, &request);
  MPI_Request_free(&request);
  CHECK(to[2 * n] == rank * n);
  free(from);
  free(to);
}

/* The program opens the library in $GPU_RUNTIME only now. It takes the array of `device_memory` for a GPU's. */
static void late_gpu(int n) {
  void *runtime = dlopen(getenv("GPU_RUNTIME"), RTLD_NOW);
  CHECK(runtime);
  int *device = dlsym(runtime, "device_memory"), *host = array(n, 0), *packed = array(n, -1);
  MPI_Pack(host, SHORT, alternate, packed, 4 * SHORT, &(int){0}, comm);
  MPI_Pack(device, SHORT, alternate, packed, 4 * SHORT, &(int){0}, comm);
  MPI_Unpack(device, 4 * SHORT, &(int){0}, host, SHORT, alternate, comm);
  MPI_Sendrecv(device, SHORT, alternate, 0, 0, packed, SHORT, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  free(host);
  free(packed);
}

/* Each runs on short and then on long messages, or on one length if the preload stages it only once. */
static const struct {
  const char *name;
  void (*run)(int n);
  int only;
} PARTS[] = {{"short-messages", short_messages, 0},
             {"null-process", null_process, 0},
             {"truncation", truncation, 0},
             {"cancelling", cancelling, 0},
             {"mixing", mixing, 0},
             {"freed-types", freed_types, 0},
             {"freed-sends", freed_sends, 0},
             {"freed-receives", freed_receives, SHORT},
             {"freed-long-receives", freed_receives, LONG},
             {"freed-before-another", freed_before_another, SHORT},
             {"mistakes", mistakes, SHORT},
             {"packing", packing, 0},
             {"absolute-addresses", absolute_addresses, 0},
             {"flood", flood, LONG},
             {"threads", threads, SHORT},
             {"others", others, SHORT},
             {"late-gpu", late_gpu, SHORT}};

int main(int argc, char **argv) {
  const int wanted = strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  int level, part = 0;
  MPI_Init_thread(&argc, &argv, wanted, &level);
  CHECK(level >= wanted);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm, &rank);
  alternate = every(2);
  while (strcmp(PARTS[part].name, argv[1])) part++;
  if (!PARTS[part].only) PARTS[part].run(SHORT);
  PARTS[part].run(PARTS[part].only ? PARTS[part].only : LONG);
  MPI_Type_free(&alternate);
  MPI_Comm_free(&comm);
  return MPI_Finalize();
}
