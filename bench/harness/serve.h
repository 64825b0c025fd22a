/* A contestant's side of the protocol, for C. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tensorflow/c/c_api.h"

typedef struct {
  const char* name;
  void (*loop)(long count);
} Work;

static inline void check(TF_Status* status) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

/* The list ends with a null name. */
static int serve(const Work* works) {
  char name[64];
  long count;
  while (scanf("%63s %ld", name, &count) == 2) {
    const Work* work = works;
    while (work->name && strcmp(work->name, name) != 0) work++;
    if (!work->name) return 1;
    double start = now();
    work->loop(count);
    printf("%.9f 0\n", now() - start);
    fflush(stdout);
  }
  return 0;
}
