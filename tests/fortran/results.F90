! Functions whose results f2c and Intel Fortran return in other ways than C does.
program results
  use classic
  implicit none
  call ga_initialize()
  me = ga_nodeid()
  call test_typed_dots()
  call ga_terminate()
  if (failures > 0) error stop 'some checks failed'
  call pend()
end program
