/* Rank 1 ends in the way that the argument names, while rank 0 waits for it. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank, value = 0, *volatile nowhere = NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *how = rank == 1 ? argv[1] : "";
  if (strcmp(how, "crash") == 0)
    *nowhere = 1;
  if (strcmp(how, "reject") == 0)
    MPI_Send(&value, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);
  if (strcmp(how, "exit") == 0)
    exit(3);
  if (strcmp(how, "abort") == 0)
    MPI_Abort(MPI_COMM_WORLD, 5);
  if (strcmp(how, "hang") == 0)
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
