! The body of view_*. Strides are distances between elements, so a section needs no copy.
logical, intent(in), optional :: transposed
type(bss_view) :: view

view = bss_view(c_null_ptr, element, size(x, 1, c_int64_t), size(x, 2, c_int64_t), 1, 1)
if (view%rows > 0 .and. view%cols > 0) then
    view%data = c_loc(x(1, 1))
    if (view%rows > 1) view%row_stride = distance(view%data, c_loc(x(2, 1)), storage_size(x))
    if (view%cols > 1) view%col_stride = distance(view%data, c_loc(x(1, 2)), storage_size(x))
end if
if (present(transposed)) then
    if (transposed) view = bss_view(view%data, element, view%cols, view%rows, view%col_stride, &
                                    view%row_stride)
end if
