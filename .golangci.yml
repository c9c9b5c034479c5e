version: "2"

run:
  build-tags: [e2e, soak, debian]

linters:
  default: standard
  enable: [depguard, errorlint, revive]
  exclusions:
    # Ignoring the error of a Close or of a print needs no remark.
    presets: [std-error-handling]
    paths: [web/node_modules]
  settings:
    errcheck:
      # It returns the refusal that it has already asserted.
      exclude-functions: [uix.su/teamboard/server/servertest.Refused]
    # A rule's allow list carves exceptions out of its deny list.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["**/api/**", "!$test"]
          allow: [uix.su/teamboard/api$]
          deny:
            - pkg: uix.su/teamboard
              desc: api depends on nothing else of the project
        clients:
          list-mode: lax
          files:
            - "**/runner/**"
            - "**/mcp/**"
            - "**/bridges/telegram/**"
            - "**/bridges/mattermost/**"
            - "**/internal/cli/**"
            - "**/cmd/teamboard-runner/**"
            - "!$test"
          deny:
            - pkg: uix.su/teamboard/server
              desc: clients see only the public API
            - pkg: uix.su/teamboard/migrations
              desc: clients see only the public API
            - pkg: github.com/jackc/pgx
              desc: clients see only the public API
        forges:
          list-mode: lax
          files: ["**/bridges/**", "!$test"]
          allow: [uix.su/teamboard/server/forge]
          deny:
            - pkg: uix.su/teamboard/server
              desc: a forge knows only the interface that it implements
        server:
          list-mode: lax
          files: ["**/server/**", "!**/server/servertest/**", "!$test"]
          deny:
            - pkg: uix.su/teamboard/bridges
              desc: the program hands forges to the server
            - pkg: uix.su/teamboard/runner
              desc: the tracker never runs agents
        rules:
          list-mode: lax
          files: ["**/server/internal/**", "!**/server/internal/transport/**", "!$test"]
          deny:
            - pkg: uix.su/teamboard/server/internal/transport
              desc: a rule does not know how it was called
            - pkg: uix.su/teamboard/mcp
              desc: a rule does not know how it was called
            - pkg: github.com/coder/websocket
              desc: a rule does not know how it was called

formatters:
  enable: [gofmt]
  exclusions:
    paths: [web/node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
