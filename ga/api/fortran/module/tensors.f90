! The module garray's contractions, and their functions in tensors.c.
!
! A formula has a letter for each subscript, in Fortran's order: 'ik,kj->ij' is the matrix product.
module garray_tensors
  use garray_base
  implicit none
  private
  public :: garray_contract, garray_create_for_contraction

  interface
    integer(c_int) function c_contract(formula, conjugate, alpha, beta, arrays, bounds) &
      bind(c, name='garray_contract_patches')
      import
      character(kind=c_char) :: formula(*)
      integer(c_int), value :: conjugate
      type(number) :: alpha, beta
      integer(c_int) :: arrays(3)
      type(integers) :: bounds(6)
    end function

    integer(c_int) function c_create_for(c, formula, a, b, name) &
      bind(c, name='garray_create_result')
      import
      integer(c_int) :: c
      character(kind=c_char) :: formula(*), name(*)
      integer(c_int), value :: a, b
    end function
  end interface

contains

  integer(c_int) function flag(given, bit)
    class(*), intent(in), optional :: given
    integer, intent(in) :: bit
    flag = 0
    if (.not. present(given)) return
    select type (given)
    type is (logical(4)); if (given) flag = int(ishft(1, bit), c_int)
    type is (logical(8)); if (given) flag = int(ishft(1, bit), c_int)
    type is (logical(c_bool)); if (given) flag = int(ishft(1, bit), c_int)
    class default; flag = -1
    end select
  end function

  ! c = alpha a b + beta c by the formula. With one input, write `c=`: that is c = alpha a + beta c.
  ! Unless given, alpha is 1 and beta is 0. Bounds such as `a_lo` and `a_hi` choose a patch.
  subroutine garray_contract(formula, a, b, c, alpha, beta, conjugate_a, conjugate_b, &
                             a_lo, a_hi, b_lo, b_hi, c_lo, c_hi, stat)
    character(*), intent(in) :: formula
    type(global_array), intent(in) :: a, c
    type(global_array), intent(in), optional :: b
    class(*), intent(in), optional :: alpha, beta, conjugate_a, conjugate_b
    class(*), intent(in), optional :: a_lo(:), a_hi(:), b_lo(:), b_hi(:), c_lo(:), c_hi(:)
    class(*), intent(inout), optional :: stat
    type(global_array) :: second
    if (present(b)) second = b
    call finish(c_contract(c_string(formula), ior(flag(conjugate_a, 0), flag(conjugate_b, 1)), &
                           number_of(alpha), number_of(beta), [a%handle, second%handle, c%handle], &
                           [integers_of(a_lo), integers_of(a_hi), integers_of(b_lo), &
                            integers_of(b_hi), integers_of(c_lo), integers_of(c_hi)]), stat)
  end subroutine

  ! Makes zeros for the result of a contraction, with only the tiles that the inputs' tiles reach.
  subroutine garray_create_for_contraction(c, formula, a, b, name, stat)
    type(global_array), intent(out) :: c
    character(*), intent(in) :: formula
    type(global_array), intent(in) :: a
    type(global_array), intent(in), optional :: b
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    type(global_array) :: second
    if (present(b)) second = b
    call finish(c_create_for(c%handle, c_string(formula), a%handle, second%handle, &
                             c_string(name)), stat)
  end subroutine
end module
