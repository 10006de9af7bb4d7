- id: verify
  name: verify
  description: Runs the tests, build and lint that the pushed commits still owe.
  entry: verify commits
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true  # it may have to say which refs it could not judge
  minimum_pre_commit_version: "3.2.0"
