# Times lavaan on five.csv with the model in the first argument, and prints seconds as JSON.
suppressMessages(library(lavaan))
data <- read.csv("five.csv")
model <- commandArgs(trailingOnly = TRUE)[1]
times <- replicate(10, system.time(fitMeasures(sem(model, data = data)))[["elapsed"]])
cat(sprintf('{"sem": {"lavaan": %f}}', min(times)))
