version: "2"
sql:
  - engine: postgresql
    schema: ../../../migrations
    queries: .
    gen:
      go:
        package: speechdb
        out: speechdb
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_empty_slices: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 3
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {type: Time, import: time, pointer: true}}
          - {db_type: pg_catalog.int4, go_type: int}
