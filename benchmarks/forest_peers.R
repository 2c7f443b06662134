# Forest elimination in R: Rscript forest_peers.R PEER FOLDER FIRST_TREES TREES SEED...
# FOLDER holds values.f32 (samples in rows, column by column) and classes.txt; steps.csv is written there.
arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
folder <- arguments[2]
numbers <- as.integer(arguments[-(1:2)])
first_trees <- numbers[1]
trees <- numbers[2]
suppressMessages(library(peer, character.only = TRUE))

classes <- factor(readLines(file.path(folder, "classes.txt")))
path <- file.path(folder, "values.f32")
values <- matrix(readBin(path, "double", file.size(path) / 4, size = 4), nrow = length(classes))
colnames(values) <- paste0("cg", seq_len(ncol(values)))

with_varSelRF <- function() {
  found <- varSelRF(values, classes, ntree = first_trees, ntreeIterat = trees)
  steps <- found$selec.history
  data.frame(size = steps$Number.Variables, error = steps$OOB, panel = found$best.model.nvars)
}

# The same forests, on two threads. Only the first measures importance.
with_ranger <- function() {
  forest <- function(cpgs, ...) {
    ranger(x = values[, cpgs], y = classes, num.threads = 2, write.forest = FALSE, verbose = FALSE, ...)
  }
  size <- ncol(values)
  first <- forest(seq_len(size), num.trees = first_trees, importance = "permutation")
  ranking <- order(first$variable.importance, decreasing = TRUE)
  steps <- data.frame(size = size, error = first$prediction.error)
  while (size > 2) {
    size <- size - max(1, round(0.2 * size))
    steps[nrow(steps) + 1, ] <- c(size, forest(ranking[1:size], num.trees = trees)$prediction.error)
  }
  steps
}

runs <- lapply(numbers[-(1:2)], function(seed) {
  set.seed(seed)
  seconds <- system.time(steps <- get(paste0("with_", peer))())[["elapsed"]]
  cbind(steps, seed = seed, seconds = seconds)
})
write.csv(do.call(rbind, runs), file.path(folder, "steps.csv"), row.names = FALSE)
