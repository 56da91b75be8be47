! The body of create_*.
class(bss_model), intent(inout) :: self
include 'call.inc'
type(bss_view), target :: mean_view, mixing_view
type(c_ptr) :: made
integer(c_int32_t) :: status

if (present(mean)) then
    allocate (mean_column(size(mean), 1))
    mean_column(:, 1) = mean
    mean_view = view_of(mean_column)
end if
if (present(mixing)) mixing_view = view_of(mixing)
call scope%start(context)
status = bss_model_create(scope%context, address_if(present(mean), mean_view), view_of(unmixing), &
                          address_if(present(mixing), mixing_view), made)
call adopt_model(self, made)
call scope%finish(status, stat, errmsg)
