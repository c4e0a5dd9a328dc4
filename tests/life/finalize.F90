! Reaches MPI_Finalize with the library running and the agent at work. With any argument it only
! prints the variable that Open MPI's MPI_Init would read. It imports a call that creates windows.
program finalize
  use iso_c_binding, only: c_int
  implicit none
#include "mafdecls.fh"
#include "global.fh"
  external :: mpi_init, mpi_finalize, mpi_win_create
  character(8) :: level
  integer(c_int) :: error
  integer :: g, turn, ticket

  if (command_argument_count() > 1) call mpi_win_create()
  if (command_argument_count() > 0) then
    call get_environment_variable('OMPI_MPI_THREAD_LEVEL', level)
    print '(a)', trim(level)
    stop
  end if
  call mpi_init(error)
  call ga_initialize()
  if (.not. ga_create(MT_INT, 2, 1, 'tickets', 1, 1, g)) error stop 'no array'
  do turn = 1, merge(500, 0, ga_nodeid() == 0)
    ticket = ga_read_inc(g, 2, 1, 1)
    if (ticket /= turn - 1) error stop 'a wrong ticket'
  end do
  call mpi_finalize(error)
  if (error /= 0) error stop 'MPI_Finalize failed'
end program
