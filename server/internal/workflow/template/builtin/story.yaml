description: ((story))
params:
  details:
    description: ((wish))
    default: ""
  architect:
    description: ((who_verifies))
    default: ""
task:
  description: "{{details}}"
  feature: true
steps:
  - id: specify
    title: "((specify)): {{title}}"
    assignee: "{{architect}}"
    advice: true
    description: |
      Say what "{{title}}" must do, as its user will see it. List what is in scope, what is not, and
      criteria that can each be checked. Change no files: submit the specification as your result.

      {{details}}
  - id: design
    title: "((design)): {{title}}"
    needs: [specify]
    assignee: "{{architect}}"
    advice: true
    description: |
      Read the specification, which is the result of the task that this one depends on, and study what
      exists. Decide how to build it: the parts that change, their interfaces, the risks and the tests.
      Change no files: submit the design as your result.
  - id: breakdown
    title: "((breakdown)): {{title}}"
    needs: [specify, design]
    assignee: "{{architect}}"
    gated: true
    description: |
      Read the specification and the design, which are the results of the tasks that this one depends on.
      With task_plan, split the work into subtasks of this task. Give each a description that is enough
      by itself, a way to tell that it is done, and its dependencies. Do none of the work. Submit a summary
      of the plan: a person approves it before any subtask starts.
  - id: verify
    title: "((verify)): {{title}}"
    needs: [specify, breakdown]
    assignee: "{{architect}}"
    description: |
      Try the finished work against every criterion of the specification, which is the result of the
      "((specify))" task that this one depends on. If one fails, create a subtask of this task for each fix
      and submit: this task comes back when they are done. If all pass, submit the evidence.
    acceptance: Every criterion of the specification was tried on the finished work, and passes.
