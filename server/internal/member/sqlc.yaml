version: "2"
sql:
  - engine: postgresql
    schema: ../../../migrations
    queries: [member.sql, signin.sql]
    gen:
      go:
        package: memberdb
        out: memberdb
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 3
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
