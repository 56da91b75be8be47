! The body of diagonalize_*.
character(*), intent(in), optional :: solver
real(real64), intent(in), target, optional :: weights(:)
include 'call.inc'
type(bss_view), allocatable :: views(:)
type(bss_view), target :: weights_view
character(:), allocatable :: descriptor
integer :: k

allocate (views(size(matrices, 3)))
do k = 1, size(views)
    views(k) = view_of(matrices(:, :, k))
end do
weights_view = vector_view(weights)
call to_descriptor(solver, descriptor)
call scope%start(context)
call scope%finish(bss_diagonalize(scope%context, descriptor, views, &
                                  address_if(present(weights), weights_view), &
                                  size(views, 1, c_int64_t), buffer(view_of(diagonalizer))), &
                  stat, errmsg)
