! Correct, unless it gets an argument: then rank 1 receives an integer as a real.
! A macro chooses the binding: MPIF_H, MPI_F08, or none for the module mpi.
program pair
#if defined(MPI_F08)
  use mpi_f08
#elif !defined(MPIF_H)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
#ifdef MPI_F08
  type(MPI_Request) :: requests(2)
  type(MPI_Datatype) :: received, column
  type(MPI_Comm) :: reversed
#else
  integer :: requests(2), received, column, reversed
#endif
  integer :: rank, which, err, total(2), mine(4), theirs(4)
#ifdef LARGE_COUNTS
  integer(MPI_COUNT_KIND), parameter :: one = 1, two = 2
#else
  integer, parameter :: one = 1, two = 2
#endif

  call MPI_Init(err)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, err)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, err)
  call MPI_Type_vector(two, one, two, MPI_INTEGER, column, err)
  call MPI_Type_commit(column, err)
  mine = rank + 1

  call MPI_Irecv(theirs, two, MPI_INTEGER, MPI_ANY_SOURCE, 2, reversed, requests(1), err)
  call MPI_Isend(mine, one, column, rank, 2, reversed, requests(2), err)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, err)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, err)

  total = theirs(1:2)
  call MPI_Allreduce(MPI_IN_PLACE, total, two, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, err)
  call MPI_Allgather(MPI_IN_PLACE, one, MPI_DATATYPE_NULL, theirs, one, MPI_INTEGER, MPI_COMM_WORLD, err)

  received = MPI_INTEGER
  if (command_argument_count() > 0) received = MPI_REAL
  if (rank == 0) then
    call MPI_Send(mine, one, MPI_INTEGER, 1, 1, MPI_COMM_WORLD, err)
  else
    call MPI_Recv(theirs, one, received, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, err) ! FAULT
  end if

  call MPI_Type_free(column, err)
  call MPI_Comm_free(reversed, err)
  call MPI_Finalize(err)
  if (any(total /= 3)) error stop 'wrong sum'
end program
