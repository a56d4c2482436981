/* Rank 1 dies between two barriers, in the way that the argument names. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank;
  char *volatile nowhere = NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1 && strcmp(argv[1], "STORE") == 0)
    *nowhere = 1; /* dies by STORE */
  if (rank == 1 && strcmp(argv[1], "LIBRARY") == 0)
    strcpy(nowhere, argv[1]); /* dies by LIBRARY */
  assert(rank == 0); /* dies by ASSERTION */
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
