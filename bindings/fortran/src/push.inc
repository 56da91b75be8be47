! The body of push_*.
class(bss_stream), intent(inout) :: self
logical, intent(in), optional :: transposed
include 'status.inc'
type(bss_buffer), target :: output
type(c_ptr) :: context, wanted

wanted = c_null_ptr
if (present(sources)) then
    output = buffer(view_of(sources, transposed))
    wanted = c_loc(output)
end if
context = self%context%c_address()
call deliver(context, bss_stream_push(context, self%handle%address(), view_of(x, transposed), &
                                      wanted), stat, errmsg)
