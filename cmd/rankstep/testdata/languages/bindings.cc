// Uses MPI's C++ bindings. Correct, unless it gets an argument: then rank 1 receives an int as a float.
#include <mpi.h>

int main(int argc, char **argv) {
  MPI::Init(argc, argv);
  int value = 1;
  if (MPI::COMM_WORLD.Get_rank() == 0)
    MPI::COMM_WORLD.Send(&value, 1, MPI::INT, 1, 1);
  else
    MPI::COMM_WORLD.Recv(&value, 1, argc > 1 ? MPI::FLOAT : MPI::INT, 0, 1); // FAULT
  MPI::Finalize();
}
