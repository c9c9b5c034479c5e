-- name: TranscriptionAdd :exec
insert into transcriptions (seq, recording, due) select @seq, unnest(@recordings::text[]), @now::timestamptz
on conflict (seq, recording) do update set attempts = 0, claim = '', due = excluded.due;

-- name: TranscriptionClaim :one
update transcriptions set claim = @claim, attempts = attempts + 1, due = now() + make_interval(secs => @until::float8)
where (seq, recording) = (
    select t.seq, t.recording from transcriptions t where t.due <= now() + make_interval(secs => @due_by::float8)
    order by t.seq, t.recording limit 1 for update skip locked)
returning seq, recording, attempts, claim;

-- name: TranscriptionPutOff :exec
update transcriptions set due = now() + make_interval(secs => @until::float8), attempts = @attempts where claim = @claim;

-- name: TranscriptionFinish :execrows
delete from transcriptions where claim = $1;
