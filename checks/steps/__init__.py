"""From what a repository enforces, or else from convention, to a project's steps.

`enforced` sorts the lines of `checks.ci` by what `inspection` finds in each, into duties and what is left to CI.
`finder` makes a project's steps of those duties and of `conventional`. The policy has the last word, in `chosen`.
"""
