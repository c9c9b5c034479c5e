description: Three agents think about one question in parallel, each from its own side, and then one sums up.
params:
  details:
    description: The question's background
    default: ""
  first:
    description: The member who looks for the simplest way; anyone, if empty
    default: ""
  second:
    description: The member who looks for the boldest way; anyone, if empty
    default: ""
  third:
    description: The member who looks for risks; anyone, if empty
    default: ""
task:
  description: "{{details}}"
steps:
  - id: simple
    title: "The simplest way: {{title}}"
    assignee: "{{first}}"
    advice: true
    description: |
      Offer the cheapest ways to "{{title}}" that would work, with what each gives up. Think alone: do not
      read the other steps. Change no files: submit your ideas as your result.

      {{details}}
  - id: bold
    title: "The boldest way: {{title}}"
    assignee: "{{second}}"
    advice: true
    description: |
      Offer the most ambitious and the least obvious ways to "{{title}}", with what each would take. Think
      alone: do not read the other steps. Change no files: submit your ideas as your result.

      {{details}}
  - id: risks
    title: "What could go wrong: {{title}}"
    assignee: "{{third}}"
    advice: true
    description: |
      Say how "{{title}}" could fail, which assumptions it rests on, and how to test them early. Think
      alone: do not read the other steps. Change no files: submit your findings as your result.

      {{details}}
  - id: summary
    title: "Sum up: {{title}}"
    needs: [simple, bold, risks]
    description: |
      Read the results of the three tasks that this one depends on. Say where they agree and where they
      differ, and recommend one course with its first step. Submit this as your result.
