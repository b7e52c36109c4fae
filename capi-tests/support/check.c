#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support.h"

enum { FAILURES_SHOWN = 25, SECONDS_ALLOWED = 300 };

static atomic_long passes, failures;
/* Where failures go: stderr, also while that is being captured. */
static int report = STDERR_FILENO;

void check_passed(void) { passes++; }

void check_failed(const char *file, int line, const char *format, ...) {
  if (failures++ >= FAILURES_SHOWN) return;
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dprintf(report, "%s:%d: %s\n", strrchr(file, '/') + 1, line, text);
}

void call_failed(PetscErrorCode code, const char *call, const char *file, int line) {
  check_failed(file, line, "%s gave %d: %s", call, (int)code, sfpack_last_error());
  exit(EXIT_FAILURE);
}

static _Thread_local char stale_message[256];

/* Leaves a message that no test expects, so that a call which sets none is caught. */
void forget_last_error(void) {
  PetscSFPackOpt plan;
  PetscSFPackOptCreate(-987654, (PetscInt[]){0}, (PetscInt[]){0}, &plan);
  snprintf(stale_message, sizeof stale_message, "%s", sfpack_last_error());
}

void check_refusal(PetscErrorCode code, PetscErrorCode wanted, const char *words, const char *call, const char *file,
                   int line) {
  /* The words must be in the cause, not in the function's name before it. */
  const char *message = sfpack_last_error(), *cause = strchr(message, ':');
  if (code != wanted) {
    check_failed(file, line, "%s gave %d, not %d: %s", call, (int)code, (int)wanted, code ? message : "");
  } else if (!strcmp(message, stale_message) || !cause || !strstr(cause, words)) {
    check_failed(file, line, "%s left the message \"%s\", not a new one with \"%s\"", call, message, words);
  } else {
    check_passed();
  }
}

void skip(const char *what, const char *why) { printf("skipped: %s (%s)\n", what, why); }

static FILE *captured;
static int real_stdout;

void begin_silence(void) {
  fflush(NULL);
  real_stdout = dup(STDOUT_FILENO);
  report = dup(STDERR_FILENO);
  captured = tmpfile();
  CHECK(dup2(fileno(captured), STDOUT_FILENO) >= 0 && dup2(fileno(captured), STDERR_FILENO) >= 0);
}

void end_silence(void) {
  fflush(NULL);
  dup2(real_stdout, STDOUT_FILENO);
  dup2(report, STDERR_FILENO);
  close(real_stdout);
  close(report);
  report = STDERR_FILENO;

  char text[512] = "";
  rewind(captured);
  CHECKF(fread(text, 1, sizeof text - 1, captured) == 0, "printed unasked: %s", text);
  fclose(captured);
}

int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

void test_begin(void) {
  /* A deadlock becomes a failure. */
  alarm((unsigned)setting("SECONDS_ALLOWED", SECONDS_ALLOWED));
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  const char *expected = getenv("EXPECTED_ISA"), *isa = sfpack_isa();
  if (expected) CHECKF(isa && !strcmp(isa, expected), "the level is %s, not %s", isa ? isa : "unknown", expected);
}

int test_end(void) {
  int finalized;
  MPI_Finalized(&finalized);
  if (!finalized) MPI_Finalize();
  printf("%ld checks passed, %ld failed\n", (long)passes, (long)failures);
  return passes && !failures ? EXIT_SUCCESS : EXIT_FAILURE;
}
