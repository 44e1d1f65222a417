# Writes simulated.csv, simulated_gaps.csv and lavaan's fits to them, simulated.json.
# Run it in this folder, with lavaan installed: Rscript simulated.R
library(lavaan)
set.seed(1)
n <- 200
noise <- function(sd = 1) rnorm(n, sd = sd)
x1 <- 3 + noise(); x2 <- 10 + 0.8 * x1 + noise(2); arm <- rbinom(n, 1, 0.4)
g <- 0.4 * x1 - 0.1 * x2 + noise(0.9)
f1 <- 0.8 * g + noise(0.6); f2 <- 0.7 * g + 0.2 * f1 + noise(0.7); f3 <- -0.6 * g + noise(0.7)
shared <- noise(0.4); level <- 5 + 0.3 * x1 + noise(); slope <- 0.5 + 0.4 * arm + noise(0.4)
hidden <- noise(); m <- 1 + 0.6 * x1 + 0.8 * arm + 0.6 * hidden + noise()
data <- round(data.frame(
  x1, x2, arm, m, y = 20 + 5 * m - 2 * x2 + 4 * hidden + noise(6), z = 0.3 * m + 0.2 * x2 + noise(),
  a1 = 1 + f1 + shared + noise(0.6), a2 = 2 + 0.8 * f1 + noise(0.7), a3 = 3 - 1.2 * f1 + noise(0.8),
  b1 = 1 + f2 + shared + noise(0.6), b2 = 2 + 0.8 * f2 + noise(0.7), b3 = 3 - 1.1 * f2 + noise(0.8),
  c1 = f3 + noise(0.5), c2 = 4 + 0.9 * f3 + 0.2 * f1 + noise(0.6), c3 = 50 + 12 * f3 + noise(7),
  t0 = level + noise(0.7), t1 = level + slope + noise(0.7),
  t2 = level + 2 * slope + noise(0.7), t3 = level + 3 * slope + noise(0.7)
), 2)
gaps <- data
for (name in c("x2", "m", "z", "a1", "a3", "b2", "c1", "c3", "t2")) gaps[runif(n) < 0.1, name] <- NA
for (name in c("y", "b1", "t3")) gaps[runif(n) < plogis(x1 - 4.5), name] <- NA
write.csv(data, "simulated.csv", row.names = FALSE, quote = FALSE)
write.csv(gaps, "simulated_gaps.csv", row.names = FALSE, quote = FALSE, na = "")

a <- "A =~ a1 + a2 + a3"; b <- "B =~ b1 + b2 + b3"; c3 <- "C =~ c1 + c2 + c3"
growth <- c("I =~ 1*t0 + 1*t1 + 1*t2 + 1*t3", "S =~ 0*t0 + 1*t1 + 2*t2 + 3*t3",
            "t0 + t1 + t2 + t3 ~ 0*1", "I + S ~ 1")
whole <- list(
  higher_order = c(a, b, c3, "G =~ A + B + C"),
  shared_labels = c("A =~ a1 + p*a2 + q*a3", "B =~ b1 + p*b2 + q*b3", "a1 ~~ b1", "a2 ~~ v*a2", "b2 ~~ v*b2", "B ~ A"),
  fixed_values = c("A =~ NA*a1 + a2 + -1*a3", "C =~ NA*c1 + c2 + c3", "C ~~ 1*C + 0*A", "a2 ~~ 0.5*a2"),
  constraints = c("m ~ p*x1 + q*arm", "z ~ r*m + s*x2", "y ~ u*m + x2", "p + q == 1.5", "p*r == s",
                  "ratio := u / sqrt(p^2 + q^2)", "twice := 2*ratio"),
  growth = c(growth, "I + S ~ x1 + arm"),
  latent_means = c("A =~ a1 + p*a2 + q*a3", "B =~ b1 + p*b2 + q*b3", "a1 + b1 ~ i*1", "a2 + b2 ~ j*1",
                   "a3 + b3 ~ k*1", "B ~ change*1"),
  causes_of_factors = c(a, c3, "A + C ~ x1 + x2", "z ~ A"),
  single_indicator = c(a, "M =~ m", "X =~ x1", "M ~ X + A", "y ~ M"),
  instrument = c("m ~ x1 + arm", "y ~ m + x2", "m ~~ y"),
  feedback = c("m ~ y + x1 + arm", "y ~ m + x2"),
  random_predictors = c("y ~ m + x1 + x2", "m ~~ x1")
)
with_gaps <- list(
  gaps_factors = c(a, b, c3),
  gaps_paths = c("m ~ p*x1 + arm", "y ~ q*m + x2", "z ~ m", "indirect := p*q"),
  gaps_causes_of_factors = c(a, b, "A ~ x1 + x2", "B ~ A"),
  gaps_growth = c(growth, "t0 ~~ v*t0", "t1 ~~ v*t1", "t2 ~~ v*t2", "t3 ~~ v*t3")
)

value <- function(x) if (is.character(x)) paste0('"', gsub("\n", "\\\\n", x), '"') else
  if (is.na(x)) "null" else format(x, digits = 10)
object <- function(x) paste0("{", paste0('"', names(x), '":', sapply(x, value), collapse = ","), "}")
rows <- function(x) paste0("[\n", paste(sapply(seq_len(nrow(x)), function(i) object(as.list(x[i, ]))), collapse = ",\n"), "]")
indices <- c("npar", "chisq", "df", "pvalue", "baseline.chisq", "baseline.df", "cfi", "tli", "rmsea", "rmsea.ci.lower",
             "rmsea.ci.upper", "srmr", "logl", "unrestricted.logl", "aic", "bic")
describe <- function(name, lines, file, missing) {
  model <- paste(lines, collapse = "\n")
  fit <- sem(model, read.csv(file), missing = missing)
  stopifnot(lavInspect(fit, "converged"))
  estimates <- parameterEstimates(fit, standardized = TRUE)[c("lhs", "op", "rhs", "est", "se", "std.all")]
  names(estimates)[6] <- "std_all"
  measures <- setNames(as.list(unclass(fitMeasures(fit, indices))), gsub(".", "_", indices, fixed = TRUE))
  changes <- head(modindices(fit, sort. = TRUE)[c("lhs", "op", "rhs", "mi", "epc")], 8)
  sprintf('{"name":"%s","computed_by":"lavaan %s","data":"%s","missing":"%s","model":%s,\n"fit":%s,\n"parameters":%s,\n"modifications":%s}',
          name, packageVersion("lavaan"), file, missing, value(model), object(measures), rows(estimates), rows(changes))
}
fits <- c(mapply(describe, names(whole), whole, "simulated.csv", "listwise"),
          mapply(describe, names(with_gaps), with_gaps, "simulated_gaps.csv", "ml.x"),
          describe("gaps_listwise", with_gaps$gaps_paths, "simulated_gaps.csv", "listwise"))
cat("[\n", paste(fits, collapse = ",\n"), "\n]\n", sep = "", file = "simulated.json")
