-- name: EarlierTextAdd :exec
insert into earlier_texts (task, version, title, description, acceptance, replaced_by, replaced_at)
select task, version, title, description, acceptance, coalesce(replaced_by, ''), replaced_at
from json_populate_recordset(null::earlier_texts, @texts::json);

-- name: EarlierTextList :many
select version, title, description, acceptance, replaced_by, replaced_at from earlier_texts
where task = @task and version <= @newest order by version desc limit @most::int;
