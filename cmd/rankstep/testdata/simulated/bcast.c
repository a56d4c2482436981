/* A correct broadcast that is too large to buffer. */
#include <mpi.h>

int main(int argc, char **argv) {
	static double data[100000];
	MPI_Init(&argc, &argv);
	MPI_Bcast(data, 100000, MPI_DOUBLE, 0, MPI_COMM_WORLD);
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
