! The body of remove_*.
class(bss_model), intent(in) :: self
integer, intent(in) :: components(:)
logical, intent(in), optional :: transposed
include 'call.inc'

if (any(components < 1 .or. components > self%components()) .and. self%components() > 0) then
    call refuse_components(self%components(), stat, errmsg)
    return
end if
call scope%start(context)
call scope%finish(bss_remove(scope%context, self%c_address(), view_of(x, transposed), &
                             int(components - 1, c_int64_t), size(components, 1, c_int64_t), &
                             buffer(view_of(cleaned, transposed))), stat, errmsg)
