description: ((epic))
params:
  details:
    description: ((goal))
    default: ""
  architect:
    description: ((who_validates))
    default: ""
task:
  description: "{{details}}"
steps:
  - id: frame
    title: "((frame)): {{title}}"
    assignee: "{{architect}}"
    advice: true
    description: |
      Say whose problem "{{title}}" solves, what success looks like and how to measure it, and what is
      left out. Change no files: submit this as your result.

      {{details}}
  - id: architecture
    title: "((architecture)): {{title}}"
    needs: [frame]
    assignee: "{{architect}}"
    advice: true
    description: |
      Read the framing, which is the result of the task that this one depends on. Choose the parts, their
      boundaries and their data, and say which alternatives you turned down and why. Change no files:
      submit this as your result.
  - id: roadmap
    title: "((roadmap)): {{title}}"
    needs: [frame, architecture]
    assignee: "{{architect}}"
    gated: true
    labels: [gate-subtasks, feature-subtasks]
    description: |
      Read the framing and the architecture, which are the results of the tasks that this one depends on.
      With task_plan, create one subtask of this task for each story, in the order of their dependencies.
      Give every story acceptance criteria, and say in its description that it is to be
      split into subtasks before any work. Submit a summary: a person approves the roadmap, and later the
      plan of each story.
  - id: validation
    title: "((validate)): {{title}}"
    needs: [frame, roadmap]
    assignee: "{{architect}}"
    description: |
      Try the whole result against the measures of success in the "((frame))" task that this one depends on.
      For each gap, create a subtask of this task and submit: this task comes back when they are done.
      If there is none, submit the evidence.
    acceptance: Every measure of success in the framing was tried on the finished work, and is met.
