/* Fits across the ranks of an MPI communicator. Link with `pkg-config bss-mpi`. */
#ifndef BSS_MPI_H
#define BSS_MPI_H

#include <bss/bss.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes every later fit on the context collective: each rank of `comm` calls it with its share of
 * the samples, which may be empty, and all get the same model or the same error. Nothing else that
 * the context does involves other ranks. Attach MPI_COMM_SELF to fit alone again.
 *
 * This call is collective too. It returns BSS_ERROR_ARGUMENT unless MPI is running and `comm` is an
 * intracommunicator.
 *
 * Fits use a private duplicate of `comm`, so they meet none of the caller's messages and an MPI
 * error becomes BSS_ERROR_IO. The duplicate is freed with `comm`; a fit after that, or after
 * MPI_Finalize, is BSS_ERROR_IO as well. The context may be destroyed at any time.
 *
 * Only the thread that calls a fit calls MPI, so MPI_THREAD_FUNNELED is enough. Contexts attached
 * to one communicator must not fit at the same time. */
BSS_API bss_status bss_mpi_attach(bss_context *context, MPI_Comm comm);

/* The same for a Fortran handle. */
BSS_API bss_status bss_mpi_attach_fortran(bss_context *context, MPI_Fint comm);

#ifdef __cplusplus
}
#endif

#endif
