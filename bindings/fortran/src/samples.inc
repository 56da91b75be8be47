! The body of samples_*.
real(real64), intent(in), pointer, optional :: weights(:)
logical, intent(in), optional :: transposed, continues
type(bss_samples) :: samples

samples%block%samples = view_of(x, transposed)
if (present(weights)) samples%block%weights = vector_view(weights)
if (present(continues)) samples%block%starts_segment = merge(0, 1, continues)
