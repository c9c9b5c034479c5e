package erase

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
)

const shownOfReply = 2000

func listReplies(ctx context.Context, tx *call.Tx, in api.ChatRepliesInput) (out api.Items[api.Reply], err error) {
	said, err := findSaid(ctx, tx, in.Seq)
	if err != nil {
		return out, err
	}
	replies, err := repliesTo(ctx, tx, said)
	out.Items = make([]api.Reply, len(replies))
	for i, reply := range replies {
		out.Items[i] = api.Reply{
			Seq: reply.Seq, Author: cmp.Or(reply.Data.Guest, reply.Actor), Text: call.Clip(reply.Data.Text, shownOfReply),
			ByAgent: byAgent(tx, reply), MayDelete: authority.MayDeleteReply(tx.Actor, reply, byAgent(tx, reply)) == nil,
		}
	}
	return out, err
}

// repliesTo returns, oldest first, the replies to a message, the replies to those, and what each agent that it woke said next
// in its thread. An agent answers several messages at once, and its reply names only the last.
func repliesTo(ctx context.Context, tx *call.Tx, said api.Event) ([]api.Event, error) {
	seqs, err := column[int64](ctx, tx, `with recursive later as (
			select seq, actor, project, task, (data ->> 'reply_to')::bigint as reply_to from events
			where type = 'message' and seq > $1 and data -> 'answers' is null
		), chain as (
			select $1::bigint as seq
			union select min(seq) from later where actor = any($2) and project = $3 and task = $4 group by actor
			union select later.seq from later join chain on later.reply_to = chain.seq
		)
		select seq from chain where seq > $1 order by seq limit $5`, said.Seq, said.Data.Wakes, said.Project, said.Task, api.MaxLimit)
	if err != nil {
		return nil, err
	}
	replies, err := feed.BySeq(ctx, tx, seqs...)
	return slices.DeleteFunc(replies, func(reply api.Event) bool { return reply.Project != "" && !tx.Actor.Sees(reply.Project) }), err
}

// chosenReplies loads the replies that are to go with a message, or refuses them all.
func chosenReplies(ctx context.Context, tx *call.Tx, said api.Event, seqs []int64) ([]api.Event, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	replies, err := repliesTo(ctx, tx, said)
	if err != nil {
		return nil, err
	}
	replies = slices.DeleteFunc(replies, func(reply api.Event) bool { return !slices.Contains(seqs, reply.Seq) })
	for _, seq := range seqs {
		at := slices.IndexFunc(replies, func(reply api.Event) bool { return reply.Seq == seq })
		if at < 0 {
			return nil, words.Invalid("replies", "erase.no_reply", "seq", seq)
		}
		if err := authority.MayDeleteReply(tx.Actor, replies[at], byAgent(tx, replies[at])); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

func byAgent(tx *call.Tx, message api.Event) bool {
	author := tx.Roster.Members[message.Actor]
	return author != nil && author.Kind == api.KindAgent
}
