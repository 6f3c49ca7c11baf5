! Real Fortran's habits: descriptors, derived types, array expressions, polymorphism and I/O.
module heat
  implicit none

  type, abstract :: boundary
  contains
    procedure(apply_boundary), deferred :: apply
  end type

  abstract interface
    subroutine apply_boundary(self, field)
      import :: boundary
      class(boundary), intent(in) :: self
      real(8), intent(inout) :: field(:, :)
    end subroutine
  end interface

  type, extends(boundary) :: fixed
    real(8) :: temperature = 293.15d0
  contains
    procedure :: apply => apply_fixed
  end type

  type :: plate
    character(:), allocatable :: name
    real(8), allocatable :: now(:, :), next(:, :)
    real, pointer :: conductivity(:) => null()
    class(boundary), allocatable :: edge
  end type

  integer :: steps_taken
  common /counters/ steps_taken

contains

  subroutine apply_fixed(self, field)
    class(fixed), intent(in) :: self
    real(8), intent(inout) :: field(:, :)
    field([1, size(field, 1)], :) = self%temperature
    field(:, [1, size(field, 2)]) = self%temperature
  end subroutine

  subroutine step(p, source)
    type(plate), intent(inout) :: p
    real(8), intent(in), optional :: source(:, :)
    integer :: i, j
    do concurrent(j=2:size(p%now, 2) - 1, i=2:size(p%now, 1) - 1)
      p%next(i, j) = p%now(i, j) + p%conductivity(j) * &
                     (p%now(i - 1, j) + p%now(i + 1, j) + p%now(i, j - 1) + p%now(i, j + 1) - 4 * p%now(i, j))
    end do
    if (present(source)) where (source > 0) p%next = p%next + sqrt(source)
    call p%edge%apply(p%next)
    p%now = p%next
    steps_taken = steps_taken + 1
  end subroutine

  pure function spectrum(samples) result(waves)
    real, intent(in) :: samples(:)
    complex :: waves(size(samples))
    integer :: k, n
    do k = 1, size(samples)
      waves(k) = sum([(samples(n) * exp(cmplx(0, -6.2831853 * k * n / size(samples))), n=1, size(samples))])
    end do
  end function

  subroutine report(p, unit)
    type(plate), intent(in) :: p
    integer, intent(in) :: unit
    select type (edge => p%edge)
    type is (fixed)
      write (unit, '(a, f8.2)') trim(p%name)//' is held at', edge%temperature
    end select
    write (unit, *) maxval(p%now), minloc(p%now), matmul(p%now, transpose(p%next)), huge(1.0_10)
  end subroutine
end module
