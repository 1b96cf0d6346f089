"""The exceptions and the warning of the package."""


class ResultError(ValueError):
    """A file is not a readable sigsweep result, or the result does not hold what was asked for."""


class JobError(ValueError):
    """A job, a parameter or an input is wrong. The message is the one that `sigsweep run` would print."""


class JobWarning(UserWarning):
    """A job can run, but probably does not do what was meant, as when its points repeat each other's random numbers."""
