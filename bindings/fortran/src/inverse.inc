! The body of inverse_*.
class(bss_model), intent(in) :: self
logical, intent(in), optional :: transposed
include 'call.inc'

call scope%start(context)
call scope%finish(bss_inverse_transform(scope%context, self%c_address(), &
                  view_of(sources, transposed), buffer(view_of(x, transposed))), stat, errmsg)
