hpstrain(1)

# NAME

hpstrain - train a neural network on the CPU

# SYNOPSIS

*hpstrain* --data _SOURCE_ [_OPTION_]...++
*hpstrain predict* --model _FILE_ --data _FILE_++
*hpstrain check* [--describe] [_METRIC_]...

# DESCRIPTION

hpstrain trains a multi-layer or recurrent net, and prints a line of JSON for each
epoch with *step*, *train_loss*, *val_error*, *weights* and *seconds*.
*val_error* is the share of wrong classes, or else the mean squared error, on rows
held out from the training data. *predict* prints a saved model's prediction for
each row, in the data's own labels or units. *check* reads a JSON list of options a
line and fails at the first that cannot work or would not report each _METRIC_;
with --describe it prints what each column of the data is taken for.

It is the program that *hpsd*(1) runs for a space.json with a "trainer". There,
any option may be fixed or searched, with underscores for its dashes.

# OPTIONS

Defaults are in parentheses.

@HELP@

# EXIT STATUS

0 if done, 1 if it failed, 2 for wrong usage or invalid input.

# EXAMPLES

```
hpstrain --data houses.csv --target price --save model.hpm
hpstrain predict --model model.hpm --data new.csv
```

# SEE ALSO

*hpsd*(1), *hpsctl*(1), and the manual in share/doc/hps.
