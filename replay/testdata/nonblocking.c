/* Runs one non-blocking collective a few times, and prints when each wait returns.
   Arguments: the collective as a trace names it, and the number of ints in a block. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 64, TURNS = 4 };

static MPI_Request start(const char *name, int n, int root, int *out, int *in) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request r = MPI_REQUEST_NULL;
  int rank, size, parts[MAX_RANKS], to[MAX_RANKS], from[MAX_RANKS], at[MAX_RANKS];
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  for (int i = 0; i < size; i++) { /* uneven, and some are empty */
    parts[i] = n * ((i + 1) % 3);
    to[i] = n * ((rank + 2 * i) % 3);
    from[i] = n * ((i + 2 * rank) % 3);
    at[i] = 2 * n * i;
  }
#define IS(kind) (strcmp(name, kind) == 0)
  if IS("ibarrier") MPI_Ibarrier(world, &r);
  if IS("ibcast") MPI_Ibcast(out, n, MPI_INT, root, world, &r);
  if IS("ireduce") MPI_Ireduce(out, in, n, MPI_INT, MPI_SUM, root, world, &r);
  if IS("iallreduce") MPI_Iallreduce(out, in, n, MPI_INT, MPI_SUM, world, &r);
  if IS("iscan") MPI_Iscan(out, in, n, MPI_INT, MPI_SUM, world, &r);
  if IS("iexscan") MPI_Iexscan(out, in, n, MPI_INT, MPI_SUM, world, &r);
  if IS("igather") MPI_Igather(out, n, MPI_INT, in, n, MPI_INT, root, world, &r);
  if IS("igatherv") MPI_Igatherv(out, parts[rank], MPI_INT, in, parts, at, MPI_INT, root, world, &r);
  if IS("iscatter") MPI_Iscatter(out, n, MPI_INT, in, n, MPI_INT, root, world, &r);
  if IS("iscatterv") MPI_Iscatterv(out, parts, at, MPI_INT, in, parts[rank], MPI_INT, root, world, &r);
  if IS("iallgather") MPI_Iallgather(out, n, MPI_INT, in, n, MPI_INT, world, &r);
  if IS("iallgatherv") MPI_Iallgatherv(out, parts[rank], MPI_INT, in, parts, at, MPI_INT, world, &r);
  if IS("ialltoall") MPI_Ialltoall(out, n, MPI_INT, in, n, MPI_INT, world, &r);
  if IS("ialltoallv") MPI_Ialltoallv(out, to, at, MPI_INT, in, from, at, MPI_INT, world, &r);
  if IS("ireducescatter") MPI_Ireduce_scatter(out, in, parts, MPI_INT, MPI_SUM, world, &r);
  return r;
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int n = atoi(argv[2]);
  int *out = calloc(2 * n * size + 1, sizeof(int)), *in = calloc(2 * n * size + 1, sizeof(int));
  for (int turn = 0; turn < TURNS; turn++) {
    /* The ranks enter together at first, and then far apart. Every other turn overlaps a computation. */
    if (turn > 0) smpi_execute_flops(1e6 * (1 + (rank * 5 + turn) % 7));
    MPI_Request request = start(argv[1], n, turn % size, out, in);
    if (turn % 2 == 1) smpi_execute_flops(2e5);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("waited %d %.17f\n", rank, MPI_Wtime());
  }
  free(out);
  free(in);
  return MPI_Finalize();
}
