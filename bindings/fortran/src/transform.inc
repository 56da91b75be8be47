! The body of transform_*.
class(bss_model), intent(in) :: self
logical, intent(in), optional :: transposed
include 'call.inc'

call scope%start(context)
call scope%finish(bss_transform(scope%context, self%c_address(), &
                  view_of(x, transposed), buffer(view_of(sources, transposed))), stat, errmsg)
