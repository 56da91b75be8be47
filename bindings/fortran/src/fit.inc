! The body of fit_*.
include 'fit_options.inc'
real(real64), intent(in), target, optional :: weights(:)
logical, intent(in), optional :: transposed

call scope%start(context)
call scope%finish(fit_views(self, scope%context, [view_of(x, transposed)], [vector_view(weights)], &
                            pipeline, steps, start), stat, errmsg)
