name: completion-verifier
description: Runs the tests, build and lint that the commits owe, and writes the report to the job summary.
inputs:
  base:
    description: >-
      The branch or commit to compare with. By default a pull request's target, the default branch, or on that
      branch the commit before the push.
    default: ""
  path:
    description: The folder of the checkout, as it was given to actions/checkout.
    default: .
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERIFIER_BASE: ${{ inputs.base }}
        VERIFIER_PATH: ${{ inputs.path }}
      run: |
        cd -- "${VERIFIER_PATH:-.}"
        set -- commits ${VERIFIER_BASE:+"--base=$VERIFIER_BASE"}
        unset VERIFIER_BASE VERIFIER_PATH  # they are no business of the project's tests
        CLAUDE_PLUGIN_DATA="$RUNNER_TEMP/completion-verifier" sh "$GITHUB_ACTION_PATH/hooks/launch.sh" verify "$@"
branding:
  icon: check-circle
  color: green
