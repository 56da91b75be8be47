# Usage: peer.R METHOD FILE CHANNELS SAMPLES, for a file of doubles, channel after channel.
# Prints the median seconds of a fit, then the unmixing matrix row by row.
arguments <- commandArgs(trailingOnly = TRUE)
separate <- getExportedValue("JADE", arguments[1])
channels <- as.integer(arguments[3])
samples <- as.integer(arguments[4])
x <- matrix(readBin(arguments[2], "double", channels * samples), samples, channels)

seconds <- c()
while (sum(seconds) < 0.3) {
  start <- Sys.time()
  fit <- separate(x, maxiter = 1000)
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(format(c(median(seconds), t(fit$W)), digits = 17))
