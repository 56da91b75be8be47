! The last three arguments of a call that may use a context, and its scope.
type(bss_context), intent(inout), optional :: context
include 'status.inc'
type(call_scope) :: scope
