"""Where a score is not simply the one that the log's tool shows, and why."""

from drift_explorer.cautions import Wording

NOT_THE_MEAN = Wording(
    "tool_disagrees",
    "{tool} gives {metric} {theirs:.6g} for {name}, but its items' {column} averages {ours:.6g}, "
    "and only that is compared.",
    "answer",
    "If the log is whole and the mean is what counts, give --trust tool_disagrees.",
)
SETUPS_AVERAGED = Wording(
    "setups_averaged", "One score averages {setups}, which the tool scores apart."
)
SETUPS_AVERAGED_UNEVENLY = Wording(
    "tool_disagrees",
    SETUPS_AVERAGED.text,
    "answer",
    "Name the column setup in place of the model or prompt, or pick with --where. To average "
    "them, give --trust tool_disagrees.",
)
UNLIKE_MEANINGS = Wording(
    "unlike_metrics",
    "The logs of {task} differ in {column}: {meanings}.",
    "answer",
    "Name another column, or only logs that agree. If it does not matter, give --trust "
    "unlike_metrics.",
)
REDUCED = Wording(
    "epochs_reduced",
    "An item's {column} is Inspect's {reducer}. Each epoch's own score is in {unreduced}.",
)
INVALIDATED = Wording(
    "samples_invalidated",
    "Left out the scores of {samples} of {name}, marked as invalid. Inspect's own total still "
    "counts them.",
)
PROVIDER_ERRORS = Wording(
    "provider_errors",
    "Errors have no score here, and promptfoo counts them as 0: {results} in {file}.",
)
TESTS_WEIGHED_ALIKE = Wording(
    "repeats_uneven",
    "Some tests in {file} were repeated more than others. Each counts once here, and promptfoo "
    "counts each repeat.",
)
TESTS_UNNAMED = Wording(
    "repeats_unknown",
    "The rows of {file} have no description or variables, so they may be repeats of one test.",
    "answer",
    "Export it as JSON, or describe each test.",
)
LOG_PERPLEXITY = Wording(
    "log_perplexity",
    "The harness's perplexity is e to the power of the mean of {column}, which ranks alike.",
)
AFTER_TRAINING = Wording(
    "after_training",
    "Left out the evaluation that followed training in {file}: it bears step {step}, but may be "
    "of the best checkpoint, or of other data.",
)
DIVERGED = Wording("failed_runs", "Took {rows} whose {column} is infinite to have no score.")
ONE_PROCESS = Wording(
    "one_process",
    "The samples in {names} come from one process each, so the noise between those is unseen, and "
    "equal code often seems to differ. Run each plan five times or more, in turns, and name a "
    "folder or a quoted pattern for each.",
)
OF_ONE_RUN = ("one_process", "one_block")
IN_TURNS = "Time each plan five times or more, in turns, and name a folder of files for each"
WITHIN_PROCESS_NOISE = Wording(
    "process_noise",
    "The change may be under {share}, and between single runs of a timing tool, equal code often "
    "differs by so much.",
    "answer",
    f"{IN_TURNS}; or give the --tolerance that matters to you. On a quiet machine, give --trust "
    "process_noise.",
)
ONE_BLOCK = Wording(
    "one_block",
    "In {names} each command's runs came in one block, so a change in the machine's load looks "
    "like a change in speed. On a busy machine, time them five times or more, in turns, or use "
    "track.",
)
BENCHMARKS_AVERAGED = Wording(
    "unlike_scales",
    "One score averages the times of unlike things ({names}), so the slowest hides the others.",
    "answer",
    "Name what tells them apart with --suite, or pick one with --where. If their mean is what "
    "counts, give --trust unlike_scales.",
)
BENCHMARKS_LACKING = Wording(
    "scores_missing",
    "{file} lacks {names}, which other runs of its plan have, as when a benchmark raises an error.",
    "pass",
    "Run it again. If they were lost by chance, give --trust scores_missing.",
)
CRASHES = Wording(
    "scores_missing",
    "{names} failed in {runs}, whose times say nothing of its speed.",
    "pass",
    "Mend the command. If its exit code is no failure, keep it, as with --where 'exit_code<=1'; "
    "if it failed by chance, give --trust scores_missing.",
)
SURROUNDINGS_DIFFER = Wording(
    "unlike_metrics",
    "The plans were not timed with the same {column}: {values}.",
    "answer",
    "Time them alike. If that difference is what you compare, give --trust unlike_metrics.",
)
HOSTS_DIFFER = Wording(
    "hosts_differ", "The plans ran on different hosts ({values}), which may differ in speed."
)
TOO_QUICK = Wording(
    "too_quick",
    "Some runs of {names} took 0 seconds once hyperfine had taken off the shell's start. Time them "
    "with --shell=none.",
)
