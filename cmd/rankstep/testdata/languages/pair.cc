// Correct, unless it gets an argument: then rank 1 receives an int as a float.
#include <mpi.h>

struct Channel {
  MPI_Comm comm;
  Channel() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  ~Channel() { MPI_Comm_free(&comm); }
  template <typename T> void receive(T &value, MPI_Datatype type) {
    MPI_Recv(&value, 1, type, 0, 1, comm, MPI_STATUS_IGNORE); // FAULT
  }
};

int main(int argc, char **argv) {
  int rank, value = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  {
    Channel channel;
    if (rank == 0)
      MPI_Send(&value, 1, MPI_INT, 1, 1, channel.comm);
    else
      channel.receive(value, argc > 1 ? MPI_FLOAT : MPI_INT);
  }
  MPI_Finalize();
}
