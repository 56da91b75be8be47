! Without `stat`, an error must stop the program with the library's message.
program unchecked_error
    use bss
    implicit none

    call bss_check_pipeline('jaed')
end program
