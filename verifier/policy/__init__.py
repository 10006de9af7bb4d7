"""What a team can set. `sources` and `guard` run around tool calls; the rest only when a policy is new."""
