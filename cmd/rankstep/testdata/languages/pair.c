/* Correct, unless it gets an argument: then rank 1 receives an int as a float. */
#include <mpi.h>

static void receive(int *value, MPI_Datatype type) {
  MPI_Recv(value, 1, type, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* FAULT */
}

int main(int argc, char **argv) {
  int rank, value = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    MPI_Send(&value, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
  else
    receive(&value, argc > 1 ? MPI_FLOAT : MPI_INT);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  return value != 2;
}
