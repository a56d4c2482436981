"""Correct, unless it gets an argument: then rank 1 receives an int as a float."""
import sys
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, other = world.rank, 1 - world.rank

request = world.isend({"from": rank}, other, tag=2)
assert world.recv(source=MPI.ANY_SOURCE) == {"from": other}
request.wait()
assert world.bcast("x" * 100 if rank == 0 else None) == "x" * 100
assert world.allreduce(rank + 1) == 3
assert world.allgather([rank] * (rank + 1)) == [[0], [1, 1]]
assert world.sendrecv(rank, other, source=other) == other
world.gather(rank)

value = array("i", [1])
world.Allreduce(MPI.IN_PLACE, value)
if rank == 0:
    world.Send(value, 1, tag=1)
else:
    world.Recv([value, MPI.FLOAT if sys.argv[1:] else MPI.INT], 0, tag=1)  # FAULT
assert value[0] == 2
