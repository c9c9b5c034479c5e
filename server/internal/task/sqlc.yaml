version: "2"
sql:
  - engine: postgresql
    schema: ../../../migrations
    queries: .
    gen:
      go:
        package: taskdb
        out: taskdb
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_empty_slices: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 3
        emit_json_tags: true
        initialisms: [id, mr, usd]
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {type: Time, import: time, pointer: true}}
          - {db_type: pg_catalog.int4, go_type: int}
          - {column: tasks.status, go_type: {type: Status, import: uix.su/teamboard/api}}
          - {column: tasks.command, go_type: {type: Command, import: uix.su/teamboard/api, pointer: true}}
          - {column: tasks.policy, go_type: {type: PolicyPatch, import: uix.su/teamboard/api, pointer: true}}
          - {column: tasks.mr, go_type: {type: MR, import: uix.su/teamboard/api, pointer: true}}
          - {column: tasks.waiting_for, go_type: {type: Wait, import: uix.su/teamboard/api, slice: true}}
          - {column: tasks.condition, go_type: {type: Condition, import: uix.su/teamboard/server/internal/task/state, pointer: true}}
          - {column: tasks.progress, go_type: {type: Progress, import: uix.su/teamboard/server/internal/task/state, pointer: true}}
          - {column: runs.kind, go_type: {type: RunKind, import: uix.su/teamboard/api}}
          - {column: runs.end_reason, go_type: {type: EndReason, import: uix.su/teamboard/api}}
          - {column: runs.cause, go_type: {type: Cause, import: uix.su/teamboard/api}}
          - {column: runs.status_before, go_type: {type: Status, import: uix.su/teamboard/api}}
          - {column: runs.git, go_type: {type: RunGit, import: uix.su/teamboard/api, pointer: true}}
          - {column: transcripts.entry, go_type: {type: Entry, import: uix.su/teamboard/api}}
