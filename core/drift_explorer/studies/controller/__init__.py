"""A controller that is good offline, and what it does online.

From the article, for the boat: both noises of variance 0.1; six families and two schedules; a grid
filter with a guard at its edge; five Gaussians; the six actions, and the work of the cheapest and
the dearest; 1,408 states from 94 episodes, split by episode; raw and conditional targets, selection
on validation, and the control; three shifts, twelve equal-moment pairs and five folds; paired
rollouts of one and four steps; one DAgger round, capped at the training set; and the stop rule.

Our own choices: the priors; the probes' shapes and periods; the merging of neighbours; the actions'
quadrature and the tempered work; 128 roots of 11 draws, inferred from the counts; the features, the
6,662 parameters, Adam and the cap on targets; the sizes of the shifts; four futures a root; and
pooling both schedules' visited states. The world was calibrated over 111 settings without training
and 17 with it, and seven four-step trials decided that `mode-birth` has a prior of its own.

The boat reaches the loops of `protocol.py` through `experiment.py`, and any other world through
`trial.py`.
"""
