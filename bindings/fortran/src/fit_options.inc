! The arguments that every kind of fit has.
class(bss_model), intent(inout) :: self
character(*), intent(in), optional :: pipeline
real(real64), intent(in), target, optional :: steps(:)
type(bss_model), intent(in), optional :: start
include 'call.inc'
