-- name: MergeNoticePull :execrows
insert into merge_pulls (url, notice) values ($1, $2) on conflict do nothing;

-- name: MergeListReviews :many
select id, member, verdict, head, comment, lines from reviews where task = $1 and id > $2 and source = '' order by id;
