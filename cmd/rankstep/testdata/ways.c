/* A program of two or three ranks that ends in the way that its argument names. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *way;
static int is(const char *name) { return !strcmp(way, name); }
static void leave(int signal) { exit(signal); }

int main(int argc, char **argv) {
  int rank, value = 0, level;
  way = argv[1];
  if (is("no-mpi"))
    return 0;
  MPI_Init_thread(&argc, &argv, is("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (is("stubborn")) {
    setsid();
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
  }
  if (is("polite"))
    signal(SIGTERM, leave);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("pid %d\n", getpid());
  fflush(stdout);

  if (is("hang") || is("threads") || (is("partly") && rank < 2))
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (is("stubborn") || is("polite") || is("partly"))
    sleep(60);
  if (is("slow") && rank == 0)
    sleep(2);
  for (int i = 0; is("long") && i < atoi(argv[2]); i++)
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, i % 1000, 0, i % 1000, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  if (is("echo") && rank == 0 && scanf("%d", &value) == 1)
    printf("read %d\n", value);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return is("fail") ? 7 : 0;
}
