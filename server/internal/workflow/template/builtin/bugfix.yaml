description: ((bugfix))
params:
  details:
    description: ((fault))
    default: ""
task:
  description: "{{details}}"
  labels: [bug]
steps:
  - id: red
    title: "((reproduce)): {{title}}"
    advice: true
    description: |
      Write the smallest test that fails because of this fault, and run it. Do not fix the fault. A failing
      test cannot merge, so put the test and its output in your result, and undo your changes before you
      submit. If you cannot reproduce the fault, ask.

      {{details}}
  - id: green
    title: "((fix)): {{title}}"
    needs: [red]
    description: |
      Add the failing test from the result of the task that this one depends on, and see it fail. Fix the
      cause, and any other place that has the same fault. Submit the test together with the fix.
    acceptance: The test fails without the fix and passes with it, and the other tests still pass.
