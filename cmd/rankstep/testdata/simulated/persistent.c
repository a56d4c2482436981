/* Starts a persistent send of so many ints again and again. With a second argument, it is synchronous. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static int data[100000];
  int rank, count = atoi(argv[1]);
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    MPI_Recv_init(data, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  else
    (argc > 2 ? MPI_Ssend_init : MPI_Send_init)(data, count, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  for (int turn = 0; turn < 5; turn++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
  return MPI_Finalize();
}
