description: ((brainstorm))
params:
  details:
    description: ((background))
    default: ""
  first:
    description: ((who_simple))
    default: ""
  second:
    description: ((who_bold))
    default: ""
  third:
    description: ((who_risks))
    default: ""
task:
  description: "{{details}}"
steps:
  - id: simple
    title: "((simple)): {{title}}"
    assignee: "{{first}}"
    advice: true
    description: |
      Offer the cheapest ways to "{{title}}" that would work, with what each gives up. Think alone: do not
      read the other steps. Change no files: submit your ideas as your result.

      {{details}}
  - id: bold
    title: "((bold)): {{title}}"
    assignee: "{{second}}"
    advice: true
    description: |
      Offer the most ambitious and the least obvious ways to "{{title}}", with what each would take. Think
      alone: do not read the other steps. Change no files: submit your ideas as your result.

      {{details}}
  - id: risks
    title: "((risks)): {{title}}"
    assignee: "{{third}}"
    advice: true
    description: |
      Say how "{{title}}" could fail, which assumptions it rests on, and how to test them early. Think
      alone: do not read the other steps. Change no files: submit your findings as your result.

      {{details}}
  - id: summary
    title: "((summary)): {{title}}"
    needs: [simple, bold, risks]
    description: |
      Read the results of the three tasks that this one depends on. Say where they agree and where they
      differ, and recommend one course with its first step. Submit this as your result.
