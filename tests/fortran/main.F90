! Runs the tests of the classic Fortran calls, and starts up in NWChem's order.
program main
  use classic
  implicit none
  character(20) :: fault
  integer :: total(1)

  call pbeginf()
  call ga_initialize_ltd(ma_sizeof(mt_dbl, 6250000, mt_byte))
  me = ga_nodeid()
  ranks = ga_nnodes()
  call get_command_argument(1, fault)
  if (fault /= '') call commit(fault)

  call test_access() ! the base arrays work before ma_init
  call check(ma_init(mt_dbl, 100000, 200000), 'ma_init')
  call test_ma()
  call test_tcgmsg()
  call test_files()

  call test_settings()
  call test_reductions()
  call test_groups()
  call test_locks()
  call test_mixed_languages()

  call test_regular_arrays()
  call test_irregular_arrays()
  call test_blocked_arrays()
  call test_ghosts()
  call test_mirrored_arrays()

  call test_patches()
  call test_strided_and_periodic()
  call test_points()
  call test_fields()

  call test_whole_operations()
  call test_patch_operations()
  call test_typed_dots()
  call test_diagonals()
  call test_steps()
  call test_sequences()

  call test_products()
  call test_typed_products()
  call test_solvers()
  call test_eigenproblems()
  call test_hermitian_eigenproblems()
  call test_disk_arrays()
  call test_restart_on_a_communicator()

  total = failures
  call ga_igop(1, total, 1, '+')
  call ga_terminate()
  if (total(1) > 0) error stop 'some checks failed'
  if (me == 0) print '(a)', 'all checks passed'
  call pend()
  error stop 'pend returned'

contains

  ! Each of these must end the job, with the output that CMakeLists.txt expects.
  subroutine commit(which)
    character(*), intent(in) :: which
    integer :: g, answer
    integer, external :: dra_create
    real(dp) :: buffer(m, n)
    select case (which)
    case ('range')
      call ga_get(matrix_of(model(m, n)), 2, 8, 1, 3, buffer, m)
    case ('ga_nbget')
      call ga_nbget(matrix_of(model(m, n)), 2, 8, 1, 3, buffer, m, answer)
    case ('ga_nbput')
      call ga_nbput(matrix_of(model(m, n)), 2, 8, 1, 3, buffer, m, answer)
    case ('ga_nbacc')
      call ga_nbacc(matrix_of(model(m, n)), 2, 8, 1, 3, buffer, m, 1d0, answer)
    case ('ga_locate')
      call check(ga_locate(0, 1, 1, answer), 'ga_locate')
    case ('ga_pdsygv')
      call ga_pdsygv(0, 0, 0, buffer)
    case ('ga_pdsyevx')
      call ga_pdsyevx(0, 0, buffer, 0)
    case ('ga_get_dimension')
      answer = ga_get_dimension(0)
    case ('dra_create')
      answer = dra_create(mt_dbl, -1, 1, 'name', 'unmade', 0, 1, 1, g)
    case ('axes')
      call check(nga_create(mt_dbl, 3, [2, 3, 4], 'cube', [0, 0, 0], g), 'nga_create')
      call ga_fill_patch(g, 1, 2, 1, 2, 1d0)
    case ('listing')
      g = matrix_of(model(m, n))
      call ga_print_patch(g, 7, 7, 2, 2, 0)
      call ga_print_distribution(g)
      call pend()
    case ('error')
      call ga_error('out of luck   ', 3)
    end select
    error stop 'the fault went unnoticed'
  end subroutine
end program

subroutine test_mixed_languages()
  use classic
  implicit none
  logical, external :: is_world, has_element, starts_with, scratch_holds
  integer :: g, comm, handle
  integer(8) :: at
  g = matrix_of(model(m, n))
  call check(has_element(g, 1, 6, 207d0), 'C sees a(7, 2) at [1][6]')
  call check(scratch_holds(g), 'ga_malloc')
  call destroy([g])

  call check(ma_push_get(mt_dbl, 3, 'for C', handle, at), 'ma_push_get')
  dbl_mb(at) = 42
  call check(starts_with(handle, 42d0), 'C finds an MA block')
  call check(ma_pop_stack(handle), 'ma_pop_stack')

  call ga_mpi_comm(comm)
  call check(is_world(comm), 'ga_mpi_comm')
  call ga_mpi_comm_pgroup(comm, ga_pgroup_get_world())
  call check(is_world(comm), 'ga_mpi_comm_pgroup')
  call ga_mpi_comm_pgroup_default(comm)
  call check(is_world(comm), 'ga_mpi_comm_pgroup_default')
end subroutine

subroutine test_restart_on_a_communicator()
  use classic
  implicit none
  integer, external :: world_handle
  call ga_terminate()
  call check(.not. ga_initialized(), 'ga_terminate')
  call check(ga_initialize_comm(world_handle()), 'ga_initialize_comm')
  call check(ga_nodeid() == me .and. .not. ga_memory_limited(), 'a new start')
end subroutine
