package delivery

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery/deliverydb"
	"uix.su/teamboard/server/internal/roster"
)

// Reader is a live run that may have read a message.
type Reader struct {
	Run, Member string
	// Urgent says that a person spoke to it, so that it should not finish its turn on the old words.
	Urgent bool
}

// Correction is an edit that waits for a run.
type Correction = deliverydb.CorrectionListRow

// Withdraw stops offering a message to some agents, and returns those of them to whom no live run had brought it.
func Withdraw(ctx context.Context, tx *call.Tx, seq int64, members []string) ([]string, error) {
	return deliverydb.New(tx).DeliveryWithdraw(ctx, seq, members)
}

// Readers lists the live runs of other agents that were given one of the actor's messages or answers, or work because of it.
func Readers(ctx context.Context, tx *call.Tx, said api.Event, origin string) (readers []Reader, err error) {
	// A run that is collecting the message either finishes first, and is a reader, or waits, and gets the new words.
	if err := deliverydb.New(tx).DeliveryLock(ctx, said.Seq); err != nil {
		return nil, err
	}
	query := deliverydb.RunListReadersParams{
		Editor: tx.Actor.Name, Seq: said.Seq, At: said.At, Project: said.Project, Threads: []string{said.Task}, Origin: origin,
		PersonInRoom: said.Task == "" && tx.Actor.Person(), Text: said.Data.Text, Wakes: said.Data.Wakes, IsReply: said.Data.ReplyTo != 0,
	}
	addressed := said.Data.Wakes
	if a := said.Data.Ask; a != nil {
		query.Threads, query.PersonInRoom, addressed = a.Tasks, false, []string{a.From}
		if a.Task != "" {
			query.Threads = []string{a.Task}
		}
	}
	rows, err := deliverydb.New(tx).RunListReaders(ctx, query)
	for _, row := range rows {
		if roster.Sees(tx.Roster.Members[row.Member].Member, said.Project) {
			readers = append(readers, Reader{Run: row.ID, Member: row.Member, Urgent: tx.Actor.Person() && slices.Contains(addressed, row.Member)})
		}
	}
	return readers, err
}

// Correct queues a stored edit for runs, in place of any earlier one of the same message.
func Correct(ctx context.Context, tx *call.Tx, edit api.Event, readers []Reader) error {
	params := deliverydb.CorrectionPutParams{Message: edit.Data.Edits, Edit: edit.Seq}
	for _, reader := range readers {
		params.Runs, params.Urgent = append(params.Runs, reader.Run), append(params.Urgent, reader.Urgent)
	}
	return deliverydb.New(tx.Later()).CorrectionPut(ctx, params)
}

// Corrections lists what waits for the call's run.
func Corrections(ctx context.Context, tx *call.Tx) ([]Correction, error) {
	return deliverydb.New(tx).CorrectionList(ctx, tx.Run.ID)
}

// CollectCorrections notes that the call's run was given these edits.
func CollectCorrections(ctx context.Context, tx *call.Tx, edits []int64) error {
	return deliverydb.New(tx.Later()).CorrectionCollect(ctx, tx.Run.ID, edits)
}
